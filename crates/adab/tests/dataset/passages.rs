//! Refused text stays out, by whatever route it comes.

use adab_testweb::{Reply, Web};
use serde_json::json;

use crate::{CRAWLER, Desk, paths};

const NOINDEX: &str = "<meta name=robots content=noindex>";
const NOAI: &str = "<meta name=robots content=noai>";
const DISCLAIMER: &str = "The views on this site are those of its writers alone, and nothing here is advice on which any reader should act without asking someone who knows.";

/// Sentences of ten words that no other page has. Each word starts with the name.
fn prose(name: &str, sentences: std::ops::Range<usize>) -> String {
    let sentence =
        |n| (0..10).map(|word| format!("{name}{n}x{word}")).collect::<Vec<_>>().join(" ");
    sentences.map(|n| sentence(n) + ".").collect::<Vec<_>>().join(" ")
}

fn html(title: &str, head: &str, body: &str) -> String {
    format!(
        "<!doctype html><title>{title}</title>{head}<body><nav><a href=/>Home</a></nav><main>{body}</main>"
    )
}

fn post(name: &str, head: &str, more: &str) -> String {
    let text = format!("<p>{}<p>{}<p>{more}", prose(name, 0..3), prose(name, 3..8));
    html(&format!("Title of {name}"), head, &format!("<h1>On {name}</h1>{text}<p>{DISCLAIMER}"))
}

fn listing(head: &str, names: &[&str]) -> String {
    let entry =
        |name: &&str| format!("<h2><a href=/{name}>On {name}</a></h2><p>{} […]", prose(name, 0..5));
    html("Posts", head, &names.iter().map(entry).collect::<String>())
}

const BLOG: &str = "/ /all /secret /secret?print /open /other /third /critic /feed /api";

/// A blog whose post `secret` has this head, and shows in a listing, a print view, a feed, an API and a quotation.
fn blog(head: &str) -> Desk {
    let desk = Desk::new();
    let site = &desk.site;
    site.page("/", listing("", &["open", "secret", "other", "third"]));
    site.page("/all", listing(NOINDEX, &["open", "secret", "other"]));
    site.page("/secret", post("secret", head, ""))
        .page("/secret?print", post("secret", "<!---->", ""));
    for name in ["open", "other", "third"] {
        site.page(&format!("/{name}"), post(name, "", ""));
    }
    site.page(
        "/critic",
        post("critic", "", &format!("Before it. {} After it.", prose("secret", 3..6))),
    );
    let item = format!(
        "<item><description><![CDATA[<p>{}</p>]]></description></item>",
        prose("secret", 0..8)
    );
    site.on(
        "/feed",
        Reply::of("text/xml", format!("<?xml version='1.0'?><rss><channel>{item}</channel></rss>")),
    );
    let answer = json!({"content": format!("<p>{}</p>\n<p>{}</p>", prose("secret", 0..1), prose("secret", 1..3))});
    site.on("/api", Reply::of("application/json", answer.to_string()));
    desk
}

#[track_caller]
fn assert_only_the_secret_is_cut(desk: &Desk) {
    let rows = desk.release("");
    let release = desk.everything_in("out");
    assert!(!(0..8).any(|n| release.contains(&format!("secret{n}x"))), "{release}");
    for name in ["open", "other", "third", "critic"] {
        let text = rows[&format!("/{name}")]["text"].as_str().unwrap();
        assert!(
            [&prose(name, 0..3), &prose(name, 3..8), DISCLAIMER].iter().all(|it| text.contains(it)),
            "{text}"
        );
    }
    assert!(rows["/critic"]["text"].as_str().unwrap().contains("Before it. […] After it."));
    assert!(!rows.contains_key("/secret?print"));
    desk.run("verify crawl --release out");
}

#[test]
fn u17_a_refused_post_is_in_no_listing_copy_file_or_quotation() {
    for (head, purpose) in [(NOAI, "train"), (NOINDEX, "train"), (NOAI, "search")] {
        let desk = blog(head);
        desk.fetch(BLOG, &format!("--out crawl --purpose {purpose}"));
        assert_only_the_secret_is_cut(&desk);
        assert!(desk.rows("out")["/"]["text"].as_str().unwrap().contains(&prose("open", 0..5)));
        assert!(!desk.read("crawl/signals.jsonl").contains("secret1x"));
        assert!(!desk.run("search crawl secret4x2 --for ai-input").contains("secret4x3"));
        assert_eq!(desk.run("search crawl secret4x2").contains("secret4x3"), head == NOAI);
    }
}

#[test]
fn u17_a_later_refusal_reaches_the_index_and_fails_the_earlier_release() {
    let desk = blog("");
    desk.fetch(BLOG, "--out crawl");
    assert!(desk.release("--keep-listings")["/feed"]["file"].is_null(), "a feed is never copied");
    assert!(desk.run("search crawl secret4x2").contains("/critic"));

    desk.site.page("/secret", html("Gone", NOINDEX, ""));
    desk.fetch("/", "--out crawl --refresh");
    let (status, printed) = desk.attempt("verify crawl --release out");
    assert!(status == 1 && printed.contains("/critic: it holds a passage"), "{printed}");
    assert!(!desk.run("search crawl secret4x2").contains("secret4x3"));
    assert_only_the_secret_is_cut(&desk);

    desk.run("cdxj crawl");
    let index = desk.read("crawl/indexes/index.cdxj");
    assert!(index.contains("/open\"") && !index.contains("/secret\""), "{index}");
}

