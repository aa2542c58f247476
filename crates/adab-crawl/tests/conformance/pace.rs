//! Part P, apart from P9, which `refresh` has.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use adab_testweb::{Reply, Site};

use crate::harness::*;

const PAGES: [&str; 8] = ["/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8"];

fn busy(status: u16, retry_after: &str) -> Reply {
    Reply::status(status).header("Retry-After", retry_after)
}

/// The gaps after the one that precedes the first page.
fn page_gaps(world: &World, site: &Site) -> Vec<f64> {
    world.gaps(site.host()).split_off(2)
}

#[test]
fn p1_requests_are_three_seconds_apart_over_one_connection() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("*", linking(&PAGES));

    world.crawl(&[site.url("/")]);

    let connections: BTreeSet<_> = site.requests().iter().map(|seen| seen.connection).collect();
    assert_eq!((site.requests().len(), connections.len()), (11, 1));
    assert!((3.0..4.0).contains(&world.least_gap("a.example")));
}

#[test]
fn p1_the_gap_starts_at_the_end_of_a_response_and_covers_every_port_of_the_host() {
    let mut world = World::new();
    let sites = [world.site("a.example"), world.site("a.example")];
    for site in &sites {
        site.on("*", linking(&["/1"]).dripping(20, Duration::from_millis(20)));
    }

    world.crawl_homes(&sites);

    assert_eq!(world.gaps("a.example").len(), 7);
    assert!(world.least_gap("a.example") >= 3.0);
}

#[test]
fn p1_requests_on_behalf_of_other_hosts_keep_the_pace_too() {
    let mut world = World::new();
    let hub = world.site("hub.example");
    let sites = world.sites(&PAGES, |site, path| {
        site.on(ROBOTS, Reply::redirect(hub.url(&format!("{path}/robots.txt"))));
        site.on("/", plain().header("tdm-reservation", "1").header("tdm-policy", hub.url(path)));
    });

    world.crawl_homes(&sites);

    assert_eq!(hub.requests().len(), 17);
    assert!(world.least_gap("hub.example") >= 3.0);
}

#[test]
fn p1_the_gap_holds_across_resumes() {
    let mut world = World::new();
    world.options.max_pages = Some(1);
    let site = world.site("a.example");
    site.robots("User-agent: *\nCrawl-delay: 200").on("*", plain());

    for _ in 0..3 {
        world.crawl(&urls(&site, &PAGES));
    }

    assert_eq!(pages_asked(&site), PAGES[..3]);
    assert!(world.least_gap("a.example") >= 200.0);
}

#[test]
fn p2_a_bulk_host_gets_one_second_and_other_hosts_do_not() {
    let mut world = World::new();
    world.options.bulk_host = vec!["Bulk.Example".into()];
    let (bulk, other) = (world.site("bulk.example"), world.site("www.bulk.example"));

    world.crawl(&[urls(&bulk, &PAGES), urls(&other, &PAGES)].concat());

    assert!((1.0..2.5).contains(&world.least_gap("bulk.example")));
    assert!(world.least_gap("www.bulk.example") >= 3.0);
}

#[test]
fn c08_the_longer_of_the_crawl_delay_and_the_floor_applies() {
    let cases = [("0.2", 3.0), ("0", 3.0), ("soon", 3.0), ("10", 10.0), ("900", 900.0)];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (delay, _)| {
        site.robots(format!("User-agent: *\nCrawl-delay: {delay}")).on("/", linking(&PAGES));
    });

    world.crawl_homes(&sites);

    for (site, (_, gap)) in sites.iter().zip(cases) {
        assert!((gap..gap + 2.0).contains(&world.least_gap(site.host())), "{gap}");
    }
}

#[test]
fn p3_only_the_crawl_delay_of_the_group_that_applies_counts() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nCrawl-delay: 600\nAllow: /\nUser-agent: adab\nCrawl-delay: 7.5\n");

    world.crawl(&urls(&site, &PAGES));

    assert_waited(world.least_gap("a.example"), 7.5);
}

#[test]
fn c09_every_kind_of_request_keeps_the_crawl_delay() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nCrawl-delay: 5\nSitemap: /map.xml").on("/", plain());
    site.on("/map.xml", sitemap(&[site.url("/moved")])).on("/moved", Reply::redirect("/busy"));
    site.in_turn("/busy", [busy(503, "1"), Reply::raw(""), plain()]);

    world.crawl(&[site.url("/")]);

    assert_eq!(site.requests().len(), 8);
    assert!(world.least_gap("a.example") >= 5.0);
}

