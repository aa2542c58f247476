//! The summary for regulators that each release has.

use adab_testweb::{Reply, Web};
use serde_json::{Value, json};

use crate::Desk;

#[test]
fn the_summary_has_the_logs_facts_and_the_operators_words_or_marked_blanks() {
    let (desk, web) = (Desk::new(), Web::new());
    let mut seeds = String::new();
    let mut options = "contact = 'mailto:a@example.org'\ndelay = 0\nallow_network = '127.0.0.1'\nblocklist = 'courts.txt'\nresolve = [".to_owned();
    let sites: Vec<_> = (1..=13).map(|number| web.site(&format!("site{number}.example"))).collect();
    for (number, site) in sites.iter().enumerate() {
        let words = format!("This is page {number}, and it is written in plain English. ")
            .repeat(number + 3);
        site.page("/", format!("<p>{words}"));
        seeds += &format!("{}\n", site.url("/"));
        options += &format!("'{}={}',", site.host(), site.address().ip());
    }
    sites[0].robots("User-agent: *\nDisallow: /");
    sites[1].robots("User-agent: __usage_ai-training\nDisallow: /");
    sites[2].on("/robots.txt", Reply::status(403));
    desk.write("courts.txt", "pirates.example\n");
    desk.write("seeds.txt", &format!("{seeds}https://pirates.example/\n"));
    desk.write(
        "adab.toml",
        &format!("{options}]\nurls = ['{}']\noperator = 'Example <Lab>'\n", sites[3].url("/")),
    );
    desk.run("fetch --input seeds.txt --out crawl --config adab.toml", 0);
    desk.run("release crawl --out release --config adab.toml", 0);
    desk.run(&format!("takedown crawl {}", sites[12].url("/")), 0);
    desk.run("release crawl --out release", 0);

    let summary: Value = serde_json::from_str(&desk.read("release/transparency.json")).unwrap();
    assert_eq!([&summary["domains"], &summary["size"]["rows_with_content"]], [9, 9]);
    let top: Vec<_> =
        summary["top_domains"].as_array().unwrap().iter().map(|it| &it["domain"]).collect();
    assert_eq!(top, ["site12.example"]);
    let opt_outs = summary["opt_outs"].as_array().unwrap().iter();
    let kept_out: Vec<_> = opt_outs.filter(|it| it["urls"] == 1).map(|it| &it["rule"]).collect();
    assert_eq!(kept_out, ["robots.disallow", "shared_token.ai_training"]);
    assert_eq!(summary["stops"], json!({"stop.forbidden": 1}));
    assert_eq!(summary["block_lists"], json!({"names": ["courts.txt"], "urls": 1}));
    assert_eq!(summary["removals"][0]["pages"], 1);
    assert_eq!(summary["declarations"]["representative"], Value::Null);

    let (english, arabic) =
        (desk.read("release/transparency.html"), desk.read("release/transparency.ar.html"));
    assert_eq!(english.matches("To be filled in by the operator").count(), 3);
    assert!(
        english.contains("Example &") && !english.contains("<Lab>") && !english.contains("site13")
    );
    assert!(arabic.contains("dir=\"rtl\"") && arabic.contains("site12.example"));
}
