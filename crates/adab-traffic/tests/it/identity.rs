use std::cell::Cell;
use std::rc::Rc;

use adab_bots::{DnsFinding, RangeFile, RangeList, Ranges};
use adab_traffic::{ByIdentity, Options};

use crate::{analyse, line, with_robots};

fn ranges(token: &str) -> Ranges {
    Ranges::new(vec![list_of(token)])
}

fn list_of(token: &str) -> RangeList {
    RangeList {
        source: RangeFile::source_named(token).unwrap().into(),
        date: "2026-05-01T00:00Z".parse().ok(),
        networks: vec!["192.0.2.0/24".parse().unwrap()],
    }
}

#[test]
fn impostors_are_kept_out_of_a_crawlers_record() {
    let log = line("192.0.2.1", "01 10:00:00", "/", 200, "GPTBot")
        + &line("198.51.100.7", "01 10:00:00", "/secret", 403, "GPTBot").repeat(3)
        + &line("198.51.100.8", "30 10:00:00", "/", 200, "GPTBot");
    let report = analyse(
        Options { ranges: ranges("GPTBot"), ..with_robots("User-agent: *\nDisallow: /s") },
        log,
    );
    let crawler = &report.crawlers[0];
    assert_eq!(crawler.identity, ByIdentity { verified: 1, spoofed: 3, unknown: 1 });
    assert_eq!((crawler.pace.peak_per_minute, crawler.addresses), (1, Some(3)));
    assert_eq!((crawler.impostors.len(), crawler.impostors[0].requests), (1, 3));
    assert!(report.to_string().contains("0 + 3 spoofed"));
}

#[test]
fn behind_a_proxy_only_its_own_entry_of_forwarded_for_is_believed() {
    let forwarded = |list| line("10.0.0.1", "01 10:00:00", "/", 200, &format!("GPTBot\" \"{list}"));
    let log = forwarded("198.51.100.7, 192.0.2.1") + &forwarded("192.0.2.1, 198.51.100.7");
    let identity = |behind_proxy| {
        analyse(Options { ranges: ranges("GPTBot"), behind_proxy, ..Options::default() }, &log)
            .crawlers[0]
            .identity
    };
    assert_eq!(identity(true), ByIdentity { verified: 1, spoofed: 1, unknown: 0 });
    assert_eq!(identity(false), ByIdentity { verified: 0, spoofed: 0, unknown: 2 });
}

#[test]
fn a_host_name_in_place_of_the_address_verifies_nothing() {
    let log = line("crawl-1.googlebot.com", "01 10:00:00", "/", 200, "Googlebot");
    let report = analyse(Options { ranges: ranges("Googlebot"), ..Options::default() }, log);
    assert_eq!(report.crawlers[0].identity.unknown, 1);
    assert!(report.notes.iter().any(|note| note.en.contains("no readable address")));
}

/// Runs 300 unlisted addresses twice and a listed one once past a DNS that always gives this finding.
fn with_dns(finding: DnsFinding) -> (ByIdentity, usize) {
    let asked = Rc::new(Cell::new(0));
    let counter = asked.clone();
    let mut options = Options { ranges: ranges("Googlebot"), ..Options::default() };
    options.dns = Some(Box::new(move |claims| {
        counter.update(|count| count + claims.len());
        vec![finding.clone(); claims.len()]
    }));
    let addresses = (0..600).map(|n| format!("2001:db8::{}", n % 300)).chain(["192.0.2.1".into()]);
    let log: String =
        addresses.map(|address| line(&address, "30 10:00:00", "/", 200, "Googlebot")).collect();
    (analyse(options, log).crawlers[0].identity, asked.get())
}

#[test]
fn dns_is_asked_once_about_each_address_that_no_list_has() {
    assert_eq!(
        with_dns(DnsFinding::Nameless),
        (ByIdentity { verified: 1, spoofed: 600, unknown: 0 }, 300)
    );
}

#[test]
fn a_dns_server_that_never_answers_is_given_up_on_and_accuses_nobody() {
    let expected = ByIdentity { verified: 1, spoofed: 0, unknown: 600 };
    assert_eq!(with_dns(DnsFinding::Failed("timed out".into())), (expected, 128));
}

