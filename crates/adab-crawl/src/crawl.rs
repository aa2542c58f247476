//! A crawl: leases hosts that have work, and visits each until nothing is left.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adab_policy::parse_url;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use crate::engine::Engine;
use crate::error::Halt;
use crate::frontier::{Frontier, Seeds};
use crate::render::Renderer;
use crate::store::Requeue;
use crate::visit::visit;
use crate::{Error, Fetched, Monitor, Options, Summary};

/// The most hosts that are visited at once. At the default delay, they allow over 3,000 pages a second.
const MOST_VISITS: usize = 10_000;

/// Each may hold a page that waits for the browser.
const MOST_RENDERED_VISITS: usize = 256;

/// A crawl into an output folder. Running it again on the same folder resumes it.
pub struct Crawl {
    options: Options,
    out: PathBuf,
    seeds: Seeds,
    monitor: Monitor,
    pages: Option<mpsc::Sender<Fetched>>,
}

/// What every visit uses.
pub(crate) struct Shared {
    pub(crate) engine: Engine,
    pub(crate) frontier: Frontier,
    pub(crate) renderer: Option<Renderer>,
    pub(crate) pages: Option<mpsc::Sender<Fetched>>,
}

impl Crawl {
    /// A crawl with no seeds yet.
    pub fn new(options: Options, out: impl AsRef<Path>) -> Self {
        Self {
            options,
            out: out.as_ref().to_owned(),
            seeds: Seeds::default(),
            monitor: Monitor::default(),
            pages: None,
        }
    }

    /// Adds a seed. A bare domain means https.
    pub fn seed(mut self, url: impl AsRef<str>) -> Result<Self, Error> {
        self.seeds.add(
            parse_url(url.as_ref())
                .map_err(|error| Error::Input(format!("a seed cannot be used: {error}")))?,
        );
        Ok(self)
    }

    /// Adds the seeds in a text, CSV, JSON Lines or Parquet file. Bad lines become [notices](Monitor::on_notice).
    pub fn seed_list(
        mut self,
        path: impl AsRef<Path>,
        column: Option<&str>,
    ) -> Result<Self, Error> {
        self.seeds.add_list(path.as_ref(), column)?;
        Ok(self)
    }

    /// A handle for watching and interrupting the crawl.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Each page's result, once it is logged. The crawl waits for a slow receiver, and ends if it is dropped.
    pub fn pages(&mut self) -> mpsc::Receiver<Fetched> {
        let (sender, receiver) = mpsc::channel(16);
        self.pages = Some(sender);
        receiver
    }

    /// Crawls until nothing is left, `max_pages` is reached or the crawl is interrupted.
    pub async fn run(self) -> Result<Summary, Error> {
        let Self { options, out, seeds, monitor, pages } = self;
        let policy = options.policy()?;
        if seeds.is_empty() && !adab_folder::Folder::at(&out).exists() {
            return Err(Error::input(
                "there is nothing to crawl: give a URL, or a list of them with --input",
            ));
        }
        let frontier = Frontier::new(&options)?;
        let renderer = Renderer::launch(&options, &policy).await?;
        let engine = Engine::start(options, policy, Some(&out), monitor)?;
        let crawl = Arc::new(Shared { engine, frontier, renderer, pages });
        let engine = &crawl.engine;

        let mut scheduler = Scheduler {
            crawl: crawl.clone(),
            visits: JoinSet::new(),
            failure: None,
            all_planted: false,
        };
        let drained = tokio::select! {
            ended = scheduler.run(seeds) => ended.is_ok(),
            () = engine.monitor.out_of_grace() => false,
        };
        scheduler.visits.shutdown().await;
        let finished = scheduler.all_planted && finish_run(engine).await.unwrap_or(false);
        let summary = engine.close(drained, finished).await?;
        scheduler.failure.map_or(Ok(summary), Err)
    }
}

