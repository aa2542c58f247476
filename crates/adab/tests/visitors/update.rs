use std::fs;
use std::sync::{Arc, Mutex};

use adab_report::serve::{Server, StatusCode, respond};

use crate::{Desk, published};

/// An operator's site, and the paths that it was asked for.
fn operator() -> (String, Arc<Mutex<Vec<String>>>) {
    let server = Server::bind(0).unwrap();
    let (url, asked) = (server.url(), Arc::new(Mutex::new(Vec::new())));
    let paths = asked.clone();
    std::thread::spawn(|| {
        server.run(move |request| {
            paths.lock().unwrap().push(request.uri().path().to_owned());
            let (status, body) = match request.uri().path() {
                "/robots.txt" => (
                    StatusCode::OK,
                    "User-agent: *\nDisallow: /closed\nUser-agent: GPTBot\nDisallow: /".into(),
                ),
                "/list.json" | "/closed.json" => (StatusCode::OK, published("2020-01-01T00:00:00")),
                "/page" => (StatusCode::OK, "<html>We have moved".into()),
                _ => (StatusCode::NOT_FOUND, String::new()),
            };
            respond(status, "text/plain", body)
        })
    });
    (url, asked)
}

fn update(desk: &Desk, source: &str) -> crate::Outcome {
    desk.run(&format!("bots update --contact team@example.org --delay 0 --source {source}"))
}

#[test]
fn a_fetched_list_is_current_from_the_day_of_the_fetch_and_outlives_other_updates() {
    let ((url, _), desk) = (operator(), Desk::new());
    for token in ["GPTBot", "ClaudeBot"] {
        let outcome = update(&desk, &format!("{token}={url}list.json"));
        assert_eq!(outcome.status, 0, "{}{}", outcome.out, outcome.err);
    }
    let verify =
        |address| desk.run(&format!("bots verify {address} --agent GPTBot --no-dns")).status;
    assert_eq!([verify("192.0.2.1"), verify("198.51.100.1")], [0, 1]);
}

#[test]
fn a_list_that_cannot_be_had_leaves_the_old_copy_and_says_why() {
    let ((url, asked), desk) = (operator(), Desk::new());
    update(&desk, &format!("GPTBot={url}list.json"));
    let stored = || fs::read(desk.0.path().join("stored.json")).unwrap();
    let before = stored();
    for (path, cause) in [
        ("gone", "answered 404"),
        ("page", "no address ranges"),
        ("closed.json", "robots.disallow"),
    ] {
        let outcome = update(&desk, &format!("GPTBot={url}{path}"));
        assert!(
            outcome.status == 3 && outcome.out.contains(cause),
            "{}{}",
            outcome.out,
            outcome.err
        );
    }
    assert_eq!(stored(), before);
    assert!(!asked.lock().unwrap().contains(&"/closed.json".into()));
}
