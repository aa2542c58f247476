//! Finds the copies of a page, which are one result.

use adab_extract::Extract;
use adab_policy::fingerprint;
use foldhash::HashMap;

use crate::attributes::AttributesByKey;

/// Pages that say less, such as "Coming soon", may say the same without being copies.
const SHORTEST_COPIED_BYTES: usize = 100;

/// The hashes that a page shares with its copies. A canonical URL counts only with the title and the opening, since many
/// sites name their home page as the canonical URL of every page.
pub(super) fn keys(page: &Extract, url: &str) -> Vec<u64> {
    if page.text.len() < SHORTEST_COPIED_BYTES {
        return Vec::new();
    }
    let opening = &page.text[..page.text.floor_char_boundary(SHORTEST_COPIED_BYTES)];
    let canonical = page.canonical_url.as_deref().unwrap_or(url);
    let named = format!("{canonical} {} {opening}", page.title.as_deref().unwrap_or_default());
    vec![fingerprint(&page.text) as u64, fingerprint(&named) as u64]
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
