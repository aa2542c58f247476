//! What one host's pages have shown so far.

use adab_scan::{MAX_PASSAGES, Page, Passage};
use serde::{Deserialize, Serialize};
use url::Url;

use super::evidence::{Advice, EmptyPage, Evidence};
use super::links::{Appraisal, KnownLinks, Referrer};
use super::parts::{Parts, shape_of};
use super::seen::Seen;
use super::{Doubt, DoubtKind};
use crate::host_of;

/// Less than this many bytes is a heading, a count or a date, and not yet new text.
const NEW_TEXT: u32 = 64;

/// Learns which of a host's URL patterns bring no new text and no useful link.
///
/// Its evidence is stored as JSON, and its memory of text and links as [bytes](Learner::memory).
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Learner {
    evidence: Evidence,
    #[serde(skip)]
    text: Seen,
    #[serde(skip)]
    links: KnownLinks,
}

impl Learner {
    /// The most memory that it has use for.
    pub const FULL_BYTES: usize = Seen::FULL_BYTES * 2 + Evidence::FULL_BYTES;

    /// Keeps it from growing past this many bytes. With fewer it forgets sooner, which costs requests and never a page.
    pub fn limit_to(&mut self, bytes: usize) {
        let bytes = bytes.min(Self::FULL_BYTES);
        let for_hashes = (bytes / 3).min(Seen::FULL_BYTES);
        self.text.most_bytes = for_hashes;
        self.links.0.most_bytes = for_hashes;
        self.evidence.most_bytes = bytes - for_hashes * 2;
    }

    /// What to do with a link whose turn has come. Nothing but an action is skipped before it has waited at the end
    /// of the queue, where the most is known.
    pub fn advise(&mut self, url: &Url, doubt: Option<&Doubt>, was_postponed: bool) -> Advice {
        doubt_about(url, doubt)
            .map_or(Advice::Fetch, |doubt| self.evidence.advise(&doubt, was_postponed))
    }

    /// Begins to read a page. Its new links are then [appraised](Reading::appraise).
    pub fn read<'a>(
        &'a mut self,
        url: &'a Url,
        doubt: Option<&'a Doubt>,
        page: &Page,
    ) -> Reading<'a> {
        self.text.prefetch(page.passages.iter().map(|passage| passage.words));
        let new_bytes = page
            .passages
            .iter()
            .fold(0, |sum: u32, passage| sum.saturating_add(self.new_bytes(passage)));
        let has_new_text = new_bytes >= NEW_TEXT || page.passages.len() >= MAX_PASSAGES;
        let parts = Parts::of(url);
        self.links.0.insert(parts.key);
        let longest = page.passages.iter().max_by_key(|passage| passage.word_bytes);
        // A diary's entry has a date for its URL, and all of its text may have been on the front page. Unlike a
        // calendar's page, it has a title that is not a date.
        let is_dated = doubt.is_some_and(|doubt| doubt.kind == DoubtKind::Date);
        let has_own_title = is_dated
            && page
                .title
                .as_deref()
                .map(|title| Passage::of(title.as_bytes()))
                .is_some_and(|title| title.number_bytes == 0 && self.text.insert(!title.words));
        Reading {
            learner: self,
            referrer: Referrer { url, parts, doubt, has_new_text: has_new_text || has_own_title },
            text: longest.map_or(0, |passage| passage.words),
            has_useful_link: false,
            multiplies: false,
        }
    }

    /// Takes in an answer that is not a page: a file, or word that there is nothing at the URL.
    pub fn read_other(&mut self, url: &Url, doubt: Option<&Doubt>, exists: bool) {
        let Some(doubt) = doubt_about(url, doubt) else { return };
        // A file that is reached as a view of a page is that page's source or export.
        if exists && doubt.kind != DoubtKind::View {
            self.evidence.add_useful(&doubt);
        } else {
            let page =
                EmptyPage { url, text: 0, canonical: None, noindex: false, multiplies: false };
            self.evidence.add_empty(&doubt, &page);
        }
    }

    fn new_bytes(&mut self, passage: &Passage) -> u32 {
        let words = if self.text.insert(passage.words) { passage.word_bytes } else { 0 };
        // Numbers count half, so that a table of data is new text and a page's clock and counters are not.
        let has_new_numbers = passage.number_bytes > 0 && self.text.insert(passage.whole);
        words.saturating_add(if has_new_numbers { passage.number_bytes / 2 } else { 0 })
    }

    /// Whether it has evidence on any pattern.
    pub fn has_evidence(&self) -> bool {
        !self.evidence.is_empty()
    }

    /// Hashes of the text and links that it has seen lately, in about 64 KB at most.
    pub fn memory(&self) -> Vec<u8> {
        let count = self.text.iter().count() as u32;
        let words = [count].into_iter().chain(self.text.iter()).chain(self.links.0.iter());
        words.flat_map(u32::to_le_bytes).collect()
    }

    /// Takes in what [`Learner::memory`] gave. Hashes that another release made match nothing, and do no harm.
    pub fn remember(&mut self, memory: &[u8]) {
        let mut words = memory.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let count = words.next().unwrap_or(0);
        for hash in words.by_ref().take(count as usize) {
            self.text.insert(hash);
        }
        for hash in words {
            self.links.0.insert(hash);
        }
    }
}

/// Any URL with a query may turn out to be an alias.
fn doubt_about(url: &Url, doubt: Option<&Doubt>) -> Option<Doubt> {
    doubt.cloned().or_else(|| url.query().map(|_| Doubt::new(DoubtKind::Alias, &shape_of(url))))
}

/// A page whose links are being appraised.
pub struct Reading<'a> {
    learner: &'a mut Learner,
    referrer: Referrer<'a>,
    text: u32,
    has_useful_link: bool,
    multiplies: bool,
}

impl Reading<'_> {
    /// Judges a link that is in scope, and not known to be queued.
    pub fn appraise(&mut self, url: &Url, text: &str, in_menu: bool) -> Appraisal {
        if host_of(url) != host_of(self.referrer.url) {
            let appraisal = Appraisal::of(url, in_menu);
            self.has_useful_link |= appraisal.doubt.is_none();
            return appraisal;
        }
        let (appraisal, is_useful) =
            self.learner.links.appraise(&self.referrer, url, text, in_menu);
        self.has_useful_link |= is_useful;
        self.multiplies |=
            appraisal.doubt.as_ref().is_some_and(|doubt| doubt.kind == DoubtKind::Folders);
        appraisal
    }

    /// Adds the page to its pattern's evidence. The text of a `noindex` page is not kept, so only its links count.
    pub fn finish(self, canonical: Option<&Url>, noindex: bool) {
        let Referrer { url, parts, doubt, has_new_text } = self.referrer;
        let Some(doubt) = doubt_about(url, doubt) else { return };
        let canonical = canonical.map(|url| Parts::of(url).key).filter(|&key| key != parts.key);
        let evidence = &mut self.learner.evidence;
        if self.has_useful_link || (has_new_text && !noindex) {
            evidence.add_useful(&doubt);
        } else {
            let page =
                EmptyPage { url, text: self.text, canonical, noindex, multiplies: self.multiplies };
            evidence.add_empty(&doubt, &page);
        }
    }
}
