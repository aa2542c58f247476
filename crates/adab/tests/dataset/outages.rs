//! An outage is not an opt-out.

use std::collections::BTreeMap;
use std::time::Duration;

use adab_crawl::{Clock, Crawl, Options};
use adab_folder::Output;
use adab_policy::{Purpose, record_id};
use adab_testweb::Reply;

use crate::{CRAWLER, Desk, article, paths};

/// A site that is crawled again and again, on a clock that starts in the past.
struct Months {
    desk: Desk,
    clock: Clock,
    seeds: &'static str,
    purpose: Purpose,
}

impl Months {
    fn of(seeds: &'static str) -> Self {
        Self::for_purpose(Purpose::Train, seeds)
    }

    fn for_purpose(purpose: Purpose, seeds: &'static str) -> Self {
        let start = jiff::Timestamp::now() - Duration::from_secs(100 * 24 * 3600);
        let months = Self { desk: Desk::new(), clock: Clock::simulated(start), seeds, purpose };
        for path in seeds.split(' ') {
            months.desk.site.page(path, article("", &format!("MARKER{}", path.to_uppercase())));
        }
        months.crawl_after(0, false);
        months
    }

    fn crawl_after(&self, days: u64, refresh: bool) {
        self.clock.advance(Duration::from_secs(days * 24 * 3600));
        let mut options = Options::new("team@example.org");
        options.network.allow_network.push("127.0.0.1/32".parse().unwrap());
        (options.clock, options.refresh) = (self.clock.clone(), refresh);
        options.purpose = self.purpose;
        let mut crawl = Crawl::new(options, self.desk.path("crawl"));
        for path in self.seeds.split(' ') {
            crawl = crawl.seed(self.desk.site.url(path)).unwrap();
        }
        tokio::runtime::Runtime::new().unwrap().block_on(crawl.run()).unwrap();
    }

    /// The paths whose text is in a release made now.
    fn released(&self) -> String {
        let mut rows = self.desk.release("");
        rows.retain(|_, row| row["text"].is_string());
        paths(&rows)
    }

    fn reason(&self, path: &str) -> String {
        let start = format!("{}\tremoved\t", record_id(&self.desk.site.url(path)));
        let changes = self.desk.read("out/changes.tsv");
        changes.lines().find_map(|line| line.strip_prefix(&start)).unwrap().to_owned()
    }
}

#[test]
fn u16_pages_stay_while_robots_txt_fails_and_leave_after_thirty_days_of_it() {
    let it = Months::of("/a /b");
    let checked_at = || {
        let output = Output::open([it.desk.path("crawl")]).unwrap();
        let usable = output.usable(Default::default(), it.clock.now()).unwrap();
        usable.records().unwrap().map(|record| record.unwrap().checked_at).max().unwrap()
    };
    let before = checked_at();
    it.desk.site.on("/robots.txt", Reply::status(502));
    for days in [40, 29] {
        it.crawl_after(days, true);
        assert_eq!((&*it.released(), checked_at()), ("/a /b", before));
    }
    assert!(it.desk.run("search crawl tide").contains("/a"));

    it.crawl_after(2, true);
    assert_eq!((&*it.released(), &*it.reason("/a")), ("", "unreachable"));
    it.desk.run("verify crawl");
}

#[test]
fn u16_a_page_leaves_for_its_own_answer_and_not_for_that_of_another() {
    let it = Months::of("/gone /moved /noindex /broken /closed /waiting");
    it.released();
    let site = &it.desk.site;
    site.on("/gone", Reply::status(410)).on("/moved", Reply::redirect("/broken"));
    site.page("/noindex", article("<meta name=robots content=noindex>", ""));
    site.on("/broken", Reply::status(500)).on("/closed", Reply::status(403));
    let started = it.clock.now() + Duration::from_secs(3600);
    it.crawl_after(2, true);

    assert_eq!(it.released(), "/broken /waiting");
    let reasons = ["/gone", "/moved", "/noindex", "/closed"].map(|path| it.reason(path));
    assert_eq!(reasons, ["gone", "moved", "refused", "refused"]);
    let turnover = Output::open([it.desk.path("crawl")]).unwrap().turnover_since(started).unwrap();
    let removed: BTreeMap<_, _> =
        turnover.removed.iter().map(|(k, n)| (k.to_string(), *n)).collect();
    assert_eq!((removed["refused"], removed["gone"], turnover.unasked), (2, 1, 2));
}

