//! `status`, `explain`, `verify` and `policy`, through the binary.

mod older;
mod signing;
mod transparency;

use std::fs;
use std::process::Command;

use adab_testweb::{Reply, Site, Web};
use serde_json::Value;
use tempfile::TempDir;

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A desk with a crawl in `crawl`.
    fn with_crawl() -> (Self, Site) {
        let (desk, site) = (Self::new(), Web::new().site("127.0.0.1"));
        site.robots("User-agent: *\n\ndisallow:   /خاص # letters\n")
            .page("/", "<a href=/خاص>a</a><a href=/old>b</a>")
            .on("/old", Reply::redirect("/art"))
            .on("/art", Reply::html("<title>Art</title>").header("X-Robots-Tag", "noai"));
        desk.run(
            &format!("crawl {} --out crawl --contact a@example.org --delay 0", site.url("/")),
            0,
        );
        (desk, site)
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json"), 0)).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }
}

#[test]
fn verify_exits_1_on_a_broken_promise_and_2_without_a_crawl() {
    let (desk, _site) = Desk::with_crawl();
    let link = desk.json("verify crawl")["logs"][0]["last_link"].as_str().unwrap().to_owned();
    assert!(desk.run(&format!("verify crawl --link {link}"), 0).contains("cannot prove"));
    desk.write("crawl/signals.jsonl", &desk.read("crawl/signals.jsonl").replace("Art", "Act"));
    assert!(desk.run("verify crawl", 1).contains("the chain breaks here"));
    assert!(desk.run("verify nowhere", 2).contains("not a crawl's folder"));
}

#[test]
fn explain_quotes_the_evidence_for_a_url_as_it_is_typed_or_for_an_id() {
    let (desk, site) = Desk::with_crawl();
    let text = desk.run(&format!("explain crawl {}/خاص", site.address()), 0);
    assert!(text.contains("line 3\n      User-agent: *\n      disallow:   /خاص"), "{text}");

    let art = &desk.json(&format!("explain crawl {}", site.url("/old")))["redirect"];
    assert_eq!(art["evidence"][0]["text"], "x-robots-tag: noai");
    assert_eq!(art["evidence"][0]["decisive"], true);
    let by_id = desk.json(&format!("explain crawl {}", art["id"].as_str().unwrap()));
    assert_eq!(by_id["rule"], "robots_tag.noai");
    assert!(desk.run("explain crawl example.org/other", 1).contains("not in this crawl"));
}

#[test]
fn status_counts_each_url_once_by_its_latest_decision() {
    let (desk, site) = Desk::with_crawl();
    site.on("/art", Reply::status(403));
    desk.run(
        &format!("crawl {} --out crawl --contact a@example.org --delay 0 --refresh", site.url("/")),
        0,
    );
    let status = desk.json("status crawl --html report.html");
    assert_eq!(status["decisions"]["fetch"]["allowed"], 1);
    assert_eq!(status["decisions"]["index_only"], Value::Null);
    assert_eq!(status["requests"], site.requests().len());
    assert_eq!(status["troubles"][0]["rule"], "stop.forbidden");
    assert!(desk.read("report.html").contains("<svg"));
    assert!(desk.run("status crawl", 0).contains("Run 2"));
}

#[test]
fn the_policy_states_only_the_delay_that_is_enforced_and_logs_its_changes() {
    let desk = Desk::new();
    let policy = "policy --out site --contact a@example.org --operator <b>";
    assert_eq!(desk.json(&format!("{policy} --delay 0.1"))["version"], 1);
    assert!(desk.read("site/index.html").contains("at least 3 s from each answer"));
    assert!(!desk.read("site/index.html").contains("<bdi><b>"));
    assert_eq!(desk.json(policy)["is_new"], false);

    assert_eq!(desk.json(&format!("{policy} --delay 10"))["version"], 2);
    let statement: Value = serde_json::from_str(&desk.read("site/crawler.json")).unwrap();
    assert_eq!(statement["changelog"][0]["changes"][1]["setting"], "pace.delay_seconds");
    assert_eq!(statement["opt_outs"][1]["uses"]["train"], "index_only");
    let arabic = desk.read("site/index.ar.html");
    assert!(arabic.contains("dir=\"rtl\"") && arabic.contains("10 ثوانٍ"));

    desk.write("site/crawler.json", "{");
    assert!(desk.run(policy, 2).contains("crawler.json cannot be continued"));
    assert_eq!(desk.read("site/index.ar.html"), arabic);
}

#[test]
fn explain_shows_letters_and_points_to_another_spelling_of_a_url() {
    let (desk, site) = Desk::with_crawl();
    let asked = site.url("/خاص/?utm_source=mail").replace("http:", "https:");
    let answer = desk.run(&format!("explain crawl {asked}"), 1);
    assert!(answer.contains(&format!("same page:\n  {}\n", site.url("/خاص"))), "{answer}");
    assert!(desk.run(&format!("explain {asked} crawl"), 2).contains("no such folder"));
}

#[test]
fn status_writes_its_page_however_it_is_asked_for() {
    let (desk, _site) = Desk::with_crawl();
    for arguments in ["status crawl --html", "status --html crawl", "status crawl --format html"] {
        assert!(desk.run(arguments, 0).starts_with("<!doctype html>"), "{arguments}");
    }
    desk.run("status --html report.html", 2);
}

#[test]
fn a_folder_that_is_named_twice_counts_once() {
    let (desk, _site) = Desk::with_crawl();
    assert_eq!(desk.json("status crawl ./crawl .")["tally"], desk.json("status crawl")["tally"]);
    desk.run("verify crawl crawl", 0);
}

#[test]
fn a_takedown_that_a_crash_cut_short_is_already_the_decision() {
    let (desk, site) = Desk::with_crawl();
    let recorded = r#"{"format":1,"time":"2026-05-01T00:00:00Z","domain":"127.0.0.1"}"#;
    desk.write("crawl/takedowns.jsonl", recorded);
    let answer = desk.json(&format!("explain crawl {}", site.url("/")));
    assert_eq!([&answer["rule"], &answer["uses"]["search"]], ["skip.takedown", "skip"]);
}

#[test]
fn the_policy_replaces_no_unrelated_page_and_drops_no_key_by_accident() {
    let desk = Desk::new();
    desk.write("index.html", "<title>My company</title>");
    assert!(desk.run("policy --out . --contact a@example.org", 2).contains("not a policy page"));
    assert_eq!(desk.read("index.html"), "<title>My company</title>");

    let policy = "policy --out site --contact a@example.org";
    desk.run("key key.pem", 0);
    desk.run(&format!("{policy} --signing-key key.pem --key-directory https://example.org"), 0);
    assert!(desk.run(policy, 2).contains("--unsigned"));
    desk.run(&format!("{policy} --unsigned"), 0);
}
