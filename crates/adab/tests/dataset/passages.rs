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
fn u17_no_query_for_answers_matches_or_is_corrected_to_a_refused_word() {
    let desk = blog(NOAI);
    let words = format!("{} Quinces ripen {}", prose("secret", 0..2), prose("secret", 2..8));
    let link = "<a href=/open>medlars</a>";
    desk.site.page("/secret", html("Fruit", NOAI, &format!("<p>{words} {link}")));
    desk.site.page("/critic", post("critic", "", &words));
    desk.fetch(BLOG, "--out crawl --purpose search");
    let search =
        |query: &str, purpose: &str| desk.run(&format!("search crawl {query} --for {purpose}"));

    for (query, found) in [("quinces", "/critic"), ("quincse", "/critic"), ("medlars", "/open")] {
        assert!(search(query, "search").contains(found), "{query}");
        let answer = search(query, "ai-input");
        assert!(
            answer.starts_with(&format!("No page has: {query}\n")) && !answer.contains("http"),
            "{answer}"
        );
    }
    assert_eq!(search("critic4x2", "search").matches("/critic").count(), 1);
    assert!(search("critic4x2", "ai-input").contains("critic4x3"));
}

#[tokio::test(flavor = "multi_thread")]
async fn u12_a_crawl_by_the_library_clears_its_state_of_what_was_taken_down_meanwhile() {
    let desk = blog("");
    let folder = adab_folder::Folder::at(desk.path("crawl"));
    let target = adab_folder::Target::Page(desk.site.url("/secret").parse().unwrap());
    desk.site.handle("/later", move |_| {
        let (format, time) = (adab_folder::Takedown::FORMAT, jiff::Timestamp::now());
        folder
            .add_takedowns(&[adab_folder::Takedown { format, time, target: target.clone() }])
            .unwrap();
        Reply::html("Later")
    });
    let mut options = adab_crawl::Options {
        depth: 0,
        delay: Some(0.0),
        ..adab_crawl::Options::new("team@example.org")
    };
    options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
    let mut crawl = adab_crawl::Crawl::new(options, desk.path("crawl"));
    for path in ["/open", "/secret", "/later"] {
        crawl = crawl.seed(desk.site.url(path)).unwrap();
    }
    crawl.run().await.unwrap();

    let state = std::fs::read(desk.path("crawl/state.sqlite")).unwrap();
    let state = String::from_utf8_lossy(&state);
    assert!(state.contains("Title of open") && !state.contains("Title of secret"));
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
fn u17_a_refusal_outlasts_an_exclusion_of_its_page() {
    let desk = blog(NOAI);
    desk.fetch(BLOG, "--out crawl");
    desk.fetch("/", "--out crawl --refresh --exclude secret$");
    assert_only_the_secret_is_cut(&desk);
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
fn u17_a_takedown_removes_an_erased_listing_from_the_replay_index() {
    let desk = blog("");
    desk.fetch(BLOG, "--out crawl");
    desk.run("cdxj crawl");
    let lists_front_page = || desk.read("crawl/indexes/index.cdxj").contains(")/ ");
    assert!(lists_front_page());

    desk.run(&format!("takedown crawl {}", desk.urls("/secret")));

    assert!(!lists_front_page());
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
    desk.fetch("/", "--out crawl --refresh --max-pages 1");
    desk.fetch("/", "--out crawl");
    assert!(!desk.everything_in("crawl").contains("secret1x"));
    assert_only_the_secret_is_cut(&desk);
    assert!(desk.rows("out")["/"]["text"].as_str().unwrap().contains(&prose("open", 0..5)));
}

#[test]
fn u17_pages_that_are_first_fetched_after_a_takedown_do_not_bring_its_text_back() {
    let desk = blog("");
    desk.fetch("/secret /open /other /third", "--out crawl");
    desk.run(&format!("takedown crawl {}", desk.urls("/secret")));
    desk.site.page("/short", html("Short", "", &format!("<p>Hello.<p>{DISCLAIMER}")));
    desk.fetch(&format!("{BLOG} /short"), "--out crawl");

    assert!(!desk.everything_in("crawl").contains("secret1x"));
    assert_only_the_secret_is_cut(&desk);
    assert_eq!(paths(&desk.release("--keep-listings")), "/ /critic /open /other /short /third");
    assert_eq!(desk.json("takedown crawl")["records"], 0);
    assert!(desk.read("crawl/takedowns.jsonl").lines().all(|it| it.starts_with(r#"{"format":2,"#)));
}

#[test]
fn u17_a_takedown_of_a_sites_only_page_keeps_its_text_out_of_later_ones() {
    let desk = blog("");
    desk.fetch("/secret", "--out crawl");
    desk.run(&format!("takedown crawl {}", desk.urls("/secret")));
    desk.fetch(BLOG, "--out crawl");
    assert_only_the_secret_is_cut(&desk);
}

/// A PDF of one page, with a line for each sentence.
fn pdf(text: &str) -> String {
    let lines: String =
        text.split_inclusive(". ").map(|it| format!("({it}) Tj 0 -9 Td ")).collect();
    let content = format!("BT /F 7 Tf 20 700 Td {lines} ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R /Resources \
         << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
        &format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
    ];
    let (mut file, mut table) = ("%PDF-1.7\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!(
        "{file}xref\n0 5\n{table}trailer << /Size 5 /Root 1 0 R >>\nstartxref\n{}\n%%EOF",
        file.len()
    )
}

#[test]
fn u17_a_refused_document_is_in_no_quotation_whether_crawled_or_downloaded() {
    let text = prose("secret", 0..8);
    for (label, body, is_download) in [
        ("application/octet-stream", pdf(&text), false),
        ("application/pdf", pdf(&text), true),
        ("text/plain", text.clone() + &" filler".repeat(1000), true),
    ] {
        let desk = blog("");
        desk.site.on("/paper", Reply::of(label, body).header("X-Robots-Tag", "noai"));
        desk.fetch("/open /other /third /critic", "--out crawl");
        match is_download {
            true => desk.download("/paper", "--out crawl"),
            false => desk.fetch("/paper", "--out crawl"),
        }
        assert_only_the_secret_is_cut(&desk);
    }
}

#[test]
fn u17_a_site_that_refuses_everything_leaves_no_fingerprints() {
    let desk = blog("");
    desk.site.robots("User-agent: *\nContent-Signal: ai-train=no\n");
    desk.fetch(BLOG, "--out crawl");
    desk.fetch(BLOG, "--out crawl");
    assert!(!desk.read("crawl/signals.jsonl").contains("windows"));
    assert_eq!(desk.site.count("/secret"), 1);
}

#[test]
fn u17_a_site_that_proves_to_allow_something_is_withheld_until_its_refused_pages_are_read() {
    let desk = blog("");
    let open = ["open", "other", "third", "critic"]
        .map(|it| format!("Content-Signal: /{it} ai-train=yes, ai-input=yes\n"));
    desk.site.robots(format!(
        "User-agent: *\nContent-Signal: ai-train=no, ai-input=no\n{}",
        open.concat()
    ));
    let fresh = Reply::html(post("secret", "", "")).header("Cache-Control", "max-age=9000");
    desk.site.on("/secret", fresh);
    desk.fetch("/secret /critic /open /other /third", "--out crawl --max-pages 2");
    assert!(desk.run("release crawl --out out --as jsonl").contains("adab crawl --out crawl"));
    assert_eq!(paths(&desk.rows("out")), "/secret");
    let answer = desk.run("search crawl critic4x2 --for ai-input");
    assert!(!answer.contains("critic4x3") && answer.contains("adab crawl --out crawl"), "{answer}");

    for _ in 0..2 {
        desk.run("crawl --out crawl --max-pages 100");
        assert_only_the_secret_is_cut(&desk);
        assert_eq!(desk.site.count("/secret"), 2);
    }
}

#[test]
fn u17_a_site_that_refuses_page_by_page_is_read_once_one_page_is_kept() {
    let desk = blog(NOAI);
    let first: Vec<String> = (0..32).map(|number| format!("/p{number}")).collect();
    first.iter().for_each(|path| _ = desk.site.page(path, post(&path[1..], NOAI, "")));
    desk.fetch(&format!("{} /secret /critic /open /other /third", first.join(" ")), "--out crawl");
    assert_only_the_secret_is_cut(&desk);
    assert_eq!((desk.site.count("/p0"), desk.site.count("/secret")), (1, 2));
}

#[test]
fn u17_a_host_that_refuses_everything_is_read_when_another_of_its_site_allows() {
    let web = Web::new();
    let (closed, open) = (web.site("blog.example.org"), web.site("www.example.org"));
    closed
        .robots("User-agent: *\nContent-Signal: ai-train=no\n")
        .page("/a", post("secret", "", ""));
    open.page("/critic", post("critic", "", &prose("secret", 3..6)));
    for (folders, mending) in [(["one", "one"], ""), (["one", "two"], " --fingerprint-all")] {
        let desk = Desk::new();
        for (url, folder) in [closed.url("/a"), open.url("/critic")].iter().zip(folders) {
            let names = "--resolve blog.example.org=127.0.0.1 --resolve www.example.org=127.0.0.1";
            desk.run(&format!("fetch {url} --out crawl/{folder} {names} {CRAWLER}"));
        }
        if !mending.is_empty() {
            assert!(desk.run("release crawl --out out --as jsonl").contains(mending));
            assert!(!desk.everything_in("out").contains("secret4x"));
            desk.run(&format!("crawl --out crawl/one{mending}"));
        }
        let rows = desk.release("");
        let text = rows[&open.url("/critic")]["text"].as_str().unwrap();
        assert!(text.contains("critic4x") && !text.contains("secret4x"), "{text}");
    }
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
