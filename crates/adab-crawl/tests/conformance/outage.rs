//! Our own outage is not blamed on the sites (R10).

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use adab_testweb::{Reply, Site};

use crate::dns::{self, Says, loopback};
use crate::harness::*;

fn sites(world: &mut World, count: usize) -> Vec<Site> {
    world.sites(&vec![(); count], |site, ()| _ = site.on("/", plain()))
}

fn as_usual(name: &str) -> Says {
    if name.starts_with("case") { loopback() } else { Says::NoSuchName }
}

/// URLs on a port of loopback that nothing listens on.
fn refusing(world: &mut World, count: usize) -> Vec<String> {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let hosts = (0..count).map(|number| format!("dead{number}.example"));
    let resolved = |host| {
        world.options.network.resolve.push(format!("{host}=127.0.0.1").parse().unwrap());
        format!("http://{host}:{port}/")
    };
    hosts.map(resolved).collect()
}

#[test]
fn r10_a_crawl_pauses_while_dns_is_down_and_loses_no_host() {
    pauses_and_goes_on(|| Says::Failure, "DNS is not answering; pausing");
    pauses_and_goes_on(|| Says::NoSuchName, "DNS says that no name exists; pausing");
}

fn pauses_and_goes_on(meanwhile: fn() -> Says, notice: &str) {
    let mut world = World::new();
    let sites = sites(&mut world, 12);
    let (clock, back) = (world.clock.clone(), world.clock.now() + HOUR / 120);
    let is_down = move || clock.now() < back;
    let _dns =
        dns::serve(&mut world, move |name, _| if is_down() { meanwhile() } else { as_usual(name) });

    let run = world.crawl_homes(&sites);

    assert_eq!((run.summary.stored(), run.summary.finished), (12, true));
    assert_eq!(run.summary.troubles, []);
    assert!(run.notices[0].starts_with(notice), "{:?}", run.notices);
    assert_eq!(run.notices.last().unwrap(), "the network works again");
}

#[test]
fn r10_an_outage_that_lasts_ends_the_run_unfinished_and_a_resume_goes_on_at_once() {
    let mut world = World::new();
    let sites = sites(&mut world, 1);
    let is_up = Arc::new(AtomicBool::new(false));
    let seen = is_up.clone();
    let _dns = dns::serve(&mut world, move |name, _| {
        if seen.load(Ordering::Relaxed) { as_usual(name) } else { Says::Failure }
    });

    let cut_off = world.crawl_homes(&sites);
    assert!(!cut_off.summary.finished && cut_off.summary.outage.is_some());
    assert!(cut_off.log.is_empty(), "{:?}", cut_off.log);

    is_up.store(true, Ordering::Relaxed);
    let resumed = world.crawl(&[]);
    assert_eq!((resumed.summary.stored(), resumed.summary.finished), (1, true));
}

#[test]
fn r10_dns_that_denies_every_name_is_an_outage_for_a_crawl_and_a_download() {
    for downloads in [false, true] {
        let mut world = World::new();
        let sites = sites(&mut world, 1);
        let is_up = Arc::new(AtomicBool::new(false));
        let seen = is_up.clone();
        let _dns = dns::serve(&mut world, move |name, _| {
            if seen.load(Ordering::Relaxed) { as_usual(name) } else { Says::NoSuchName }
        });
        let run = || {
            if downloads { world.download(&sites[0], &["/"]) } else { world.crawl_homes(&sites) }
        };

        let cut_off = run();
        assert_eq!(cut_off.summary.outage, Some("DNS says that no name exists"));
        assert!(!cut_off.summary.finished && cut_off.log.is_empty(), "{:?}", cut_off.log);

        is_up.store(true, Ordering::Relaxed);
        assert_eq!(run().summary.stored(), 1);
    }
}

#[test]
fn r10_names_that_do_not_exist_are_no_outage_while_another_does() {
    let mut world = World::new();
    let site = sites(&mut world, 1).remove(0);
    let _dns = dns::serve(&mut world, |name, _| as_usual(name));
    let mut seeds: Vec<_> = (0..8).map(|number| format!("http://gone{number}.example/")).collect();
    seeds.push(site.url("/"));

    let run = world.crawl(&seeds);

    assert_eq!((run.summary.finished, run.summary.troubles.len()), (true, 8));
}

#[test]
fn r10_many_failed_connections_with_no_success_are_an_outage() {
    let mut world = World::new();
    let seeds = refusing(&mut world, 8);

    let run = world.crawl(&seeds);

    assert!(!run.summary.finished && run.summary.outage.is_some());
    assert_eq!(run.summary.troubles, []);
}

#[test]
fn r10_dead_hosts_among_live_ones_are_no_outage_in_this_process_or_the_next() {
    let mut world = World::new();
    let site = sites(&mut world, 1).remove(0);
    let _dns = dns::serve(&mut world, |name, _| {
        if name.starts_with("lame") { Says::Failure } else { as_usual(name) }
    });
    let mut seeds = refusing(&mut world, 8);
    seeds.extend((0..8).map(|number| format!("http://lame{number}.example/")));
    seeds.push(site.url("/"));

    for run in [world.crawl(&seeds), world.crawl(&[])] {
        assert!(run.summary.finished && run.summary.outage.is_none());
        assert_eq!(run.summary.troubles.len(), 16);
    }
    assert_eq!(site.paths(), [ROBOTS, TDMREP, "/"]);
}

#[test]
fn r7_an_attempt_that_never_reached_the_site_does_not_use_up_its_day() {
    let mut world = World::new();
    let sites = sites(&mut world, 1);
    let exists = Arc::new(AtomicBool::new(false));
    let seen = exists.clone();
    let _dns = dns::serve(&mut world, move |name, _| {
        let exists = seen.load(Ordering::Relaxed) || name == "a.root-servers.net";
        if exists { loopback() } else { Says::NoSuchName }
    });
    assert_eq!(world.crawl_homes(&sites).verdict(&sites[0].url("/")), "skip robots.unavailable");

    exists.store(true, Ordering::Relaxed);

    assert_eq!(world.crawl(&[]).outcome(&sites[0].url("/")), "stored");
}

#[test]
fn u5_a_failed_tdmrep_json_is_asked_for_again_before_any_page() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn(TDMREP, [Reply::status(502), Reply::status(404)]).on("/", plain());

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(site.paths(), [ROBOTS, TDMREP, TDMREP, "/"]);
    assert_eq!(run.verdict(&site.url("/")), "fetch allowed");
}

#[test]
fn u5_pages_judged_without_tdmrep_json_are_taken_up_by_the_resume_that_gets_it() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on(TDMREP, Reply::status(502)).on("/", linking(&["/a"])).on("/a", marked(""));

    world.crawl(&[site.url("/")]);
    let still_failing = world.crawl(&[]);
    assert_eq!(still_failing.verdict(&site.url("/a")), "index_only tdm.unknown");
    assert_eq!((site.count(TDMREP), pages_asked(&site).len()), (6, 2));

    site.on(TDMREP, Reply::status(404));
    assert_eq!(world.crawl(&[]).summary.stored(), 2);
    assert!(world.holds(MARKER));
}
