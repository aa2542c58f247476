//! Part V of the policy, with a real Chromium and the servers' own logs.

use adab_crawl::{Error, Viewport};
use adab_folder::Content;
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
    site.page("/", "<a href=/added>1</a><a href=/removed>2</a><a href=/shows-data>3</a>");
    site.page("/added", "<p>MARK-ADDED</p><script>document.head.innerHTML += '<meta name=robots content=noindex>'</script>");
    site.page(
        "/removed",
        "<meta id=m name=robots content=noai><p>MARK-REMOVED</p><script>m.remove()</script>",
    );
    site.page("/shows-data", "<p id=p></p><script>fetch('/text').then(r => r.text()).then(t => p.textContent = t)</script>");
    site.on("/text", Reply::text("MARK-DATA").header("tdm-reservation", "1"));

    let run = world.crawl(&[site.url("/")]);

    assert_eq!(
        urls(&site, &["/added", "/removed", "/shows-data"])
            .iter()
            .map(|url| run.verdict(url))
            .collect::<Vec<_>>(),
        ["skip robots_tag.noindex", "index_only robots_tag.noai", "index_only tdm.reserved"]
    );
    assert!(world.holds("href=/added") && !world.holds("MARK-"));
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
fn a_missing_browser_is_named_before_anything_is_written() {
    let (mut world, site) = world();
    world.options.browser = Some(world.folder().path().join("no-chromium"));

    let error = world.finish(world.build(&[site.url("/")])).err().unwrap();

    assert!(matches!(&error, Error::Browser(message) if message.contains("--browser")), "{error}");
    assert!(!world.folder().path().exists());
}
