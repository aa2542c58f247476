//! Part V of the policy, with a real Chromium and the servers' own logs.

use adab_crawl::{Error, Viewport};
use adab_folder::Content;
use adab_policy::signals::{Directives, Signal};
use adab_testweb::{Reply, Site};

use crate::harness::*;

fn world() -> (World, Site) {
    let mut world = World::new();
    world.options.render = true;
    let site = world.site("a.example");
    (world, site)
}

fn script(code: &str) -> Reply {
    Reply::of("text/javascript", code)
}

#[test]
#[ignore = "needs Chromium"]
fn v1_a_single_page_app_is_crawled_with_our_identity_and_pace_and_no_disallowed_request() {
    let (world, site) = world();
    site.robots("User-agent: *\nDisallow: /tracking/");
    let shell = "<div id=app></div><img src=/logo.png><script src=/tracking/t.js></script><script src=/app.js></script>";
    for path in ["/", "/second"] {
        site.on(path, Reply::html(shell).header("Set-Cookie", "visitor=1"));
    }
    let app = "document.cookie = 'made=1';
        fetch('/data' + location.pathname).then(r => r.json()).then(d => { document.title = d.title; app.innerHTML = d.html })";
    site.on("/app.js", script(app));
    site.on(
        "/data/",
        Reply::of(
            "application/json",
            r#"{"title": "الرئيسية", "html": "<p>first text</p><a href=/second>on</a>"}"#,
        ),
    );
    site.on(
        "/data/second",
        Reply::of("application/json", r#"{"title": "Second", "html": "<p>second text</p>"}"#),
    );

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(
        site.paths(),
        [
            "/robots.txt",
            "/.well-known/tdmrep.json",
            "/",
            "/app.js",
            "/data/",
            "/second",
            "/data/second"
        ]
    );
    let home = run.line(&site.url("/"));
    assert_eq!((run.outcome(&site.url("/")), home["title"].as_str()), ("stored", Some("الرئيسية")));
    let missing =
        serde_json::json!({"url": site.url("/tracking/t.js"), "reason": "robots.disallow"});
    assert!(home["missing"].as_array().unwrap().contains(&missing), "{home}");
    let second = Content::of(&world.records_of("conversion", &site.url("/second"))[0]).unwrap();
    assert!(String::from_utf8_lossy(&second.body).contains("second text"));
    assert_eq!(run.line(&site.url("/app.js"))["kind"], "resource");
}

#[test]
#[ignore = "needs Chromium"]
fn v2_signals_count_as_served_as_rendered_and_on_the_data_that_a_page_shows() {
    let (world, site) = world();
    site.page("/", "<a href=/added>1</a><a href=/removed>2</a><a href=/shows-data>3</a><a href=/unclosed>4</a>");
    site.page("/unclosed", "<title>News<meta name=robots content=noai><p>MARK-TITLE");
    site.page("/added", "<p>MARK-ADDED</p><script>document.head.innerHTML += '<meta name=robots content=noindex>'</script>");
    site.page(
        "/removed",
        "<meta id=m name=robots content=noai><p>MARK-REMOVED</p><script>m.remove()</script>",
    );
    site.page("/shows-data", SHOWS_DATA);
    site.on("/text", Reply::text("MARK-DATA").header("tdm-reservation", "1"));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(
        urls(&site, &["/added", "/removed", "/shows-data"])
            .iter()
            .map(|url| run.verdict(url))
            .collect::<Vec<_>>(),
        ["skip robots_tag.noindex", "index_only robots_tag.noai", "index_only tdm.reserved"]
    );
    assert_eq!(run.line(&site.url("/unclosed"))["title"], "News");
    assert!(world.holds("href=/added") && !world.holds("MARK-"));
}

const SHOWS_DATA: &str =
    "<p id=p></p><script>fetch('/text').then(r => r.text()).then(t => p.textContent = t)</script>";

#[test]
#[ignore = "needs Chromium"]
fn v2_a_refresh_renders_an_unchanged_shell_again_but_not_a_page_that_loads_nothing() {
    let (mut world, site) = world();
    let fresh = |html| Reply::html(html).header("Cache-Control", "max-age=86400");
    site.on("/app", fresh(SHOWS_DATA)).on("/plain", fresh("<p>plain</p>"));
    site.in_turn(
        "/text",
        [Reply::text("text"), Reply::text("text").header("X-Robots-Tag", "noai")],
    );
    let seeds = urls(&site, &["/app", "/plain"]);
    assert_eq!(world.crawl(&seeds).verdict(&seeds[0]), "fetch allowed");

    let run = world.refresh(HOUR, &seeds);

    assert_eq!(run.verdict(&seeds[0]), "index_only robots_tag.noai");
    assert_eq!(site.count("/plain"), 1);
}

#[test]
#[ignore = "needs Chromium"]
fn v2_a_scripts_opt_out_holds_until_a_rendering_shows_that_it_is_gone() {
    let (mut world, site) = world();
    site.page("/", "<p>MARK</p><script src=/app.js></script>");
    site.in_turn(
        "/app.js",
        [script("document.head.innerHTML += '<meta name=robots content=noindex>'"), script("")],
    );
    let seeds = [site.url("/")];
    world.crawl(&seeds);

    world.options.render = false;
    world.options.overrides.given = vec!["render".into()];
    for _ in 0..2 {
        assert_eq!(world.refresh(HOUR, &seeds).verdict(&seeds[0]), "skip robots_tag.noindex");
    }
    assert!(!world.holds("MARK"));
    world.options.render = true;
    assert_eq!(world.refresh(HOUR, &seeds).verdict(&seeds[0]), "fetch allowed");
}

#[test]
#[ignore = "needs Chromium"]
fn v2_data_passes_its_limits_on_and_a_frame_that_restricts_its_text_is_withheld() {
    let (world, site) = world();
    let copies =
        "<iframe src=/frame onload='p.title = this.contentDocument.body.textContent'></iframe>";
    site.page("/", format!("{SHOWS_DATA}{copies}"));
    let limits = "max-snippet: 10, unavailable_after: 2999-01-01";
    site.on("/text", Reply::text("text").header("X-Robots-Tag", limits));
    site.on("/frame", Reply::html("<p>MARK-FRAME</p>").header("X-Robots-Tag", "nosnippet"));

    let run = world.crawl(&[site.url("/")]);

    let signals: Vec<Signal> =
        serde_json::from_value(run.line(&site.url("/"))["signals"].clone()).unwrap();
    let carried = Directives::read(&signals, "adab", world.clock.now());
    assert_eq!(
        (carried.max_snippet, carried.unavailable_after),
        (Some(10), "2999-01-01T00:00Z".parse().ok())
    );
    assert_eq!(run.outcome(&site.url("/")), "stored");
    assert_eq!(run.line(&site.url("/"))["missing"][0]["url"], site.url("/frame"));
    assert!(!world.holds("MARK-FRAME"));
}

#[test]
#[ignore = "needs Chromium"]
fn v2_a_wall_is_recognised_before_any_script_runs() {
    let (world, site) = world();
    site.on(
        "/",
        Reply::html("<script src=/solve.js></script>").header("cf-mitigated", "challenge"),
    );

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(run.verdict(&site.url("/")), "stopped stop.challenge");
    assert_eq!(site.count("/solve.js"), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn v3_scripts_only_read_and_a_refused_resource_fails_alone_and_is_asked_for_once() {
    let (world, site) = world();
    let asks =
        "<script>fetch('/api/me'); fetch('/api/track', {method: 'POST', body: 'x'})</script>";
    site.page("/", format!("<a href=/next>on</a>{asks}"))
        .page("/next", asks)
        .on("/api/me", Reply::status(403));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!((site.count("/api/me"), site.count("/api/track")), (1, 0));
    assert_eq!(run.outcome(&site.url("/next")), "stored");
}

#[test]
#[ignore = "needs Chromium"]
fn a_hung_page_costs_only_its_rendering_and_the_viewport_is_the_one_asked_for() {
    let (mut world, site) = world();
    (world.options.render_timeout, world.options.viewport) = (8.0, Viewport::Mobile);
    site.page("/", "<a href=/next>on</a><script>for (;;);</script>");
    site.page("/next", "<meta name=viewport content='width=device-width'><script>document.title = innerWidth < 500 ? 'narrow' : 'wide'</script>");

    let run = world.crawl(&[site.url("/")]);

    let hung = run.line(&site.url("/"));
    assert!(
        hung["rendered"].is_null() && hung["detail"].as_str().unwrap().starts_with("not rendered")
    );
    assert_eq!(run.line(&site.url("/next"))["title"], "narrow");
}

#[test]
#[ignore = "needs Chromium"]
fn v2_a_page_is_not_kept_as_served_where_its_script_opted_out_and_then_failed() {
    let (mut world, site) = world();
    world.options.render_timeout = 8.0;
    let opt_out =
        "document.head.insertAdjacentHTML('beforeend', '<meta name=robots content=noindex>')";
    site.on("/hangs", marked(&format!("<script>{opt_out}; for (;;);</script>")));
    site.on("/leaves", marked(&format!("<script>{opt_out}; location = 'about:blank'</script>")));

    let run = world.crawl(&urls(&site, &["/hangs", "/leaves"]));

    assert_eq!(run.verdict(&site.url("/hangs")), "skip robots_tag.noindex");
    assert_eq!(run.limit(&site.url("/leaves")), "rendering");
    assert!(!world.holds(MARKER));
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_that_loads_on_scrolling_is_followed() {
    let (world, site) = world();
    site.on("/later", plain()).page(
        "/",
        "<div style=height:4000px></div><div id=e>.</div><script>new IntersectionObserver(seen => {
            if (seen[0].isIntersecting) e.innerHTML = '<a href=/later>later</a>' }).observe(e)</script>",
    );

    world.crawl(&[site.url("/")]);

    assert_eq!(pages_asked(&site), ["/", "/later"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_with_no_memory_to_wait_for_the_browser_in_is_asked_for_again() {
    let mut world = World::new();
    world.options.render = true;
    world.options.memory = 100_000_000;
    let page = Reply::html(gzip(format!("<p>Long<!--{}-->", " ".repeat(3_500_000))))
        .header("Content-Encoding", "gzip");
    let sites = world.sites(&[(); 3], |site, ()| _ = site.on("/", page.clone()));

    let run = world.crawl_homes(&sites);

    assert_eq!(run.summary.stored(), 3);
    assert!((4..=5).contains(&sites.iter().map(|site| site.count("/")).sum::<usize>()));
}

#[test]
fn a_missing_browser_is_named_before_anything_is_written() {
    let (mut world, site) = world();
    world.options.browser = Some(world.folder().path().join("no-chromium"));

    let error = world.finish(world.build(&[site.url("/")])).err().unwrap();

    assert!(matches!(&error, Error::Browser(message) if message.contains("--browser")), "{error}");
    assert!(!world.folder().path().exists());
}
