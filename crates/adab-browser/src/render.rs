//! Runs a page until it is quiet.
//!
//! The page lives on Chromium's virtual clock. That clock stands still while a resource is awaited,
//! so the crawler's pace trips none of the page's own time-outs. Otherwise it jumps from timer to
//! timer, so text that appears after some seconds costs no wait.

use std::time::Duration;

use serde_json::json;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::devtools::Events;
use crate::intercept::Interceptor;
use crate::tab::Tab;
use crate::{RenderError, Viewport};

/// Milliseconds on the page's clock: first, and then for each further look while it still changes.
const FIRST_RUN: u32 = 5_000;
const FURTHER_RUN: u32 = 300;
/// A page that changes for ever, such as a ticker, is taken as it is after this many looks.
const MAX_LOOKS: usize = 10;
/// The page is quiet when this many looks in a row find no change and no new request.
const QUIET_LOOKS: usize = 3;
/// Real time between looks, for what the clock doesn't govern: workers, storage and animation frames.
const BREATH: Duration = Duration::from_millis(150);
/// A response that the page never reads stops its clock. After this long, the clock is pushed on.
const STALL: Duration = Duration::from_secs(2);
/// The most steps in which a page is scrolled to its end. A longer page takes longer steps.
const MAX_SCROLLS: f64 = 40.0;
/// Real time for the browser to give the DOM of one that was stopped.
const PATIENCE: Duration = Duration::from_secs(5);

/// A page after its scripts have run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rendered {
    /// The DOM, with shadow roots as `<template shadowrootmode>` and without the content of frames.
    /// It may still declare the encoding that it was served in, so label it as UTF-8.
    pub html: String,
    /// Where a script or a refresh first tried to take the page. It was not followed. As in any
    /// browser, a script that leaves stops the parser, so `html` may then lack what came after it.
    pub navigated_to: Option<String>,
    /// URLs that were kept from the page here, and why: `method`, `media`, `too_many_requests`, `too_large`,
    /// `repeated`, `url_length`, `scheme`, or `not_needed` (prefetches, event streams and the like).
    pub refused: Vec<(String, &'static str)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Activity {
    /// Requests passed to the caller, and those of them still unanswered.
    passed: usize,
    waiting: usize,
    /// How often the page's clock has run out.
    runs: usize,
}

pub(crate) async fn run(
    tab: &Tab,
    events: Events,
    mut interceptor: Interceptor<'_>,
    url: &str,
    viewport: Viewport,
    time_limit: Duration,
) -> Result<Rendered, RenderError> {
    let (report, activity) = watch::channel(Activity::default());
    let html = tokio::select! {
        biased;
        error = serve(tab, events, &mut interceptor, &report) => Err(error),
        () = own_time_passes(time_limit, activity.clone()) => {
            tab.stop_scripts();
            let html = timeout(PATIENCE, tab.html()).await.ok().and_then(Result::ok);
            Err(RenderError::TimedOut { html })
        }
        html = settle(tab, url, viewport, activity) => html,
    }?;
    Ok(Rendered { html, ..interceptor.rendered })
}

/// Handles the page's events and the caller's replies, for as long as the page lives.
async fn serve(
    tab: &Tab,
    mut events: Events,
    interceptor: &mut Interceptor<'_>,
    report: &watch::Sender<Activity>,
) -> RenderError {
    let (mut runs, mut committed) = (0, false);
    loop {
        tokio::select! {
            Some(Ok(reply)) = interceptor.replies.join_next() => interceptor.replied(reply),
            event = events.recv() => {
                let Some(event) = event else { return RenderError::Crashed };
                let params = &event["params"];
                match event["method"].as_str().unwrap_or_default() {
                    "Fetch.requestPaused" => interceptor.paused(params),
                    "Emulation.virtualTimeBudgetExpired" => runs += 1,
                    "Page.javascriptDialogOpening" => {
                        tab.send("Page.handleJavaScriptDialog", json!({"accept": false}));
                    }
                    "Page.frameNavigated" if params["frame"]["id"] == tab.frame => {
                        if committed {
                            return RenderError::Replaced;
                        }
                        committed = params["frame"]["url"] != "about:blank";
                    }
                    "Inspector.targetCrashed" | "Inspector.detached" => return RenderError::Crashed,
                    _ => {}
                }
            }
        }
        let now = Activity { passed: interceptor.passed, waiting: interceptor.replies.len(), runs };
        report.send_if_modified(|activity| std::mem::replace(activity, now) != now);
    }
}

