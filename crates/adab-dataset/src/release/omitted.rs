//! `omitted.tsv`: each record that has no row, and why.

use std::fmt;

use adab_folder::Withheld;
use adab_policy::record_id;
use adab_report::{printable, spreadsheet_safe};
use serde::{Deserialize, Serialize};
use url::Url;

pub(super) const FILE: &str = "omitted.tsv";
pub(super) const HEADER: &str = "id\turl\treason\tdetail";

/// How much of a text the report shows.
const EXCERPT_CHARS: usize = 160;

/// Why a page or file that the crawl recorded has no row, in the order that the reasons are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`LeftOut::meaning` documents each reason, for users too")]
pub enum LeftOut {
    Refused,
    TakenDown,
    CopyOfRefused,
    CopyOfTakenDown,
    Blocked,
    Replaced,
    AwaitsFingerprints,
    Excluded,
    License,
    Listing,
    NotFound,
    Password,
    Language,
    TooShort,
    LowQuality,
    Duplicate,
    NearDuplicate,
}

impl LeftOut {
    /// The reason, in a few words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Refused => "refused by its site, or past the site's own date",
            Self::TakenDown => "taken down",
            Self::CopyOfRefused => "the same content is refused at another URL",
            Self::CopyOfTakenDown => "the same content was taken down at another URL",
            Self::Blocked => "on a block list, or excluded from the crawl",
            Self::Replaced => "replaced by a later download",
            Self::AwaitsFingerprints => "may hold refused text that the crawl has yet to read",
            Self::Excluded => "excluded by the publisher",
            Self::License => "under another licence, or none",
            Self::Listing => "a listing, such as a tag page or a feed",
            Self::NotFound => "a notice that there is no such page",
            Self::Password => "a notice that the text needs a password",
            Self::Language => "in another language",
            Self::TooShort => "too few words",
            Self::LowQuality => "fails FineWeb-2's quality rules",
            Self::Duplicate => "an exact duplicate",
            Self::NearDuplicate => "a near duplicate",
        }
    }

    /// Whether the release may name the page's URL. Its owner may have wanted it forgotten (U12).
    fn may_be_named(self) -> bool {
        self >= Self::Replaced
    }
}

impl From<Withheld> for LeftOut {
    fn from(withheld: Withheld) -> Self {
        match withheld {
            Withheld::Refused => Self::Refused,
            Withheld::TakenDown => Self::TakenDown,
            Withheld::CopyOfRefused => Self::CopyOfRefused,
            Withheld::CopyOfTakenDown => Self::CopyOfTakenDown,
            Withheld::Blocked => Self::Blocked,
            Withheld::Replaced => Self::Replaced,
            Withheld::AwaitsFingerprints => Self::AwaitsFingerprints,
        }
    }
}

/// A record without a row.
#[derive(Serialize, Deserialize)]
pub(super) struct Omission {
    pub(super) id: String,
    /// Empty where it may not be named.
    pub(super) url: String,
    pub(super) reason: LeftOut,
    /// The URL that stays in a duplicate's place, or what a filter found.
    pub(super) detail: String,
    /// The start of its text, where only its worth keeps it out, and not its rights.
    pub(super) excerpt: String,
    /// A copy that was made before it turned out to be a duplicate.
    pub(super) file: Option<String>,
}

impl Omission {
    pub(super) fn new(url: &Url, reason: LeftOut) -> Self {
        Self {
            id: record_id(url.as_str()),
            url: if reason.may_be_named() { url.to_string() } else { String::new() },
            reason,
            detail: String::new(),
            excerpt: String::new(),
            file: None,
        }
    }

    pub(super) fn because(self, detail: &str) -> Self {
        Self { detail: detail.to_owned(), ..self }
    }

    pub(super) fn showing(self, text: &str) -> Self {
        Self { excerpt: excerpt(text), ..self }
    }
}

/// Its line in `omitted.tsv`.
impl fmt::Display for Omission {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, url, reason, detail, .. } = self;
        write!(out, "{id}\t{url}\t{}\t{}", name_of(reason), spreadsheet_safe(&printable(detail)))
    }
}

/// The start of a text on one line. It is masked before it is cut, since half a number would not be recognised.
pub(super) fn excerpt(text: &str) -> String {
    let masked = adab_refine::mask(&text[..text.floor_char_boundary(5 * EXCERPT_CHARS)]).text;
    let mut chars = masked.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    let start: String = chars.by_ref().take(EXCERPT_CHARS).collect();
    match chars.next() {
        Some(_) => format!("{}…", start.rsplit_once(' ').map_or(&*start, |(words, _)| words)),
        None => start,
    }
}

/// The name that a reason has in JSON.
pub(super) fn name_of(reason: impl Serialize) -> String {
    serde_json::json!(reason).as_str().unwrap_or_default().to_owned()
}