#[test]
fn p4_a_longer_delay_holds_for_bulk_hosts_too() {
    let mut world = World::new();
    (world.options.delay, world.options.bulk_host) = (Some(12.0), vec!["a.example".into()]);
    let site = world.site("a.example");

    let run = world.crawl(&urls(&site, &PAGES[..2]));

    assert_waited(world.least_gap("a.example"), 12.0);
    assert_eq!(run.notices, [""; 0]);
}

#[test]
fn p4_a_shorter_delay_holds_on_a_non_public_address_and_the_crawl_says_where_it_does_not() {
    let mut world = World::new();
    world.options.delay = Some(0.25);
    let (site, slower) = (world.site("a.example"), world.site("b.example"));
    slower.robots("User-agent: *\nCrawl-delay: 2");

    let run = world.crawl(&[urls(&site, &PAGES), urls(&slower, &PAGES)].concat());

    assert!((0.25..2.0).contains(&world.least_gap("a.example")));
    assert!(world.least_gap("b.example") >= 2.0);
    assert!(run.notices[0].contains("--own-host") && run.notices[0].contains("3 s"));
}

#[test]
fn c10_the_whole_host_waits_for_retry_after_and_no_other_does() {
    let mut world = World::new();
    let (site, other) = (world.site("a.example"), world.site("b.example"));
    site.in_turn("/1", [busy(429, "450").body(MARKER), plain()]);

    let run = world.crawl(&[urls(&site, &PAGES[..3]), urls(&other, &PAGES)].concat());

    assert_eq!(pages_asked(&site), ["/1", "/1", "/2", "/3"]);
    assert_waited(page_gaps(&world, &site)[0], 450.0);
    assert!(other.requests().last().unwrap().arrived < site.requests()[3].arrived);
    let outcomes: Vec<_> = run.lines(&site.url("/1")).iter().map(|it| &it["outcome"]).collect();
    assert_eq!(outcomes, ["retry", "stored"]);
    assert!(!world.holds(MARKER));
}

#[test]
fn c11_retry_after_is_read_in_every_form() {
    let cases = [
        ("Wed, 03 Mar 2027 10:02:00 GMT", 120.0),
        ("Wednesday, 03-Mar-27 10:02:00 GMT", 120.0),
        ("Wed Mar  3 10:02:00 2027", 120.0),
        ("Wed, 03 Mar 2027 09:00:00 GMT", 3.0),
        ("0", 3.0),
        ("7.5", 8.0),
        ("-5", 60.0),
        ("soon", 60.0),
        ("", 60.0),
        ("900", 900.0),
    ];
    let mut world = World::new();
    let sites = world.sites(&cases, |site, (value, _)| {
        let reply = busy(503, value).header("Date", "Wed, 03 Mar 2027 10:00:00 GMT");
        site.in_turn("/", [reply, plain()]);
    });

    world.crawl_homes(&sites);

    for (site, (_, wait)) in sites.iter().zip(cases) {
        assert_waited(page_gaps(&world, site)[0], wait);
    }
}

#[test]
fn p5_a_date_from_a_server_that_gives_no_time_of_its_own_is_waited_for() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/", [busy(429, "Wed, 03 Mar 2027 10:10:00 GMT"), plain()]);

    world.crawl(&[site.url("/")]);

    let due: jiff::Timestamp = "2027-03-03T10:10:00Z".parse().unwrap();
    let late = site.requests()[3].arrived.duration_since(system_time(due)).unwrap();
    assert_waited(late.as_secs_f64(), 0.0);
}

