//! The second pass: asks each host for its rules, and decides and logs its rows.

use std::io;
use std::sync::Arc;

use adab_folder::Line;
use adab_policy::{Decision, UrlError, parse_url};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use crate::checker::{Held, Need, many_at_once};
use crate::logged::Logged;
use crate::report::Tally;
use crate::row::KeptRows;
use crate::spill::{Block, Spilled, take_row};
use crate::{Checker, Error, Progress};

/// The most lines that wait for the log's writer. It is above the rows of any one block.
const MOST_WAITING: usize = 16 << 10;

pub(crate) struct Decider {
    pub(crate) checker: Checker,
    pub(crate) spilled: Spilled,
    pub(crate) logged: Logged,
    pub(crate) kept: Arc<KeptRows>,
    pub(crate) progress: Progress,
}

/// How far one host has come.
#[derive(Default)]
struct Host {
    held: Held,
    tally: Tally,
}

fn spill_failure(cause: io::Error) -> Error {
    Error::Work(format!("the temporary list of rows cannot be read: {cause}"))
}

impl Decider {
    pub(crate) async fn run(self, hosts: Vec<u64>) -> Result<Tally, Error> {
        let (decider, room) = (Arc::new(self), Arc::new(Semaphore::new(MOST_WAITING)));
        let tasks = hosts.into_iter().map(|host| decider.clone().decide_host(host, room.clone()));
        let mut tally = Tally::default();
        many_at_once(tasks, |host| tally.merge(host)).await?;
        Ok(tally)
    }

    async fn decide_host(self: Arc<Self>, host: u64, room: Arc<Semaphore>) -> Result<Tally, Error> {
        let blocks = self.spilled.blocks(host).map_err(spill_failure)?;
        let (mut host, mut logging) = (Host::default(), None);
        for block in blocks {
            let mut done = 0;
            loop {
                let place =
                    room.clone().acquire_many_owned(block.rows).await.map_err(Error::work)?;
                let (lines, need) =
                    self.decide_block(block, &mut done, &mut host).map_err(spill_failure)?;
                // The next block is decided while this one is written, and the log keeps their order.
                if let Some(earlier) = logging.take() {
                    finish(earlier).await?;
                }
                if lines.is_empty() {
                    drop(place);
                } else {
                    let client = self.checker.client.clone();
                    logging = Some(tokio::spawn(async move {
                        let _place = place;
                        client.log(lines).await
                    }));
                }
                let Some(need) = need else { break };
                // A host may keep us waiting for minutes, so none of its rows are held meanwhile.
                Box::pin(self.checker.ask(&mut host.held, need)).await?;
            }
        }
        if let Some(last) = logging {
            finish(last).await?;
        }
        Ok(host.tally)
    }

    /// Decides a block's rows from the byte `done` on, up to the first that needs a request. Returns the lines to log.
    fn decide_block(
        &self,
        block: Block,
        done: &mut usize,
        host: &mut Host,
    ) -> io::Result<(Vec<Line>, Option<Need>)> {
        let bytes = self.spilled.read(block)?;
        let (mut rest, mut lines) = (&bytes[*done..], Vec::new());
        let (mut rows, mut need) = (0, None);
        while !rest.is_empty() {
            let row = take_row(&mut rest)?;
            match parse_url(row.url)
                .map(|url| self.checker.decide(&host.held, &url, row.past.as_ref()))
            {
                Ok(Ok(line)) => {
                    host.tally.add(&line);
                    if line.decision == Decision::Fetch {
                        self.kept.add(row.number);
                    }
                    if !self.logged.claim(&line) {
                        lines.reserve(block.rows as usize - lines.len());
                        lines.push(line);
                    }
                }
                Ok(Err(needed)) => {
                    need = Some(needed);
                    break;
                }
                Err(cause) => host.tally.add_unreadable(|| describe(row.url, &cause)),
            }
            (rows, *done) = (rows + 1, bytes.len() - rest.len());
        }
        self.progress.add(rows);
        Ok((lines, need))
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
