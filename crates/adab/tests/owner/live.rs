use std::thread;

use adab_report::serve::{Server, StatusCode, respond};

use crate::Site;

/// The root URL of a server that gives this answer for its robots.txt, and 500 for anything else.
fn serving(status: u16, body: impl Into<String>) -> String {
    let (server, body) = (Server::bind(0).unwrap(), body.into());
    let url = server.url();
    thread::spawn(move || {
        server.run(move |request| {
            let status = if request.uri() == "/robots.txt" { status } else { 500 };
            respond(StatusCode::from_u16(status).unwrap(), "text/plain", body.clone())
        })
    });
    url
}

#[test]
fn a_pages_url_is_checked_against_its_sites_file() {
    let url = serving(200, "User-agent: *\nDisallow: /a");
    let ran = Site::with("").run(&format!("robots check {url}a/b --agent x"));
    assert_eq!(
        (ran.status, ran.stdout),
        (1, format!("disallowed  {url}a/b  (line 2: Disallow: /a)\n"))
    );
}

#[test]
fn lint_sees_the_file_as_it_is_served() {
    for (body, id) in [
        ("<!doctype html><p>Hi".to_owned(), "served-as-html"),
        ("# filler\n".repeat(70_000), "too-large"),
    ] {
        let ran = Site::with("").run(&format!("robots lint {} --format json", serving(200, body)));
        assert_eq!(ran.json()[0]["findings"][0]["id"], id);
    }
}

#[test]
fn a_missing_file_is_an_empty_one_and_a_failure_is_no_verdict() {
    let ran = Site::with("").run(&format!("robots fix {} --block training", serving(404, "gone")));
    assert!(
        ran.stdout.starts_with("--- robots.txt\n+++ robots.txt\n@@ -0,0 ")
            && ran.stderr.contains("404")
    );
    for status in [403, 429, 503] {
        let ran = Site::with("").run(&format!("robots check {} --agent x /", serving(status, "")));
        assert!(
            ran.status == 3 && ran.stdout.is_empty() && ran.stderr.contains(&status.to_string()),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_site_cannot_be_written_to() {
    assert_eq!(
        Site::with("")
            .run(&format!("robots fix {} --block training --write", serving(200, "")))
            .status,
        2
    );
}