#[test]
fn p5_tdmrep_json_is_tried_again_and_the_usual_delay_holds_where_it_is_longer() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nCrawl-delay: 100").on("/", plain());
    site.in_turn(TDMREP, [busy(503, "5"), json(r#"[{"location":"/","tdm-reservation":1}]"#)]);

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(site.paths(), [ROBOTS, TDMREP, TDMREP, "/"]);
    assert_waited(world.gaps("a.example")[1], 100.0);
    assert_eq!(run.verdict(&site.url("/")), "index_only tdm.reserved");
}

#[test]
fn p6_waits_grow_from_60_to_300_to_900_seconds_and_any_other_answer_resets_them() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/1", [429, 503, 429, 500].map(Reply::status));
    site.in_turn("/2", [Reply::status(503), Reply::status(429), plain()]);

    let run = world.crawl(&urls(&site, &PAGES[..2]));

    let (gaps, waits) = (page_gaps(&world, &site), [60.0, 300.0, 900.0, 3.0, 60.0, 300.0]);
    assert_eq!(gaps.len(), waits.len());
    gaps.into_iter().zip(waits).for_each(|(gap, wait)| assert_waited(gap, wait));
    assert_eq!(run.outcome(&site.url("/2")), "stored");
}

#[test]
fn p7_a_host_that_slows_down_is_asked_less_often_until_it_recovers() {
    let mut world = World::new();
    let (site, clock) = (world.site("a.example"), world.clock.clone());
    site.handle("*", move |seen| {
        if ["/3", "/4"].contains(&&*seen.path) {
            clock.advance(Duration::from_secs(20));
        }
        plain()
    });

    world.crawl(&(1..=30).map(|page| site.url(&format!("/{page}"))).collect::<Vec<_>>());

    let gaps = page_gaps(&world, &site);
    assert!(gaps[2] > 15.0 && gaps[3] > 15.0, "{gaps:?}");
    assert!(gaps[20..].iter().any(|&gap| gap < 4.0), "{gaps:?}");
}

#[test]
fn p7_a_host_that_drops_connections_is_asked_less_often_until_it_recovers() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.in_turn("/1", [Reply::raw(""), Reply::raw(""), plain()]);

    let run = world.crawl(&urls(&site, &PAGES));

    let gaps = page_gaps(&world, &site);
    assert!(gaps[0] >= 6.0 && gaps[1] >= 12.0, "{gaps:?}");
    assert!(gaps[4..].iter().any(|&gap| gap < 4.0), "{gaps:?}");
    assert_eq!(run.outcome(&site.url("/1")), "stored");
}

/// The most requests that twelve names on one address have in flight at once.
fn most_in_flight(mut world: World, cap: usize) -> usize {
    let (in_flight, most) =
        (Arc::new((Mutex::new(0), Condvar::new())), Arc::new(AtomicUsize::new(0)));
    let sites = world.sites(&[(); 12], |site, ()| {
        let (in_flight, most) = (in_flight.clone(), most.clone());
        site.handle(ROBOTS, move |_| {
            let (count, changed) = &*in_flight;
            let mut held = count.lock().unwrap();
            *held += 1;
            most.fetch_max(*held, Ordering::SeqCst);
            changed.notify_all();
            // The first answers wait until the cap is reached, and each lingers for any request past it.
            let below = |_: &mut usize| most.load(Ordering::SeqCst) < cap;
            drop(changed.wait_timeout_while(held, Duration::from_secs(20), below).unwrap());
            std::thread::sleep(Duration::from_millis(30));
            *count.lock().unwrap() -= 1;
            Reply::text("User-agent: *\nDisallow: /")
        });
    });
    world.crawl_homes(&sites);
    most.load(Ordering::SeqCst)
}

#[test]
fn p8_names_that_share_an_address_have_four_requests_in_flight_at_most() {
    assert_eq!(most_in_flight(World::new(), 4), 4);
}

#[test]
fn c13_the_cap_for_an_address_is_a_setting() {
    let mut world = World::new();
    world.options.per_address = 2;
    assert_eq!(most_in_flight(world, 2), 2);
}

#[test]
fn p10_the_names_of_one_domain_get_ten_requests_in_a_delay_across_resumes_too() {
    let mut world = World::new();
    let sites: Vec<_> = (0..40).map(|number| world.site(&format!("{number}.a.example"))).collect();

    world.crawl_homes(&sites[..25]);
    world.crawl_homes(&sites[25..]);

    let mut times: Vec<_> = world.web.requests().iter().map(|seen| seen.arrived).collect();
    times.sort();
    assert_eq!(times.len(), 3 * sites.len());
    let spans = times.windows(11).map(|eleven| eleven[10].duration_since(eleven[0]).unwrap());
    assert!(spans.min().unwrap() >= Duration::from_secs(3));
}
