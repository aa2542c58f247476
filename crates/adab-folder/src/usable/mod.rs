//! What may be used of each record of a crawl (U10 to U17). Releases, the search index and `recheck` all ask here.

mod exclusions;
mod items;
mod outage;
mod reading;
mod refused;
mod reread;
mod unread;

use std::cmp::max_by_key;

use adab_policy::{Decision, Purpose, Signal, Verdict, judge, sha256_hex};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use url::Url;

use self::exclusions::Exclusions;
pub use self::items::{FeedItem, ItemLicences};
use self::outage::Standing;
pub use self::outage::Turnover;
pub use self::reading::{Original, Reading};
pub use self::refused::Sample;
use self::refused::{Refusals, Sites};
use self::reread::Rereader;
use crate::history::{Finding, History};
use crate::{Archive, Entry, FolderError, Line, Output, PageText, RefusedText, Removal};

/// Tells one record's content from any other's. It is the first half of a SHA-256.
pub type ContentKey = [u8; 16];

/// The content that is refused or taken down at some URL, with the reason that a copy of it is withheld.
pub type WithheldContent = HashMap<ContentKey, Withheld>;

/// A crawl's records, judged for one purpose. It holds about 20 bytes a record.
pub struct Usable<'a> {
    output: &'a Output,
    standing: Standing,
    /// One for each record, in the log's order.
    judgements: Vec<Judgement>,
    withheld: WithheldContent,
    date: Timestamp,
    /// The text that refuses the purpose.
    sites: Sites,
    /// For a search index, the text that refuses to be context for generated answers.
    sites_for_answers: Sites,
}

/// A page or file that the crawl recorded, and what may be used of it.
#[derive(Clone, Debug)]
pub struct Record {
    /// The line that describes it. After an outage, that is the last one with an answer, and it has the newest signals.
    pub entry: Entry,
    /// That line's URL.
    pub url: Url,
    /// `fetch` if its content may be used, `index_only` if only its URL, title and hash may, or why nothing may.
    pub verdict: Result<Verdict, Withheld>,
    /// Equal for records with the same content.
    pub content_key: Option<ContentKey>,
    /// When the site last let us have the page, or said that it had not changed.
    pub checked_at: Timestamp,
}

/// Why nothing of a record may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    /// The site refuses this purpose, or the page is past its `unavailable_after`.
    Refused,
    /// It was taken down.
    TakenDown,
    /// The same content, or most of its text, is refused at another URL.
    CopyOfRefused,
    /// The same content, or most of its text, was taken down at another URL.
    CopyOfTakenDown,
    /// A block list or an exclusion that the crawl was given later covers it.
    Blocked,
    /// It may hold the text of a refused page of its site, which the crawl must first ask for again.
    AwaitsFingerprints,
    /// A later download was saved under its file's name.
    Replaced,
}

#[derive(Clone, Copy)]
struct Judgement {
    verdict: Result<Verdict, Withheld>,
    content_key: Option<ContentKey>,
}

impl Record {
    /// Whether its content may be used.
    pub fn is_allowed(&self) -> bool {
        is_allowed(self.verdict)
    }
}

fn is_allowed(verdict: Result<Verdict, Withheld>) -> bool {
    verdict.is_ok_and(|verdict| verdict.decision == Decision::Fetch)
}

fn withhold_copies(judgements: &mut [Judgement], withheld: &WithheldContent) {
    for judgement in judgements.iter_mut().filter(|judgement| is_allowed(judgement.verdict)) {
        if let Some(&reason) = judgement.content_key.and_then(|key| withheld.get(&key)) {
            judgement.verdict = Err(reason);
        }
    }
}

/// Errors pass, so that whoever reads them reports them.
fn is_record(entry: &Result<Entry, FolderError>) -> bool {
    entry.as_ref().map_or(true, |entry| entry.line.is_record())
}

impl Output {
    /// Judges every record for a purpose. `now` is the time at which `unavailable_after` is judged.
    pub fn usable(&self, purpose: Purpose, now: Timestamp) -> Result<Usable<'_>, FolderError> {
        let history = History::of(self, purpose)?;
        let started_at = self.settings().first().map(|settings| settings.started_at);
        let date = history.end.max(started_at).unwrap_or(Timestamp::UNIX_EPOCH);
        let standing = Standing::of(self, &history)?;
        drop(history);
        let exclusions = Exclusions::of(self)?;

