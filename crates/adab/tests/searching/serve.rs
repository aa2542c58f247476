use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::{Fixture, page, robots};

struct Served {
    process: Child,
    url: String,
}

impl Served {
    fn start(fixture: &Fixture) -> Self {
        let mut command = fixture.command();
        command
            .args(["serve", "crawl", "--port", "0"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url }
    }

    fn get(&self, path: &str) -> (u16, String) {
        let host = self.url.trim_start_matches("http://").trim_end_matches('/');
        let (mut stream, mut response) = (TcpStream::connect(host).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn api(&self, parameters: &str) -> Value {
        serde_json::from_str(&self.get(&format!("/api/search?{parameters}")).1).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn with_markup_in_its_text() -> Fixture {
    let mut it = Fixture::new();
    let title = "&lt;img src=x onerror=alert(1)&gt; tea";
    it.page("/en", title, "", "Green tea &lt;script&gt;alert(2)&lt;/script&gt; is hot.");
    it.page("/ar", "Debian والشاي", "", "الشاي الأخضر مشروب ساخن، واسمه tea بالإنجليزية.").crawl();
    it
}

#[test]
fn the_api_answers_in_json_and_the_page_keeps_markup_as_text() {
    let it = with_markup_in_its_text();
    let served = Served::start(&it);
    let answer = served.api("q=green+tea&limit=1&explain=1");
    assert_eq!(
        (&answer["total"], &answer["hits"]),
        (&json!(2), &json!(it.hits("green tea", &["--limit", "1", "--explain"])))
    );
    assert_eq!(served.api("q=tea&limit=x")["error"], "limit: invalid digit found in string");
    assert_eq!(
        ["/api/search", "/missing", "/", "/?q=%FF"].map(|path| served.get(path).0),
        [400, 404, 200, 200]
    );
    let html = served.get("/?q=tea+%22%3E%3Cscript%3E&%22%3E%3Cimg=1").1;
    assert!(
        html.contains("<mark>tea</mark>") && !html.contains("<script>") && !html.contains("<img"),
        "{html}"
    );
}

#[test]
fn u12_a_running_server_obeys_takedowns_and_refreshes_at_once() {
    let mut it = Fixture::new();
    it.page("/a", "A", "", "Amber.")
        .page("/b", "B", "", "Amber.")
        .page("/c", "C", "", "Amber.")
        .crawl();
    let served = Served::start(&it);
    assert_eq!(served.api("q=amber")["total"], 3);
    it.record_takedown("/a");
    assert_eq!(served.api("q=amber")["total"], 2);
    it.site.page("/b", page("B", &robots("noindex"), "Amber."));
    it.refresh();
    let answer = served.api("q=amber");
    assert_eq!((&answer["total"], it.path_of(&answer["hits"][0])), (&json!(1), "/c".to_owned()));
}

#[test]
fn u8_suggestions_come_from_titles_and_from_headings_that_may_be_shown() {
    let mut it = Fixture::new();
    it.page("/open", "Green tea", "", "Tea is a drink.<h2>Tea gardens</h2><p>They lie on hills.");
    it.page("/limited", "Teapots", &robots("max-snippet:9"), "A pot.<h2>Tea secrets</h2><p>None.");
    it.page("/hidden", "Tea room", &robots("noindex"), "A room.").crawl();
    let answer = Served::start(&it).get("/api/suggest?q=TEA").1;
    assert_eq!(answer, r#"{"suggestions":["Teapots","Green tea","Tea gardens"]}"#);
}

#[test]
fn a_hit_has_its_date_and_its_licence() {
    let mut it = Fixture::new();
    let head = "<meta property=article:published_time content=2024-05-31T10:00:00Z>\
                <link rel=license href=https://creativecommons.org/licenses/by/4.0/>";
    let hit = it.page("/", "Tea", head, "Tea is a drink.").crawl().hits("tea", &[]).remove(0);
    assert_eq!((&hit["date"], &hit["license"]), (&json!("2024-05-31"), &json!("CC-BY-4.0")));
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in crates/adab-tester"]
fn the_search_page_works_in_chromium_in_both_directions() {
    let mut it = with_markup_in_its_text();
    it.page("/long", &format!("\u{202E}Figs {}", "ripen".repeat(200)), "", "Figs.");
    it.page("/blank", "\u{200F}", "", "Plums.").crawl();
    let served = Served::start(&it);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/searching/page.mjs");
    assert!(Command::new("node").args([script, &served.url]).status().unwrap().success());
}
