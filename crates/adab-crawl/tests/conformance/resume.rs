//! Ending and going on. Kills and full disks need a process, so the command's own tests have those.

use std::fs::OpenOptions;
use std::io::Write;

use adab_crawl::Purpose;
use adab_testweb::{Reply, Site};

use crate::harness::*;

const PAGES: [&str; 5] = ["/", "/1", "/2", "/3", "/4"];

fn small_site(world: &mut World) -> Site {
    let site = world.site("a.example");
    for path in PAGES {
        site.on(path, linking(&PAGES));
    }
    site
}

fn assert_each_page_once(world: &World, site: &Site) {
    assert_eq!(site.paths(), [&[ROBOTS, TDMREP][..], &PAGES].concat());
    assert!(urls(site, &PAGES).iter().all(|url| world.records_of("response", url).len() == 1));
}

#[test]
fn c37_a_crawl_in_instalments_asks_for_each_page_once() {
    let mut world = World::new();
    world.options.max_pages = Some(2);
    let site = small_site(&mut world);

    let runs = [(); 4].map(|()| world.crawl(&[site.url("/")]).summary);

    assert_eq!(
        runs.map(|run| (run.stored(), run.finished)),
        [(2, false), (2, false), (1, true), (0, true)]
    );
    assert_each_page_once(&world, &site);
}

#[test]
fn p5_a_wait_outlasts_the_process_that_was_told_of_it() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/", [Reply::status(429), Reply::status(429), plain()]);
    let crawl = world.build(&[site.url("/")]);
    let monitor = crawl.monitor();
    crawl.monitor().on_line(move |line| {
        if line.status == Some(429) {
            monitor.interrupt();
        }
    });

    assert!(!world.finish(crawl).unwrap().summary.finished);
    world.crawl(&[]);

    let gaps = world.gaps("a.example");
    assert_waited(gaps[2], 60.0);
    assert_waited(gaps[3], 300.0);
}

#[test]
fn c38_torn_ends_of_the_archive_and_the_log_are_cut_before_anything_is_appended() {
    let mut world = World::new();
    world.options.max_pages = Some(3);
    let site = small_site(&mut world);
    world.crawl(&[site.url("/")]);
    let stumps = [
        (world.folder().warc_files().unwrap().remove(0), gzip(MARKER.repeat(99))[..30].to_vec()),
        (world.folder().log_path(), br#"{"time":"2027-"#.to_vec()),
    ];
    for (path, stump) in stumps {
        OpenOptions::new().append(true).open(path).unwrap().write_all(&stump).unwrap();
    }

    world.crawl(&[]);

    assert_each_page_once(&world, &site);
}

#[test]
fn another_token_or_purpose_is_refused_in_the_same_folder() {
    let mut world = World::new();
    let site = small_site(&mut world);
    world.crawl(&[site.url("/")]);

    for (token, purpose) in [("other", Purpose::Train), ("adab", Purpose::Search)] {
        (world.options.token, world.options.purpose) = (token.into(), purpose);
        let error = world.finish(world.build(&[site.url("/new")])).err().unwrap();
        assert!(error.is_bad_input() && error.to_string().contains("--token adab --purpose train"));
    }
    assert_each_page_once(&world, &site);
}

#[test]
fn c37_an_outage_loses_no_url() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("").on(TDMREP, Reply::status(404)).on("*", Reply::raw(""));
    let seeds: Vec<_> = (0..8).map(|page| site.url(&format!("/{page}"))).collect();

    let outage = world.crawl(&seeds);
    assert_eq!(pages_asked(&site).len(), 5 * 3, "the host is left after five silent URLs");
    assert!(!outage.summary.finished && outage.summary.troubles.len() == 1);

    site.on("*", plain());
    let later = world.crawl(&[]);
    assert!(seeds.iter().all(|url| later.outcome(url) == "stored"));
    assert_eq!(later.summary.troubles, []);
}
