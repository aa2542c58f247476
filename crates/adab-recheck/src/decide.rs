//! The second pass: asks each host for its rules, and decides and logs its rows.

use std::io;
use std::sync::Arc;

use adab_crawl::Batch;
use adab_folder::{Fingerprints, Line, Outcome, site_of};
use adab_policy::{AsUrl, Decision, Unparsed, UrlError, host_of, parse_url};
use foldhash::HashSet;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use url::Url;

use crate::archive::Captures;
use crate::checker::{Answers, Held, Need, many_at_once};
use crate::items::RefusingItems;
use crate::logged::Logged;
use crate::outage::Outage;
use crate::report::Tally;
use crate::row::{KeptRows, key_of};
use crate::spill::{Block, Spilled, take_row};
use crate::{Checker, Error, Progress};

/// The most batches that are being filled or wait for the log's writer.
const MOST_BATCHES: usize = 32;
/// A batch takes no further block once it has this many bytes.
const BATCH_BYTES: usize = 128 << 10;

pub(crate) struct Decider {
    pub(crate) checker: Checker,
    pub(crate) spilled: Spilled,
    pub(crate) items: RefusingItems,
    pub(crate) logged: Arc<Logged>,
    pub(crate) captures: Arc<Captures>,
    pub(crate) outage: Arc<Outage>,
    pub(crate) kept: Arc<KeptRows>,
    pub(crate) progress: Progress,
}

/// How far one host has come.
#[derive(Default)]
struct Host {
    held: Held,
    tally: Tally,
    /// The blocks that are left, the next one last.
    blocks: Vec<Block>,
    /// The bytes of the next block that are decided.
    done: usize,
    last_url: Option<Url>,
    has_kept_row: bool,
    /// The refused captures of origins that seem to refuse everything. As in a crawl, their fingerprints are taken
    /// only if a row of their site is kept after all.
    unneeded_fingerprints: Vec<u64>,
}

fn spill_failure(cause: io::Error) -> Error {
    Error::Work(format!("the temporary list of rows cannot be read: {cause}"))
}

impl Decider {
    pub(crate) async fn run(self, hosts: Vec<u64>) -> Result<Tally, Error> {
        let (decider, room) = (Arc::new(self), Arc::new(Semaphore::new(MOST_BATCHES)));
        let tasks = hosts.into_iter().map(|host| decider.clone().decide_host(host, room.clone()));
        let mut tally = Tally::default();
        let (mut open_sites, mut unneeded) = (HashSet::default(), Vec::new());
        let finish = |host: Host| {
            let site = host.last_url.as_ref().map(|url| key_of(site_of(host_of(url))));
            if host.has_kept_row && !decider.checker.fingerprint_all {
                open_sites.insert(site);
            }
            if !host.unneeded_fingerprints.is_empty() {
                unneeded.push((site, host.unneeded_fingerprints));
            }
            tally.merge(host.tally);
        };
        many_at_once(tasks, finish).await?;
        unneeded.retain(|(site, _)| decider.checker.fingerprint_all || open_sites.contains(site));
        decider.captures.want_fingerprints(unneeded.into_iter().flat_map(|(_, rows)| rows));
        Ok(tally)
    }

    async fn decide_host(self: Arc<Self>, host: u64, room: Arc<Semaphore>) -> Result<Host, Error> {
        let blocks = self.spilled.blocks(host).map_err(spill_failure)?;
        let (mut host, mut logging) = (Host { blocks, ..Host::default() }, None);
        while !host.blocks.is_empty() {
            let place = room.clone().acquire_owned().await.map_err(Error::work)?;
            let (mut batch, mut need) = (Batch::default(), None);
            let mut line = self.checker.client.blank_line();
            while need.is_none()
                && batch.size() < BATCH_BYTES
                && let Some(block) = host.blocks.pop()
            {
                need = self
                    .decide_block(block, &mut host, &mut line, &mut batch)
                    .map_err(spill_failure)?;
            }
            // The next batch is decided while this one is written, and the log keeps their order.
            if let Some(earlier) = logging.take() {
                finish(earlier).await?;
            }
            if batch.size() == 0 {
                drop(place);
            } else {
                let client = self.checker.client.clone();
                logging = Some(tokio::spawn(async move {
                    let _place = place;
                    client.log(batch).await
                }));
            }
            // A host may keep us waiting for minutes, so none of its rows are held meanwhile.
            if let Some(need) = need {
                Box::pin(self.checker.ask(&mut host.held, need)).await?;
            }
        }
        if let Some(last) = logging {
            finish(last).await?;
        }
        Ok(host)
    }

    /// Decides a block's rows, up to the first that needs a request. Then the block is put back.
    fn decide_block(
        &self,
        block: Block,
        host: &mut Host,
        line: &mut Line,
        batch: &mut Batch,
    ) -> io::Result<Option<Need>> {
        let bytes = self.spilled.read(block)?;
        let mut rest = &bytes[std::mem::take(&mut host.done)..];
        let (mut rows, mut need) = (0, None);
        while !rest.is_empty() {
            let start = bytes.len() - rest.len();
            let mut row = take_row(&mut rest)?;
            if let Some(past) = &mut row.past {
                self.items.cover(row.url, past);
            }
            let mut decide = |url: &dyn AsUrl| {
                self.checker.decide(&host.held, line, url, row.past.as_deref())?;
                if row.past.as_ref().is_some_and(|past| past.needs_fingerprints(line)) {
                    line.fingerprints = Some(Fingerprints::omitted());
                    match self.checker.refuses_front_page(&host.held, url) {
                        true => host.unneeded_fingerprints.push(row.number),
                        false => self.captures.want_fingerprints([row.number]),
                    }
                }
                Ok(line.decision == Decision::Fetch
                    || self.outage.keeps(line, url, self.checker.client.policy()))
            };
            let decided =
                match host.last_url.as_ref().and_then(|last| Unparsed::beside(row.url, last)) {
                    Some(url) => Ok(decide(&url)),
                    None => parse_url(row.url).map(|url| decide(host.last_url.insert(url))),
                };
            match decided {
                Ok(Ok(is_kept)) => {
                    host.tally.add(line, is_kept);
                    if is_kept {
                        self.kept.add(row.number);
                        host.has_kept_row = true;
                    }
                    self.log(row.number, line, batch)?;
                }
                Ok(Err(needed)) => {
                    host.blocks.push(block);
                    (host.done, need) = (start, Some(needed));
                    break;
                }
                Err(cause) => host.tally.add_unreadable(|| describe(row.url, &cause)),
            }
            rows += 1;
        }
        self.progress.add(rows);
        Ok(need)
    }

    fn log(&self, row: u64, line: &mut Line, batch: &mut Batch) -> io::Result<()> {
        if matches!(*self.checker.answers, Answers::Recorded(_)) {
            // The tasks that read the rules log the rows.
        } else if line.source_file.is_some()
            && (line.outcome == Outcome::NotModified || line.fingerprints.is_some())
        {
            self.captures.hold(row, line)?;
        } else if !self.logged.claim(line) {
            batch.push(line);
        }
        Ok(())
    }
}

async fn finish(logging: JoinHandle<Result<(), adab_crawl::Error>>) -> Result<(), Error> {
    Ok(logging.await.map_err(Error::work)??)
}

/// Quotes a broken URL, unless it may hold a password (I2).
fn describe(text: &str, cause: &UrlError) -> String {
    let shown = if text.contains('@') { "a URL with an @" } else { text };
    format!("{shown:.100}: {cause}")
}
