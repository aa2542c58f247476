//! No honest crawl raises an alarm.

use std::time::Duration;

use adab_crawl::{Client, Decision, Listing, Outcome, Purpose, Rule};
use adab_testweb::Reply;

use crate::{Scene, block_on, links};

const GRANT: &str = r#"{"permission": [{"action": "tdm:mine"}]}"#;

fn eventful() -> Scene {
    let scene = Scene::new();
    let busy = Reply::status(429).header("Retry-After", "45");
    let reserved = Reply::html("x").header("TDM-Reservation", "1");
    let tagged = Reply::html("same").header("ETag", "\"1\"");
    (scene.site)
        .on("/robots.txt", Reply::redirect("/rules"))
        .on("/rules", Reply::html("<p>Hello</p>\nUser-agent: *\nDisallow: /private\nCrawl-delay: 7\nContent-Signal: /opinion ai-train=no\nContent-Signal: /hidden search=no\n"))
        .on("/.well-known/tdmrep.json", Reply::text(r#"[{"location": "/journal", "tdm-reservation": 1}]"#))
        .page("/", links("/private /opinion /hidden /journal /moved /loop /busy /dropped /gone /draft /lifted /tagged /fresh /login"))
        .page("*", "<title>A page</title>")
        .on("/moved", Reply::redirect("/target"))
        .on("/loop", Reply::redirect("/loop"))
        .in_turn("/busy", [busy, Reply::status(503), Reply::html("at last")])
        .in_turn("/dropped", [Reply::raw(""), Reply::html("at last")])
        .on("/gone", Reply::status(404))
        .page("/draft", "<meta name=robots content=noindex>")
        .on("/lifted", reserved.header("TDM-Policy", "/policy.json").header("Set-Cookie", "a=b"))
        .on("/policy.json", Reply::text(GRANT))
        .in_turn("/tagged", [tagged, Reply::status(304).header("X-Robots-Tag", "nofollow")])
        .on("/fresh", Reply::html("fresh").header("Cache-Control", "max-age=999999"));
    scene
}

#[test]
fn redirects_retries_waits_and_signals_pass_for_every_purpose() {
    for &purpose in Purpose::ALL {
        let mut scene = eventful();
        scene.options.purpose = purpose;
        scene.crawl().passes();
        assert!(scene.lines().iter().any(|line| line.wait == Some(45)));
    }
}

#[test]
fn a_resume_and_refreshes_on_the_same_day_and_the_next_pass() {
    let mut scene = eventful();
    scene.options.max_pages = Some(3);
    scene.crawl().passes();
    scene.options.max_pages = Some(1000);
    scene.crawl().passes();
    scene.options.refresh = true;
    scene.crawl().passes();
    scene.site.robots("User-agent: *\nContent-Signal: /fresh ai-train=no\nDisallow: /target");
    scene.options.clock.advance(Duration::from_secs(90_000));
    scene.crawl().passes();
    let lines = scene.lines();
    assert!(lines.iter().any(|line| line.status == Some(304)));
    assert!(lines.iter().any(|it| it.outcome == Outcome::NotModified && it.sent_at.is_none()));
}

#[test]
fn a_run_that_outlasts_its_robots_txt_passes() {
    let mut scene = Scene::new();
    scene.options.delay = Some(20_000.0);
    let rules = ["User-agent: *\nDisallow: /a", "User-agent: *\nDisallow: /f"];
    scene.site.in_turn("/robots.txt", rules.map(Reply::text)).page("*", links("/a /b /c /d /e /f"));
    scene.crawl().passes();
    assert!(scene.site.count("/robots.txt") > 1);
}

#[test]
fn each_stop_passes_and_so_does_the_next_run() {
    for (path, reply) in [
        ("/a", Reply::status(403)),
        ("/a", Reply::status(429)),
        ("/a", Reply::redirect("/login")),
        ("/robots.txt", Reply::status(401)),
        ("/robots.txt", Reply::text("User-agent: *\nCrawl-delay: 5000")),
    ] {
        let mut scene = Scene::new();
        scene.site.page("/", links("/a /b")).on(path, reply);
        scene.crawl().passes();
        assert!(scene.lines().iter().any(|line| line.decision == Decision::Stopped));
        scene.options.refresh = true;
        scene.crawl().passes();
    }
}

#[test]
fn an_unavailable_robots_txt_passes() {
    let scene = Scene::new();
    scene.site.on("/robots.txt", Reply::status(503));
    scene.crawl().passes();
    assert_eq!(scene.lines().last().unwrap().rule, Rule::RobotsUnavailable);
}

#[test]
fn a_tdmrep_file_that_redirects_to_robots_txt_passes() {
    let scene = Scene::new();
    scene.site.robots("User-agent: *\nAllow: /").page("/", "home");
    scene.site.on("/.well-known/tdmrep.json", Reply::redirect("/robots.txt"));
    scene.crawl().passes();
}

#[test]
fn downloads_and_feeds_pass() {
    let scene = Scene::new();
    let feed = r#"<rss><channel><item><enclosure url="/one.mp3"/></item></channel></rss>"#;
    let file = Reply::of("application/zip", vec![7; 50_000]).header("ETag", "\"1\"");
    (scene.site)
        .robots("User-agent: *\nDisallow: /")
        .on("/dump", Reply::redirect("/dump.zip"))
        .on("/dump.zip", file.clone())
        .on("/cut.zip", file.clone().cut_after(20_000))
        .on("/refused.zip", file.header("TDM-Reservation", "1"))
        .on("/feed", Reply::of("application/rss+xml", feed))
        .on("/one.mp3", Reply::of("audio/mpeg", "sound"));
    for path in ["/dump", "/cut.zip", "/refused.zip"] {
        scene.download(path, scene.offer());
    }
    scene.download("/feed", Listing::RegisteredBy("its owner".into()));
    scene.passes();
    assert_eq!(scene.verify().files, 2);
}

#[test]
fn a_clients_folder_without_pages_passes() {
    let scene = eventful();
    block_on(async {
        let client = Client::logging_to(scene.options.clone(), scene.out()).unwrap();
        let url = |path| scene.site.url(path).parse().unwrap();
        client.get(&url("/moved")).await.unwrap();
        for path in ["/private", "/journal", "/other"] {
            client.log(vec![client.decide(&url(path), None).await.unwrap()]).await.unwrap();
        }
        client.close().await.unwrap();
    });
    scene.passes();
}
