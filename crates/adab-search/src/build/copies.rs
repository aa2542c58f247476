//! Finds the copies of a page, which are one result.

use adab_extract::Extract;
use adab_policy::fingerprint;
use foldhash::HashMap;

use crate::attributes::AttributesByKey;

/// Pages that say less, such as "Coming soon", may say the same without being copies.
const SHORTEST_COPIED_BYTES: usize = 100;
const SHORTEST_PARAGRAPH_BYTES: usize = 100;
const OPENING_BYTES: usize = 60;
/// Fewer may be a notice that different pages share.
const FEWEST_PARAGRAPHS: usize = 6;

/// The hashes that a page shares with its copies. A canonical URL counts only with the title and the opening, since many
/// sites name their home page as the canonical URL of every page.
pub(super) fn keys(page: &Extract, url: &str) -> Vec<u64> {
    if page.text.len() < SHORTEST_COPIED_BYTES {
        return Vec::new();
    }
    let opening = &page.text[..page.text.floor_char_boundary(SHORTEST_COPIED_BYTES)];
    let canonical = page.canonical_url.as_deref().unwrap_or(url);
    let named = format!("{canonical} {} {opening}", page.title.as_deref().unwrap_or_default());
    let hashes = [fingerprint(&page.text), fingerprint(&named)].into_iter();
    hashes.chain(prose_hash(page)).map(|hash| hash as u64).collect()
}

/// The hash of the title and of how each paragraph opens, where paragraphs are most of the text. An untranslated copy
/// differs from its original only in labels and cross-references.
fn prose_hash(page: &Extract) -> Option<i64> {
    let paragraphs: Vec<&str> =
        page.text.lines().filter(|line| line.len() >= SHORTEST_PARAGRAPH_BYTES).collect();
    let bytes: usize = paragraphs.iter().map(|it| it.len()).sum();
    if paragraphs.len() < FEWEST_PARAGRAPHS || bytes * 2 < page.text.len() {
        return None;
    }
    let openings = paragraphs.iter().map(|it| &it[..it.floor_char_boundary(OPENING_BYTES)]);
    Some(fingerprint(&String::from_iter(openings.chain([page.title.as_deref()?]))))
}

/// For each page in order, a number that it shares with its copies, or 0 where it has none.
pub(super) fn groups(all: &AttributesByKey) -> Vec<u64> {
    let mut first_with_key: HashMap<u64, usize> = HashMap::default();
    let mut groups = vec![0; all.len()];
    for (page, attributes) in all.values().enumerate() {
        for &key in &attributes.reading.copy_keys {
            let first = *first_with_key.entry(key).or_insert(page);
            if first != page && groups[page] == 0 {
                if groups[first] == 0 {
                    groups[first] = first as u64 + 1;
                }
                groups[page] = groups[first];
            }
        }
    }
    groups
}
