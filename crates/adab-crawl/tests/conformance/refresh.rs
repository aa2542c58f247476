//! A new run over an existing folder (P9).

use adab_folder::Output;
use adab_testweb::{Reply, Site};

use crate::harness::*;

const DATE: &str = "Mon, 01 Feb 2027 08:00:00 GMT";

/// Serves a page that answers 304 to its own entity tag.
fn versioned(site: &Site, path: &str, tag: &'static str, page: Reply) {
    site.handle(path, move |seen| match seen.header("if-none-match") {
        Some(known) if known == tag => Reply::status(304),
        _ => page.clone().header("ETag", tag).header("Last-Modified", DATE),
    });
}

/// The paths whose content a release would hold.
fn kept(world: &World) -> Vec<String> {
    let output = Output::open([world.folder().path()]).unwrap();
    let lines = output.latest().unwrap().map(|entry| entry.unwrap().line);
    let mut kept: Vec<_> = lines
        .filter(|line| line.is_record() && line.warc.is_some())
        .inspect(|line| {
            assert!(output.archive().content(line.warc.as_ref().unwrap()).unwrap().is_some())
        })
        .map(|line| url::Url::parse(&line.url).unwrap().path().to_owned())
        .collect();
    kept.sort();
    kept
}

#[test]
fn p9_a_page_is_asked_for_conditionally_and_a_304_is_archived_as_a_revisit() {
    let mut world = World::new();
    let site = world.site("a.example");
    versioned(&site, "/", "\"1\"", linking(&["/next"]));
    versioned(&site, "/next", "W/\"2\"", marked(""));
    let (home, next) = (site.url("/"), site.url("/next"));
    let first = world.crawl(&[site.url("/")]);

    let run = world.refresh(HOUR, &[home]);

    let again = site.requests().pop().unwrap();
    assert_eq!(
        [again.header("if-none-match"), again.header("if-modified-since")],
        [Some("W/\"2\""), Some(DATE)]
    );
    assert_eq!((run.outcome(&next), site.count(ROBOTS)), ("not_modified", 1));
    for field in ["id", "sha256", "title", "warc"] {
        assert_eq!(run.line(&next)[field], first.line(&next)[field], "{field}");
    }
    let ([response], [revisit]) =
        (&world.records_of("response", &next)[..], &world.records_of("revisit", &next)[..])
    else {
        panic!("one response and one revisit")
    };
    assert!(revisit.field("WARC-Profile").unwrap().ends_with("/1.1/revisit/server-not-modified"));
    assert_eq!(revisit.field("WARC-Refers-To-Date"), response.field("WARC-Date"));
    assert_eq!(kept(&world), ["/", "/next"]);
}

#[test]
fn p9_the_same_bytes_are_archived_once_and_changed_ones_again() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/same", plain())
        .in_turn("/changed", [plain(), linking(&["/new"])])
        .on("/new", plain());
    let seeds = urls(&site, &["/same", "/changed"]);
    world.crawl(&seeds);

    let run = world.refresh(HOUR, &seeds);

    assert_eq!([run.outcome(&seeds[0]), run.outcome(&seeds[1])], ["not_modified", "stored"]);
    assert_eq!(
        seeds.iter().map(|url| world.records_of("response", url).len()).collect::<Vec<_>>(),
        [1, 2]
    );
    let revisit = &world.records_of("revisit", &seeds[0])[0];
    assert!(revisit.field("WARC-Profile").unwrap().ends_with("/identical-payload-digest"));
    assert_eq!(revisit.field("WARC-Truncated"), Some("length"));
    assert_eq!(kept(&world), ["/changed", "/new", "/same"]);
}

#[test]
fn p9_a_page_is_not_asked_for_while_its_cache_control_says_that_it_is_fresh() {
    let controlled = |value| plain().header("Cache-Control", value);
    let cases = [
        (controlled("public, max-age=7200"), [1, 2]),
        (controlled("max-age=7200").header("Age", "7000"), [2, 3]),
        (controlled("max-age=7200, no-cache"), [2, 3]),
        (controlled("s-maxage=7200"), [2, 3]),
        (controlled("max-age=31536000"), [1, 1]),
    ];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (page, _)| _ = site.on("/", page.clone()));
    world.crawl_homes(&sites);

    for round in 0..2 {
        let run = world.refresh(HOUR, &[]);
        for (site, (_, asked)) in sites.iter().zip(&cases) {
            assert_eq!(site.count("/"), asked[round], "{}", site.host());
            assert_eq!(run.outcome(&site.url("/")), "not_modified");
        }
    }
}

fn dated_sitemap(site: &Site, entries: &[(&str, &str)]) {
    let entry = |(path, date): &(&str, &str)| {
        format!("<url><loc>{}</loc><lastmod>{date}</lastmod></url>", site.url(path))
    };
    let entries: String = entries.iter().map(entry).collect();
    site.robots("Sitemap: /map.xml")
        .on("/map.xml", Reply::of("text/xml", format!("<urlset>{entries}</urlset>")));
}

