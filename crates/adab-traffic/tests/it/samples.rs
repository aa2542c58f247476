use adab_traffic::Options;

use crate::analyse;

#[test]
#[ignore = "needs ../shared"]
fn every_request_in_the_real_logs_is_read() {
    let folder = adab_testkit::shared_data("bots").join("logs");
    for (name, format, requests) in [
        ("apache-combined-2015.log", "combined", 10_000),
        ("apache-combined-2023.log", "combined", 129),
        ("nginx-combined-2021.log", "combined", 1000),
        ("aws-alb.log", "ALB", 14),
        ("caddy.jsonl", "Caddy", 10),
        ("cloudflare-logpush.jsonl", "Cloudflare", 2),
        ("cloudfront-no-header.tsv", "CloudFront", 2),
        ("traefik.jsonl", "Traefik", 6),
    ] {
        let report = analyse(Options::default(), std::fs::read(folder.join(name)).unwrap());
        // A plug-in printed a line of its own there.
        let unreadable = u64::from(name == "traefik.jsonl");
        assert_eq!(
            (&report.files[0].formats, report.requests, report.unreadable),
            (&vec![format], requests, unreadable),
            "{name}"
        );
    }
}
