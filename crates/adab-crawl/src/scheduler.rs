//! Leases hosts that have work, and visits each until nothing is left.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use adab_folder::Folder;
use foldhash::HashMap;
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::{self, JoinError, JoinSet};
use tokio::time::MissedTickBehavior;

use crate::error::Halt;
use crate::fingerprints::ask_again;
use crate::frontier::Seeds;
use crate::page::RETRY_FAILED_AFTER;
use crate::queue_watch::QueueWatch;
use crate::replay::replay;
use crate::store::{MOST_VISITS, Requeue};
use crate::visit::Shared;
use crate::visit::visit;
use crate::{Error, Summary};

/// Each may hold a page that waits for the browser.
const MOST_RENDERED_VISITS: usize = 256;
/// How many hosts a worker that is cut off takes at a time, to find out whether it still is.
const PROBING_VISITS: usize = 8;
const TICK: Duration = Duration::from_millis(500);
/// How often a long crawl takes up the URLs whose robots.txt may be tried again (R7).
const REQUEUE_EVERY: Duration = Duration::from_secs(600);

pub(crate) struct Scheduler {
    crawl: Arc<Shared>,
    visits: JoinSet<Result<(), Halt>>,
    hosts: HashMap<task::Id, String>,
    most_visits: usize,
    next_requeue: Timestamp,
    queue: QueueWatch,
    failure: Option<Error>,
    pub(crate) all_imported: bool,
}

impl Scheduler {
    pub(crate) fn new(crawl: Shared, out: Folder) -> Self {
        let most = if crawl.renderer.is_some() { MOST_RENDERED_VISITS } else { MOST_VISITS };
        // A small allowance of pages should not cost thousands of hosts a request for robots.txt.
        let most_visits =
            crawl.engine.options.max_pages.map_or(most, |pages| pages.clamp(16, most));
        let next_requeue = crawl.engine.clock().now() + REQUEUE_EVERY;
        Self {
            queue: QueueWatch::new(&crawl.engine, out),
            crawl: Arc::new(crawl),
            visits: JoinSet::new(),
            hosts: HashMap::default(),
            most_visits,
            next_requeue,
            failure: None,
            all_imported: false,
        }
    }

    /// Crawls, and closes the engine.
    pub(crate) async fn run(&mut self, seeds: Seeds) -> Result<Summary, Error> {
        let crawl = self.crawl.clone();
        let drained = tokio::select! {
            ended = self.work(seeds) => ended.is_ok(),
            () = crawl.engine.monitor.out_of_grace() => false,
        };
        self.visits.shutdown().await;
        let finished = self.all_imported && self.finish_run().await.unwrap_or(false);
        // A writer that has failed says why when it is closed.
        _ = self.queue.count(&crawl.engine, finished).await;
        let summary = crawl.engine.close(drained, finished).await?;
        self.failure.take().map_or(Ok(summary), Err)
    }

