//! What a crawl, a download and a client all run on: it takes one URL through admission and the gate.
//!
//! Its parts call each other, because admitting a URL needs its site's documents, and fetching those needs admission.

mod admission;
mod documents;
mod fetch;
mod reading;
pub(crate) mod records;

use std::path::Path;
use std::sync::Arc;

use adab_folder::{Folder, Kind, Line, Settings, Takedowns};
use adab_policy::{Blocklist, DEFAULT_DELAY, Policy};
use foldhash::HashSet;
use parking_lot::{Mutex, RwLock};
use url::Url;

pub(crate) use self::fetch::{Attempts, Received};
pub(crate) use self::reading::Content;
use crate::error::Halt;
use crate::gate::{Gate, Network};
use crate::startup::{self, Backlog, Run, Started};
use crate::store::{Change, Lease, RecordKey};
use crate::takedown_watch::TakedownWatch;
use crate::writer::Writer;
use crate::{Clock, Error, Monitor, Options, Summary};

pub(crate) struct Engine {
    pub(crate) options: Options,
    pub(crate) settings: Arc<Settings>,
    pub(crate) gate: Gate,
    pub(crate) writer: Writer,
    /// The output folder, or the spool of an S3 location.
    pub(crate) folder: Option<Folder>,
    pub(crate) monitor: Monitor,
    pub(crate) blocklist: Blocklist,
    pub(crate) takedowns: RwLock<Takedowns>,
    /// The hashes of the sites of which this process has kept a first page (U17).
    pub(crate) open_sites: Mutex<HashSet<i64>>,
    /// The worker's place in its fleet, if it is in one.
    pub(crate) lease: Option<Arc<Lease>>,
    /// The lines that a crawl must bring its frontier up to before it asks for anything.
    pub(crate) backlog: Option<Backlog>,
    takedown_watch: Option<TakedownWatch>,
    resumed: bool,
}

impl Engine {
    /// Starts on an output folder, or with its state in memory and no log.
    pub(crate) fn start(
        options: Options,
        policy: Policy,
        out: Option<&Path>,
        monitor: Monitor,
    ) -> Result<Self, Error> {
        let network = Network::new(&options)?;
        let (blocklist, entries) = read_entries(&options)?;
        let started = startup::start(&options, policy, &entries, out, &monitor)?;
        if let Some(delay) = started
            .settings
            .policy
            .pace
            .delay
            .filter(|&delay| delay < DEFAULT_DELAY && !started.settings.policy.audit)
        {
            monitor.notify(&format!(
                "a delay of {} s applies only to non-public addresses and to hosts named with --own-host; other hosts get at least 3 s (bulk hosts 1 s)",
                delay.as_secs_f64()
            ));
        }
        let Started { writer, folder, settings, takedowns, lease, crashed, resumed, backlog } =
            started;
        let gate = Gate::new(
            network,
            settings.clone(),
            writer.clone(),
            lease.clone(),
            crashed,
            monitor.clone(),
        )?;
        Ok(Self {
            options,
            settings,
            gate,
            writer,
            folder,
            monitor,
            blocklist,
            takedowns: takedowns.into(),
            open_sites: Mutex::default(),
            takedown_watch: out.map(|out| TakedownWatch::new(Folder::at(out))),
            lease,
            backlog,
            resumed,
        })
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.settings.policy
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.options.clock
    }

    pub(crate) fn line(&self, url: &Url, kind: Kind) -> Line {
        Line::new(url, kind, self.clock().now(), &self.settings)
    }

    /// Takes in the takedowns that were recorded in the folder since the last call.
    pub(crate) fn notice_takedowns(&self) {
        if let Some(watch) = &self.takedown_watch {
            watch.poll(&self.takedowns);
        }
    }

    /// Takes in what the store has learnt, and returns the scope's new roots.
    pub(crate) async fn catch_up(&self) -> Result<Vec<i64>, Halt> {
        let updates = self.writer.ask(|store| store.updates()).await?;
        for target in &updates.takedowns {
            self.takedowns.write().add(target);
        }
        Ok(updates.roots)
    }

    /// Lets the next `--refresh` begin a new run, and not resume this one.
    pub(crate) async fn end_refresh(&self) -> Result<(), Halt> {
        if let Some((mut run, _)) = self.writer.record::<Run>(&RecordKey::run()).await? {
            run.refreshing = false;
            self.writer.commit(Change::recording(RecordKey::run(), &run)).await?;
        }
        Ok(())
    }

    /// Makes everything durable and frees the folder. `tidy` says that no request was abandoned in flight.
    pub(crate) async fn close(&self, tidy: bool, finished: bool) -> Result<Summary, Error> {
        let run = self.settings.run;
        let troubles = self.writer.ask(move |store| store.troubles(run)).await.unwrap_or_default();
        self.gate.save_turns();
        self.writer.close(tidy).await?;
        let outage = self.gate.lasting_outage();
        Ok(Summary {
            tally: self.monitor.tally(),
            troubles,
            finished,
            outage,
            resumed: self.resumed,
        })
    }
}

/// The `--blocklist` files. A line that cannot be read is an error here: skipping it would fetch what the operator has ruled out.
pub fn read_blocklist(options: &Options) -> Result<Blocklist, Error> {
    read_entries(options).map(|(blocklist, _)| blocklist)
}

/// The same, and their entries as text.
fn read_entries(options: &Options) -> Result<(Blocklist, String), Error> {
    let mut blocklist = Blocklist::default();
    let mut entries = String::new();
    for path in &options.blocklist {
        for cell in adab_table::read_lines(path).map_err(Error::input)? {
            let cell = cell.map_err(Error::input)?;
            blocklist.add(&cell.text).map_err(|error| {
                Error::Input(format!("{}, line {}: {error}", path.display(), cell.line))
            })?;
            entries.extend([&cell.text, "\n"]);
        }
    }
    Ok((blocklist, entries))
}
