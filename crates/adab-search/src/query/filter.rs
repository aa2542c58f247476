//! Which pages a query's operators admit.

use super::proximity::Places;
use super::snapshot::Snapshot;
use super::syntax::Parsed;
use super::terms::Sought;
use super::wording::Spellings;
use crate::error::Result;
use crate::schema::FIELDS;

/// Whether each page is admitted.
pub(super) fn admitted(index: &Snapshot, query: &Parsed<'_>) -> Result<Vec<bool>> {
    let mut admitted = vec![true; index.pages.len()];
    let mut require = |having: Vec<bool>, wanted: bool| {
        admitted.iter_mut().zip(having).for_each(|(admitted, has)| *admitted &= has == wanted);
    };
    if !query.sites.is_empty() {
        require(on_sites(index, &query.sites)?, true);
    }
    if !query.excluded_sites.is_empty() {
        require(on_sites(index, &query.excluded_sites)?, false);
    }
    for (texts, wanted) in [(&query.phrases, true), (&query.excluded, false)] {
        for text in texts {
            let words = Sought::in_query(text, index.stemmers)?;
            match &words[..] {
                [] => {}
                [word] if !wanted => require(having_word(index, word)?, false),
                _ => require(having_phrase(index, text, &words)?, wanted),
            }
        }
    }
    Ok(admitted)
}

fn on_sites(index: &Snapshot, sites: &[String]) -> Result<Vec<bool>> {
    let mut having = vec![false; index.pages.len()];
    for site in sites {
        index.each_page(FIELDS.wording, site, |page, _| having[page] = true)?;
    }
    Ok(having)
}

/// The pages that have the word in any of its forms.
fn having_word(index: &Snapshot, word: &Sought) -> Result<Vec<bool>> {
    let mut having = vec![false; index.pages.len()];
    for field in [FIELDS.title, FIELDS.headings, FIELDS.body, FIELDS.address] {
        for (stem, stemmers) in &word.stems {
            index.each_page(field, stem, |page, _| {
                having[page] |= index.stemmer_bits[page] & stemmers != 0
            })?;
        }
    }
    Ok(having)
}

/// The pages that have these very words in a row, in their title or their text.
fn having_phrase(index: &Snapshot, text: &str, words: &[Sought]) -> Result<Vec<bool>> {
    let mut having = vec![false; index.pages.len()];
    // The pairs may stand apart from each other, and a Bloom filter may be mistaken.
    for pages in Spellings::of(index, text)?.having_all(index).chunks(1000) {
        for (&page, places) in pages.iter().zip(Places::find(index, words, pages.iter().copied())?)
        {
            having[page as usize] = places.has_phrase(words);
        }
    }
    Ok(having)
}
