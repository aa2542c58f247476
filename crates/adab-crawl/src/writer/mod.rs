//! The one writer. It appends to the archive and the log, and then commits their new lengths with the state.
//!
//! So a kill at any moment leaves at most uncommitted ends on those files, which the next start takes up. Changes
//! that arrive together share a transaction.

mod appender;
mod committer;
mod files;
mod shipper;

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use adab_folder::Line;
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, Semaphore, oneshot};

pub(crate) use self::committer::Committer;
pub(crate) use self::files::Files;
pub(crate) use self::shipper::Shipper;
use crate::error::Halt;
use crate::store::{Change, RecordKey, Store};
use crate::{Clock, Error, Monitor};

/// How long the writer waits for more changes to batch into one commit: for each request in flight, and at most.
const BATCH_WAIT_EACH: Duration = Duration::from_micros(100);
const BATCH_WAIT_MAX: Duration = Duration::from_millis(20);

/// Each waiting commit holds a page, so no request begins while there are more.
const BACKLOG: usize = 256;

type Question = Box<dyn FnOnce(&mut dyn Store) -> Result<(), Error> + Send>;

enum Job {
    Commit(Box<Change>, Option<oneshot::Sender<Change>>),
    Ask(Question),
    Replayed,
    Close { tidy: bool, done: oneshot::Sender<()> },
}

/// A handle to the writer. A question sees every change that was sent before it.
#[derive(Clone)]
pub(crate) struct Writer {
    jobs: mpsc::Sender<Job>,
    clock: Clock,
    shared: Arc<Shared>,
}

struct Shared {
    /// A place for each commit that is waited for.
    backlog: Semaphore,
    failure: OnceLock<Error>,
    hosts_ready: Notify,
}

impl Writer {
    pub(crate) fn start(
        committer: Committer,
        clock: Clock,
        monitor: Monitor,
    ) -> Result<Self, Error> {
        let (jobs, inbox) = mpsc::channel();
        let shared = Arc::new(Shared {
            backlog: Semaphore::new(BACKLOG),
            failure: OnceLock::new(),
            hosts_ready: Notify::new(),
        });
        let thread = WriterThread { monitor, shared: shared.clone() };
        std::thread::Builder::new()
            .name("adab-writer".into())
            .spawn(move || thread.run(committer, &inbox))
            .map_err(Error::state)?;
        Ok(Self { jobs, clock, shared })
    }

    /// Writes a change, and returns its lines, with their places, once a kill can no longer lose it.
    pub(crate) async fn commit(&self, change: Change) -> Result<Vec<Line>, Halt> {
        let _place = self.shared.backlog.acquire().await;
        // The whole change comes back, since memory is cheapest to free on the thread that allocated it.
        let (reply, written) = oneshot::channel();
        Ok(self.call(Job::Commit(change.into(), Some(reply)), written).await?.lines)
    }

    /// Waits while the writer is far behind.
    pub(crate) async fn caught_up(&self) {
        _ = self.shared.backlog.acquire().await;
    }

    /// Writes a change without waiting for it. That is safe where losing it would repeat no request.
    pub(crate) fn post(&self, change: Change) {
        // A writer that has failed says so at the next call that waits.
        let _ = self.jobs.send(Job::Commit(change.into(), None));
    }

    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut dyn Store) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Halt> {
        let (reply, answer) = oneshot::channel();
        self.call(
            Job::Ask(Box::new(move |store| question(store).map(|value| _ = reply.send(value)))),
            answer,
        )
        .await
    }

    /// Has the store do something, after every earlier call, without waiting for it.
    pub(crate) fn tell(
        &self,
        work: impl FnOnce(&mut dyn Store) -> Result<(), Error> + Send + 'static,
    ) {
        let _ = self.jobs.send(Job::Ask(Box::new(work)));
    }

    /// A record's value and bytes.
    pub(crate) async fn record<T: DeserializeOwned + Send + 'static>(
        &self,
        key: &RecordKey,
    ) -> Result<Option<(T, Vec<u8>)>, Halt> {
        let key = key.clone();
        self.ask(move |store| {
            store.record(&key)?.map(|record| Ok((record.value()?, record.bytes))).transpose()
        })
        .await
    }

    /// Records, after every earlier change, that the frontier has taken up the whole log.
    pub(crate) fn replayed(&self) {
        let _ = self.jobs.send(Job::Replayed);
    }

    /// Waits until a commit may have given some host work.
    pub(crate) async fn hosts_ready(&self) {
        self.shared.hosts_ready.notified().await;
    }

    pub(crate) async fn close(&self, tidy: bool) -> Result<(), Error> {
        let (done, closed) = oneshot::channel();
        self.call(Job::Close { tidy, done }, closed).await.map_err(|Halt| self.failure())
    }

    /// Why calls end in [`Halt`].
    pub(crate) fn failure(&self) -> Error {
        self.shared.failure.get().cloned().unwrap_or_else(|| Error::state("it is closed"))
    }

    async fn call<T>(&self, job: Job, reply: oneshot::Receiver<T>) -> Result<T, Halt> {
        let _busy = self.clock.busy();
        self.jobs.send(job).or(Err(Halt))?;
        reply.await.or(Err(Halt))
    }
}