#[test]
fn u16_a_page_that_could_not_be_asked_for_is_judged_under_the_newest_rules() {
    let it = Months::of("/closed /disallowed /reserved /stays");
    let site = &it.desk.site;
    site.robots("User-agent: *\nDisallow: /disallowed\nContent-Signal: /reserved ai-train=no\n");
    site.on("/closed", Reply::status(403));
    it.crawl_after(2, true);
    assert_eq!(it.released(), "/stays");

    site.on("/robots.txt", Reply::status(502));
    it.crawl_after(2, true);
    assert_eq!(it.released(), "/stays");

    site.on("/robots.txt", Reply::status(403));
    it.crawl_after(2, true);
    assert_eq!((&*it.released(), &*it.reason("/stays")), ("", "refused"));
}

#[test]
fn u16_a_failed_tdmrep_file_costs_no_page_but_one_that_refuses_meanwhile() {
    let it = Months::of("/noai /stays");
    it.desk.site.on("/.well-known/tdmrep.json", Reply::status(502));
    it.desk.site.page("/noai", article("<meta name=robots content=noai>", ""));
    it.crawl_after(2, true);
    let was_asked = it.desk.site.count("/noai") == 2;
    assert_eq!(it.released(), if was_asked { "/stays" } else { "/noai /stays" });
}

#[test]
fn u16_a_failed_tdmrep_file_costs_a_crawl_for_search_no_row_and_no_fresh_page() {
    let it = Months::for_purpose(Purpose::Search, "/noai /stays");
    it.desk.site.on("/.well-known/tdmrep.json", Reply::status(502));
    it.desk.site.page("/noai", article("<meta name=robots content=noai>", ""));
    it.desk.site.page("/stays", article("", "newer"));
    it.crawl_after(2, true);

    assert_eq!(it.released(), "/stays");
    assert!(!it.desk.everything_in("out").contains("newer"));
    assert!(it.desk.run("search crawl newer").contains("/stays"));
    it.crawl_after(31, true);
    assert_eq!(it.released(), "");
}

#[test]
fn u16_a_licence_that_fails_costs_no_page_until_it_refuses_or_is_gone() {
    let it = Months::of("/a");
    let site = &it.desk.site;
    let licence = |terms: &str| {
        let content = format!("<content url='/'><license>{terms}</license></content>");
        Reply::of(
            "application/rsl+xml",
            format!("<rsl xmlns='https://rslstandard.org/rsl'>{content}</rsl>"),
        )
    };
    site.robots("License: /license.xml\n");
    let refusing = || licence("<prohibits type='usage'>ai-train</prohibits>");
    for (answer, released) in [
        (licence(""), "/a"),
        (Reply::status(502), "/a"),
        (Reply::status(404), ""),
        (licence(""), "/a"),
        (refusing(), ""),
        (Reply::status(502), ""),
    ] {
        site.on("/license.xml", answer);
        it.crawl_after(2, true);
        assert_eq!(it.released(), released);
    }
}

#[test]
fn a_refresh_that_finds_the_same_text_keeps_the_releases_version() {
    let it = Months::of("/a /b /c");
    let site = &it.desk.site;
    // Which of two copies stays must not depend on their order in the log either.
    site.page("/c", article("", "MARKER/B"));
    it.crawl_after(2, true);
    let (released, version) = (it.released(), it.desk.manifest()["version"].clone());

    site.page("/a", article("<!-- served anew -->", "MARKER/A")).robots("# edited");
    for _ in 0..2 {
        it.crawl_after(2, true);
        assert_eq!((&it.released(), &it.desk.manifest()["version"]), (&released, &version));
    }
    site.page("/a", article("", "REWRITTEN"));
    it.crawl_after(2, true);
    it.released();
    assert_ne!(it.desk.manifest()["version"], version);
}

#[test]
fn u16_a_resume_asks_again_for_a_page_whose_server_failed() {
    let it = Months::of("/a");
    it.desk.site.in_turn("/a", [Reply::status(502), Reply::html(article("", "NEW"))]);
    it.crawl_after(2, true);
    it.crawl_after(2, false);
    assert!(it.desk.release("")["/a"]["text"].as_str().unwrap().ends_with("NEW"));
}

#[test]
fn u16_the_summary_of_a_refresh_says_what_left_and_what_stays_unchecked() {
    let desk = Desk::with_pages("/a /b /c");
    desk.site.on("/a", Reply::status(404)).on("/b", Reply::status(500));
    let printed = desk.run(&format!("fetch {} --out crawl --refresh {CRAWLER}", desk.urls("/c")));
    assert!(printed.contains("Left the crawl: 1 gone."), "{printed}");
    assert!(desk.run("status crawl --removed").contains("Left the crawl: 1 gone."));
    assert!(printed.contains("1 page could not be asked for"), "{printed}");
}
