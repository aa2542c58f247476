//! Signals that the archive holds and the log lacks, because the adab that crawled did not know them yet.

use std::fs::File;

use adab_policy::signals::{in_file, in_response, next_document};
use adab_policy::{
    Decision, Document, MAX_REDIRECTS, Policy, RobotsFile, Signal, TdmFile, origin_of,
};
use bytes::Bytes;
use foldhash::HashMap;
use url::Url;

use crate::{Archive, Entry, FolderError, Kind, Line, Outcome, Output, Place};

/// Records of one origin mostly lie near each other in the log, so few parsed files need to be held.
const CACHED_ORIGINS: usize = 256;

impl Output {
    /// Whether a line's signals were collected under an earlier revision of the policy.
    /// A page that has not changed since keeps the signals that were collected then.
    pub fn has_older_signals(&self, line: &Line) -> bool {
        let mut older = self.settings().iter().filter(|it| it.policy.revision < Policy::REVISION);
        older.any(|it| it.id == line.settings || line.outcome == Outcome::NotModified)
    }
}

/// Reads such lines' evidence again, as the crawler would today.
pub(super) struct Rereader<'a> {
    output: &'a Output,
    archive: Archive,
    /// Each robots.txt, by its hash.
    robots: HashMap<String, Place>,
    /// The last answer for each tdmrep.json, policy and licence, by its URL.
    documents: HashMap<String, Answer>,
    /// By origin and the hash of its robots.txt.
    parsed: HashMap<(String, Option<String>), (RobotsFile, TdmFile)>,
}

enum Answer {
    Archived(Place),
    Redirect(String),
}

impl<'a> Rereader<'a> {
    /// Reads the log once, and only if part of the crawl is that old.
    pub(super) fn new(output: &'a Output) -> Result<Self, FolderError> {
        let mut reader = Self {
            output,
            archive: output.archive(),
            robots: HashMap::default(),
            documents: HashMap::default(),
            parsed: HashMap::default(),
        };
        if output.settings().iter().any(|it| it.policy.revision < Policy::REVISION) {
            for entry in output.lines()? {
                reader.note_document(entry?.line);
            }
        }
        Ok(reader)
    }

    fn note_document(&mut self, line: Line) {
        if line.kind == Kind::Robots {
            self.robots.extend(line.sha256.zip(line.warc));
        } else if line.kind.document().is_some() && line.status.is_some() {
            let redirect = line.location.map(|target| Answer::Redirect(target.to_string()));
            match redirect.or(line.warc.map(Answer::Archived)) {
                Some(answer) => self.documents.insert(line.url, answer),
                None => self.documents.remove(&line.url),
            };
        }
    }

    /// The signals of a record's site and content, or none where the log has them all.
    ///
    /// What is erased or damaged gives none here. Whoever reads the record's content is told of that.
    pub(super) fn signals(&mut self, entry: &Entry, url: &Url, policy: &Policy) -> Vec<Signal> {
        let line = &entry.line;
        if line.decision > Decision::IndexOnly || !self.output.has_older_signals(line) {
            return Vec::new();
        }
        let mut signals = self.of_site(line, url, policy);
        for place in line.warc.iter().chain(&line.rendered) {
            if let Ok(Some(content)) = self.archive.content(place) {
                let found = in_response(&content.headers, &content.body, url, policy);
                signals.extend(found.unwrap_or_default());
            }
        }
        if let Ok(Some(path)) = self.output.download_of(entry) {
            signals
                .extend(File::open(path).and_then(|file| in_file(file, url)).unwrap_or_default());
        }
        while let Some(wanted) = next_document(&signals) {
            let body = self.document(&wanted.url);
            signals.push(wanted.read(body.as_deref(), url));
        }
        signals
    }

    fn of_site(&mut self, line: &Line, url: &Url, policy: &Policy) -> Vec<Signal> {
        let key = (origin_of(url).to_owned(), line.robots_sha256.clone());
        if !self.parsed.contains_key(&key) {
            if self.parsed.len() >= CACHED_ORIGINS {
                self.parsed.clear();
            }
            let place = key.1.as_ref().and_then(|sha256| self.robots.get(sha256));
            let robots = place.and_then(|place| body_at(&mut self.archive, place));
            let tdmrep = self.document(&Document::tdmrep_url(url));
            let robots = RobotsFile::read(&robots.unwrap_or_default(), policy);
            self.parsed.insert(key.clone(), (robots, TdmFile::read(&tdmrep.unwrap_or_default())));
        }
        let (robots, tdmrep) = &self.parsed[&key];
        [robots.signals(url), tdmrep.signals(url)].concat()
    }

    fn document(&mut self, url: &Url) -> Option<Bytes> {
        let mut url = url.as_str();
        for _ in 0..=MAX_REDIRECTS {
            match self.documents.get(url)? {
                Answer::Archived(place) => return body_at(&mut self.archive, place),
                Answer::Redirect(target) => url = target,
            }
        }
        None
    }
}

fn body_at(archive: &mut Archive, place: &Place) -> Option<Bytes> {
    Some(archive.content(place).ok()??.body)
}
