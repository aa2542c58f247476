//! Takedowns.

use std::fs;

use adab_folder::{FORMAT, Folder, Output, Takedown, Target};
use adab_policy::{Rule, record_id};
use adab_testweb::{Reply, Web};
use serde_json::json;

use crate::{CRAWLER, Desk, article, files, paths};

/// The report of a takedown in which some request matches nothing.
fn unmatched(desk: &Desk, requests: &str) -> serde_json::Value {
    let (status, printed) = desk.attempt(&format!("takedown crawl {requests} --format json"));
    assert_eq!(status, 1, "{printed}");
    serde_json::from_str(&printed).unwrap()
}

#[test]
fn u12_every_version_of_a_url_is_erased_and_it_is_never_fetched_or_released_again() {
    let desk = Desk::with_pages("/a /gone /z");
    desk.release("");
    desk.site.page("/gone", article("", "MARKER/GONE, again"));
    desk.fetch("/a", "--out crawl --refresh");
    let url = desk.site.url("/gone");

    let report = desk.json(&format!("takedown crawl {url}#part"));
    assert!(report["urls"] == json!([url]) && report["records"] == 2, "{report}");
    let crawl = desk.everything_in("crawl");
    assert!(!crawl.contains("MARKER/GONE") && crawl.contains("MARKER/Z"));
    let last = desk.log("crawl").pop().unwrap();
    assert_eq!((&last.url, last.rule), (&url, Rule::Takedown));
    desk.run("verify crawl");

    assert_eq!(paths(&desk.release("")), "/a /z");
    assert!(!desk.everything_in("out").contains("/gone"));
    assert_eq!(desk.manifest()["changes"]["removed"], 1);
    desk.fetch("/gone", "--out crawl --refresh");
    assert_eq!(desk.site.count("/gone"), 2);
    desk.run("verify crawl");
}

#[test]
fn u12_a_list_may_mix_urls_ids_and_domains_and_the_report_says_what_was_not_found() {
    let desk = Desk::with_pages("/by-id /مقال /no-scheme /target /stays");
    let sites = ["news.gone.example", "notgone.example"].map(|host| Web::new().site(host));
    for site in &sites {
        site.page("/", article("", &format!("MARKER-{}", site.host())));
        let resolve = format!("--resolve {}=127.0.0.1", site.host());
        desk.run(&format!("fetch {} --out crawl {resolve} {CRAWLER}", site.url("/")));
    }
    desk.site.on("/moved", Reply::redirect("/target")).on("/deleted", Reply::redirect("/"));
    desk.fetch("/moved /deleted", "--out crawl");
    let list = [
        record_id(&desk.site.url("/by-id")).to_uppercase(),
        desk.site.url("/مقال"),
        desk.site.url("/no-scheme").replace("http://", ""),
        "Gone.Example".to_owned(),
        desk.site.url("/moved"),
        desk.site.url("/deleted"),
        "https://user:secret@else.example/x".to_owned(),
    ];
    desk.write("list.txt", format!("\u{feff}# Removals\r\n{}\r\n", list.join("\r\n")));

    let report = unmatched(&desk, "--input list.txt");
    assert_eq!(report["records"], 5);
    let not_found = json!([
        {"request": desk.site.url("/deleted"), "redirects_to": desk.site.url("/")},
        {"request": "https://else.example/x", "redirects_to": null},
    ]);
    assert_eq!(report["not_found"], not_found);
    desk.run("verify crawl");
    assert_eq!(paths(&desk.release("")), format!("/stays {}", sites[1].url("/")));
    let crawl = desk.everything_in("crawl");
    assert!(
        !["MARKER/BY-ID", "MARKER/مقال", "MARKER/NO", "MARKER-news", "secret"]
            .iter()
            .any(|it| crawl.contains(it))
    );
}

#[test]
fn u12_downloads_whole_and_partial_are_deleted() {
    let desk = Desk::new();
    let large =
        |marker: &str| Reply::of("application/x-tar", marker.repeat(5000)).header("ETag", "\"1\"");
    desk.site.on("/whole", large("WHOLE")).on("/other", large("OTHER").cut_after(9000));
    desk.site.on("/listed", Reply::redirect("/cut")).on("/cut", large("CUT..").cut_after(9000));
    desk.download("/whole /listed /other", "--out crawl");
    assert_eq!(files(&desk.path("crawl/partial")).len(), 2);

    assert_eq!(desk.json(&format!("takedown crawl {}", desk.urls("/whole /cut")))["files"], 2);
    let crawl = desk.everything_in("crawl");
    assert!(!crawl.contains("WHOLE") && !crawl.contains("CUT..") && crawl.contains("OTHER"));
    desk.download("/whole", "--out crawl");
    assert_eq!(desk.site.count("/whole"), 1);
    desk.run("verify crawl");
}

