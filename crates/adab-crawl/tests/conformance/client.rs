//! The client for single URLs, over a long life.

use std::time::{Duration, Instant};

use adab_crawl::{Client, Clock, Options};
use url::Url;

use crate::harness::*;

fn options(world: &World) -> Options {
    Options { frontier: None, ..world.options.clone() }
}

#[tokio::test]
async fn r4_files_that_are_stored_need_neither_a_request_nor_a_look_up() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nDisallow: /private");
    let url: Url = site.url("/private").parse().unwrap();
    let first = Client::logging_to(options(&world), world.folder().path()).unwrap();
    first.site(&url).await.unwrap();
    first.close().await.unwrap();

    world.options.network.resolve.clear();
    let second = Client::logging_to(options(&world), world.folder().path()).unwrap();
    let files = second.site(&url).await.unwrap();

    assert!(files.refusal.is_none() && !files.robots.access(&url, false).is_granted());
    assert_eq!(site.paths(), [ROBOTS, TDMREP]);
    assert!(!world.was_asked_for_a_name());
}

#[tokio::test]
async fn progress_shows_a_wait_while_it_lasts_and_no_longer() {
    let mut world = World::new();
    let site = world.site("a.example");
    let client =
        Client::new(Options { clock: Clock::default(), delay: Some(600.0), ..options(&world) });
    let (client, url) = (client.unwrap(), site.url("/").parse().unwrap());
    let shows = async |hosts| {
        let began = Instant::now();
        while [client.monitor().progress()]
            .iter()
            .any(|now| (now.hosts, now.hosts_waiting) != (hosts, hosts))
        {
            assert!(began.elapsed() < Duration::from_secs(60), "it never showed {hosts}");
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };

    tokio::select! {
        _ = client.get(&url) => panic!("it did not wait"),
        () = shows(1) => {}
    }
    shows(0).await;
}
