//! The documents that decisions rest on: what is kept of each answer, and for how long.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::pace::later;
use crate::signals::{rsl, tdm};

/// How long a document's answer is used, and not asked for again (R4).
pub const DOCUMENT_LIFE: Duration = Duration::from_secs(24 * 3600);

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

/// The step of a request at which the network failed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Looking the host up.
    #[strum(to_string = "DNS")]
    Dns,
    /// Opening the connection.
    #[strum(to_string = "connecting")]
    Connect,
    /// The TLS handshake.
    #[strum(to_string = "TLS")]
    Tls,
    /// Sending the request.
    #[strum(to_string = "the request")]
    Request,
    /// Reading the response.
    #[strum(to_string = "the response")]
    Response,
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
    /// The step at which it went wrong, where the network is the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<Step>,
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
            failed_at: None,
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