/// Ends when the page has had this much time in which it was not waiting for the caller.
async fn own_time_passes(mut left: Duration, activity: watch::Receiver<Activity>) {
    const TICK: Duration = Duration::from_millis(100);
    while !left.is_zero() {
        sleep(TICK).await;
        if activity.borrow().waiting == 0 {
            left = left.saturating_sub(TICK);
        }
    }
}

/// Loads the page, and gives its HTML once it is quiet.
async fn settle(
    tab: &Tab,
    url: &str,
    viewport: Viewport,
    mut activity: watch::Receiver<Activity>,
) -> Result<String, RenderError> {
    tab.prepare(viewport).await?;
    tab.call("Emulation.setVirtualTimePolicy", json!({"policy": "pause"})).await?;
    if let Some(error) = tab.call("Page.navigate", json!({"url": url})).await?["errorText"].as_str()
    {
        return Err(RenderError::Refused(error.to_owned()));
    }
    run_clock(tab, FIRST_RUN, &mut activity).await?;
    scroll_through(tab, &mut activity).await?;
    let mut html = tab.html().await?;
    let mut quiet_looks = 0;
    for _ in 0..MAX_LOOKS {
        let passed = activity.borrow().passed;
        sleep(BREATH).await;
        run_clock(tab, FURTHER_RUN, &mut activity).await?;
        let earlier = std::mem::replace(&mut html, tab.html().await?);
        let is_quiet = html == earlier && activity.borrow().passed == passed;
        quiet_looks = if is_quiet { quiet_looks + 1 } else { 0 };
        if quiet_looks == QUIET_LOOKS {
            break;
        }
    }
    Ok(html)
}

/// Scrolls down a screen at a time and back, for text and links that load when they come into view.
/// It stops where the page ended at first, or an endless feed would add other pages to this one.
async fn scroll_through(
    tab: &Tab,
    activity: &mut watch::Receiver<Activity>,
) -> Result<(), RenderError> {
    let size = tab.evaluate("[innerHeight, document.scrollingElement?.scrollHeight]").await?;
    let [screen, page] = [0, 1].map(|index| size[index].as_f64().unwrap_or_default());
    let below = page - screen;
    if below <= 0.0 {
        return Ok(());
    }
    let steps = (below / screen).ceil().min(MAX_SCROLLS) as u32;
    for step in (1..=steps).chain([0]) {
        let top = below * f64::from(step) / f64::from(steps);
        // Observers and scroll listeners learn of the new position when the next frame is drawn.
        let scroll = format!(
            "scrollTo({{top: {top}, behavior: 'instant'}});
             new Promise(drawn => requestAnimationFrame(drawn))"
        );
        if let Ok(scrolled) = timeout(BREATH, tab.evaluate(&scroll)).await {
            scrolled?;
        }
        run_clock(tab, FURTHER_RUN, activity).await?;
    }
    Ok(())
}

/// Lets the page's clock run for so many milliseconds, and its requests be answered.
async fn run_clock(
    tab: &Tab,
    budget: u32,
    activity: &mut watch::Receiver<Activity>,
) -> Result<(), RenderError> {
    let set_policy = |policy: &str, budget: Option<u32>| {
        // The count keeps a page that is never idle from holding its clock back.
        let mut params = json!({"policy": policy, "maxVirtualTimeTaskStarvationCount": 1000});
        budget.into_iter().for_each(|budget| params["budget"] = budget.into());
        tab.call("Emulation.setVirtualTimePolicy", params)
    };
    let earlier_runs = activity.borrow().runs;
    set_policy("pauseIfNetworkFetchesPending", Some(budget)).await?;
    loop {
        let now = *activity.borrow_and_update();
        if now.runs > earlier_runs && now.waiting == 0 {
            return Ok(());
        }
        if timeout(STALL, activity.changed()).await.is_err() && now.waiting == 0 {
            // The page may just be busy. Once it answers, what it did meanwhile shows.
            tab.call("Page.getFrameTree", json!({})).await?;
            if timeout(BREATH, activity.changed()).await.is_err() {
                set_policy("advance", None).await?;
            }
        }
    }
}
