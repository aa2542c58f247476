//! What a verification found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use adab_folder::Chain;
use parking_lot::Mutex;
use serde::Serialize;
use strum::{Display, VariantArray};

/// The most findings of one promise that are kept. The rest are counted.
const MOST_KEPT: usize = 100;

/// A group of promises that is checked together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "`Promise::statement` documents each, for users too")]
pub enum Promise {
    Log,
    Identity,
    Address,
    Robots,
    Signals,
    Decisions,
    Pace,
    Stops,
    Digests,
    Storage,
    Takedowns,
    Release,
}

impl Promise {
    /// What holds where nothing is found.
    pub fn statement(self) -> &'static str {
        match self {
            Self::Log => "no line was edited, removed or moved",
            Self::Identity => "every request had the operator's User-Agent; no cookie was kept",
            Self::Address => "only public or permitted addresses were contacted",
            Self::Robots => "robots.txt allowed each request, was fresh, and was asked once a day",
            Self::Signals => "the logged signals are those of the archived documents and pages",
            Self::Decisions => "each decision follows from its signals",
            Self::Pace => "one request at a time to a host, with every gap and wait kept",
            Self::Stops => "a host that refused the crawler was not asked again",
            Self::Digests => "every record and file is there, and has its hash",
            Self::Storage => "nothing is on disk that a decision did not permit",
            Self::Takedowns => "what was taken down is gone, and nothing else was erased",
            Self::Release => "the release holds no refused page, passage or feed",
        }
    }
}

/// One broken promise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// Which one.
    pub promise: Promise,
    /// The log, archive or file that shows it.
    pub file: PathBuf,
    /// The line's number, in a log.
    pub line: Option<u64>,
    /// The URL, where the finding is about one.
    pub url: Option<String>,
    /// What is wrong.
    pub message: String,
}

/// How one promise fared.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// Which one.
    pub promise: Promise,
    /// See [`Promise::statement`].
    pub statement: &'static str,
    /// How often it was broken.
    pub broken: u64,
}

/// How far one worker's log reaches.
#[derive(Clone, Debug, Serialize)]
pub struct LogEnd {
    /// The log.
    pub file: PathBuf,
    /// Its lines.
    pub lines: u64,
    /// Its last link, which stands for every line. Once it is published, none can change unnoticed.
    pub last_link: Chain,
}

/// The result of replaying a crawl.
#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    /// Whether every promise was kept.
    pub ok: bool,
    /// The requests in the logs.
    pub requests: u64,
    /// The records in the archive.
    pub records: u64,
    /// The downloaded files.
    pub files: u64,
    /// The workers' logs.
    pub logs: Vec<LogEnd>,
    /// The ids of the given keys that signed them.
    pub signed_by: BTreeSet<String>,
    /// Each promise, and how often it was broken.
    pub checks: Vec<Check>,
    /// The first hundred findings of each promise.
    pub findings: Vec<Finding>,
    /// What could not be checked in this crawl, and why.
    pub notes: Vec<String>,
    /// What no verification can show.
    pub cannot_prove: &'static [&'static str],
}

impl Verification {
    pub(super) const CANNOT_PROVE: &[&str] = &[
        "That the log is complete and its times are true. Whoever holds the key, or an unsigned folder, can \
         rewrite all of it, and anyone can cut it back to an earlier checkpoint. A link that was published earlier, \
         or a site's own access log, would show that.",
        "That sites really sent what is archived. HTTP responses are not signed.",
        "What an answer said that was not kept: a refused page's tags, a wall, a Retry-After header. \
         Those are taken from the log, and judged again.",
        "What was done with copies outside these folders.",
    ];

    /// Adds the check of a release, with the file, the URL and the message of each finding.
    pub fn add_release(&mut self, found: impl ExactSizeIterator<Item = (PathBuf, String, String)>) {
        let (promise, broken) = (Promise::Release, found.len() as u64);
        self.ok &= broken == 0;
        self.checks.push(Check { promise, statement: promise.statement(), broken });
        let finding =
            |(file, url, message)| Finding { promise, file, line: None, url: Some(url), message };
        self.findings.extend(found.take(MOST_KEPT).map(finding));
    }

    /// How many findings there are, those that are only counted too.
    pub fn broken(&self) -> u64 {
        self.checks.iter().map(|check| check.broken).sum()
    }
}

/// Collects findings and notes from every thread, in bounded memory and in a fixed order.
#[derive(Default)]
pub(super) struct Findings {
    found: Mutex<BTreeMap<Promise, (u64, BTreeSet<Finding>)>>,
    notes: Mutex<BTreeSet<String>>,
}

/// Where a finding would point.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    findings: &'a Findings,
    file: &'a Path,
    line: Option<u64>,
    url: Option<&'a str>,
}

impl Findings {
    pub(super) fn at<'a>(&'a self, file: &'a Path) -> Spot<'a> {
        Spot { findings: self, file, line: None, url: None }
    }

    pub(super) fn into_parts(self) -> (Vec<Check>, Vec<Finding>, Vec<String>) {
        let found = self.found.into_inner();
        let check = |&promise: &Promise| Check {
            promise,
            statement: promise.statement(),
            broken: found.get(&promise).map_or(0, |(count, _)| *count),
        };
        (
            Promise::VARIANTS
                .iter()
                .filter(|&&promise| promise != Promise::Release)
                .map(check)
                .collect(),
            found.into_values().flat_map(|(_, kept)| kept).collect(),
            self.notes.into_inner().into_iter().collect(),
        )
    }
}

impl<'a> Spot<'a> {
    pub(super) fn line(self, number: u64) -> Self {
        Self { line: Some(number), ..self }
    }

    pub(super) fn about(self, url: &'a str) -> Self {
        Self { url: Some(url), ..self }
    }

    pub(super) fn broken(self, promise: Promise, message: impl Into<String>) {
        let mut found = self.findings.found.lock();
        let (count, kept) = found.entry(promise).or_default();
        *count += 1;
        kept.insert(Finding {
            promise,
            file: self.file.to_owned(),
            line: self.line,
            url: self.url.map(str::to_owned),
            message: message.into(),
        });
        if kept.len() > MOST_KEPT {
            kept.pop_last();
        }
    }

    /// Says something of the file as a whole, once however often it is called.
    pub(super) fn note(self, message: &str) {
        self.findings.notes.lock().insert(format!("{}: {message}", self.file.display()));
    }
}
