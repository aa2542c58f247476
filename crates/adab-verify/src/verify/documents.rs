//! Finds the robots.txt, TDMRep file or policy that was in force at any moment of a crawl.
//!
//! Only where each answer's line lies is held in memory. Answers are read back from the log and the archive.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use adab_folder::{Line, Outcome, Output, Settings};
use adab_policy::{Answer, Document, RobotsFile, TdmFile, Trail, follow, origin_of};
use foldhash::quality::FixedState;
use jiff::Timestamp;
use url::Url;

use crate::line::is_crawl_delay_stop;

/// About how much memory the parsed documents of one kind may take.
const CACHE_BYTES: u64 = 48 << 20;
const OFFSET_BITS: u32 = 48;

#[derive(Default)]
pub(super) struct DocumentIndex(Vec<Logged>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Logged {
    key: u64,
    /// When the answer came, in microseconds.
    at: i64,
    /// The folder's index, above the line's offset in its log.
    position: u64,
}

fn key_of(document: Document, url: &str) -> u64 {
    FixedState::default().hash_one((document, url))
}

impl DocumentIndex {
    pub(super) fn add(&mut self, line: &Line, folder: usize, offset: u64) {
        // Neither a retry nor the stop that a Crawl-delay causes is an answer.
        let is_answer = line.outcome != Outcome::Retry && !is_crawl_delay_stop(line);
        if let Some(document) = line.kind.document().filter(|_| is_answer) {
            self.0.push(Logged {
                key: key_of(document, &line.url),
                at: line.done_at.unwrap_or(line.time).as_microsecond(),
                position: (folder as u64) << OFFSET_BITS | offset,
            });
        }
    }
}

/// Why there is no document to replay by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lack {
    /// The log has no answer for it, or for a URL that it redirects to.
    NotAsked,
    /// Its record is erased or damaged, which its own line reports.
    Unreadable,
}

/// A document as the crawler read it.
pub(super) struct InForce<T> {
    pub(super) value: T,
    pub(super) expires: Timestamp,
}

pub(super) type Found<T> = Result<Arc<InForce<T>>, Lack>;

/// Parsed documents, by origin or URL and by settings.
struct Cache<T>(quick_cache::sync::Cache<u64, Cached<T>, ByBytes>);

/// A document, the microseconds in which it was the latest, and about how many bytes it takes.
type Cached<T> = (Range<i64>, Found<T>, usize);

#[derive(Clone)]
struct ByBytes;

impl<T> quick_cache::Weighter<u64, Cached<T>> for ByBytes {
    fn weight(&self, _: &u64, (_, _, bytes): &Cached<T>) -> u64 {
        *bytes as u64
    }
}

pub(super) struct Documents<'a> {
    output: &'a Output,
    logged: Vec<Logged>,
    robots: Cache<RobotsFile>,
    tdm: Cache<TdmFile>,
    policies: Cache<Answer>,
}

impl<T> Cache<T> {
    fn new() -> Self {
        // Few enough shards that the largest robots.txt fits in one.
        Self(quick_cache::sync::Cache::with_weighter(256, CACHE_BYTES, ByBytes))
    }

    fn get(
        &self,
        key: impl std::hash::Hash,
        at: Timestamp,
        load: impl FnOnce() -> (Range<i64>, Result<Answer, Lack>),
        parse: impl FnOnce(Answer) -> T,
    ) -> Found<T> {
        let key = FixedState::default().hash_one(key);
        if let Some((span, found, _)) = self.0.get(&key)
            && span.contains(&at.as_microsecond())
        {
            return found;
        }
        let (span, answer) = load();
        let weight = 400 + answer.as_ref().map_or(0, |answer| answer.kept.len() * 4);
        let found = answer
            .map(|answer| Arc::new(InForce { expires: answer.expires(), value: parse(answer) }));
        self.0.insert(key, (span, found.clone(), weight));
        found
    }
}

