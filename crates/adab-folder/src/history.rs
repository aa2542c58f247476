//! Each URL's lines in order, and which of them stands once outages are set aside (U16).

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::time::Duration;

use adab_policy::signals::is_unread;
use adab_policy::{Decision, Purpose, Rule, Signal, Uses};
use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{FolderError, Kind, Line, Outcome, Output, RawLine};

/// How long a page that cannot be asked for stays, from its first failure to its latest.
pub const LONGEST_OUTAGE: Duration = Duration::from_secs(30 * 24 * 3600);

/// Why a page that was kept no longer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Removal {
    /// A signal, a rule or its own answer refuses it, or its site refuses us robots.txt.
    Refused,
    /// It answers that it does not exist.
    Gone,
    /// It redirects.
    Moved,
    /// It was taken down.
    TakenDown,
    /// It could not be asked for during [`LONGEST_OUTAGE`].
    Unreachable,
}

/// What a line says about an earlier copy of its page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finding {
    /// The page is allowed, and this line describes it.
    Allowed,
    /// The page answered, but a tdmrep.json, policy or licence that its use depends on did not.
    RightsUnknown,
    /// The page could not be asked for, which says nothing about it.
    Unasked,
    Removed(Removal),
}

/// The fields of a line that its [`Finding`] depends on.
#[derive(Deserialize)]
struct Fields<'a> {
    time: Timestamp,
    #[serde(borrow)]
    url: Cow<'a, str>,
    kind: Kind,
    decision: Decision,
    #[serde(borrow)]
    rule: Cow<'a, str>,
    uses: Uses,
    outcome: Outcome,
    status: Option<u16>,
    depth: Option<u32>,
    failed_at: Option<serde::de::IgnoredAny>,
    fetched_at: Option<Timestamp>,
    source_file: Option<serde::de::IgnoredAny>,
}

impl Fields<'_> {
    /// A line's rule is that of the crawl's own purpose, so only its signals show why another is refused.
    fn finding(&self, raw: &RawLine<'_>, purpose: Purpose) -> Result<Finding, FolderError> {
        #[derive(Deserialize)]
        struct Evidence {
            signals: Vec<Signal>,
        }
        let rule = self.rule.parse().ok();
        let finding = Finding::of(self.decision, rule, self.outcome, self.status);
        // A recheck keeps its earlier copy only where it has logged a failure.
        let has_earlier_copy =
            self.depth.is_some() || self.status.is_some() || self.failed_at.is_some();
        let may_lack_a_document = has_earlier_copy
            && self.uses.get(purpose) != Decision::Fetch
            && (finding == Finding::Allowed
                || matches!(rule, Some(Rule::TdmReserved | Rule::RslRestricted)));
        if may_lack_a_document && raw.parse::<Evidence>()?.signals.iter().any(is_unread) {
            return Ok(Finding::RightsUnknown);
        }
        Ok(finding)
    }

    /// Archives may hold several captures of a URL, in any order. The newest stands, and what we saw ourselves is newer.
    fn rank(&self) -> u32 {
        let has_no_content =
            self.decision == Decision::Fetch && self.outcome == Outcome::NotRequested;
        let captured = self.fetched_at.and_then(|time| time.as_second().try_into().ok());
        match self.source_file {
            // A revisit, or the text in a WET file, must not hide the page.
            _ if has_no_content && captured.is_some() => 0,
            Some(_) => captured.unwrap_or(0),
            None => u32::MAX,
        }
    }
}

impl Finding {
    pub(crate) fn of_line(line: &Line) -> Self {
        Self::of(line.decision, Some(line.rule), line.outcome, line.status)
    }

    fn of(decision: Decision, rule: Option<Rule>, outcome: Outcome, status: Option<u16>) -> Self {
        let is_refusal = matches!(status, Some(401..=403))
            || (status.is_some() && rule == Some(Rule::LoginWall));
        match (decision, rule, outcome) {
            _ if is_refusal => Self::Removed(Removal::Refused),
            (_, Some(Rule::Takedown), _) => Self::Removed(Removal::TakenDown),
            (_, Some(Rule::TdmUnknown), _) => Self::RightsUnknown,
            (_, Some(rule), _) if is_outage(rule) => Self::Unasked,
            // Another URL has stopped the host.
            (Decision::Stopped, ..) => Self::Unasked,
            (Decision::Skip | Decision::IndexOnly, ..) => Self::Removed(Removal::Refused),
            (_, _, Outcome::Failed | Outcome::Retry) => Self::Unasked,
            (_, _, Outcome::HttpError) if status.is_some_and(is_passing_error) => Self::Unasked,
            (_, _, Outcome::HttpError | Outcome::Discarded) => Self::Removed(Removal::Gone),
            (_, _, Outcome::Redirect) => Self::Removed(Removal::Moved),
            _ => Self::Allowed,
        }
    }

    fn is_outage(self) -> bool {
        matches!(self, Self::Unasked | Self::RightsUnknown)
    }

