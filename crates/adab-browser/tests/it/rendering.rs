use std::sync::Arc;

use crate::*;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v1_an_app_is_rendered_from_replies_and_without_what_was_refused() {
    let app = "fetch('/old').then(r => r.text()).then(t => { show(t); return import('/late.js') })";
    let routes = [
        ("/app.js", 200, "content-encoding: gzip\ncontent-length: 3", app),
        ("/old", 302, "location: /بيانات", ""),
        ("/%D8%A8%D9%8A%D8%A7%D9%86%D8%A7%D8%AA", 200, "", "مرحبا"),
        (
            "/late.js",
            200,
            SCRIPT,
            "setTimeout(() => requestAnimationFrame(() => show('late')), 3000)",
        ),
    ];
    let html =
        "<link rel=stylesheet href=/s.css><script src=/no.js></script><script src=/app.js></script>
        <img src=/i.png><script>show(navigator.userAgent); show(innerWidth)</script>";
    let (browser, _turn) = launch().await;
    let visit = visit(&browser, html, &routes).await;
    visit.assert_shows("[adab/1 (+test)][1366][مرحبا][late]");
    assert_eq!(
        visit.asked[1..],
        ["Data /old", "Script /app.js", "Script /late.js", "Script /no.js", "Style /s.css"]
    );
    assert_eq!(visit.page().refused, [(format!("{SITE}/i.png"), "media")]);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v1_the_pace_of_replies_uses_up_neither_our_time_limit_nor_the_pages_own() {
    let html = "<script>fetch('/a', {signal: AbortSignal.timeout(1000)}).then(r => r.text())
        .then(() => fetch('/a')).then(r => r.text()).then(show)</script>";
    let (browser, _turn) = launch().await;
    let browser = browser.with_time_limit(Duration::from_secs(8));
    let routes = [("/a", 200, "", "slow")];
    visit_slowly(&browser, document(SITE, html), &routes, Duration::from_millis(4500))
        .await
        .assert_shows("[slow]");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn workers_frames_storage_and_unread_responses_all_settle() {
    let html = "<iframe src=http://other.example/frame></iframe><script>
        onmessage = new Worker('/worker.js').onmessage = event => show(event.data);
        indexedDB.open('db').onsuccess = () => show('stored');
        fetch('/big').then(() => setTimeout(show, 100, 'unread'));
        fetch('http://api.example/x', {headers: {'x-key': '1'}}).then(r => r.text()).then(show);
        fetch('http://api.example/closed').catch(() => show('closed'));
        </script>";
    let big = "x".repeat(3 << 20);
    let routes = [
        ("/worker.js", 200, SCRIPT, "fetch('/data').then(r => r.text()).then(t => postMessage(t))"),
        ("/data", 299, "", "worker"),
        ("/big", 200, "cache-control: no-store", &big),
        ("http://other.example/frame", 200, HTML, "<script src=/f.js></script>"),
        ("http://other.example/f.js", 200, SCRIPT, "parent.postMessage('frame', '*')"),
        ("http://api.example/x", 200, "vary: Accept, Origin", "api"),
        ("http://api.example/closed", 200, "", "private"),
    ];
    let (browser, _turn) = launch().await;
    let visit = visit(&browser, html, &routes).await;
    for text in ["[worker]", "[frame]", "[stored]", "[unread]", "[api]", "[closed]"] {
        visit.assert_shows(text);
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v2_scripts_cannot_fake_the_html_and_shadow_roots_are_in_it() {
    let html = "<div id=host></div><script>
        host.attachShadow({mode: 'open'}).innerHTML = '<a href=/' + 'inner>x</a>';
        document.head.append(Object.assign(document.createElement('meta'), {name: 'robots', content: 'noai'}));
        show('😀'[0]);
        Object.defineProperty(Element.prototype, 'outerHTML', {get() { for (;;); }});
        Element.prototype.getHTML = XMLSerializer.prototype.serializeToString = JSON.stringify = () => '';
        </script>";
    let (browser, _turn) = launch().await;
    let visit = visit(&browser, html, &[]).await;
    for text in [r#"<a href="/inner">"#, r#"<meta name="robots" content="noai">"#, "[\u{fffd}]"] {
        visit.assert_shows(text);
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v1_an_attempt_to_leave_is_reported_and_not_followed() {
    let (browser, _turn) = launch().await;
    for leave in
        ["<script>location = '/next'</script>", "<meta http-equiv=refresh content='1;url=/next'>"]
    {
        let visit = visit(&browser, &format!("<p>here</p>{leave}"), &[]).await;
        visit.assert_shows("<p>here</p>");
        assert_eq!(
            (&visit.page().navigated_to, visit.asked.len()),
            (&Some(format!("{SITE}/next")), 0)
        );
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_mobile_browser_with_media_renders_a_mislabelled_page_in_its_own_encoding() {
    let _turn = turn().await;
    let options = BrowserOptions { viewport: Viewport::Mobile, load_media: true, ..options() };
    let browser = Browser::launch(options).await.unwrap();
    let body =
        b"<meta name=viewport content='width=device-width'><img src=/i.png>\xE3\xD1\xCD\xC8\xC7\
        <script>document.body.append(innerWidth)</script>";
    let headers =
        headers("content-type: text/plain; charset=cp1256\ncontent-disposition: attachment");
    let document = Document { url: SITE.into(), status: 200, headers, body: body[..].into() };
    let visit = visit_slowly(&browser, document, &[], Duration::ZERO).await;
    visit.assert_shows("مرحبا<script>document.body.append(innerWidth)</script>412");
    assert_eq!(visit.asked, ["Media /i.png"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium"]
async fn pages_render_at_once_and_share_no_storage() {
    let (browser, _turn) = launch().await;
    let browser = Arc::new(browser);
    let html = "<script>show(localStorage.length + document.cookie); localStorage.a = document.cookie = 'a=1'</script>";
    let render = || {
        let browser = Arc::clone(&browser);
        tokio::spawn(async move { browser.render(document(SITE, html), mpsc::channel(1).0).await })
    };
    let (first, second) = tokio::join!(render(), render());
    for page in [first, second, render().await] {
        assert!(page.unwrap().unwrap().html.contains("[0]"));
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn what_loads_on_scrolling_is_loaded_and_an_endless_feed_is_not_followed() {
    let html = "<div style=height:4000px></div><p id=middle>.</p><div style=height:4000px></div><p id=end>.</p>
        <script>
        const onView = (element, act) =>
            new IntersectionObserver(seen => seen[0].isIntersecting && act()).observe(element);
        onView(middle, () => fetch('/more').then(r => r.text()).then(show));
        onView(end, () => { end.insertAdjacentHTML('beforebegin', '<div style=height:4000px>next</div>') });
        addEventListener('scroll', () => show('scrolled'), {once: true});
        </script>";
    let (browser, _turn) = launch().await;
    let visit = visit(&browser, html, &[("/more", 200, "", "lazy")]).await;
    visit.assert_shows("[scrolled][lazy]");
    assert_eq!(visit.page().html.matches("<div style=\"height:4000px\">next").count(), 1);
}