#[test]
fn u12_a_takedown_that_a_crash_tore_binds_at_once_and_is_finished_by_any_other() {
    let desk = Desk::with_pages("/torn /untouched /stays");
    let (folder, time) = (Folder::at(desk.path("crawl")), jiff::Timestamp::now());
    let intents = ["/torn", "/untouched"].map(|path| Takedown {
        format: FORMAT,
        time,
        target: Target::Url(desk.site.url(path).parse().unwrap()),
    });
    folder.add_takedowns(&intents).unwrap();
    let torn = desk
        .log("crawl")
        .into_iter()
        .find(|line| line.url.ends_with("/torn"))
        .unwrap()
        .warc
        .unwrap();
    let warc = folder.warc_path().join(&torn.file);
    let (mut bytes, filler) =
        (fs::read(&warc).unwrap(), adab_warc::erased(torn.length as usize, time).unwrap());
    bytes[torn.offset as usize..][..60].copy_from_slice(&filler[..60]);
    fs::write(&warc, bytes).unwrap();
    assert_eq!(paths(&desk.release("")), "/stays");

    assert_eq!(unmatched(&desk, "else.example")["records"], 2);
    assert_eq!(
        desk.everything_in("crawl").matches("MARKER/").count(),
        article("", "MARKER/").matches("MARKER/").count(),
        "the text and description that stay"
    );
    let log = desk.log("crawl");
    assert_eq!(log.iter().filter(|line| line.rule == Rule::Takedown).count(), 2);
    assert_eq!(desk.json("takedown crawl")["records"], 0);
    assert_eq!(desk.log("crawl"), log);
    desk.run("verify crawl");
}

#[test]
fn u12_a_duplicate_does_not_take_the_place_of_what_was_taken_down() {
    let desk = Desk::new();
    desk.site.page("/a", article("", "GONE")).page("/a?print", article("", "GONE"));
    desk.fetch("/a /a?print", "--out crawl");
    let report = desk.json(&format!("takedown crawl {}", desk.urls("/a")));
    assert_eq!(report["copies"], json!([desk.site.url("/a?print")]));
    assert_eq!(paths(&desk.release("")), "");
}

#[test]
fn u12_a_takedown_erases_from_the_search_index_at_once() {
    let desk = Desk::with_pages("/gone /stays");
    desk.run("index crawl");
    let index = files(&desk.path("crawl/index"));
    assert!(desk.run("search crawl tide").contains("/gone"));

    desk.run(&format!("takedown crawl {}", desk.urls("/gone")));
    assert!(files(&desk.path("crawl/index")) != index);
    let takedowns = Output::open([desk.path("crawl")]).unwrap().takedowns().clone();
    assert_eq!(adab_search::erase(&desk.path("crawl"), &takedowns).unwrap(), 0, "none is left");
    let hits = desk.run("search crawl tide");
    assert!(hits.contains("/stays") && !hits.contains("/gone"), "{hits}");
    desk.run("verify crawl");
}

#[test]
fn u12_a_takedown_reaches_every_worker() {
    let desk = Desk::new();
    desk.site.page("/gone", article("", "GONE")).page("/stays", article("", "STAYS"));
    desk.fetch("/gone", "--out crawl/one");
    desk.fetch("/gone /stays", "--out crawl/two");
    assert_eq!(desk.json(&format!("takedown crawl {}", desk.urls("/gone")))["records"], 2);
    assert!(!desk.everything_in("crawl").contains("GONE"));
    assert_eq!(paths(&desk.release("")), "/stays");
    assert_eq!(desk.read("crawl/one/takedowns.jsonl"), desk.read("crawl/two/takedowns.jsonl"));
    desk.run("verify crawl/one");
    desk.run("verify crawl/two");
}

#[test]
fn u12_an_archive_that_was_moved_away_is_reported_and_erased_once_it_is_back() {
    let desk = Desk::with_pages("/gone");
    let warc = Folder::at(desk.path("crawl")).warc_files().unwrap().remove(0);
    fs::rename(&warc, desk.path("away")).unwrap();
    let (status, printed) = desk.attempt("takedown crawl 127.0.0.1");
    assert!(status == 3 && printed.contains(".warc.gz"), "{printed}");
    fs::rename(desk.path("away"), &warc).unwrap();
    assert_eq!(desk.json("takedown crawl")["records"], 1);
}

