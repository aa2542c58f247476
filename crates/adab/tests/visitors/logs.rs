use serde_json::json;

use crate::{Desk, published, request};

fn desk() -> Desk {
    (Desk::new())
        .with("a.log", &(request("192.0.2.1", 1, "/private", "GPTBot/1.3") + "garbage\n"))
        .with(
            "b.log",
            &(request("192.0.2.1", 4, "/private", "GPTBot/1.3")
                + &request("198.51.100.1", 4, "/", "GPTBot/1.3")),
        )
        .with("old.txt", "User-agent: *\nDisallow:\n")
        .with("new.txt", "User-agent: *\nDisallow: /private\n")
        .with("list.json", &published("2026-05-01T00:00:00Z"))
}

#[test]
fn logs_are_held_against_dated_versions_and_address_lists() {
    let command =
        "logs a.log b.log --robots old.txt --robots 2026-05-02=new.txt --ranges GPTBot=list.json";
    let outcome = desk().run(&format!("{command} --format json"));
    let report = outcome.json();
    assert_eq!((outcome.status, &report["unreadable"]), (0, &json!(1)));
    assert_eq!(
        report["crawlers"][0]["identity"],
        json!({"verified": 2, "spoofed": 1, "unknown": 0})
    );
    assert_eq!(
        report["crawlers"][0]["robots"]["violations"],
        json!({"verified": 1, "spoofed": 0, "unknown": 0})
    );
    assert!(desk().run(command).out.contains("Disallow: /private  new.txt:2"));
    let page = desk().run(&format!("{command} --format html")).out;
    assert!(page.contains("<svg") && page.contains("Disallow: /private"));
}

#[test]
fn a_mistake_in_the_input_is_named() {
    for (arguments, cause) in [
        ("missing.log", "cannot read missing.log"),
        (".", "is a folder"),
        ("new.txt", "no line is in a format"),
        ("a.log --robots old.txt --robots new.txt", "its own date"),
        ("a.log --robots 01/05/2026=new.txt", "is not a date"),
        ("--html a.log b.log", "not one of adab's reports"),
        ("a.log --lang fr", "en and ar"),
        ("a.log --ranges list.json", "--ranges TOKEN=list.json"),
    ] {
        let outcome = desk().run(&format!("logs {arguments}"));
        assert!(outcome.status == 2 && outcome.err.contains(cause), "{arguments}: {}", outcome.err);
    }
}

#[test]
fn the_report_comes_in_arabic_and_its_page_goes_to_a_file() {
    let desk = desk();
    for _ in 0..2 {
        let outcome = desk.run("logs b.log --robots new.txt --lang ar --html report.html");
        assert!(
            outcome.out.starts_with("طلبات زواحف الذكاء الاصطناعي: 2"),
            "{}{}",
            outcome.out,
            outcome.err
        );
    }
    let page = std::fs::read_to_string(desk.0.path().join("report.html")).unwrap();
    assert!(page.contains(r#"dir="rtl""#) && page.contains("خالف robots.txt"));
}
