//! Works through one leased host's queue.

use std::time::Duration;

use adab_folder::{Kind, Outcome};
use adab_policy::redundancy::Learner;
use adab_policy::{Document, Rule, origin_of};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::engine::Engine;
use crate::error::Halt;
use crate::fingerprints::is_site_open;
use crate::frontier::{DUE_AT_ONCE, Frontier, Turn};
use crate::gate::{Host, Share, UpTo};
use crate::page::{Handled, Handler};
use crate::render::Renderer;
use crate::store::{Change, Fate, FoundBy, Record, RecordKey, Requeue, Settled, Task};
use crate::{Fetched, HostProblem};

/// After this many URLs in a row got no answer to any attempt, the rest are left for a later resume.
const SILENT_URLS: u32 = 5;
/// Tasks in hand. Thousands of hosts each hold a batch, so a host that gets through few is given few.
const SMALL_BATCH: usize = 4;
const LARGE_BATCH: usize = 128;
/// What has been learnt is stored after this many requests, so a kill loses little of it.
const LEARN_BETWEEN_SAVES: u32 = 128;

/// The memory that a host's learner may take while the budget has no room for more.
const SMALL_LEARNER_BYTES: usize = 12 << 10;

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
    learner: Mutex<Learner>,
    learner_memory: Share,
    requests_since_save: u32,
    has_stored_memory: bool,
}

/// Returns when the host has no more work, or has stopped answering.
pub(crate) async fn visit(crawl: &Shared, name: &str) -> Result<(), Halt> {
    let host = crawl.engine.gate.host(name).await?;
    let mut visit = Visit {
        crawl,
        host: &host,
        sitemaps_queued: Vec::new(),
        silent_urls: 0,
        learner: Mutex::default(),
        learner_memory: Share::of(&crawl.engine.gate.memory.learning),
        requests_since_save: 0,
        has_stored_memory: false,
    };
    let ended = visit.run().await;
    visit.save_learner(ended.is_err());
    crawl.engine.gate.let_go(&host);
    ended
}