    async fn work(&mut self, seeds: Seeds) -> Result<(), Halt> {
        let crawl = self.crawl.clone();
        let engine = &crawl.engine;
        self.catch_up().await?;
        Seeds::restore(engine, &crawl.frontier).await?;
        replay(engine, &crawl.frontier).await?;
        engine.gate.end_run_on_outage();
        if engine.lease.is_some() {
            engine.gate.end_visits_on_outage();
        }
        // What failed would wait for a day in a process that kept running. A new process tries it at once.
        let soon = engine.clock().now() + RETRY_FAILED_AFTER;
        engine.writer.ask(move |store| store.requeue(Requeue::Due(soon))).await?;
        ask_again(engine).await?;
        let mut importing = Some(self.import(seeds));
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let is_ending = engine.monitor.ending().is_cancelled();
            if !is_ending {
                self.lease().await?;
            }
            engine.monitor.set_hosts(self.visits.len());
            let is_idle = self.visits.is_empty() && (importing.is_none() || is_ending);
            engine.monitor.set_idle(is_idle);
            if is_idle && (is_ending || !engine.writer.ask(|store| store.may_get_work()).await?) {
                if is_ending || !ask_again(engine).await? {
                    return Ok(());
                }
                continue;
            }
            self.queue.count_if_due(engine).await?;
            let has_room = !is_ending && self.room() > 0;
            tokio::select! {
                Some(ended) = self.visits.join_next_with_id() => self.note_ends(ended),
                () = engine.writer.hosts_ready(), if has_room => {}
                () = engine.monitor.ending().cancelled(), if !is_ending => {}
                Some(imported) = async { Some(importing.as_mut()?.await) } => {
                    importing = None;
                    self.finish_import(imported.unwrap_or_else(|_| Err(Error::state("the seeds could not be read"))));
                }
                _ = ticks.tick() => {
                    engine.gate.upkeep();
                    engine.notice_takedowns();
                }
            }
        }
    }

    /// How many more hosts may be visited now. During an outage, a worker leaves them to the rest of its fleet.
    fn room(&self) -> usize {
        let engine = &self.crawl.engine;
        let most = match engine.gate.paused_until() {
            Some(until) if engine.lease.is_some() && engine.clock().now() < until => 0,
            Some(_) if engine.lease.is_some() => PROBING_VISITS,
            _ => self.most_visits,
        };
        most.saturating_sub(self.visits.len())
    }

    async fn lease(&mut self) -> Result<(), Halt> {
        let engine = &self.crawl.engine;
        let (now, room) = (engine.clock().now(), self.room());
        if now >= self.next_requeue {
            self.next_requeue = now + REQUEUE_EVERY;
            engine.writer.tell(move |store| store.requeue(Requeue::Due(now)));
        }
        let hosts = engine.writer.ask(move |store| store.lease(room)).await?;
        // Another worker's seeds may have brought these hosts into scope.
        if engine.lease.is_some() {
            self.catch_up().await?;
        }
        for host in hosts {
            let (crawl, name) = (self.crawl.clone(), host.clone());
            let visit = self.visits.spawn(async move { visit(&crawl, &name).await });
            self.hosts.insert(visit.id(), host);
        }
        Ok(())
    }

    async fn catch_up(&self) -> Result<(), Halt> {
        let roots = self.crawl.engine.catch_up().await?;
        self.crawl.frontier.roots.write().restore(roots);
        Ok(())
    }

    /// On a plain thread, since one that waits on standard input must not keep the runtime from ending.
    fn import(&self, seeds: Seeds) -> oneshot::Receiver<Result<bool, Error>> {
        let (crawl, runtime) = (self.crawl.clone(), Handle::current());
        let (done, imported) = oneshot::channel();
        std::thread::spawn(move || {
            let _busy = crawl.engine.clock().busy();
            _ = done.send(seeds.import(&crawl.engine, &crawl.frontier, &runtime));
        });
        imported
    }

    fn finish_import(&mut self, imported: Result<bool, Error>) {
        let engine = &self.crawl.engine;
        if let Some(lease) = &engine.lease {
            lease.importing.store(false, Ordering::Relaxed);
        }
        match imported {
            Ok(all) => self.all_imported = all,
            Err(error) => {
                self.failure = Some(error);
                engine.monitor.stop();
            }
        }
    }

    /// A visit that panics costs only its host, whose URLs stay queued.
    fn note_ends(&mut self, first: Result<(task::Id, Result<(), Halt>), JoinError>) {
        let engine = &self.crawl.engine;
        for ended in
            [first].into_iter().chain(std::iter::from_fn(|| self.visits.try_join_next_with_id()))
        {
            let id = ended.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
            let Some(host) = self.hosts.remove(&id) else { continue };
            match ended {
                Ok((_, Ok(()))) => {}
                Ok((_, Err(Halt))) => engine.writer.tell(move |store| {
                    store.give_back(&host);
                    Ok(())
                }),
                Err(error) => {
                    engine.monitor.notify(&format!(
                        "{host} was left after a fault in adab, which is worth reporting: {error}"
                    ));
                    engine.writer.tell(move |store| store.park(&host));
                }
            }
        }
    }

    /// Returns whether no work is left.
    async fn finish_run(&self) -> Result<bool, Halt> {
        let engine = &self.crawl.engine;
        let has_work = engine.writer.ask(|store| store.has_work()).await?;
        // Hosts that have stopped answering must not keep a refresh open for ever.
        if !has_work || !engine.monitor.ending().is_cancelled() {
            engine.end_refresh().await?;
        }
        Ok(!has_work)
    }
}
