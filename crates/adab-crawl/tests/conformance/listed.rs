//! Part B.

use adab_crawl::Listing;
use adab_testweb::{Reply, Site};

use crate::harness::*;

const CLOSED: &str = "User-agent: *\nDisallow: /\n";

fn data(body: &str) -> Reply {
    Reply::of("application/octet-stream", body)
}

fn feed(enclosures: &[String]) -> Reply {
    let item = |url| {
        format!("<item><link>/episode</link><enclosure url='{url}' type='audio/mpeg'/></item>")
    };
    let items: String = enclosures.iter().map(item).collect();
    Reply::of("application/rss+xml", format!("<rss><channel><link>/</link>{items}</channel></rss>"))
}

fn download_feed(world: &World, site: &Site) -> Run {
    world.download_as(Listing::RegisteredBy("the owner".into()), &[(site.url("/feed.xml"), None)])
}

#[test]
fn b1_an_offered_file_is_fetched_although_the_star_group_disallows_it() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: *\nDisallow: /dumps/")
        .on("/dumps/a.bin", data("one"))
        .on("/b.bin", data("two"));

    let run = world.download(&site, &["/dumps/a.bin", "/b.bin"]);

    assert_eq!([world.saved(&run.files[0]), world.saved(&run.files[1])], [b"one", b"two"]);
    assert_eq!(run.verdict(&site.url("/dumps/a.bin")), "fetch listed_file");
    assert_eq!(run.verdict(&site.url("/b.bin")), "fetch allowed");
    let line = run.line(&site.url("/dumps/a.bin"));
    assert_eq!([&line["offered_by"], &line["kind"]], [&site.url("/downloads"), "file"]);
}

#[test]
fn b1_a_crawl_gets_no_such_exception() {
    let mut world = World::new();
    world.options.bulk_host = vec!["a.example".into()];
    let site = world.site("a.example");
    site.robots(CLOSED).on("/a.bin", data("one"));
    world.download(&site, &["/a.bin"]);

    let run = world.crawl(&[site.url("/a.bin")]);

    assert_eq!(site.count("/a.bin"), 1);
    assert_eq!(run.verdict(&site.url("/a.bin")), "skip robots.disallow");
}

#[test]
fn b2_only_the_listed_files_and_their_redirect_targets_are_requested_one_at_a_time() {
    let mut world = World::new();
    let (site, mirror) = (world.site("a.example"), world.site("mirror.example"));
    site.robots("Sitemap: /map.xml").on("/index.html", linking(&["/linked"]));
    site.on("/a.bin", Reply::redirect(mirror.url("/a.bin"))).on("/b.bin", data("two"));
    mirror.robots(CLOSED).on("/a.bin", data("one"));

    let run = world.download(&site, &["/index.html", "/a.bin", "/b.bin"]);

    assert_eq!(site.paths(), [ROBOTS, TDMREP, "/index.html", "/a.bin", "/b.bin"]);
    assert_eq!(mirror.paths(), [ROBOTS, "/a.bin"]);
    assert!(world.web.requests().windows(2).all(|pair| pair[0].answered <= pair[1].arrived));
    assert_eq!(world.saved(&run.files[1]), b"one");
    assert!(world.least_gap("a.example") < 2.5, "its hosts are bulk hosts");
}

#[test]
fn b3_the_exception_lifts_only_the_rules_of_the_star_group() {
    let cases = [
        (Reply::text("User-agent: adab\nDisallow: /"), "skip robots.disallow"),
        (Reply::text("User-agent: *\nUser-agent: adab\nDisallow: /"), "skip robots.disallow"),
        (Reply::status(500), "skip robots.unavailable"),
        (Reply::status(403), "stopped stop.forbidden"),
    ];
    let mut world = World::new();
    for (site, (_, verdict)) in
        world.sites(&cases, |site, case| _ = site.on(ROBOTS, case.0.clone())).iter().zip(&cases)
    {
        let run = world.download(site, &["/a.bin"]);

        assert_eq!(site.paths(), [ROBOTS]);
        assert_eq!(run.verdict(&site.url("/a.bin")), *verdict);
        assert!(run.files[0].file.is_none() && run.files[0].reason.is_some());
    }
}

#[test]
fn b3_usage_signals_apply_to_a_listed_file_wherever_its_bytes_are_stored() {
    let mut world = World::new();
    let (site, mirror) = (world.site("a.example"), world.site("mirror.example"));
    site.robots(format!("{CLOSED}Content-Signal: /signal ai-train=no"));
    let large = format!("{MARKER} ").repeat(10_000);
    site.on("/signal.bin", data(&large))
        .on("/header.bin", data(&large).header("X-Robots-Tag", "noindex"));
    site.on("/meta.html", marked("<meta name=robots content=noai>"));
    site.on("/signal-moved.bin", Reply::redirect(mirror.url("/a.bin")));
    site.on(
        "/header-moved.bin",
        Reply::redirect(mirror.url("/b.bin")).header("tdm-reservation", "1"),
    );
    mirror.on("/a.bin", data(&large)).on("/b.bin", data(&large));

    let run = world.download(
        &site,
        &["/signal.bin", "/header.bin", "/meta.html", "/signal-moved.bin", "/header-moved.bin"],
    );

    assert_eq!(run.verdict(&site.url("/signal.bin")), "index_only content_signal.ai_train");
    assert_eq!(
        run.line(&site.url("/signal.bin"))["sha256"],
        adab_policy::sha256_hex(large.as_bytes())
    );
    assert_eq!(run.verdict(&site.url("/header.bin")), "skip robots_tag.noindex");
    assert_eq!(run.verdict(&site.url("/meta.html")), "index_only robots_tag.noai");
    assert_eq!(run.verdict(&mirror.url("/a.bin")), "index_only content_signal.ai_train");
    assert_eq!(run.verdict(&mirror.url("/b.bin")), "index_only tdm.reserved");
    assert!(!world.holds(MARKER));
}

