//! One thing that a site said, kept raw so that it can be logged and judged again.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Decision, Purpose, Verdicts};

/// The names of signals. A robots meta tag goes by its own name: `robots`, or a crawler's token.
pub mod name {
    /// The Allow or Disallow line that decided access.
    pub const RULE: &str = "rule";
    /// The source could not be read; the value says why.
    pub const UNAVAILABLE: &str = "unavailable";
    /// A `Content-Signal` line or header.
    pub const CONTENT_SIGNAL: &str = "content-signal";
    /// A `Content-Usage` line or header.
    pub const CONTENT_USAGE: &str = "content-usage";
    /// A Disallow for `TOKEN-Extended`.
    pub const USAGE_TOKEN: &str = "usage-token";
    /// A Disallow for a major AI crawler (U7).
    pub const AI_CRAWLER: &str = "ai-crawler";
    /// An `X-Robots-Tag` header.
    pub const ROBOTS_TAG: &str = "x-robots-tag";
    /// A TDMRep reservation.
    pub const TDM_RESERVATION: &str = "tdm-reservation";
    /// The URL of a TDM policy.
    pub const TDM_POLICY: &str = "tdm-policy";
    /// What a TDM policy grants for the URL.
    pub const TDM_TERMS: &str = "tdm-terms";
    /// The URL of an RSL licence.
    pub const RSL: &str = "rsl";
    /// What an RSL licence grants for the URL.
    pub const RSL_TERMS: &str = "rsl-terms";
    /// schema.org's paywall flag.
    pub const PAYWALL: &str = "isAccessibleForFree";
    /// IPTC's Data Mining property.
    pub const DATA_MINING: &str = "data-mining";
    /// An entry of C2PA's training and data mining assertion, such as `ai_training=notAllowed`.
    pub const TRAINING_MINING: &str = "training-mining";
    /// The content is an image, which `noimageai` is about.
    pub const IMAGE: &str = "image";
    /// Refusals that carry over: from a listed file to its redirect's target, or from data to its page.
    pub const REFUSAL: &str = "refusal";
}

/// Where a signal was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    /// The origin's robots.txt.
    #[serde(rename = "robots.txt")]
    #[strum(serialize = "robots.txt")]
    Robots,
    /// The origin's TDMRep file.
    #[serde(rename = "tdmrep.json")]
    #[strum(serialize = "tdmrep.json")]
    Tdmrep,
    /// A TDM policy or RSL licence that another signal names.
    Policy,
    /// A response header.
    Header,
    /// A meta tag.
    Meta,
    /// Other markup: JSON-LD, microdata, a link or a script.
    Markup,
    /// The file's own metadata.
    Embedded,
    /// The page or redirect that led here.
    Referrer,
    /// Data that a rendered page loaded, and may show.
    Resource,
}

/// One thing that a site said.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signal {
    /// Where it was found.
    pub source: Source,
    /// What it is: see [`name`].
    pub name: Cow<'static, str>,
    /// The raw value.
    pub value: String,
    /// Its line in robots.txt or in the page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The document that it was read from, for [`Source::Policy`] and [`Source::Resource`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Signal {
    /// A signal with no line.
    pub fn new(source: Source, name: &'static str, value: impl Into<String>) -> Self {
        Self { source, name: name.into(), value: value.into(), line: None, url: None }
    }

    /// The mark that an image gets from a page that says `noimageai`.
    pub fn no_image_ai() -> Self {
        Self::new(Source::Referrer, name::ROBOTS_TAG, "noimageai")
    }

    /// Carries a URL's refusals, if it has any, to the target of its redirect.
    pub fn carrying(verdicts: &Verdicts) -> Option<Self> {
        let refused = Purpose::ALL
            .iter()
            .filter(|&&purpose| verdicts.get(purpose).decision != Decision::Fetch);
        let pairs: Vec<String> =
            refused.map(|&purpose| format!("{purpose}={}", verdicts.get(purpose).rule)).collect();
        (!pairs.is_empty()).then(|| Self::new(Source::Referrer, name::REFUSAL, pairs.join(" ")))
    }

    /// Whether it came with the response, and so still holds while the page is unchanged.
    pub fn is_from_response(&self) -> bool {
        matches!(
            self.source,
            Source::Header | Source::Meta | Source::Markup | Source::Embedded | Source::Resource
        )
    }

    /// The same signal, found on this line.
    pub fn on_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }
}

/// Whether a character is a plain or a typographic quotation mark.
pub fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”' | '„' | '‘' | '’' | '«' | '»' | '″' | '`')
}

/// A value without the blanks and the plain or typographic quotes around it (U8).
pub fn unquoted(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || is_quote(c))
}