/// What a site sent is given with `?`, which escapes it.
fn trace(line: &Line) {
    tracing::debug!(
        kind = %line.kind,
        rule = %line.rule,
        outcome = %line.outcome,
        status = line.status,
        wait = line.wait,
        detail = line.detail.as_ref().map(tracing::field::debug),
        "{}",
        line.url
    );
}

struct WriterThread {
    monitor: Monitor,
    shared: Arc<Shared>,
}

impl WriterThread {
    fn run(&self, mut committer: Committer, inbox: &Receiver<Job>) {
        let mut closers = Vec::new();
        // The committer is dropped before anyone hears of the end, so that the folder is free by then.
        match self
            .serve(&mut committer, inbox, &mut closers)
            .and_then(move |tidy| committer.close(tidy))
        {
            Ok(()) => closers.into_iter().for_each(|done| _ = done.send(())),
            Err(error) => {
                // A crawl that has lost its lease starts again, with the same monitor.
                if !matches!(self.shared.failure.get_or_init(|| error), Error::LeaseLost) {
                    self.monitor.stop();
                }
            }
        }
    }

    /// Works until it is closed or forgotten, and returns whether the end was tidy.
    fn serve(
        &self,
        committer: &mut Committer,
        inbox: &Receiver<Job>,
        closers: &mut Vec<oneshot::Sender<()>>,
    ) -> Result<bool, Error> {
        while let Ok(first) = inbox.recv() {
            std::thread::sleep(
                (BATCH_WAIT_EACH * self.monitor.in_flight() as u32).min(BATCH_WAIT_MAX),
            );
            let (mut changes, mut replies, mut questions, mut end) =
                (Vec::new(), Vec::new(), Vec::new(), None);
            let mut is_replayed = false;
            for job in [first].into_iter().chain(inbox.try_iter()) {
                match job {
                    Job::Commit(change, reply) => {
                        changes.push(*change);
                        replies.push(reply);
                    }
                    Job::Ask(question) => questions.push(question),
                    Job::Replayed => is_replayed = true,
                    Job::Close { tidy, done } => {
                        closers.push(done);
                        end = Some(tidy);
                    }
                }
            }
            let fail = |error: &Error| _ = self.shared.failure.get_or_init(|| error.clone());
            if !changes.is_empty() {
                committer.commit(&mut changes).inspect_err(fail)?;
                let lines = changes.iter().flat_map(|change| &change.lines);
                lines.clone().for_each(trace);
                self.monitor.logged(lines);
            }
            if is_replayed {
                committer.replayed().inspect_err(fail)?;
            }
            for (change, reply) in changes.into_iter().zip(replies) {
                if let Some(reply) = reply {
                    _ = reply.send(change);
                }
            }
            questions
                .into_iter()
                .try_for_each(|question| question(&mut *committer.store))
                .inspect_err(fail)?;
            if committer.store.has_ready_hosts() {
                self.shared.hosts_ready.notify_one();
            }
            committer.seal_if_due(self.monitor.is_idle()).inspect_err(fail)?;
            if let Some(tidy) = end {
                return Ok(tidy);
            }
        }
        Ok(false)
    }
}
