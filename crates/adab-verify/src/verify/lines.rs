//! The second pass: every core takes lines in batches, replays them and reads their records.

use std::num::NonZero;
use std::path::PathBuf;

use adab_folder::{FolderError, Kind, Line, Log, Output, RawLine};
use foldhash::HashMap;
use parking_lot::Mutex;
use url::Url;

use super::documents::Documents;
use super::records::{Records, Warcs};
use super::replay::Replay;
use super::report::{Findings, Promise};
use super::sweep::Claim;
use super::takedowns::TakedownLines;
use super::timeline::{Event, check_reaction};
use crate::sorter::{Sorter, spill_failure};

const BATCH: usize = 128;

pub(super) struct Pass<'a> {
    pub(super) output: &'a Output,
    pub(super) documents: &'a Documents<'a>,
    pub(super) takedowns: &'a TakedownLines,
    pub(super) warcs: &'a Warcs,
    pub(super) findings: &'a Findings,
}

/// What the lines leave for the checks that span many of them.
#[derive(Default)]
pub(super) struct Harvest {
    pub(super) requests: u64,
    pub(super) events: Sorter<Event>,
    pub(super) claims: Sorter<Claim>,
    pub(super) revisits: Vec<u64>,
    /// The lines about downloads, with their folders and numbers.
    pub(super) downloads: Vec<(usize, u64, Line)>,
}

/// One thread's work on one log.
struct Worker<'a> {
    pass: &'a Pass<'a>,
    folder: usize,
    path: PathBuf,
    /// Indexes into [`Output::settings`], by id.
    settings: HashMap<&'a str, usize>,
    records: Records<'a>,
    requests: u64,
    events: Vec<Event>,
    downloads: Vec<(usize, u64, Line)>,
}

impl Pass<'_> {
    pub(super) fn run(&self) -> Result<Harvest, FolderError> {
        let harvest = Mutex::new(Harvest::default());
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        for folder in 0..self.output.folders().len() {
            let log = Mutex::new(self.output.log(folder)?);
            adab_io::on_threads(cores, || Worker::new(self, folder).run(&log, &harvest))?;
        }
        let mut harvest = harvest.into_inner();
        harvest.revisits.sort_unstable();
        harvest.downloads.sort_unstable_by_key(|&(folder, number, _)| (folder, number));
        Ok(harvest)
    }
}

impl<'a> Worker<'a> {
    fn new(pass: &'a Pass<'a>, folder: usize) -> Self {
        let settings = pass.output.settings().iter().enumerate();
        Self {
            pass,
            folder,
            path: pass.output.folders()[folder].log_path(),
            settings: settings.map(|(index, settings)| (&*settings.id, index)).collect(),
            records: Records::new(pass.warcs, pass.output.archive()),
            requests: 0,
            events: Vec::new(),
            downloads: Vec::new(),
        }
    }

    fn run(mut self, log: &Mutex<Log>, harvest: &Mutex<Harvest>) -> Result<(), FolderError> {
        let (mut text, mut spans) = (Vec::new(), Vec::new());
        loop {
            let mut source = log.lock();
            while spans.len() < BATCH
                && let Some(raw) = source.next_raw()?
            {
                spans.push((raw.number, text.len()..text.len() + raw.bytes.len()));
                text.extend_from_slice(raw.bytes);
            }
            drop(source);
            if spans.is_empty() {
                return Ok(());
            }
            for (number, span) in spans.drain(..) {
                self.check(number, &text[span]);
            }
            text.clear();

            let mut harvest = harvest.lock();
            harvest.requests += std::mem::take(&mut self.requests);
            harvest.revisits.append(&mut self.records.revisits);
            harvest.downloads.append(&mut self.downloads);
            harvest.events.add(self.events.drain(..)).map_err(spill_failure)?;
            harvest.claims.add(self.records.claims.drain(..)).map_err(spill_failure)?;
        }
    }

    fn check(&mut self, number: u64, bytes: &[u8]) {
        let Pass { output, documents, takedowns, findings, .. } = *self.pass;
        let spot = findings.at(&self.path).line(number);
        let parsed = RawLine { path: &self.path, number, bytes }.parse::<Line>();
        let Some((url, line)) =
            parsed.ok().and_then(|line| Some((Url::parse(&line.url).ok()?, line)))
        else {
            return spot.broken(Promise::Log, "it is not a log line");
        };
        let spot = spot.about(&line.url);
        let Some(&settings) = self.settings.get(&*line.settings) else {
            return spot.broken(Promise::Log, "its settings were edited or removed");
        };
        let replay = Replay {
            line: &line,
            url: &url,
            settings: &output.settings()[settings],
            documents,
            is_older: output.has_older_signals(&line),
            spot,
        };
        let crawl_delay = replay.run();
        check_reaction(&replay);
        self.records.check(&replay, output.takedowns());
        if line.kind.document().is_none() && takedowns.precede(&line, self.folder, number) {
            spot.broken(Promise::Takedowns, "it was requested after it had been taken down");
        }
        self.requests += u64::from(line.sent_at.is_some());
        if let Some(event) = Event::of(&replay, crawl_delay, (self.folder, number), settings) {
            self.events.extend(event.of_domain(&replay));
            self.events.push(event);
        }
        if line.kind == Kind::File {
            self.downloads.push((self.folder, number, line));
        }
    }
}
