//! The documents that decisions rest on: what is kept of each answer, and how redirects join answers up.
//!
//! Each URL's answer is remembered by itself, redirects too. So a robots.txt that several origins redirect to
//! is still requested once a day (R4), and a replay can follow the same trail through the log.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::pace::later;
use crate::signals::{rsl, tdm};

/// How long a document's answer is used, and not asked for again (R4).
pub const DOCUMENT_LIFE: Duration = Duration::from_secs(24 * 3600);
/// The most redirects that are followed (R7, R8).
pub const MAX_REDIRECTS: usize = 5;

/// A kind of document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Document {
    /// `/robots.txt`.
    Robots,
    /// `/.well-known/tdmrep.json`.
    Tdmrep,
    /// A TDM policy or an RSL licence.
    Policy,
}

/// What may be kept of a successful answer to a request for a document (U13).
#[derive(Debug, PartialEq, Eq)]
pub enum Kept {
    /// It is the document.
    Whole,
    /// It is something else, which may be refused content. These are its rule lines, if it has any.
    Only(Vec<u8>),
}

impl Document {
    /// The path of robots.txt on every origin.
    pub const ROBOTS_PATH: &str = "/robots.txt";
    /// The path of the TDMRep file on every origin.
    pub const TDMREP_PATH: &str = "/.well-known/tdmrep.json";

    /// The origin's document that a URL names, if it names one.
    pub fn at(url: &Url) -> Option<Self> {
        match (url.path(), url.query()) {
            (Self::ROBOTS_PATH, None) => Some(Self::Robots),
            (Self::TDMREP_PATH, None) => Some(Self::Tdmrep),
            _ => None,
        }
    }

    /// The robots.txt that governs a URL.
    pub fn robots_url(url: &Url) -> Url {
        at_path(url, Self::ROBOTS_PATH)
    }

    /// The TDMRep file that governs a URL.
    pub fn tdmrep_url(url: &Url) -> Url {
        at_path(url, Self::TDMREP_PATH)
    }

    /// Decides what to keep of the body of a 2xx answer from `url`.
    pub fn keep(self, url: &Url, content_type: Option<&str>, body: &[u8]) -> Kept {
        let is_document = match self {
            Self::Robots => {
                let lines = adab_robots::recognised_lines(body);
                // Markup is sniffed whatever its label, and a redirect may have led to any text at all.
                let is_page = adab_scan::is_html(content_type, body)
                    || body.trim_ascii_start().starts_with(b"<");
                let has_rules = !lines.trim_ascii().is_empty();
                if is_page
                    || !url.path().ends_with("robots.txt")
                    || !(has_rules || only_comments(body))
                {
                    return Kept::Only(if has_rules { lines } else { Vec::new() });
                }
                true
            }
            Self::Tdmrep => tdm::is_file(body),
            Self::Policy => tdm::is_policy(body) || rsl::is_licence(body),
        };
        if is_document { Kept::Whole } else { Kept::Only(Vec::new()) }
    }
}

fn only_comments(body: &[u8]) -> bool {
    body.split(|&byte| byte == b'\n')
        .all(|line| line.trim_ascii().first().is_none_or(|&first| first == b'#'))
}

fn at_path(url: &Url, path: &str) -> Url {
    let mut document = url.clone();
    document.set_query(None);
    document.set_path(path);
    document
}

/// What one request for a document came to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// When the request ended.
    pub at: Timestamp,
    /// The status, or `None` where no whole answer came.
    pub status: Option<u16>,
    /// The target, for a redirect.
    pub location: Option<Url>,
    /// The SHA-256 of the body as it was served, with content coding undone.
    pub sha256: Option<String>,
    /// What went wrong, where there is no status.
    pub failure: Option<String>,
    /// What was kept of the body.
    #[serde(skip)]
    pub kept: Vec<u8>,
}

impl Answer {
    /// No answer, for this reason.
    pub fn none(at: Timestamp, failure: impl Into<String>) -> Self {
        Self {
            at,
            status: None,
            location: None,
            sha256: None,
            failure: Some(failure.into()),
            kept: Vec::new(),
        }
    }

    /// When it must be asked for again.
    pub fn expires(&self) -> Timestamp {
        later(self.at, DOCUMENT_LIFE)
    }

    /// The kept body, where the answer was a success.
    pub fn body(&self) -> Option<&[u8]> {
        matches!(self.status, Some(200..=299)).then_some(&self.kept)
    }

    /// The status or the failure, in a few words.
    pub fn summary(&self) -> String {
        self.status.map_or_else(
            || self.failure.clone().unwrap_or_default(),
            |status| format!("status {status}"),
        )
    }
}

/// Where the known answers lead.
#[derive(Debug, PartialEq, Eq)]
pub enum Trail {
    /// This URL must be asked next.
    Needs(Url),
    /// The last answer, dated by the oldest on the way. Too many redirects end in an answer without a status.
    Ends(Answer),
}

/// Follows a document's redirects through the answers that are known.
pub fn follow<'a>(start: &Url, mut known: impl FnMut(&Url) -> Option<&'a Answer>) -> Trail {
    let mut url = start;
    let mut oldest = Timestamp::MAX;
    for _ in 0..=MAX_REDIRECTS {
        let Some(answer) = known(url) else { return Trail::Needs(url.clone()) };
        oldest = oldest.min(answer.at);
        match &answer.location {
            Some(target) => url = target,
            None => return Trail::Ends(Answer { at: oldest, ..answer.clone() }),
        }
    }
    Trail::Ends(Answer::none(oldest, "more than five redirects"))
}
