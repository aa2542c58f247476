//! How good a page is to arrive at, whatever the query.

use adab_extract::Extract;
use url::Url;

use crate::Language;
use crate::words::{query_words, without_label};

/// That of a page whose HTML was not read.
pub(super) const UNKNOWN: f32 = 0.5 * LAYOUT + (1.0 - LAYOUT);
/// The layout's share of the quality. The rest is for not being a source listing.
const LAYOUT: f32 = 0.25;
const SHORTEST_LISTING_BYTES: usize = 100;
const SHORTEST_PARAGRAPH_BYTES: usize = 200;
const ENOUGH_PROSE_BYTES: f32 = 1500.0;
const RELEASE_WORDS: [&str; 6] = ["release", "released", "changes", "changelog", "new", "news"];

/// From 0 to 1. The page's weight counts against it from 100 kB to 3.2 MB.
pub(super) fn of(page: &Extract, bytes: usize) -> f32 {
    let lightness = 1.0 - ((bytes as f32 / 100_000.0).log2() / 5.0).clamp(0.0, 1.0);
    let layout = 0.4 * f32::from(page.mobile_viewport) + 0.3 * page.main_share + 0.3 * lightness;
    LAYOUT * layout + (1.0 - LAYOUT) * f32::from(!is_source_code(&page.text))
}

/// Whether nearly all of a text is source code, whose comments repeat the pages that were made from them.
fn is_source_code(text: &str) -> bool {
    let is_code = |line: &&str| {
        [" ", "\t", "//", "/*", "#"].iter().any(|start| line.starts_with(start))
            || line.ends_with([';', '{', '}', '('])
    };
    let code: usize =
        text.split_inclusive('\n').filter(|it| is_code(&it.trim_end())).map(str::len).sum();
    code * 5 > text.len() * 4
}

/// The language of a page's edition, where the page is still in English. The reverse says nothing, since many
/// sites in other languages keep their template's `lang="en"`.
pub(super) fn untranslated_into(
    page: &Extract,
    url: &Url,
    language: Option<Language>,
) -> Option<Language> {
    let is_locale = |folder: &&str| {
        matches!(
            folder.as_bytes(),
            [b'a'..=b'z', b'a'..=b'z', b'-' | b'_', b'A'..=b'Z', b'A'..=b'Z']
        )
    };
    let edition =
        page.declared_language.as_deref().or_else(|| url.path_segments()?.find(is_locale));
    let (edition, english) = (edition?.parse().ok(), "en".parse().ok());
    if language == english && edition != english { edition } else { None }
}

/// How far a page is a list of links, as an index or a table of contents is: from 0 to 1.
pub(super) fn listing(page: &Extract) -> f32 {
    let in_links: usize =
        page.links.iter().filter(|link| link.in_main_text).map(|link| link.text.len()).sum();
    let share = in_links as f32 / page.text.len().max(1) as f32;
    if page.text.len() < SHORTEST_LISTING_BYTES {
        return 0.0;
    }
    // A chapter that opens with its table of contents still has something to say.
    let in_paragraphs: usize =
        page.text.lines().map(str::len).filter(|&bytes| bytes >= SHORTEST_PARAGRAPH_BYTES).sum();
    let prose = (in_paragraphs as f32 / ENOUGH_PROSE_BYTES).min(1.0);
    ((share - 0.25) / 0.4).clamp(0.0, 1.0) * (1.0 - prose)
}

/// How far a page is release notes, which name many things and explain none: from 0 to 1.
pub(super) fn release_notes(page: &Extract) -> f32 {
    let title = page.title.as_deref().unwrap_or_default();
    let is_release = |word: &str| RELEASE_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word));
    if has_version(title) && query_words(title).iter().any(|word| is_release(word.text)) {
        return 1.0;
    }
    let versions = page.sections.iter().filter(|section| has_version(&section.heading)).count();
    versions as f32 / page.sections.len().max(3) as f32
}

/// Whether a number such as `3.11` follows a heading's first word. A section's number comes before it.
fn has_version(heading: &str) -> bool {
    without_label(heading).split_whitespace().skip(1).any(|word| {
        let mut parts = word.trim_matches(['(', ')', 'v', ',', ':']).split('.');
        let mut is_number = || parts.next().is_some_and(|part| part.parse::<u16>().is_ok());
        is_number() && is_number()
    })
}