#[test]
fn u17_a_refused_view_costs_the_article_nothing() {
    let desk = Desk::new();
    let canonical = format!("{NOINDEX}<link rel=canonical href=/open>");
    desk.site.page("/open", post("open", "", "")).page("/alias", post("open", &canonical, ""));
    let views = "/open?print=1 /w/index.php?title=Open&oldid=3 /open?skin=dark /open/amp";
    for view in views.split(' ') {
        desk.site.page(view, post("open", NOINDEX, ""));
    }
    desk.fetch(&format!("/open /alias {views}"), "--out crawl");
    assert!(desk.release("")["/open"]["text"].as_str().unwrap().contains(&prose("open", 3..8)));
}

#[test]
fn u17_a_takedown_erases_the_sites_copies_and_names_the_others() {
    let desk = blog("");
    let canonical = "<link rel=canonical href=/secret>";
    desk.site.page("/alias", post("secret", canonical, "Redirected from elsewhere."));
    desk.fetch(&format!("{BLOG} /alias"), "--out crawl");
    let mirror = Web::new().site("mirror.example");
    mirror.page("/copy", post("secret", "", "Seen on the web."));
    desk.run(&format!(
        "fetch {} --out crawl --resolve mirror.example=127.0.0.1 {CRAWLER}",
        mirror.url("/copy")
    ));
    desk.run("index crawl");
    let link = desk.json("verify crawl")["logs"][0]["last_link"].as_str().unwrap().to_owned();

    let command = format!("takedown crawl {}", desk.urls("/secret"));
    let before = crate::files(&desk.path("crawl"));
    let preview = desk.json(&format!("{command} --dry-run"));
    assert!(crate::files(&desk.path("crawl")) == before);
    let report = desk.json(&command);
    assert_eq!(report, preview);
    let urls = |paths| json!(desk.urls(paths).split(' ').collect::<Vec<_>>());
    assert_eq!([&report["urls"], &report["quoting"]], [&urls("/alias /secret"), &urls("/critic")]);
    assert_eq!(report["copies"], urls("/ /api /feed /secret?print"));
    assert_eq!(report["elsewhere"], json!([mirror.url("/copy")]));
    desk.run(&format!("verify crawl --link {link}"));
    assert!(desk.release("")[&mirror.url("/copy")]["text"].as_str().unwrap().contains("secret4x2"));

    desk.run("takedown crawl mirror.example");
    let crawl = desk.everything_in("crawl");
    assert!(!crawl.contains("secret1x") && !crawl.contains("Title of secret"));
    assert_only_the_secret_is_cut(&desk);

    // The site still shows the post on its front page, which may be fetched again.
    desk.fetch("/", "--out crawl --refresh");
    assert!(!desk.everything_in("crawl").contains("secret1x"));
    assert_only_the_secret_is_cut(&desk);
}

#[test]
fn u17_a_site_that_refuses_everything_leaves_no_fingerprints() {
    let desk = blog("");
    desk.site.robots("User-agent: *\nContent-Signal: ai-train=no\n");
    desk.fetch(BLOG, "--out crawl");
    assert!(!desk.read("crawl/signals.jsonl").contains("windows"));
}

#[test]
fn u17_without_fingerprints_no_listing_or_view_of_the_site_is_released() {
    let desk = blog("");
    desk.site.robots("User-agent: *\nContent-Signal: ai-train=no\nContent-Signal: /all ai-train=yes\nContent-Signal: /open ai-train=yes\n");
    desk.site.page("/all", listing("", &["open", "secret"]));
    desk.fetch("/secret /all /open", "--out crawl");
    assert_eq!(paths(&desk.release("")), "/open /secret");
}

#[test]
fn u11_a_page_whose_header_no_longer_refuses_is_asked_for_whole() {
    let desk = Desk::new();
    let page = || Reply::html(post("open", "", "")).header("ETag", "\"1\"");
    desk.site.on("/a", page().header("X-Robots-Tag", "noindex"));
    desk.fetch("/a", "--out crawl");
    desk.site.on("/a", page());
    desk.fetch("/a", "--out crawl --refresh");
    assert!(desk.site.requests().last().unwrap().header("if-none-match").is_none());
    assert_eq!(paths(&desk.release("")), "/a");
}

#[test]
fn u1_no_site_can_make_a_line_of_the_log_long() {
    let desk = Desk::new();
    let long = "word ".repeat(40_000);
    desk.site.page("/", format!("<a href='/{long}'>.</a><a href=/tag>.</a><a href=/ruled>.</a>"));
    desk.site.page("/tag", format!("<meta name=robots content='{long}'>"));
    desk.site.robots(format!(
        "User-agent: *\nAllow: /{}\nContent-Signal: /ruled {long}\n",
        "*".repeat(50_000)
    ));
    desk.run(&format!("crawl {} --out crawl {CRAWLER}", desk.urls("/")));
    let log = desk.read("crawl/signals.jsonl");
    assert!(log.contains("signal_size"));
    assert!(log.lines().all(|line| line.len() < 20_000));
    desk.run("verify crawl");
}
