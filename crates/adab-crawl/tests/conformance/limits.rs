//! Size and trap limits: each is logged by name, keeps nothing, and costs no other page.

use std::time::Duration;

use adab_testweb::Reply;

use crate::harness::*;

/// Gives each reply at `/big`, and checks that it alone is skipped, at this limit.
#[track_caller]
fn assert_skipped(mut world: World, limit: &str, replies: &[Reply]) {
    let sites = world
        .sites(replies, |site, reply| _ = site.on("/big", reply.clone()).on("/after", plain()));

    let run = world
        .crawl(&sites.iter().flat_map(|site| urls(site, &["/big", "/after"])).collect::<Vec<_>>());

    for site in &sites {
        assert_eq!(run.limit(&site.url("/big")), limit);
        assert_eq!(pages_asked(site), ["/big", "/after"]);
        assert_eq!(run.outcome(&site.url("/after")), "stored");
    }
    assert!(!world.holds(MARKER));
}

/// The limit that a sitemap is skipped at.
fn sitemap_limit(reply: Reply) -> String {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("Sitemap: /map.xml").on("/map.xml", reply);
    let run = world.crawl(&[site.url("/")]);
    assert_eq!(pages_asked(&site), ["/", "/map.xml"]);
    run.limit(&site.url("/map.xml")).to_owned()
}

#[test]
fn c36_a_page_past_the_size_limit_is_skipped_however_its_length_shows() {
    let mut world = World::new();
    world.options.limits.max_page_size = 4096;
    let body = format!("{MARKER:4097}");
    let chunks = format!("1000\r\n{}\r\n1\r\n \r\n0\r\n\r\n", &body[..4096]);
    let replies = [
        Reply::html(&*body),
        Reply::html(chunks)
            .header("Transfer-Encoding", "chunked")
            .dripping(4096 + 8, Duration::from_millis(20)),
        Reply::raw(format!("HTTP/1.1 200 OK\r\n\r\n{body}")),
        Reply::html(gzip(&body)).header("Content-Encoding", "gzip"),
    ];
    assert_skipped(world, "page_size", &replies);
}

#[test]
fn a_page_of_exactly_the_size_limit_is_kept() {
    let mut world = World::new();
    world.options.limits.max_page_size = 4096;
    let body = format!("{MARKER:4096}");
    let replies =
        [Reply::html(&*body), Reply::html(gzip(&body)).header("Content-Encoding", "gzip")];
    let sites = world.sites(&replies, |site, reply| _ = site.on("/", reply.clone()));

    assert_eq!(world.crawl_homes(&sites).summary.stored(), 2);
}

#[test]
fn a_compression_bomb_is_not_unpacked_past_the_limit() {
    let mut world = World::new();
    world.options.limits.max_page_size = 1 << 20;
    // Four gibibytes in all.
    let bomb = gzip(gzip(vec![0; 1 << 20]).repeat(64)).repeat(64);
    assert_skipped(
        world,
        "page_size",
        &[Reply::html(bomb).header("Content-Encoding", "gzip, gzip")],
    );
}

#[test]
fn c36_an_endless_stream_ends_at_the_page_time_out() {
    let mut world = World::new();
    world.options.limits.page_timeout = 1.5;
    let stream =
        Reply::of("audio/mpeg", MARKER.repeat(10_000)).dripping(30, Duration::from_millis(50));
    assert_skipped(world, "page_time", &[stream]);
}

#[test]
fn headers_past_their_limit_are_skipped() {
    let many = (0..2000).fold(marked(""), |reply, _| reply.header("X", "y"));
    assert_skipped(
        World::new(),
        "header_size",
        &[marked("").header("X-Big", "x".repeat(300_000)), many],
    );
}

#[test]
fn a_page_with_too_many_links_is_skipped() {
    let mut world = World::new();
    world.options.limits.max_links = 2;
    assert_skipped(world, "links", &[marked("<a href=1></a><a href=2></a><a href=3></a>")]);
}

#[test]
fn links_that_a_long_base_would_blow_up_are_not_resolved() {
    let links: String = (0..3000).map(|link| format!("<a href={link}>")).collect();
    let page = marked(&format!("<base href='/{}/'>{links}", "x".repeat(100_000)));
    assert_skipped(World::new(), "links", &[page]);
}

#[test]
fn json_that_is_nested_too_deep_to_show_its_paywall_is_skipped() {
    let nested =
        format!(r#"{}{{"isAccessibleForFree":false}}{}"#, "[".repeat(5000), "]".repeat(5000));
    assert_skipped(
        World::new(),
        "json_depth",
        &[marked(&format!("<script type=application/ld+json>{nested}</script>"))],
    );
}

#[test]
fn a_tag_with_too_many_attributes_is_skipped() {
    let attributes: String = (0..60_000).map(|number| format!(" a{number}")).collect();
    assert_skipped(World::new(), "markup", &[marked(&format!("<meta{attributes}>"))]);
}

#[test]
fn a_sitemap_past_its_limits_is_skipped() {
    let declared = Reply::text("").header("Content-Length", "52428801").closing();
    assert_eq!(sitemap_limit(declared), "sitemap_size");
    assert_eq!(
        sitemap_limit(Reply::text(format!("<urlset>{}", "<url>".repeat(5000)))),
        "xml_depth"
    );
}

#[test]
fn sitemap_indexes_nest_five_deep() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.robots("Sitemap: /map").on("/", plain());
    site.handle("*", |seen| sitemap_index(&[format!("{}x", seen.path)]));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(site.paths().last().unwrap(), "/mapxxxxx");
    assert_eq!(run.limit(&site.url("/mapxxxxxx")), "sitemap_nesting");
}