#[test]
fn b3_a_wall_in_place_of_a_file_stops_the_host_and_is_neither_saved_nor_retried() {
    let walls = [
        marked("<script>window._cf_chl_opt={}</script>"),
        marked("").header("cf-mitigated", "challenge").cut_after(20),
        data(&MARKER.repeat(10_000)).header("cf-mitigated", "challenge"),
    ];
    let mut world = World::new();
    for site in world.sites(&walls, |site, wall| _ = site.on("/a.bin", wall.clone())) {
        let run = world.download(&site, &["/a.bin", "/b.bin"]);

        assert_eq!(pages_asked(&site), ["/a.bin"], "{}", site.host());
        assert_eq!(run.verdict(&site.url("/b.bin")), "stopped stop.challenge");
    }
    assert!(!world.holds(MARKER));
}

#[test]
fn b4_a_registration_covers_the_feed_and_its_enclosures_and_only_new_ones_are_fetched_again() {
    let mut world = World::new();
    let (site, store) = (world.site("a.example"), world.site("store.example"));
    let episodes = urls(&store, &["/1.mp3", "/2.mp3"]);
    site.robots(CLOSED).in_turn("/feed.xml", [feed(&episodes[..1]), feed(&episodes)]);
    store.robots(CLOSED).on("*", data("sound"));

    download_feed(&world, &site);
    let run = download_feed(&world, &site);

    assert_eq!(site.paths(), [ROBOTS, "/feed.xml", "/feed.xml"]);
    assert_eq!(store.paths(), [ROBOTS, "/1.mp3", "/2.mp3"]);
    assert_eq!(run.files.iter().map(|file| file.already_saved).collect::<Vec<_>>(), [true, false]);
    for url in [&site.url("/feed.xml"), &episodes[1]] {
        assert_eq!(run.verdict(url), "fetch listed_file");
        assert_eq!(run.line(url)["registered_by"], "the owner");
    }
}

#[test]
fn p9_an_unchanged_feed_is_not_sent_again_and_its_missing_files_are_still_fetched() {
    let mut world = World::new();
    let site = world.site("a.example");
    let listing = feed(&[site.url("/1.mp3")]).header("ETag", "\"one\"");
    site.in_turn("/feed.xml", [listing, Reply::status(304)])
        .in_turn("/1.mp3", [Reply::status(404), data("sound")]);

    download_feed(&world, &site);
    let run = download_feed(&world, &site);

    let asked = site.requests().into_iter().rfind(|request| request.path == "/feed.xml").unwrap();
    assert_eq!(asked.header("if-none-match"), Some("\"one\""));
    assert_eq!((run.files.len(), world.saved(&run.files[0])), (1, b"sound".to_vec()));
}

#[test]
fn b4_a_group_that_names_the_token_still_refuses_a_registered_feed() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("User-agent: adab\nDisallow: /feed.xml")
        .on("/feed.xml", feed(&[site.url("/1.mp3")]));

    let run = download_feed(&world, &site);

    assert_eq!(site.paths(), [ROBOTS]);
    assert!(run.files[0].reason.as_ref().unwrap().contains("robots.disallow"));
}

#[test]
fn b4_include_and_exclude_pick_among_the_enclosures() {
    let mut world = World::new();
    (world.options.include, world.options.exclude) =
        (vec![r"\.mp3$".into()], vec!["trailer".into()]);
    let site = world.site("a.example");
    site.on("/feed.xml", feed(&urls(&site, &["/1.mp3", "/1.mp4", "/trailer.mp3"])))
        .on("/1.mp3", data("sound"));

    let run = download_feed(&world, &site);

    assert_eq!(pages_asked(&site), ["/feed.xml", "/1.mp3"]);
    assert_eq!(run.files.len(), 1);
}

#[test]
fn u14_a_licence_in_a_feeds_item_covers_its_page_and_its_enclosure() {
    let licence = "<rsl:content url=''><rsl:license><rsl:prohibits>ai-train</rsl:prohibits></rsl:license></rsl:content>";
    let items = format!(
        "<rss xmlns:rsl='https://rslstandard.org/rsl'><channel>\
         <item><link>/1</link><enclosure url='/1.mp3'/>{licence}</item>\
         <item><link>/2</link><enclosure url='/2.mp3'/></item></channel></rss>"
    );
    for ending in ["", ".mp3"] {
        let mut world = World::new();
        let site = world.site("a.example");
        site.on("/feed.xml", Reply::of("application/rss+xml", items.clone()))
            .on(&format!("/1{ending}"), Reply::redirect("/moved"))
            .on("/moved", marked(""))
            .on(&format!("/2{ending}"), plain());

        let run = match ending {
            "" => world.crawl(&[site.url("/feed.xml")]),
            _ => download_feed(&world, &site),
        };

        assert_eq!(run.verdict(&site.url("/moved")), "index_only rsl.restricted", "{ending}");
        assert_eq!(run.verdict(&site.url(&format!("/2{ending}"))), "fetch allowed", "{ending}");
        assert!(!world.holds(MARKER));
    }
}