        let mut judgements: Vec<Judgement> = Vec::new();
        let mut refused = HashSet::default();
        let mut downloads = HashMap::default();
        let mut archive = self.archive();
        let mut rereader = Rereader::new(self)?;
        let mut refusals = Refusals::default();
        let mut refusals_for_answers = Refusals::default();
        for entry in self.lines_in(standing.lines.clone())? {
            let mut entry = entry?;
            if !entry.line.is_record() {
                refusals.add_absent(&entry.line, purpose);
                continue;
            }
            let url = self.url_of(&entry)?;
            let is_open = standing.update(self, &mut entry, &url)?;
            let line = &entry.line;
            let reread = rereader.signals(&entry, &url, &self.settings_of(line)?.policy);
            let asked = self.asked_by_site(line, &reread, &url, purpose, now)?;
            let verdict = if self.takedowns().covers(&url) {
                Err(Withheld::TakenDown)
            } else if line.warc.as_ref().is_some_and(|it| self.takedowns().covers_record(it)) {
                Err(Withheld::CopyOfTakenDown)
            } else if exclusions.cover(&entry, &url) {
                Err(Withheld::Blocked)
            } else if !is_open {
                Err(Withheld::Refused)
            } else {
                limited_to_what_was_kept(asked, line)
            };
            let content_key = content_key(line, &mut archive);
            if asked.decision != Decision::Fetch {
                refused.extend(content_key);
            }
            if asked.decision != Decision::Fetch || !is_open {
                refusals.add_refused(line);
            } else if is_allowed(verdict) {
                refusals.add_allowed(line);
            }
            if purpose == Purpose::Search {
                let for_answers = self.asked_by_site(line, &reread, &url, Purpose::AiInput, now)?;
                if for_answers.decision != Decision::Fetch {
                    refusals_for_answers.add_refused(line);
                } else if is_allowed(verdict) {
                    refusals_for_answers.add_allowed(line);
                }
            }
            // A listed URL that redirects elsewhere than before saves its new target under the same name.
            if let Some(file) = &line.file
                && let Some(earlier) =
                    downloads.insert((entry.folder, file.clone()), judgements.len())
            {
                judgements[earlier].verdict = Err(Withheld::Replaced);
            }
            judgements.push(Judgement { verdict, content_key });
        }

        let taken_down = self.content_taken_down()?.into_iter();
        let refused = refused.into_iter().map(|key| (key, Withheld::CopyOfRefused));
        let withheld =
            refused.chain(taken_down.map(|key| (key, Withheld::CopyOfTakenDown))).collect();
        withhold_copies(&mut judgements, &withheld);
        let mut sites = refusals.gather(self)?;
        let mut sites_for_answers = refusals_for_answers.gather(self)?;
        if !sites.is_empty() || !sites_for_answers.is_empty() {
            let entries = self.lines_in(standing.lines.clone())?;
            for (entry, judgement) in entries.filter(is_record).zip(&judgements) {
                let entry = entry?;
                if is_allowed(judgement.verdict) {
                    let url = self.url_of(&entry)?;
                    sites.add_allowed(self, &entry, &url)?;
                    if entry.line.uses.ai_input == Decision::Fetch {
                        sites_for_answers.add_allowed(self, &entry, &url)?;
                    }
                }
            }
        }
        Ok(Usable { output: self, standing, judgements, withheld, date, sites, sites_for_answers })
    }

    /// The strictest of what was logged for the purpose, what the logged signals say now, and what those say
    /// that were read from the archive again.
    fn asked_by_site(
        &self,
        line: &Line,
        reread: &[Signal],
        url: &Url,
        purpose: Purpose,
        now: Timestamp,
    ) -> Result<Verdict, FolderError> {
        let policy = &self.settings_of(line)?.policy;
        let verdict_of = |signals| judge(signals, url, policy, now.max(line.time)).get(purpose);
        // Of two that are equally strict, this gives the second.
        let judged = max_by_key(verdict_of(reread), verdict_of(&line.signals), |it| it.decision);
        let logged = line.uses.get(purpose);
        Ok(if logged > judged.decision {
            Verdict { decision: logged, rule: line.rule }
        } else {
            judged
        })
    }

    /// The content of every version of what is taken down, so that no copy of it takes its place.
    fn content_taken_down(&self) -> Result<HashSet<ContentKey>, FolderError> {
        let mut keys = HashSet::default();
        if self.takedowns().is_empty() {
            return Ok(keys);
        }
        for entry in self.lines()? {
            let entry = entry?;
            if entry.line.is_record() && self.takedowns().covers(&self.url_of(&entry)?) {
                keys.extend(entry.line.sha256.as_deref().and_then(key_of_hash));
            }
        }
        Ok(keys)
    }
}