#[test]
fn a_url_past_the_length_limit_is_skipped_and_a_long_arabic_one_is_not() {
    let mut world = World::new();
    let site = world.site("a.example");
    let (long, arabic) = (format!("/{}", "x".repeat(8192)), format!("/{}", "%D8%B9".repeat(600)));
    site.on("/", linking(&[&long, &arabic]));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", &arabic]);
    assert_eq!(run.limit(&site.url(&long)), "url_length");
}

#[test]
fn c40_a_path_that_grows_for_ever_ends_at_its_fourth_repeat() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("*", linking(&["www.example.org/terms/"]));

    let run = world.crawl(&[site.url("/doc/")]);

    assert_eq!(pages_asked(&site).len(), 4);
    assert_eq!(
        run.limit(&site.url(&format!("/doc/{}", "www.example.org/terms/".repeat(4)))),
        "segment_repeats"
    );
}

#[test]
fn c40_a_calendar_ends_at_the_default_depth_and_real_pages_are_crawled_in_full() {
    let mut world = World::new();
    world.options.exhaustive = true;
    let site = world.site("a.example");
    site.handle("*", |seen| {
        match seen.path.split_once('=').map(|(path, at)| (path, at.parse::<u32>().unwrap())) {
            Some(("/cal?y", year)) => linking(&[format!("?y={}", year + 1)]),
            Some((_, start)) if start < 300 => linking(&[format!("?start={}", start + 10)]),
            _ => plain(),
        }
    });

    let run = world.crawl(&urls(&site, &["/cal?y=2027", "/news?start=10"]));

    assert_eq!(run.summary.stored(), 101 + 30);
    assert_eq!(run.limit(&site.url("/cal?y=2128")), "depth");
}

#[test]
fn c40_links_end_at_the_limit_of_pages_a_host_and_a_higher_one_lets_a_resume_go_on() {
    let mut world = World::new();
    world.options.limits.max_host_pages = 5;
    let site = world.site("a.example");
    site.on("/", linking(&["x"])).handle("*", |seen| linking(&[format!("{}x", seen.path)]));

    let run = world.crawl(&[site.url("/")]);
    assert_eq!(run.limit(&site.url("/xxxxxx")), "host_pages");

    world.options.limits.max_host_pages = 7;
    assert_eq!(world.crawl(&[]).summary.stored(), 2);
}

#[test]
fn c41_a_page_is_fetched_once_whatever_session_id_its_links_carry() {
    let hashes = ["0", "1"].map(|digit| format!("/file?id={}", digit.repeat(32)));
    let links = [
        "/p;jsessionid=9F3A61C07B2E.node2?id=4",
        "/p?id=4&PHPSESSID=5d1c09be",
        "/p?id=4",
        &hashes[0],
        &hashes[1],
    ];
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", linking(&links))
        .on("/p;jsessionid=9F3A61C07B2E.node2?id=4", linking(&["/p;jsessionid=77?id=4"]));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", links[0], &hashes[0], &hashes[1]]);
    assert_eq!(run.limit(&site.url(links[1])), "session_id");
}

#[test]
fn c41_a_redirect_that_only_adds_a_session_id_is_followed() {
    let mut world = World::new();
    let site = world.site("a.example");
    site.on("/", Reply::redirect("/;jsessionid=1")).on("/;jsessionid=1", plain());

    assert_eq!(world.crawl(&[site.url("/")]).summary.stored(), 1);
}

#[test]
fn a_small_memory_budget_loses_no_page_that_waits_for_its_policy() {
    let mut world = World::new();
    world.options.memory = 100_000_000;
    let page = Reply::html(gzip(format!("<title>Long</title>{}", " ".repeat(5_000_000))))
        .header("Content-Encoding", "gzip")
        .header("tdm-reservation", "1")
        .header("tdm-policy", "/policy.json");
    let sites = world.sites(&[(); 3], |site, ()| _ = site.on("/", page.clone()));

    let run = world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(pages_asked(site), ["/", "/policy.json", "/"]);
        assert_eq!(run.verdict(&site.url("/")), "index_only tdm.reserved");
    }
}

#[test]
fn a_large_body_that_stalls_gives_way_once_and_is_not_lost() {
    let mut world = World::new();
    world.options.memory = 100_000_000;
    let page = Reply::html(" ".repeat(3_600_000));
    let stalling = page.clone().dripping(1_800_000, Duration::from_secs(2));
    let sites =
        world.sites(&[(); 4], |site, ()| _ = site.in_turn("/", [stalling.clone(), page.clone()]));

    let run = world.crawl_homes(&sites);

    assert_eq!(run.summary.stored(), 4);
    let retries: Vec<_> = run.log.iter().filter(|line| line["outcome"] == "retry").collect();
    assert!((1..=4).contains(&retries.len()));
    assert!(retries.iter().all(|line| line["detail"].as_str().unwrap().contains("stalled")));
}

#[test]
fn a_robots_txt_that_has_left_memory_still_binds_and_is_not_asked_for_again() {
    let mut world = World::new();
    world.options.memory = 100_000_000;
    let robots =
        format!("User-agent: *\nDisallow: /no\nSitemap: /map.xml\n{}", "#\n".repeat(240_000));
    let sites = world.sites(&[(); 8], |site, ()| {
        site.robots(robots.clone()).on("/", linking(&["/no"]));
        site.on("/map.xml", sitemap(&[site.url("/listed")]));
    });

    world.crawl_homes(&sites);

    for site in &sites {
        assert_eq!(site.paths(), [ROBOTS, TDMREP, "/", "/map.xml", "/listed"]);
    }
}
