//! The four HTML reports, in both languages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use adab_testweb::{Reply, Web};
use tempfile::TempDir;

use crate::adab;

const NEWS: &str = "/%D8%A3%D8%AE%D8%A8%D8%A7%D8%B1/2024/";
const ROBOTS: &str = "User-agent: *\nDisallow: /أخبار/2024/\nDisallow: خاص/\nContent-Signal: ai-input=no\n\nUser-agent: GPTBot\nDisallow: /\n";
const ARABIC_HOST: &str = "xn--mgbh0fb.example";

/// Writes each report of an eventful site, as `NAME-LANGUAGE.html`.
fn reports(folder: &TempDir) -> Vec<PathBuf> {
    let web = Web::new();
    let [site, refusing, failing] =
        [ARABIC_HOST, "127.0.0.2", "127.0.0.3"].map(|host| web.site(host));
    let long = format!("/{}", "a-long-headline-".repeat(12));
    site.robots(ROBOTS)
        .page("/", format!("<title>Home</title><a href={NEWS}>a</a><a href={long}>b</a>"))
        .page(&long, "news");
    refusing.robots("").on("/", Reply::status(403));
    failing.robots("").on("/", Reply::status(404));
    let request = |agent| {
        format!(
            "192.0.2.1 - - [01/May/2026:10:00:00 +0000] \"GET {NEWS}{long} HTTP/1.1\" 200 9 \"-\" \"{agent}\"\n"
        )
    };
    let log = ["GPTBot/1.3", "Googlebot/2.1", "ClaudeBot/1.0", "curl/8"].map(request).concat()
        + "garbage\n";
    let hosts = [&site, &refusing, &failing].map(|it| it.url("/")).join("\n");
    for (name, content) in [("robots.txt", ROBOTS), ("access.log", &log), ("hosts.txt", &hosts)] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let network =
        format!("--delay 0 --allow-network 127.0.0.0/8 --resolve {ARABIC_HOST}=127.0.0.1");
    let crawling = format!("--input hosts.txt --contact a@example.org {network}");
    assert_eq!(adab(folder, &format!("crawl -o crawl {crawling}")).0, 0);
    let commands = [
        format!("audit {} --block training --allow ai-search {network}", site.url("/")),
        format!("survey -o survey {crawling}"),
        "logs access.log --robots robots.txt".into(),
        "status crawl".into(),
    ];
    let mut pages = Vec::new();
    for command in commands {
        for language in ["en", "ar"] {
            let name = format!("{}-{language}.html", command.split(' ').next().unwrap());
            let (status, text) =
                adab(folder, &format!("{command} --lang {language} --html {name}"));
            assert!(status < 2 && text.contains('ة') == (language == "ar"), "{command}: {text}");
            pages.push(folder.path().join(name));
        }
    }
    pages
}

#[test]
fn every_report_takes_a_language_and_a_file_for_its_page() {
    let folder = TempDir::new().unwrap();
    for pair in reports(&folder).chunks(2) {
        let [english, arabic] = [&pair[0], &pair[1]].map(|path| fs::read_to_string(path).unwrap());
        assert!(
            english.contains(r#"lang="en" dir="ltr""#) && arabic.contains(r#"lang="ar" dir="rtl""#)
        );
    }
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in crates/adab-tester"]
fn every_report_fits_a_phone_and_paper_in_both_languages() {
    let folder = TempDir::new().unwrap();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../adab-tester/tests/reports.js");
    assert!(Command::new("node").arg(script).args(reports(&folder)).status().unwrap().success());
}
