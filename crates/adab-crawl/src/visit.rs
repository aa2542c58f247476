//! Works through one leased host's queue.

use std::time::Duration;

use adab_folder::{Kind, Outcome};
use adab_policy::{Document, origin_of};
use jiff::Timestamp;
use tokio::sync::mpsc;

use crate::engine::Engine;
use crate::error::Halt;
use crate::frontier::Frontier;
use crate::gate::Host;
use crate::page::{Handled, Handler};
use crate::render::Renderer;
use crate::store::{Change, Fate, FoundBy, Settled, Task};
use crate::{Fetched, HostProblem};

/// After this many URLs in a row got no answer to any attempt, the rest are left for a later resume.
const SILENT_URLS: u32 = 5;
/// Tasks in hand. Thousands of hosts each hold a batch, so a host that gets through few is given few.
const SMALL_BATCH: usize = 4;
const LARGE_BATCH: usize = 128;

/// What every visit uses.
pub(crate) struct Shared {
    pub(crate) engine: Engine,
    pub(crate) frontier: Frontier,
    pub(crate) renderer: Option<Renderer>,
    pub(crate) pages: Option<mpsc::Sender<Fetched>>,
}

struct Visit<'a> {
    crawl: &'a Shared,
    host: &'a Host,
    /// The copies of robots.txt whose sitemaps have been queued, by origin and expiry.
    sitemaps_queued: Vec<(String, Timestamp)>,
    silent_urls: u32,
}

/// Returns when the host has no more work, or has stopped answering.
pub(crate) async fn visit(crawl: &Shared, name: &str) -> Result<(), Halt> {
    let host = crawl.engine.gate.host(name).await?;
    let ended =
        Visit { crawl, host: &host, sitemaps_queued: Vec::new(), silent_urls: 0 }.run().await;
    crawl.engine.gate.let_go(&host);
    ended
}

impl Visit<'_> {
    async fn run(&mut self) -> Result<(), Halt> {
        let engine = &self.crawl.engine;
        // In a fleet this brings the host's state up to date, and lets this worker store it.
        drop(engine.gate.send_guard(self.host).await?);
        let mut batch = SMALL_BATCH;
        loop {
            let name = self.host.name().to_owned();
            let tasks = engine.writer.ask(move |store| store.next_tasks(&name, batch)).await?;
            if tasks.is_empty() {
                return Ok(());
            }
            let began = engine.clock().now();
            for task in tasks {
                if engine.monitor.ending().is_cancelled() {
                    return Err(Halt);
                }
                let is_sitemap = task.found_by == FoundBy::Sitemap;
                self.settle(task).await?;
                if self.silent_urls >= SILENT_URLS {
                    let name = self.host.name().to_owned();
                    return engine.writer.ask(move |store| store.park(&name)).await;
                }
                // A sitemap changes the queue, and what is known of the tasks in hand.
                if is_sitemap {
                    break;
                }
            }
            let was_quick =
                engine.clock().now().duration_since(began).unsigned_abs() < Duration::from_secs(3);
            batch =
                if was_quick { (batch * 4).min(LARGE_BATCH) } else { (batch / 4).max(SMALL_BATCH) };
        }
    }

    async fn settle(&mut self, task: Task) -> Result<(), Halt> {
        let Shared { engine, frontier, renderer, pages } = self.crawl;
        if Box::pin(self.needs_no_line(&task)).await? {
            engine.writer.post(Change {
                settled: vec![Settled { task, fate: Fate::Done }],
                ..Change::default()
            });
            return Ok(());
        }
        let handler = Handler {
            engine,
            frontier,
            renderer: renderer.as_ref(),
            wants_bodies: pages.is_some(),
        };
        let Handled { mut change, headers, body } = handler.handle(task, self.host).await?;
        self.add_sitemaps(&mut change);

        let line = &change.lines[0];
        if line.sent_at.is_some() {
            self.silent_urls = if line.outcome == Outcome::Failed && line.status.is_none() {
                self.silent_urls + 1
            } else {
                0
            };
            if self.silent_urls >= SILENT_URLS {
                self.host.state().problem = Some(HostProblem::new(
                    &change.settled[0].task.url,
                    None,
                    line.detail.clone().unwrap_or_default(),
                ));
            }
        } else if pages.is_none() {
            engine.writer.post(change);
            return Ok(());
        }
        // The host's next request waits for this commit, so a kill repeats one request at most.
        let line = engine.writer.commit(change).await?.swap_remove(0);
        if let Some(pages) = pages.as_ref().filter(|_| line.kind == Kind::Page) {
            // A consumer that has gone wants no more pages.
            if pages.send(Fetched { line, headers, body, redirects: Vec::new() }).await.is_err() {
                engine.monitor.stop();
            }
        }
        Ok(())
    }

    /// Whether the task is one whose URL the log covers already.
    async fn needs_no_line(&self, task: &Task) -> Result<bool, Halt> {
        let engine = &self.crawl.engine;
        // Asking for robots.txt as a page would be a second request within its day (R4).
        if let Some(document) = Document::at(&task.url) {
            return engine.document(document, &task.url, false).await.map(|_| true);
        }
        let Some(key) = task.route.variant_of else { return Ok(false) };
        let name = task.host().to_owned();
        let original = engine.writer.ask(move |store| store.url_of(&name, key)).await?;
        Ok(original.is_none_or(|original| original == task.url.as_str()))
    }

    fn add_sitemaps(&mut self, change: &mut Change) {
        let Shared { engine, frontier, .. } = self.crawl;
        let task = &change.settled[0].task;
        let Some(robots) = self.host.documents.robots(&task.url, change.lines[0].time) else {
            return;
        };
        let origin = origin_of(&task.url);
        if robots.value.sitemaps().is_empty()
            || self
                .sitemaps_queued
                .iter()
                .any(|(queued, expires)| queued == origin && *expires == robots.expires)
        {
            return;
        }
        let before = change.found.len();
        if task.found_by != FoundBy::Sitemap {
            frontier.add_sitemaps(engine, task, &robots.value, &mut change.found);
        }
        if change.found.len() > before {
            self.sitemaps_queued.push((origin.to_owned(), robots.expires));
        }
    }
}
