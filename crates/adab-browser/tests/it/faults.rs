use crate::*;

pub async fn assert_still_renders(browser: &Browser) {
    visit(browser, "<script>show('well')</script>", &[]).await.assert_shows("[well]");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn dialogs_are_dismissed_and_a_page_that_never_rests_is_taken_as_it_is() {
    let html = "<script>alert('a'); print(); show(confirm('b')); show(prompt('c'));
        setInterval(() => document.title = Math.random(), 50);
        const channel = new MessageChannel();
        (channel.port1.onmessage = () => channel.port2.postMessage(0))();
        </script>";
    let (browser, _turn) = launch().await;
    visit(&browser, html, &[]).await.assert_shows("[false][null]");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_loop_that_waits_for_the_clock_ends() {
    let html = "<script>for (const now of [Date.now, () => +new Date, () => performance.now()])
            for (const start = now(); now() - start < 50;);
        show(new Date(0) instanceof Date && new Date(0).toISOString())</script>";
    let (browser, _turn) = launch().await;
    visit(&browser, html, &[]).await.assert_shows("[1970-01-01T00:00:00.000Z]");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_endless_loop_costs_only_its_page() {
    let (browser, _turn) = launch().await;
    let browser = browser.with_time_limit(Duration::from_secs(4));
    let html = "<script>show('before'); for (;;);</script><script>for (;;);</script>";
    let hung = visit(&browser, html, &[]).await.result;
    let Err(RenderError::TimedOut { html: Some(html) }) = &hung else { panic!("{hung:?}") };
    assert!(html.contains("[before]"), "{html}");
    assert_still_renders(&browser.with_time_limit(PAGE_TIME_LIMIT)).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_memory_hog_crashes_only_its_page() {
    let (browser, _turn) = launch().await;
    let hog = "<script>const all = []; for (let i = 0; i < 40; i++) all.push(new Array(1e7).fill(0.5))</script>";
    let (hog, ()) = tokio::join!(visit(&browser, hog, &[]), assert_still_renders(&browser));
    assert!(matches!(hog.result, Err(RenderError::Crashed)), "{:?}", hog.result);
    let buffers = "<script>const all = [];
        try { while (all.length < 40) all.push(new ArrayBuffer(2e8)) } catch { show('refused') }</script>";
    let buffers = visit(&browser, buffers, &[]).await.result;
    assert!(buffers.as_ref().map_or(true, |page| page.html.contains("[refused]")), "{buffers:?}");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_that_gives_way_to_a_blank_one_is_not_passed_off_as_rendered() {
    let (browser, _turn) = launch().await;
    let visit = visit(&browser, "<script>location = 'about:blank'</script>", &[]).await;
    assert!(matches!(visit.result, Err(RenderError::Replaced)), "{:?}", visit.result);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn what_would_not_fit_into_a_message_to_the_browser_costs_only_itself() {
    let (browser, _turn) = launch().await;
    let huge = " ".repeat(80 << 20);
    let html = "<script src=/huge.js></script><script>show('on')</script>";
    let without = visit(&browser, html, &[("/huge.js", 200, SCRIPT, &huge)]).await;
    without.assert_shows("[on]");
    assert_eq!(without.page().refused, [(format!("{SITE}/huge.js"), "too_large")]);
    assert!(matches!(visit(&browser, &huge, &[]).await.result, Err(RenderError::TooLarge)));
}