impl<'a> Documents<'a> {
    pub(super) fn new(output: &'a Output, DocumentIndex(mut logged): DocumentIndex) -> Self {
        logged.sort_unstable();
        Self { output, logged, robots: Cache::new(), tdm: Cache::new(), policies: Cache::new() }
    }

    pub(super) fn robots(
        &self,
        url: &Url,
        at: Timestamp,
        settings: &Settings,
    ) -> Found<RobotsFile> {
        self.robots.get(
            (origin_of(url), &settings.id),
            at,
            || self.trail(Document::Robots, &Document::robots_url(url), at),
            |answer| RobotsFile::from_answer(&answer, &settings.policy),
        )
    }

    pub(super) fn tdm(&self, url: &Url, at: Timestamp) -> Found<TdmFile> {
        self.tdm.get(
            origin_of(url),
            at,
            || self.trail(Document::Tdmrep, &Document::tdmrep_url(url), at),
            |answer| TdmFile::from_answer(&answer),
        )
    }

    /// The answer that [`Documents::tdm`] read.
    pub(super) fn tdm_answer(&self, url: &Url, at: Timestamp) -> Found<Answer> {
        let load = || self.trail(Document::Tdmrep, &Document::tdmrep_url(url), at);
        self.policies.get((Document::Tdmrep, origin_of(url)), at, load, |answer| answer)
    }

    pub(super) fn policy(&self, url: &Url, at: Timestamp) -> Found<Answer> {
        self.policies.get(url, at, || self.trail(Document::Policy, url, at), |answer| answer)
    }

    /// The end of a document's trail as it stood at a time, and the span in which it stood so.
    fn trail(
        &self,
        document: Document,
        start: &Url,
        at: Timestamp,
    ) -> (Range<i64>, Result<Answer, Lack>) {
        let (mut known, mut span) = (Vec::<(Url, Answer)>::new(), i64::MIN..i64::MAX);
        loop {
            let answer_of = |url: &Url| known.iter().find(|(asked, _)| asked == url);
            let url = match follow(start, |url| answer_of(url).map(|(_, answer)| answer)) {
                Trail::Ends(answer) => return (span, Ok(answer)),
                Trail::Needs(url) => url,
            };
            // Whatever leads to a robots.txt, it is asked for and logged as one (R4).
            let document =
                Document::at(&url).filter(|&it| it == Document::Robots).unwrap_or(document);
            let (key, at) = (key_of(document, url.as_str()), at.as_microsecond());
            let (earlier, later) = self
                .logged
                .split_at(self.logged.partition_point(|it| (it.key, it.at) <= (key, at)));
            let [latest, next] =
                [earlier.last(), later.first()].map(|it| it.filter(|it| it.key == key));
            span.start = span.start.max(latest.map_or(i64::MIN, |latest| latest.at));
            span.end = span.end.min(next.map_or(i64::MAX, |next| next.at));
            match latest.map(|latest| self.read(latest.position)) {
                Some(Some(answer)) => known.push((url, answer)),
                Some(None) => return (span, Err(Lack::Unreadable)),
                None => return (span, Err(Lack::NotAsked)),
            }
        }
    }

    fn read(&self, position: u64) -> Option<Answer> {
        let path = self.output.folders()[(position >> OFFSET_BITS) as usize].log_path();
        let (mut log, mut bytes) = (File::open(&path).ok()?, Vec::new());
        log.seek(SeekFrom::Start(position & ((1 << OFFSET_BITS) - 1))).ok()?;
        // A `Log` reads far ahead, which costs more than the rest of this together.
        BufReader::with_capacity(1024, log).read_until(b'\n', &mut bytes).ok()?;
        let line: Line = serde_json::from_slice(&bytes).ok()?;
        let kept = match &line.warc {
            Some(place) => self.output.archive().content(place).ok()??.body.into(),
            None => Vec::new(),
        };
        Some(line.answer(kept))
    }
}
