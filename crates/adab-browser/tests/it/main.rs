//! Tests against a real Chromium. The sites are scripted replies; the only sockets are listeners
//! on loopback that must stay silent.

mod containment;
mod faults;
mod lifetime;
mod rendering;

use std::time::Duration;

use adab_browser::*;
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};

const SITE: &str = "http://site.example";

/// A path or URL, then a status, header lines and a body.
type Route<'a> = (&'a str, u16, &'a str, &'a str);

const HTML: &str = "content-type: text/html";
const SCRIPT: &str = "content-type: text/javascript";

struct Visit {
    result: Result<Rendered, RenderError>,
    /// `Kind path`, with `HEAD` before it where that was the method.
    asked: Vec<String>,
}

impl Visit {
    fn page(&self) -> &Rendered {
        self.result.as_ref().unwrap()
    }

    #[track_caller]
    fn assert_shows(&self, text: &str) {
        assert!(
            self.page().html.contains(text),
            "no {text} in {:?} after {:?}",
            self.page(),
            self.asked
        );
    }
}

fn options() -> BrowserOptions {
    BrowserOptions { user_agent: "adab/1 (+test)".into(), ..BrowserOptions::default() }
}

/// Browsers are heavy, so tests take turns.
async fn turn() -> SemaphorePermit<'static> {
    static TURNS: Semaphore = Semaphore::const_new(2);
    TURNS.acquire().await.unwrap()
}

async fn launch() -> (Browser, SemaphorePermit<'static>) {
    let turn = turn().await;
    (Browser::launch(options()).await.unwrap(), turn)
}

fn headers(lines: &str) -> http::HeaderMap {
    let pairs = lines.lines().map(|line| line.split_once(": ").unwrap());
    pairs
        .map(|(name, value)| (name.parse().unwrap(), value.as_bytes().try_into().unwrap()))
        .collect()
}

fn document(url: &str, html: &str) -> Document {
    // The page shows each outcome as `[text]`, which its source never holds.
    let show = "<script>function show(text) { document.body.append(`[${text}]`) }</script>";
    let body = format!("<!doctype html><meta charset=utf-8>{show}<body>{html}").into();
    Document { url: url.into(), status: 200, headers: headers(HTML), body }
}

async fn visit(browser: &Browser, html: &str, routes: &[Route<'_>]) -> Visit {
    visit_slowly(browser, document(&format!("{SITE}/"), html), routes, Duration::ZERO).await
}

async fn visit_slowly(
    browser: &Browser,
    document: Document,
    routes: &[Route<'_>],
    pace: Duration,
) -> Visit {
    let (sender, mut requests) = mpsc::channel::<ResourceRequest>(1);
    let mut asked = Vec::new();
    let gate = async {
        while let Some(request) = requests.recv().await {
            let path = request.url.trim_start_matches(SITE);
            asked.push(format!(
                "{}{:?} {path}",
                if request.head_only { "HEAD " } else { "" },
                request.kind
            ));
            tokio::time::sleep(pace).await;
            let resource =
                routes.iter().find(|route| route.0 == path).map(|&(_, status, lines, body)| {
                    Resource { status, headers: headers(lines), body: body.to_owned().into() }
                });
            let _ = request.reply.send(resource);
        }
    };
    let (result, ()) = tokio::join!(browser.render(document, sender), gate);
    asked.sort();
    Visit { result, asked }
}