#[test]
fn a_request_that_could_mean_too_much_changes_nothing() {
    let desk = Desk::with_pages("/a");
    desk.write("list.txt", format!("{}\nhttp://\n", desk.urls("/a")));
    desk.write("empty.txt", "");
    let before = files(&desk.path("crawl"));
    for (request, cause) in [
        ("co.uk", "public suffix"),
        ("com", "public suffix"),
        ("1234", "not a URL, a domain or a record id"),
        ("owner@example.org", "not a URL, a domain or a record id"),
        ("127.0.0.1:8080", "no port or path"),
        ("https://example.org/news*", "no port or path"),
        ("list.txt", "--input"),
        ("--input empty.txt", "empty.txt lists nothing"),
        ("--input list.txt", "list.txt, line 2"),
    ] {
        desk.refuses(&format!("takedown crawl 127.0.0.1 {request}"), cause);
    }
    assert!(files(&desk.path("crawl")) == before);
}

#[test]
fn u12_a_takedown_covers_a_pages_spellings_or_a_folder_and_names_what_is_only_similar() {
    let desk = Desk::with_pages(
        "/أدب/ /أدب/index.html /أدب?from=feed /story?id=1 /story?id=2 /2026/ /2026/a/b /20260",
    );
    // The first has its hamza as a mark of its own, as some systems write it.
    let asked = desk.urls("/\u{627}\u{654}دب، /story?utm_source=mail&id=1 /2026/*");
    let printed = desk.run(&format!("takedown crawl {}", asked.replace("http:", "https:")));
    assert!(printed.contains(&format!("too:\n  {}\n\n", desk.urls("/أدب?from=feed"))), "{printed}");
    assert_eq!(desk.release("").len(), 3);
    desk.run("verify crawl");
    desk.refuses("takedown crawl crawl", "only one crawl");
}

#[test]
fn u12_a_title_is_erased_and_no_other_edit_to_one_passes() {
    let desk = Desk::new();
    desk.site.page("/gone", "<title>A \"NAME\" \\</title>").page("/stays", "<title>Other</title>");
    desk.fetch("/gone /stays", "--out crawl");
    desk.fetch("/stays", "--out crawl --refresh");
    let link = desk.json("verify crawl")["logs"][0]["last_link"].as_str().unwrap().to_owned();
    desk.run(&format!("takedown crawl {}", desk.urls("/gone")));
    assert!(!desk.everything_in("crawl").contains("NAME"));
    desk.run(&format!("verify crawl --link {link}"));

    let (log, title) = (desk.read("crawl/signals.jsonl"), r#","title":"Other""#);
    for edit in [r#","title":"Otter""#, &" ".repeat(title.len())] {
        desk.write("crawl/signals.jsonl", log.replace(title, edit));
        assert_eq!(desk.attempt("verify crawl").0, 1);
    }
}

#[test]
fn u12_a_takedown_works_beside_a_running_crawl_which_then_finishes_it() {
    let desk = Desk::new();
    let (reached, is_waiting) = std::sync::mpsc::channel();
    let is_released = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let released = is_released.clone();
    desk.site.page("/gone", "<title>NAME</title>MARKER").page("/later", "MARKER");
    desk.site.handle("/slow", move |_| {
        _ = reached.send(());
        match released.load(std::sync::atomic::Ordering::SeqCst) {
            true => Reply::html("done"),
            false => Reply::status(503).header("Retry-After", "5"),
        }
    });
    std::thread::scope(|scope| {
        scope.spawn(|| desk.fetch("/gone /slow /later", "--out crawl"));
        is_waiting.recv().unwrap();
        let report = unmatched(&desk, &desk.urls("/gone /later"));
        assert!(report["records"] == 1 && report["is_crawl_running"] == true, "{report}");
        is_released.store(true, std::sync::atomic::Ordering::SeqCst);
    });
    let crawl = desk.everything_in("crawl");
    assert!(!crawl.contains("MARKER") && !crawl.contains("NAME"));
    assert_eq!(desk.site.count("/later"), 0);
    desk.run("verify crawl");
}

#[test]
fn u12_a_folder_needs_its_host_only_where_the_crawl_has_several() {
    let desk = Desk::with_pages("/2025/a /2026/a");
    assert_eq!(desk.json("takedown crawl /2026/*")["urls"][0], desk.site.url("/2026/a"));

    let other = adab_testweb::Web::new().site("127.0.0.1");
    other.page("/2025/b", "Another site's page");
    desk.run(&format!("fetch {} --out crawl {}", other.url("/2025/b"), crate::CRAWLER));
    desk.refuses("takedown crawl /2025/*", "example.org/2026/*");
}