#[test]
fn p9_a_sitemaps_lastmod_spares_unchanged_pages_for_a_month() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("*", plain());
    dated_sitemap(&site, &[("/old", "2026-01-01"), ("/edited", "2026-01-01")]);
    world.crawl(&[site.url("/")]);
    dated_sitemap(&site, &[("/old", "2026-01-01"), ("/edited", "2027-03-04")]);

    world.refresh(HOUR * 48, &[site.url("/")]);
    assert_eq!([site.count("/old"), site.count("/edited")], [1, 2]);

    world.refresh(HOUR * 24 * 31, &[site.url("/")]);
    assert_eq!(site.count("/old"), 2);
}

#[test]
fn p9_a_page_that_is_gone_moved_or_opted_out_is_no_longer_kept() {
    let mut world = World::new();
    let site = world.site("a.example");
    let paths =
        ["/stays", "/gone", "/moved", "/noindex", "/noai", "/disallowed", "/signal", "/reserved"];
    site.on("*", plain().header("ETag", "\"1\""));
    site.on("/signal", plain().header("Cache-Control", "max-age=31536000"));
    world.crawl(&urls(&site, &paths));
    assert_eq!(kept(&world).len(), paths.len());

    site.robots("User-agent: *\nDisallow: /disallowed\nContent-Signal: /signal ai-train=no");
    site.on(TDMREP, json(r#"[{"location": "/reserved", "tdm-reservation": 1}]"#));
    site.on("*", Reply::status(304))
        .on("/gone", Reply::status(410))
        .on("/moved", Reply::redirect("/stays"));
    site.on("/noindex", marked("<meta name=robots content=noindex>"));
    site.on("/noai", Reply::status(304).header("X-Robots-Tag", "noai"));
    let run = world.refresh(HOUR * 25, &[]);

    assert_eq!(kept(&world), ["/stays"]);
    assert_eq!(run.verdict(&site.url("/signal")), "index_only content_signal.ai_train");
    assert_eq!((site.count("/signal"), site.count("/disallowed")), (1, 1));
    assert!(!world.holds(MARKER));
}

#[test]
fn p9_a_stale_sitemap_does_not_bring_a_page_back_that_is_gone() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", plain()).in_turn("/page", [plain(), Reply::status(404)]);
    dated_sitemap(&site, &[("/page", "2026-01-01")]);
    world.crawl(&[site.url("/")]);
    dated_sitemap(&site, &[]);
    world.refresh(HOUR, &[]);

    dated_sitemap(&site, &[("/page", "2026-01-01")]);
    world.refresh(HOUR, &[]);

    assert_eq!(kept(&world), ["/"]);
}

#[test]
fn u11_a_304_keeps_the_refusals_that_it_does_not_repeat() {
    let mut world = World::new();
    let site = world.site("a.example");
    versioned(&site, "/meta", "\"1\"", marked("<meta name=robots content=noindex>"));
    versioned(&site, "/header", "\"1\"", marked("").header("tdm-reservation", "1"));
    world.crawl(&urls(&site, &["/meta", "/header"]));

    let run = world.refresh(HOUR, &[]);

    assert_eq!(run.verdict(&site.url("/meta")), "skip robots_tag.noindex");
    assert_eq!(run.verdict(&site.url("/header")), "index_only tdm.reserved");
    assert!(!world.holds(MARKER));
}

#[test]
fn p9_a_page_whose_refusal_was_lifted_is_fetched_whole() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("Content-Signal: ai-train=no");
    versioned(&site, "/", "\"1\"", marked("").header("Cache-Control", "max-age=31536000"));
    world.crawl(&[site.url("/")]);
    assert!(!world.holds(MARKER));

    site.robots("");
    world.refresh(HOUR * 25, &[]);

    assert!(world.holds(MARKER));
}

#[test]
fn p9_a_greater_depth_follows_the_links_of_unchanged_pages() {
    let mut world = World::new();
    world.options.depth = 0;
    let site = world.site("a.example");
    versioned(&site, "/", "\"1\"", linking(&["/next"]));
    world.crawl(&[site.url("/")]);

    world.options.depth = 1;
    world.refresh(HOUR, &[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/", "/next"]);
}

#[test]
fn p9_pages_that_change_often_come_first_and_an_unfinished_refresh_is_resumed() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/still", plain()).on("/calm", plain());
    site.handle("/news", |seen| Reply::html(format!("{:?}", seen.arrived)));
    world.crawl(&urls(&site, &["/still", "/calm", "/news"]));
    world.refresh(HOUR, &[]);

    world.options.max_pages = Some(2);
    world.refresh(HOUR, &[]);
    world.refresh(HOUR, &[]);

    assert_eq!(pages_asked(&site)[6..], ["/news", "/still", "/calm"]);
}
