//! What is learnt or ruled out after a page was fetched still reaches releases and the index.

use adab_testweb::Reply;

use crate::{CRAWLER, Desk, article, paths};

fn feed(link: &str, prohibited: &str) -> Reply {
    let terms = match prohibited {
        "" => String::new(),
        uses => format!("<rsl:prohibits>{uses}</rsl:prohibits>"),
    };
    let licence = format!("<rsl:content url=''><rsl:license>{terms}</rsl:license></rsl:content>");
    let items = format!("<item><link>{link}</link>{licence}</item>");
    let root = "<rss xmlns:rsl='https://rslstandard.org/rsl'>";
    Reply::of("application/rss+xml", format!("{root}<channel>{items}</channel></rss>"))
}

impl Desk {
    fn with_text(&self) -> String {
        let mut rows = self.release("");
        rows.retain(|_, row| row["text"].is_string());
        paths(&rows)
    }

    fn finds(&self, path: &str) -> bool {
        self.attempt("search crawl tide").1.contains(&self.site.url(path))
    }

    fn resume(&self, options: &str) {
        self.run(format!("fetch --out crawl {options}").trim());
    }
}

#[test]
fn u14_an_items_licence_covers_a_page_that_was_fetched_before_its_feed() {
    for link in ["/paid", "/paid/?utm_source=rss", "/short"] {
        let desk = Desk::with_pages("/free /paid");
        desk.site.on("/short", Reply::redirect("/paid"));
        desk.fetch("/short", "--out crawl");
        assert!(desk.finds("/paid"));

        desk.site.on("/feed.xml", feed(link, "all"));
        desk.fetch("/feed.xml", "--out crawl");
        assert_eq!(desk.with_text(), "/free", "{link}");
        assert!(desk.finds("/free") && !desk.finds("/paid"), "{link}");

        desk.site.on("/feed.xml", feed(link, ""));
        desk.resume("--refresh");
        if link.contains('?') {
            // The frontier knows the page under another spelling, so it is asked for again only by the next run.
            desk.resume("--refresh");
        }
        assert_eq!(desk.with_text(), "/free /paid", "{link}");
        desk.run("verify crawl");
    }
}

#[test]
fn u14_a_page_that_waits_in_the_queue_is_not_stored_after_a_resume_or_a_rebuild() {
    for loses_state in [false, true] {
        let desk = Desk::new();
        desk.site.page("/", "<a href=/first>One</a>").on("/first", feed("/paid", "ai-train"));
        desk.site.page("/paid", article("", "PAIDFOR"));
        desk.run(&format!("crawl {} --out crawl --max-pages 2 {CRAWLER}", desk.urls("/")));
        assert_eq!(desk.site.count("/first"), 1);
        if loses_state {
            std::fs::remove_file(desk.path("crawl/state.sqlite")).unwrap();
            desk.run("rebuild crawl");
            desk.site.on("/first", Reply::status(404));
        }

        desk.fetch("/paid", "--out crawl --max-pages 9");

        assert_eq!(desk.release("")["/paid"]["rule"], "rsl.restricted");
        assert!(!desk.everything_in("crawl").contains("PAIDFOR"));
        desk.run("verify crawl");
    }
}

#[test]
fn a_block_list_or_an_exclusion_of_a_later_resume_holds_without_a_refresh() {
    let desk = Desk::with_pages("/blocked /excluded /stays");
    assert!(desk.finds("/blocked"));
    desk.release("");
    desk.write("blocked.txt", desk.urls("/blocked"));

    desk.resume("--blocklist blocked.txt --exclude excluded");
    std::fs::remove_file(desk.path("blocked.txt")).unwrap();

    assert_eq!(desk.with_text(), "/stays");
    assert_eq!(desk.read("out/changes.tsv").matches("removed\tblocked").count(), 2);
    assert!(!desk.everything_in("out").contains("/blocked"));
    desk.run("index crawl");
    assert!(!desk.finds("/blocked") && !desk.finds("/excluded"));

    desk.resume("--reset blocklist,exclude");
    assert_eq!(desk.with_text(), "/blocked /excluded /stays");
}

#[test]
fn a_block_list_covers_the_pages_of_a_stopped_host() {
    let desk = Desk::with_pages("/closed /blocked /stays");
    desk.site.on("/closed", Reply::status(403));
    desk.write("blocked.txt", desk.urls("/blocked"));
    desk.resume("--refresh --blocklist blocked.txt");
    assert_eq!(desk.with_text(), "/stays");
}

#[test]
fn one_crawls_exclusion_takes_nothing_from_another_that_is_released_with_it() {
    let desk = Desk::with_pages("/a /b");
    desk.resume("--exclude /b");
    desk.fetch("/b", "--out other");
    assert_eq!(paths(&desk.release("other")), "/a /b");
}

#[test]
fn u1_a_request_that_brings_no_page_is_logged_with_its_sites_uses() {
    let desk = Desk::new();
    desk.site.robots("User-agent: *\nContent-Signal: ai-train=no\n");
    desk.fetch("/missing", "--out crawl");
    let line = desk.log("crawl").pop().unwrap();
    let logged = [line.decision, line.uses.train, line.uses.search].map(|it| it.to_string());
    assert_eq!(
        (line.status, logged),
        (Some(404), ["fetch", "index_only", "fetch"].map(String::from))
    );
    desk.run("verify crawl");
}
