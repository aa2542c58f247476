use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use adab_report::serve::{Server, StatusCode, refuse, respond};
use serde_json::{Value, json};

struct Tester {
    process: Child,
    url: String,
}

impl Tester {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_adab"));
        let mut process = command
            .args(["tester", "--port", "0"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url }
    }

    /// The status and the body.
    fn request(&self, start: &str, body: &str) -> (u16, String) {
        let host = self.url.trim_start_matches("http://").trim_end_matches('/');
        let mut stream = TcpStream::connect(host).unwrap();
        write!(stream, "{start} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }
}

impl Drop for Tester {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_binary_serves_the_page_and_answers_it() {
    let tester = Tester::start();
    assert!(tester.request("GET /?lang=ar", "").1.contains("<textarea"));
    let question = json!({"robots": "User-agent: *\nDisallow: /b\nAllow: x", "urls": "/a\n/b", "selected": 1, "agent": "NewBot", "block": ["training"]});
    let answer: Value =
        serde_json::from_str(&tester.request("POST /answer", &question.to_string()).1).unwrap();
    assert_eq!(
        answer["rows"][0]["crawl"],
        json!({"answer": "no", "by": {"line": 2, "rule": "Disallow: /b"}})
    );
    assert_eq!(
        (&answer["findings"][0]["id"], &answer["fix"]["state"]),
        (&json!("not-a-path"), &json!("changed"))
    );
    assert_eq!(
        (tester.request("POST /answer", "{").0, tester.request("GET /missing", "").0),
        (400, 404)
    );
}

fn ask(question: Value) -> Value {
    serde_json::from_str(&Tester::start().request("POST /answer", &question.to_string()).1).unwrap()
}

#[test]
fn the_page_and_the_command_read_what_is_typed_alike() {
    let rules = ["/خاص/", "/backup.zip", "/.env", "/Special:", "/wp-admin/"];
    let rules = rules.map(|rule| format!("Disallow: {rule}\n")).concat();
    let site = crate::Site::with(format!("User-agent: *\n{rules}"));
    for (typed, path) in [
        ("/%d8%ae%d8%a7%d8%b5/x", "/خاص/x"),
        ("\u{200F}/خاص/x", "/خاص/x"),
        ("backup.zip", "/backup.zip"),
        (".env", "/.env"),
        ("Special:Search", "/Special:Search"),
        ("/blog/../wp-admin/", "/wp-admin/"),
        ("<https://example.com/wp-admin/>", "/wp-admin/"),
    ] {
        let answer = ask(json!({"robots": site.robots(), "urls": typed}));
        assert_eq!(answer["rows"][0]["crawl"]["answer"], "no", "{typed}");
        assert_eq!(answer["path"], path);
        let line = &site.run(&format!("robots check robots.txt {typed} --format json")).json()[0];
        assert_eq!(line["crawlers"][0]["crawl"]["answer"], "no", "{typed}");
        assert_eq!(
            site.run(&format!("robots check robots.txt {typed} --agent Googlebot")).status,
            1
        );
    }
}

#[test]
fn the_token_box_takes_a_version_or_a_whole_user_agent() {
    for agent in ["GPTBot/1.2", "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)"]
    {
        let answer = ask(json!({"robots": "User-agent: GPTBot\nDisallow: /", "agent": agent}));
        assert_eq!(answer["rows"][0]["crawl"]["answer"], "no", "{agent}");
    }
}

#[test]
fn nothing_to_change_is_said_only_where_nothing_is_left() {
    let summary = |question| ask(question)["fix"]["summary"].to_string();
    assert_eq!(
        summary(json!({"robots": "User-agent: *\nDisallow: /a"})),
        r#"["Nothing to change."]"#
    );
    assert!(summary(json!({"robots": "Disallow: /a"})).contains("Errors that remain"));
    let site = crate::Site::with("");
    let command = "robots fix robots.txt --block training --allow ai-search --write";
    site.run(command);
    let again = site.run(command).stderr;
    for part in [
        "Block training: partly met",
        "Still open to Bingbot",
        "Not met for Google-Extended",
        "<meta name=",
    ] {
        assert!(again.contains(part) && !again.contains("Nothing to change"), "{part}: {again}");
    }
}

fn drive_in_chromium(url: &str, engine: &str) {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../adab-tester/tests/page.js");
    assert!(Command::new("node").arg(script).args([url, engine]).status().unwrap().success());
}

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in crates/adab-tester"]
fn the_served_page_works_in_chromium() {
    drive_in_chromium(&Tester::start().url, "server");
}

#[test]
#[ignore = "needs Chromium, Node.js, `npm ci` in crates/adab-tester, and the static site built"]
fn the_static_site_works_in_chromium_and_sends_nothing() {
    let site = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tester-site");
    assert!(
        site.exists(),
        "run `cargo run --manifest-path crates/adab-tester/site/Cargo.toml` first"
    );
    let server = Server::bind(0).unwrap();
    let url = format!("{}in/a/folder/", server.url());
    thread::spawn(move || {
        server.run(move |request| {
            let name = request.uri().path().rsplit('/').next().unwrap();
            let other =
                if name.ends_with(".wasm") { "application/wasm" } else { "text/javascript" };
            let (name, content_type) =
                adab_tester::asset(name).map_or((name, other), |it| (it.name, it.content_type));
            fs::read(site.join(name)).map_or_else(
                |_| refuse(StatusCode::NOT_FOUND, name),
                |bytes| respond(StatusCode::OK, content_type, bytes),
            )
        })
    });
    drive_in_chromium(&url, "wasm");
}