impl Usable<'_> {
    /// The crawl.
    pub fn output(&self) -> &Output {
        self.output
    }

    /// The content of which no copy may be used.
    pub fn withheld_content(&self) -> &WithheldContent {
        &self.withheld
    }

    /// Withholds the copies of more content, which other parts of a crawl refuse.
    pub fn withhold(&mut self, content: &WithheldContent) {
        withhold_copies(&mut self.judgements, content);
    }

    /// Whether [`Usable::read`] would surely cut nothing from a record whose extract has these texts.
    pub fn leaves_whole<'t>(
        &self,
        record: &Record,
        texts: impl Iterator<Item = &'t str>,
        archive: &mut Archive,
    ) -> bool {
        self.sites.leaves_whole(&record.entry.line.host, texts, archive)
    }

    /// How many records there are, withheld ones included.
    pub fn len(&self) -> usize {
        self.judgements.len()
    }

    /// Whether the crawl recorded nothing.
    pub fn is_empty(&self) -> bool {
        self.judgements.is_empty()
    }

    /// When the last of the crawl's decisions was made.
    pub fn date(&self) -> Timestamp {
        self.date
    }

    /// Every record, withheld ones included, in the log's order. Each call reads the log again.
    pub fn records(
        &self,
    ) -> Result<impl Iterator<Item = Result<Record, FolderError>> + Send, FolderError> {
        let entries = self.output.lines_in(self.standing.lines.clone())?;
        Ok(entries.filter(is_record).zip(&self.judgements).map(
            |(entry, &Judgement { verdict, content_key })| {
                let mut entry = entry?;
                let url = self.output.url_of(&entry)?;
                self.standing.update(self.output, &mut entry, &url)?;
                Ok(Record { checked_at: entry.line.time, entry, url, verdict, content_key })
            },
        ))
    }

    /// The text that [`Usable::read`] cuts out of a host's pages, if there is any.
    pub fn refused_text(&self, host: &str, archive: &mut Archive) -> Option<&RefusedText> {
        self.sites.text(host, archive)
    }

    /// The fingerprints of the pages that this text is from, on every site.
    pub fn refused_pages(&self) -> Vec<PageText> {
        self.sites.pages(&mut self.output.archive())
    }

    /// How many refused pages the crawl must ask for again, until which others [are withheld](Withheld::AwaitsFingerprints).
    pub fn awaited_pages(&self) -> usize {
        self.sites.awaited().max(self.sites_for_answers.awaited())
    }

    /// For a search index, what answers may use of a page that has been read, or `None` if that is all of it.
    pub fn cut_for_answers(
        &self,
        page: &adab_extract::Extract,
        url: &Url,
        archive: &mut Archive,
    ) -> Result<Option<adab_extract::Extract>, Withheld> {
        self.sites_for_answers.cut_copy(page, url, archive)
    }

    /// A number that changes when the text that is kept out of a host's pages or answers does, and so tells when a page must be read again.
    pub fn refused_text_version(&self, host: &str) -> u64 {
        self.sites.version(host) ^ self.sites_for_answers.version(host).rotate_left(1)
    }

    /// Every other page or file that the crawl knows, with the reason that it is no record.
    pub fn absent(
        &self,
    ) -> Result<impl Iterator<Item = Result<(Line, Removal), FolderError>>, FolderError> {
        let absent = |Entry { line, .. }| {
            let removal = Finding::of_line(&line).removal()?;
            (!line.is_record()).then_some((line, removal))
        };
        let entries = self.output.lines_in(self.standing.lines.clone())?;
        Ok(entries.filter_map(move |entry| entry.map(absent).transpose()))
    }
}

/// A crawl for another purpose may have kept less than this purpose allows.
fn limited_to_what_was_kept(asked: Verdict, line: &Line) -> Result<Verdict, Withheld> {
    if asked.decision > Decision::IndexOnly {
        Err(Withheld::Refused)
    } else if asked.decision == Decision::Fetch || line.decision > asked.decision {
        Ok(Verdict { decision: line.decision, rule: line.rule })
    } else {
        Ok(asked)
    }
}

/// One shell serves all pages of a site that scripts fill in, so a rendered page goes by what was rendered.
/// A rendering that cannot be read has no key, and [`Usable::read`] reports it.
fn content_key(line: &Line, archive: &mut Archive) -> Option<ContentKey> {
    match &line.rendered {
        Some(place) => key_of_hash(&sha256_hex(&archive.content(place).ok()??.body)),
        None => key_of_hash(line.sha256.as_deref()?),
    }
}

fn key_of_hash(sha256: &str) -> Option<ContentKey> {
    const_hex::decode_to_array(sha256.get(..32)?).ok()
}
