//! Part V of the policy, with a real Chromium and the servers' own logs.

use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::time::Duration;

use adab_crawl::{Crawl, Decision, Error, Kind, Line, Options, Outcome, Rule, Viewport};
use adab_folder::{Folder, Output};
use adab_testweb::{Reply, Site, Web};
use tempfile::TempDir;

const DELAY: Duration = Duration::from_millis(150);

fn options() -> Options {
    let mut options = Options::new("team@example.org");
    options.network.allow_network.push("127.0.0.0/8".parse().unwrap());
    (options.delay, options.render) = (Some(DELAY.as_secs_f64()), true);
    options
}

async fn crawl(options: Options, site: &Site) -> TempDir {
    let out = tempfile::tempdir().unwrap();
    Crawl::new(options, &out).seed(site.url("/")).unwrap().run().await.unwrap();
    out
}

fn line(out: &TempDir, site: &Site, path: &str) -> Line {
    let lines = Folder::at(out.path()).log().unwrap().map(Result::unwrap);
    lines
        .filter(|line| line.url == site.url(path))
        .last()
        .unwrap_or_else(|| panic!("{path} has no line"))
}

fn rendered(out: &TempDir, line: &Line) -> String {
    let content = Output::open([out])
        .unwrap()
        .archive()
        .content(line.rendered.as_ref().expect("it was rendered"));
    String::from_utf8(content.unwrap().unwrap().body.into()).unwrap()
}

/// Whether the text is in any file under the folder, with archives inflated.
fn on_disk(path: &Path, text: &str) -> bool {
    let holds = |bytes: &[u8]| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    if path.is_dir() {
        fs::read_dir(path).unwrap().any(|entry| on_disk(&entry.unwrap().path(), text))
    } else if path.extension().is_some_and(|extension| extension == "gz") {
        adab_warc::Reader::new(BufReader::new(fs::File::open(path).unwrap()))
            .unwrap()
            .any(|record| holds(&record.unwrap().block))
    } else {
        holds(&fs::read(path).unwrap())
    }
}

fn script(code: &str) -> Reply {
    Reply::of("text/javascript", code)
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v1_a_single_page_app_is_crawled_with_our_identity_and_pace_and_no_disallowed_request() {
    let web = Web::new();
    let site = web.site("127.0.0.1");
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

    let out = crawl(options(), &site).await;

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
    assert!(web.gaps("127.0.0.1").iter().all(|&gap| gap >= DELAY));
    for request in site.requests() {
        assert_eq!(request.header("cookie"), None);
        assert!(request.header("user-agent").unwrap().starts_with("adab/"));
    }
    let home = line(&out, &site, "/");
    assert_eq!((home.outcome, home.title.as_deref()), (Outcome::Stored, Some("الرئيسية")));
    assert!(
        home.missing.iter().any(|missing| missing.url == site.url("/tracking/t.js")
            && missing.reason == "robots.disallow")
    );
    assert!(rendered(&out, &line(&out, &site, "/second")).contains("second text"));
    assert_eq!(line(&out, &site, "/app.js").kind, Kind::Resource);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v2_signals_count_as_served_as_rendered_and_on_the_data_that_a_page_shows() {
    let web = Web::new();
    let site = web.site("127.0.0.1");
    site.page("/", "<a href=/added>1</a><a href=/removed>2</a><a href=/shows-data>3</a>");
    site.page("/added", "<p>MARK-ADDED</p><script>document.head.innerHTML += '<meta name=robots content=noindex>'</script>");
    site.page(
        "/removed",
        "<meta id=m name=robots content=noai><p>MARK-REMOVED</p><script>m.remove()</script>",
    );
    site.page("/shows-data", "<p id=p></p><script>fetch('/text').then(r => r.text()).then(t => p.textContent = t)</script>");
    site.on("/text", Reply::text("MARK-DATA").header("tdm-reservation", "1"));

    let out = crawl(options(), &site).await;

    for (path, rule) in
        [("/added", Rule::Noindex), ("/removed", Rule::Noai), ("/shows-data", Rule::TdmReserved)]
    {
        assert_eq!(line(&out, &site, path).rule, rule, "{path}");
    }
    assert!(on_disk(out.path(), "href=/added"));
    assert!(!on_disk(out.path(), "MARK-"));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v2_a_wall_is_recognised_before_any_script_runs() {
    let web = Web::new();
    let site = web.site("127.0.0.1");
    site.on(
        "/",
        Reply::html("<script src=/solve.js></script>").header("cf-mitigated", "challenge"),
    );

    let out = crawl(options(), &site).await;

    assert_eq!(line(&out, &site, "/").rule, Rule::Challenge);
    assert_eq!(site.count("/solve.js"), 0);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v3_scripts_only_read_and_a_refused_resource_fails_alone_and_is_asked_for_once() {
    let web = Web::new();
    let site = web.site("127.0.0.1");
    let asks =
        "<script>fetch('/api/me'); fetch('/api/track', {method: 'POST', body: 'x'})</script>";
    site.page("/", format!("<a href=/next>on</a>{asks}"))
        .page("/next", asks)
        .on("/api/me", Reply::status(403));

    let out = crawl(options(), &site).await;

    assert_eq!((site.count("/api/me"), site.count("/api/track")), (1, 0));
    assert_eq!(line(&out, &site, "/next").decision, Decision::Fetch);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_hung_page_costs_only_its_rendering_and_the_viewport_is_the_one_asked_for() {
    let web = Web::new();
    let site = web.site("127.0.0.1");
    site.page("/", "<a href=/next>on</a><script>for (;;);</script>");
    site.page("/next", "<meta name=viewport content='width=device-width'><script>document.title = innerWidth < 500 ? 'narrow' : 'wide'</script>");

    let out =
        crawl(Options { render_timeout: 8.0, viewport: Viewport::Mobile, ..options() }, &site)
            .await;

    let hung = line(&out, &site, "/");
    assert!(hung.rendered.is_none() && hung.detail.unwrap().starts_with("not rendered"));
    assert_eq!(line(&out, &site, "/next").title.as_deref(), Some("narrow"));
}

#[tokio::test]
async fn a_missing_browser_is_named_before_anything_is_written() {
    let out = tempfile::tempdir().unwrap();
    let options = Options { browser: Some(out.path().join("no-chromium")), ..options() };
    let error = Crawl::new(options, out.path().join("crawl"))
        .seed("http://127.0.0.1:9/")
        .unwrap()
        .run()
        .await
        .unwrap_err();
    assert!(matches!(&error, Error::Browser(message) if message.contains("--browser")), "{error}");
    assert!(!out.path().join("crawl").exists());
}