/// Returns whether no work is left.
async fn finish_run(engine: &Engine) -> Result<bool, Halt> {
    let has_work = engine.ledger.ask(|store| store.has_work()).await?;
    // Hosts that have stopped answering must not keep a refresh open for ever.
    if !has_work || !engine.monitor.ending().is_cancelled() {
        engine.end_refresh().await?;
    }
    Ok(!has_work)
}

struct Scheduler {
    crawl: Arc<Shared>,
    visits: JoinSet<()>,
    failure: Option<Error>,
    all_planted: bool,
}

impl Scheduler {
    async fn run(&mut self, seeds: Seeds) -> Result<(), Halt> {
        let crawl = self.crawl.clone();
        let engine = &crawl.engine;
        let roots = engine.ledger.ask(|store| store.new_roots()).await?;
        crawl.frontier.roots.write().restore(roots);
        let mut planting = Some(self.plant(seeds));

        let most_visits = if crawl.renderer.is_some() { MOST_RENDERED_VISITS } else { MOST_VISITS };
        // A small allowance of pages should not cost thousands of hosts a request for robots.txt.
        let most_visits =
            engine.options.max_pages.map_or(most_visits, |pages| pages.clamp(16, most_visits));
        let mut ticks = tokio::time::interval(Duration::from_millis(500));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut next_requeue = engine.clock().now();
        loop {
            let is_ending = engine.monitor.ending().is_cancelled();
            let room = if is_ending { 0 } else { most_visits - self.visits.len() };
            if room > 0 {
                let now = engine.clock().now();
                let requeue = now >= next_requeue;
                if requeue {
                    next_requeue = now + Duration::from_secs(600);
                }
                let hosts = engine.ledger.ask(move |store| {
                    if requeue {
                        store.requeue(Requeue::Due(now))?;
                    }
                    store.lease(room)
                });
                for host in hosts.await? {
                    let crawl = crawl.clone();
                    self.visits.spawn(async move { _ = visit(&crawl, &host).await });
                }
            }
            engine.monitor.set_hosts(self.visits.len());
            if self.visits.is_empty() && (planting.is_none() || is_ending) {
                return Ok(());
            }
            let has_room = !is_ending && self.visits.len() < most_visits;
            loop {
                tokio::select! {
                    Some(ended) = self.visits.join_next() => self.note_ends(ended),
                    () = engine.ledger.hosts_ready(), if has_room => {}
                    () = engine.monitor.ending().cancelled(), if !is_ending => {}
                    Some(planted) = async { Some(planting.as_mut()?.await) } => {
                        planting = None;
                        self.note_planted(planted.unwrap_or_else(|_| Err(Error::state("the seeds could not be read"))));
                    }
                    _ = ticks.tick() => {
                        engine.gate.upkeep();
                        if engine.clock().now() < next_requeue || !has_room {
                            continue;
                        }
                    }
                }
                break;
            }
        }
    }

    /// On a plain thread, since one that waits on standard input must not keep the runtime from ending.
    fn plant(&self, seeds: Seeds) -> oneshot::Receiver<Result<bool, Error>> {
        let (crawl, runtime) = (self.crawl.clone(), Handle::current());
        let (done, planted) = oneshot::channel();
        std::thread::spawn(move || {
            let _busy = crawl.engine.clock().busy();
            _ = done.send(seeds.plant(&crawl.engine, &crawl.frontier, &runtime));
        });
        planted
    }

    fn note_planted(&mut self, planted: Result<bool, Error>) {
        match planted {
            Ok(all) => self.all_planted = all,
            Err(error) => {
                self.failure = Some(error);
                self.crawl.engine.monitor.stop();
            }
        }
    }

    /// A visit that panics costs only its host, whose URLs stay queued.
    fn note_ends(&mut self, first: Result<(), tokio::task::JoinError>) {
        let ends = [first].into_iter().chain(std::iter::from_fn(|| self.visits.try_join_next()));
        for error in ends.filter_map(Result::err) {
            self.crawl.engine.monitor.notify(&format!(
                "a host was left after a fault in adab, which is worth reporting: {error}"
            ));
        }
    }
}
