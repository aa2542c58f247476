//! The record of each doubted pattern, and how much of it is enough to skip a URL.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::links::VIEWS;
use super::{Doubt, DoubtKind};

/// A page that brings nothing is worth one to six points, by how sure a sign it is. From this many in a row, the
/// pattern's URLs go to the end of the queue.
const SUSPECT: u32 = 3;
/// From this many they are skipped.
const AMPLE: u32 = 12;
/// Each page of the pattern that did bring something adds this to what is ample, up to a limit. The first does
/// not, since the first page of any kind has new labels and headings.
const PER_USEFUL_PAGE: u32 = 6;
const MOST_NEEDED: u32 = 120;
const LONGEST_PATTERN: usize = 512;

/// What to do with a URL whose turn has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Request it.
    Fetch,
    /// Come back to it when the host has nothing better.
    Postpone,
    /// Don't request it, on this evidence.
    Skip(String),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Evidence {
    records: BTreeMap<String, Record>,
    #[serde(skip, default = "full_bytes")]
    pub(super) most_bytes: usize,
}

fn full_bytes() -> usize {
    Evidence::FULL_BYTES
}

impl Default for Evidence {
    fn default() -> Self {
        Self { records: BTreeMap::new(), most_bytes: full_bytes() }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    useful: u32,
    /// The pages since the last useful one, and their points.
    empty: u32,
    points: u32,
    skipped: u32,
    last_url: String,
    /// The known pages that the last few of them varied.
    bases: Vec<u32>,
    last_text: u32,
}

/// What is known of a page that brought no new text and no useful link.
pub(super) struct EmptyPage<'a> {
    pub(super) url: &'a Url,
    /// A hash of its longest passage.
    pub(super) text: u32,
    /// The key of the page that it names as canonical, where that is another.
    pub(super) canonical: Option<u32>,
    pub(super) noindex: bool,
    /// Whether it links to still more combinations.
    pub(super) multiplies: bool,
}

impl Evidence {
    /// Enough for about 200 patterns.
    pub(super) const FULL_BYTES: usize = 64 << 10;

    pub(super) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub(super) fn add_useful(&mut self, doubt: &Doubt) {
        if let Some(record) = self.record(doubt) {
            *record = Record { useful: record.useful.saturating_add(1), ..Record::default() };
        }
    }

    pub(super) fn add_empty(&mut self, doubt: &Doubt, page: &EmptyPage<'_>) {
        let Some(record) = self.record(doubt) else { return };
        let base =
            if doubt.kind == DoubtKind::Alias { page.canonical.unwrap_or(0) } else { doubt.base };
        let is_another_page = !record.bases.contains(&base);
        // The site's own word counts only now that the text has confirmed it.
        let is_admitted = page.noindex || page.canonical == Some(doubt.base);
        // Pages that all say "no reviews yet" are a weaker sign than copies of different pages.
        let is_copy = page.text != record.last_text;
        let points = match doubt.kind {
            DoubtKind::View if VIEWS.contains(&&*doubt.pattern) => 6,
            DoubtKind::Action | DoubtKind::View => 3,
            DoubtKind::Revision => 2,
            DoubtKind::Parameter | DoubtKind::Subpage if is_another_page && is_admitted => 3,
            DoubtKind::Parameter if is_another_page => 1 + u32::from(is_copy),
            DoubtKind::Filters | DoubtKind::Date => 1,
            DoubtKind::Folders if page.multiplies => 1,
            DoubtKind::Alias if is_another_page && page.canonical.is_some() => 1,
            DoubtKind::Parameter | DoubtKind::Subpage | DoubtKind::Folders | DoubtKind::Alias => {
                return;
            }
        };
        record.points = record.points.saturating_add(points);
        record.empty = record.empty.saturating_add(1);
        if is_another_page {
            record.bases.insert(0, base);
            record.bases.truncate(AMPLE as usize);
        }
        record.last_text = page.text;
        record.last_url = page.url.as_str().chars().take(LONGEST_PATTERN).collect();
    }

    pub(super) fn advise(&mut self, doubt: &Doubt, was_postponed: bool) -> Advice {
        if doubt.kind == DoubtKind::Action {
            let action = percent_decode_str(&doubt.pattern).decode_utf8_lossy();
            return Advice::Skip(format!(
                "the link acts on a page or shows it another way ({action})"
            ));
        }
        let Some(record) = self.records.get_mut(&name_of(doubt)) else { return Advice::Fetch };
        // One original among them shows that the parameters name pages.
        if record.points < SUSPECT || (doubt.kind == DoubtKind::Alias && record.useful > 0) {
            return Advice::Fetch;
        }
        if !was_postponed {
            return Advice::Postpone;
        }
        let needed =
            AMPLE.saturating_add(PER_USEFUL_PAGE.saturating_mul(record.useful.saturating_sub(1)));
        if record.points < needed.min(MOST_NEEDED) {
            return Advice::Fetch;
        }
        record.skipped = record.skipped.saturating_add(1);
        // The 64th, the 256th and so on are fetched all the same, in case the pattern has changed.
        if record.skipped >= 64 && record.skipped == 4u32.pow(record.skipped.ilog(4)) {
            return Advice::Fetch;
        }
        Advice::Skip(format!(
            "the last {} {} brought no new text and no useful link, most lately {}",
            record.empty,
            percent_decode_str(&name_of(doubt)).decode_utf8_lossy(),
            record.last_url
        ))
    }

    fn record(&mut self, doubt: &Doubt) -> Option<&mut Record> {
        let name = name_of(doubt);
        if !self.records.contains_key(&name) && self.is_full() {
            self.records.retain(|_, record| record.points >= SUSPECT || record.useful > 1);
            if self.is_full() {
                return None;
            }
        }
        (name.len() <= LONGEST_PATTERN).then(|| self.records.entry(name).or_default())
    }

    fn is_full(&self) -> bool {
        let size = |(name, record): (&String, &Record)| {
            size_of::<(String, Record)>() + name.len() + record.last_url.len()
        };
        self.records.iter().map(size).sum::<usize>() >= self.most_bytes
    }
}

/// The pattern's name, which is both its key and how the log speaks of it.
fn name_of(Doubt { kind, pattern, .. }: &Doubt) -> String {
    match kind {
        DoubtKind::Action | DoubtKind::View => format!("views of a page through /{pattern}"),
        DoubtKind::Revision => format!("known pages at other revisions under {pattern}"),
        DoubtKind::Parameter => format!("variants of known pages with {pattern}"),
        DoubtKind::Subpage => format!("known pages with /{pattern} added"),
        DoubtKind::Filters => format!("combinations of parameters under {pattern}"),
        DoubtKind::Folders => format!("combinations of folders under {pattern}"),
        DoubtKind::Date => format!("dates at {pattern}"),
        DoubtKind::Alias => format!("URLs like {pattern}, which name other pages as canonical,"),
    }
}