impl Visit<'_> {
    async fn run(&mut self) -> Result<(), Halt> {
        let engine = &self.crawl.engine;
        // In a fleet this brings the host's state up to date, and lets this worker store it.
        drop(engine.gate.send_guard(self.host).await?);
        self.load_learner().await?;
        let mut batch = SMALL_BATCH;
        let mut has_asked_again = false;
        loop {
            let name = self.host.name().to_owned();
            let has_unread_pages = self.host.state().has_unread_pages;
            if has_unread_pages && !has_asked_again && is_site_open(engine, self.host) {
                let name = name.clone();
                engine.writer.ask(move |store| store.ask_again(&name)).await?;
                has_asked_again = true;
            }
            let tasks = engine.writer.ask(move |store| store.next_tasks(&name, batch)).await?;
            if tasks.is_empty() {
                return Ok(());
            }
            let room = self.room_to_learn();
            self.learner.get_mut().limit_to(room);
            let began = engine.clock().now();
            let (mut tasks, mut taken) = (tasks.into_iter().peekable(), 0);
            while let Some(task) = tasks.next() {
                if engine.monitor.ending().is_cancelled() {
                    return Err(Halt);
                }
                let is_sitemap = task.found_by == FoundBy::Sitemap;
                let best_found = self.settle(task).await?;
                taken += 1;
                if self.silent_urls >= SILENT_URLS {
                    let name = self.host.name().to_owned();
                    return engine.writer.ask(move |store| store.park(&name)).await;
                }
                // A sitemap changes the queue, and what is known of the tasks in hand. A better link goes before them.
                if is_sitemap
                    || tasks
                        .peek()
                        .is_some_and(|next| best_found.is_some_and(|rank| rank < next.rank))
                {
                    break;
                }
            }
            let was_quick =
                engine.clock().now().duration_since(began).unsigned_abs() < Duration::from_secs(3);
            batch = if was_quick { taken * 4 } else { batch / 4 }.clamp(SMALL_BATCH, LARGE_BATCH);
        }
    }

    /// Hosts that are visited for long get the room that others leave as they end.
    fn room_to_learn(&mut self) -> usize {
        if self.learner_memory.try_resize(Learner::FULL_BYTES, UpTo::All) {
            Learner::FULL_BYTES
        } else {
            SMALL_LEARNER_BYTES
        }
    }

    async fn load_learner(&mut self) -> Result<(), Halt> {
        let engine = &self.crawl.engine;
        if engine.options.depth > 0
            && let Some(((run, mut learner), memory)) = engine
                .writer
                .record::<(u32, Learner)>(&RecordKey::learner(self.host.name()))
                .await?
        {
            // A new run fetches the same pages again, and they must not pass for copies of themselves.
            if run == engine.settings.run {
                learner.limit_to(self.room_to_learn());
                learner.remember(&memory);
            }
            self.learner = learner.into();
            self.has_stored_memory = !memory.is_empty();
        }
        Ok(())
    }

    /// The evidence lasts from run to run. The far larger memory of text is of use only while the host has a queue.
    fn save_learner(&mut self, with_memory: bool) {
        let engine = &self.crawl.engine;
        let learner = self.learner.get_mut();
        let has_requested = std::mem::take(&mut self.requests_since_save) > 0;
        let is_worth_it = if with_memory {
            has_requested
        } else {
            learner.has_evidence() || self.has_stored_memory
        };
        if engine.options.depth > 0 && is_worth_it {
            let record = Record::new(
                &(engine.settings.run, &*learner),
                if with_memory { learner.memory() } else { Vec::new() },
            );
            let state_records = vec![(RecordKey::learner(self.host.name()), record)];
            engine.writer.post(Change { state_records, ..Change::default() });
            self.has_stored_memory = with_memory;
        }
    }

    /// Returns the best rank among the pages of this host that the task led to.
    async fn settle(&mut self, task: Task) -> Result<Option<i64>, Halt> {
        let Shared { engine, frontier, renderer, pages } = self.crawl;
        if Box::pin(self.needs_no_line(&task)).await? {
            self.settle_silently(task, Fate::Done);
            return Ok(None);
        }
        // The worker that queued it may have widened the scope since this one last looked.
        if engine.lease.is_some() && frontier.has_left_scope(&task) {
            let roots = engine.catch_up().await?;
            frontier.roots.write().restore(roots);
        }
        let turn =
            frontier.turn(&task, &self.host.state(), self.learner.get_mut(), &engine.options);
        let (objection, evidence) = match turn {
            Turn::Take => (None, None),
            Turn::Object(objection, evidence) => (Some(objection), evidence),
            Turn::Postpone(rank) => {
                self.settle_silently(task, Fate::Postponed(rank));
                return Ok(None);
            }
        };
        let handler = Handler {
            engine,
            frontier,
            learner: &self.learner,
            renderer: renderer.as_ref(),
            wants_bodies: pages.is_some(),
        };
        let Handled { mut change, headers, body, memory } =
            handler.handle(task, self.host, objection).await?;
        Box::pin(self.add_sitemaps(&mut change)).await?;
        let links = change
            .found
            .iter()
            .filter(|task| task.rank > Task::FIRST && task.route.redirects.is_empty());
        let best_found =
            links.filter(|task| task.host() == self.host.name()).map(|task| task.rank).min();

        let line = &mut change.lines[0];
        if evidence.is_some()
            && matches!(line.rule, Rule::Excluded | Rule::LoginLink | Rule::Redundant)
        {
            line.detail = evidence;
        }
        if line.sent_at.is_some() {
            self.requests_since_save += 1;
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
            return Ok(None);
        }
        // The host's next request waits for this commit, so a kill repeats one request at most.
        let has_unsettled_others = change.settled.len() > 1;
        let line = engine.writer.commit(change).await?.swap_remove(0);
        if has_unsettled_others {
            engine.writer.tell(|store| store.requeue(Requeue::Due(DUE_AT_ONCE)));
        }
        drop(memory);
        if let Some(pages) = pages.as_ref().filter(|_| line.kind == Kind::Page) {
            // A consumer that has gone wants no more pages.
            if pages.send(Fetched::new(line, headers, body, engine.policy())).await.is_err() {
                engine.monitor.stop();
            }
        }
        if self.requests_since_save >= LEARN_BETWEEN_SAVES {
            self.save_learner(true);
        }
        Ok(best_found)
    }

    fn settle_silently(&self, task: Task, fate: Fate) {
        self.crawl
            .engine
            .writer
            .post(Change { settled: vec![Settled { task, fate }], ..Change::default() });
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
        let original = engine.writer.ask(move |store| store.task(&name, key)).await?;
        Ok(original.is_none_or(|original| original.url == task.url))
    }

    async fn add_sitemaps(&mut self, change: &mut Change) -> Result<(), Halt> {
        let Shared { engine, frontier, .. } = self.crawl;
        let task = &change.settled[0].task;
        let origin = origin_of(&task.url);
        let robots = match self.host.documents.robots(&task.url, change.lines[0].time) {
            Some(robots) => robots,
            None if self.host.documents.robots.has_dropped(origin) => {
                let Some(robots) = engine.stored_robots(self.host, &task.url).await? else {
                    return Ok(());
                };
                robots
            }
            None => return Ok(()),
        };
        if robots.value.sitemaps().is_empty()
            || self
                .sitemaps_queued
                .iter()
                .any(|(queued, expires)| queued == origin && *expires == robots.expires)
        {
            return Ok(());
        }
        let before = change.found.len();
        if task.found_by != FoundBy::Sitemap {
            let roots = frontier.add_sitemaps(engine, task, &robots.value, &mut change.found);
            change.roots.extend(roots);
        }
        if change.found.len() > before {
            self.sitemaps_queued.push((origin.to_owned(), robots.expires));
        }
        Ok(())
    }
}