#[test]
fn behind_a_cdn_a_crawler_is_unknown_and_the_remedy_is_named() {
    let request = |address, agent| line(address, "01 10:00:00", "/", 200, agent);
    let browsers = |address| request(address, "Mozilla/5.0").repeat(30);
    for (log, remedy) in [
        (request("172.70.1.1", "GPTBot"), "through Cloudflare"),
        (request("130.176.1.5", "GPTBot"), "through CloudFront"),
        (request("23.45.1.9", "GPTBot"), "through Akamai"),
        (
            request("198.51.100.7", "GPTBot") + &request("198.51.100.7", "Mozilla/5.0"),
            "real_ip_header",
        ),
        (request("198.51.100.7", "GPTBot\" \"192.0.2.1"), "add --behind-proxy to use it"),
        (request("198.51.100.7", "GPTBot") + &browsers("198.51.100.7"), "real_ip_header"),
    ] {
        let options =
            Options { ranges: ranges("GPTBot"), ..with_robots("User-agent: *\nDisallow: /") };
        let report = analyse(options, log);
        let crawler = &report.crawlers[0];
        assert_eq!(
            crawler.identity,
            ByIdentity { verified: 0, spoofed: 0, unknown: 1 },
            "{remedy}"
        );
        assert_eq!((crawler.impostors.len(), crawler.pace.peak_per_minute), (0, 1));
        assert!(
            report.to_string().contains(remedy) && !report.to_string().contains("spoofed"),
            "{report}"
        );
    }
    // An impostor's own X-Forwarded-For excuses nothing.
    let log = request("198.51.100.7", "GPTBot\" \"192.0.2.1") + &browsers("203.0.113.5");
    let report = analyse(Options { ranges: ranges("GPTBot"), ..Options::default() }, log);
    assert_eq!(report.crawlers[0].identity.spoofed, 1);
}

#[test]
fn where_no_operators_crawler_is_genuine_the_addresses_are_taken_for_a_proxys() {
    let spoofed = |visits: &[(&str, &str)]| {
        let ranges = Ranges::new(["GPTBot", "Googlebot"].map(list_of).into());
        let lines =
            visits.iter().map(|(address, agent)| line(address, "01 10:00:00", "/", 200, agent));
        let report = analyse(Options { ranges, ..Options::default() }, lines.collect::<String>());
        report.crawlers.iter().map(|it| it.identity.spoofed).sum::<u64>()
    };
    let visits =
        [("198.51.100.7", "GPTBot"), ("203.0.113.9", "Googlebot"), ("192.0.2.1", "Googlebot")];
    assert_eq!([spoofed(&visits[..2]), spoofed(&visits)], [0, 2]);
}

#[test]
fn the_report_opens_with_ai_operators_and_rule_breakers_and_says_where_lists_are_cut() {
    let request = |address: &str, path, agent| line(address, "01 10:00:00", path, 200, agent);
    let impostors: String =
        (1..=12).map(|n| request(&format!("198.51.100.{n}"), "/s", "GPTBot")).collect();
    let log = request("192.0.2.1", "/", "GPTBot").repeat(3)
        + &request("203.0.113.1", "/s", "ClaudeBot")
        + &request("203.0.113.2", "/", "Googlebot").repeat(2)
        + &request("203.0.113.3", "/", "adab/0.1.0 (site audit) CCBot").repeat(2)
        + &impostors;
    let options =
        Options { ranges: ranges("GPTBot"), ..with_robots("User-agent: *\nDisallow: /s") };
    let report = analyse(options, log);
    let text = report.to_string();
    assert_eq!(
        text.lines().take(4).collect::<Vec<_>>(),
        [
            "AI crawlers made 4 of 20 requests (20%): OpenAI (3) and Anthropic (1). Verified by their address: 3.",
            "Counted apart are search engines that also feed AI: Googlebot (2).",
            "Broke robots.txt: ClaudeBot (1).",
            "Impostors, who count against no crawler, used these names: GPTBot (12).",
        ]
    );
    assert!(
        text.contains("Busiest impostors (10 of 12)") && text.contains("robots.txt (6 of 13)"),
        "{text}"
    );
    assert!(report.to_html().contains(r#"Broke robots.txt</dt><dd class="bad"><bdi dir="ltr">1<"#));
}