    /// Why a page whose standing line has this finding is not kept.
    pub(crate) fn removal(self) -> Option<Removal> {
        match self {
            Self::Allowed => None,
            Self::RightsUnknown | Self::Unasked => Some(Removal::Unreachable),
            Self::Removed(removal) => Some(removal),
        }
    }
}

/// Whether a rule means that the site gave no answer or asked for time, as opposed to refusing.
pub fn is_outage(rule: Rule) -> bool {
    use Rule::{Address, RateLimited, RobotsUnavailable, TdmUnknown, WaitTooLong};
    matches!(rule, Address | RobotsUnavailable | TdmUnknown | RateLimited | WaitTooLong)
}

/// Whether a status tells of the server's trouble, and not of the page.
pub fn is_passing_error(status: u16) -> bool {
    matches!(status, 408 | 421 | 425 | 429 | 500..)
}

/// One line about a page or file, in 40 bytes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Event {
    url: [u64; 2],
    /// See [`Fields::rank`].
    rank: u32,
    /// The latest time so far in its log, in microseconds, so that the log's own order always holds.
    pub(crate) time: i64,
    folder: u16,
    /// The line's number, with the most significant byte first.
    number: [u8; 5],
    pub(crate) finding: Finding,
}

/// Some of each log's lines, by their numbers.
#[derive(Clone)]
pub(crate) struct LineSet(Vec<Vec<bool>>);

impl LineSet {
    pub(crate) fn add(&mut self, event: &Event) {
        let number = event.number.iter().fold(0, |number, &byte| number << 8 | usize::from(byte));
        self.0[usize::from(event.folder)][number] = true;
    }

    pub(crate) fn contains(&self, folder: usize, number: u64) -> bool {
        self.0[folder].get(number as usize) == Some(&true)
    }
}

/// All that the logs say about pages and files.
pub(crate) struct History {
    events: Vec<Event>,
    /// The lines of robots.txt files and the like.
    pub(crate) documents: LineSet,
    /// The lines of feeds' items, if there are any.
    pub(crate) items: Option<LineSet>,
    /// The time of the last line.
    pub(crate) end: Option<Timestamp>,
}

impl History {
    /// The findings are those for a purpose.
    pub(crate) fn of(output: &Output, purpose: Purpose) -> Result<Self, FolderError> {
        let documents = LineSet(Vec::new());
        let mut history = Self { events: Vec::new(), documents, items: None, end: None };
        let mut items = Vec::new();
        for folder in 0..output.folders().len() {
            let mut log = output.log(folder)?;
            let mut time = Timestamp::MIN;
            // Lines are numbered from 1.
            let mut is_document = vec![false];
            while let Some(raw) = log.next_raw()? {
                let line: Fields<'_> = raw.parse()?;
                time = time.max(line.time);
                is_document.push(line.kind.document().is_some());
                if line.kind == Kind::Item {
                    items.push((folder, raw.number as usize));
                } else if line.kind.is_content() {
                    let [_, _, _, number @ ..] = raw.number.to_be_bytes();
                    history.end = history.end.max(Some(line.time));
                    history.events.push(Event {
                        url: [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&line.url)),
                        rank: line.rank(),
                        time: time.as_microsecond(),
                        folder: folder as u16,
                        number,
                        finding: line.finding(&raw, purpose)?,
                    });
                }
            }
            history.documents.0.push(is_document);
        }
        history.events.sort_unstable();
        if !items.is_empty() {
            let mut lines = history.no_lines();
            items.into_iter().for_each(|(folder, number)| lines.0[folder][number] = true);
            history.items = Some(lines);
        }
        Ok(history)
    }

    /// Each URL's events, oldest first.
    pub(crate) fn by_url(&self) -> impl Iterator<Item = &[Event]> {
        self.events.chunk_by(|a, b| a.url == b.url)
    }

    pub(crate) fn no_lines(&self) -> LineSet {
        LineSet(self.documents.0.iter().map(|lines| vec![false; lines.len()]).collect())
    }
}

/// Splits one URL's events into the one that stands and the failures since, or `None` if there are no events.
pub(crate) fn standing(events: &[Event]) -> Option<(&Event, &[Event])> {
    let last = events.last()?;
    let Some(index) = events.iter().rposition(|event| !event.finding.is_outage()) else {
        // A page that has only ever been listed by its title stays so.
        let listed = events.iter().rfind(|event| event.finding == Finding::RightsUnknown);
        return Some((listed.unwrap_or(last), &[]));
    };
    let (answered, outage) = (&events[index], &events[index + 1..]);
    let lasted = outage.first().map_or(0, |first| last.time - first.time);
    let stands = match answered.finding {
        Finding::Allowed => lasted < LONGEST_OUTAGE.as_micros() as i64,
        // A page that has answered since is listed by its title.
        _ => last.finding != Finding::RightsUnknown,
    };
    Some(if stands { (answered, outage) } else { (last, &[]) })
}
