//! The client for single URLs, over a long life.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use adab_crawl::{Client, Clock, Options};
use tokio::net::UdpSocket;
use url::Url;

use crate::harness::*;

fn options(world: &World) -> Options {
    Options { frontier: None, ..world.options.clone() }
}

/// A name server that gives 127.0.0.1 for any name, not to be cached, and counts how often.
async fn name_server(world: &mut World) -> Arc<AtomicUsize> {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    world.options.network.dns = Some(socket.local_addr().unwrap());
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    tokio::spawn(async move {
        let mut query = [0; 512];
        while let Ok((_, client)) = socket.recv_from(&mut query).await {
            let end = 12 + query[12..].iter().position(|&byte| byte == 0).unwrap() + 5;
            let is_a = query[end - 3] == 1;
            let counts = [0x81, 0x80, 0, 1, 0, is_a.into(), 0, 0, 0, 0];
            let record = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1];
            let reply = [&query[..2], &counts, &query[12..end], if is_a { &record } else { &[] }];
            count.fetch_add(is_a.into(), Ordering::Relaxed);
            socket.send_to(&reply.concat(), client).await.unwrap();
        }
    });
    asked
}

#[tokio::test]
async fn r4_a_site_is_looked_up_once_and_not_again_while_its_files_are_stored() {
    let mut world = World::new();
    let (site, lookups) = (world.web.site("host.test"), name_server(&mut world).await);
    site.robots("User-agent: *\nDisallow: /private");
    let url: Url = site.url("/private").parse().unwrap();

    for _process in 0..2 {
        let client = Client::logging_to(options(&world), world.folder().path()).unwrap();
        let files = client.site(&url).await.unwrap();
        client.close().await.unwrap();

        assert!(files.refusal.is_none() && !files.robots.access(&url, false).is_granted());
        assert_eq!(site.paths(), [ROBOTS, TDMREP]);
        assert_eq!(lookups.load(Ordering::Relaxed), 1);
    }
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
