//! Records that no line accounts for.
//!
//! A crawler writes its records before their lines, so a kill can leave some at the very end of the archive, which
//! the next start cuts off. Those pass if the crawler could have written them. Any others are broken promises.

use std::path::{Path, PathBuf};

use adab_folder::{Content, FolderError, Line, Outcome, Output, Settings};
use adab_policy::signals::in_response;
use adab_policy::{Answer, Candidate, Decision, Document, Kept, Known, Need, TdmFile, admit};
use adab_warc::Record;
use foldhash::HashSet;
use jiff::Timestamp;
use url::Url;

use super::documents::{Documents, Found};
use super::report::{Findings, Promise};

/// More records than one commit holds.
const LONGEST_TAIL: usize = 100_000;

/// The end of one folder's archive.
pub(super) struct Tail<'a> {
    pub(super) output: &'a Output,
    pub(super) documents: &'a Documents<'a>,
    pub(super) findings: &'a Findings,
    pub(super) folder: usize,
    /// The folder's last start.
    pub(super) settings: Option<Settings>,
    /// Whether a crawl is writing to it, so that its end is past what the log was read to.
    pub(super) is_live: bool,
    pub(super) strays: Vec<Stray>,
}

pub(super) struct Stray {
    file: PathBuf,
    url: Option<String>,
    promise: Promise,
    message: String,
    could_be_uncommitted: bool,
}

impl Tail<'_> {
    pub(super) fn add_record(&mut self, file: &Path, record: &Record) {
        self.add(Stray {
            file: file.to_owned(),
            url: record.target().map(str::to_owned),
            promise: Promise::Storage,
            message: format!(
                "no line accounts for the {} record at byte {}",
                record.kind(),
                record.offset
            ),
            could_be_uncommitted: self.is_live || self.is_permitted(record) == Some(true),
        });
    }

    pub(super) fn add_damage(&mut self, file: &Path, message: String, is_torn: bool) {
        self.add(Stray {
            file: file.to_owned(),
            url: None,
            promise: Promise::Digests,
            message,
            could_be_uncommitted: is_torn,
        });
    }

    fn add(&mut self, stray: Stray) {
        if self.strays.len() < LONGEST_TAIL {
            self.strays.push(stray);
        } else if !self.is_live {
            self.report(&stray);
        }
    }

    /// A logged record follows the strays so far.
    pub(super) fn was_not_the_tail(&mut self) {
        for stray in std::mem::take(&mut self.strays) {
            self.report(&stray);
        }
    }

    pub(super) fn settle(self) -> Result<(), FolderError> {
        if self.is_live || self.strays.is_empty() {
            return Ok(());
        }
        let decided = self.decided_in_last_run()?;
        let may_be_killed = !super::chain::was_closed(&self.output.folders()[self.folder]);
        for stray in &self.strays {
            if may_be_killed
                && stray.could_be_uncommitted
                && stray.url.as_ref().is_none_or(|url| !decided.contains(url))
            {
                self.findings.at(&stray.file).note(
                    "it ends in records that the rules permit but that have no line, as after a kill; a resume cuts them off",
                );
            } else {
                self.report(stray);
            }
        }
        Ok(())
    }

    /// The strays' URLs that the crawler was done with, and so cannot have been fetching.
    fn decided_in_last_run(&self) -> Result<HashSet<String>, FolderError> {
        let urls: HashSet<&str> = self.strays.iter().filter_map(|it| it.url.as_deref()).collect();
        let run = self.settings.as_ref().map(|settings| settings.run);
        let is_final = |line: &Line| {
            line.kind.is_content()
                && (matches!(
                    line.outcome,
                    Outcome::Stored | Outcome::Indexed | Outcome::NotModified
                ) || line.rule.is_usage_signal())
                && urls.contains(&*line.url)
                && self.output.settings_of(line).ok().map(|settings| settings.run) == run
        };
        // Lines that cannot be read have been reported.
        Ok(self.output.log(self.folder)?.flatten().filter(is_final).map(|line| line.url).collect())
    }

    /// Whether the folder's last process could have fetched this and been permitted to keep it.
    fn is_permitted(&self, record: &Record) -> Option<bool> {
        let settings = self.settings.as_ref()?;
        let (policy, url) = (&settings.policy, Url::parse(record.target()?).ok()?);
        let at: Timestamp = record.field("WARC-Date")?.parse().ok()?;
        if at < settings.started_at || self.output.takedowns().covers(&url) {
            return Some(false);
        }
        let content = Content::of(record).ok()?;
        let is_document =
            [Document::Robots, Document::Tdmrep, Document::Policy].into_iter().any(|document| {
                match document.keep(&url, content.content_type(), &content.body) {
                    Kept::Whole => true,
                    Kept::Only(lines) => lines == content.body,
                }
            });
        if is_document || matches!(record.kind(), "request" | "revisit") {
            return Some(is_document || content.body.ends_with(b"\r\n\r\n"));
        }
        let robots = self.documents.robots(&url, at, settings).ok()?;
        let (tdm, no_tdm) = (self.documents.tdm(&url, at).ok(), TdmFile::default());
        let site = Known::site(&robots.value, tdm.as_ref().map_or(&no_tdm, |tdm| &tdm.value));
        let signals = in_response(&content.headers, &content.body, &url, policy).ok()?;
        let candidate = Candidate { signals: &signals, ..Candidate::page(&url) };
        let mut read: Vec<(Url, Found<Answer>)> = Vec::new();
        loop {
            let policies = |url: &Url| match read.iter().find(|(asked, _)| asked == url) {
                Some((_, found)) => Ok(found.as_ref().ok().and_then(|found| found.value.body())),
                None => Err(Need::Policy(url.clone())),
            };
            match admit(&candidate, &Known { policies: &policies, ..site }, policy, at) {
                Ok(admission) => return Some(admission.decision(policy) == Decision::Fetch),
                Err(Need::Policy(url)) => {
                    let found = self.documents.policy(&url, Timestamp::MAX);
                    read.push((url, found));
                }
                Err(_) => return None,
            }
        }
    }

    fn report(&self, stray: &Stray) {
        let spot = self.findings.at(&stray.file);
        stray
            .url
            .as_ref()
            .map_or(spot, |url| spot.about(url))
            .broken(stray.promise, &stray.message);
    }
}
