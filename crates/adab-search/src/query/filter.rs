//! Which pages a query's purpose and operators admit.

use adab_policy::Purpose;

use super::proximity::Places;
use super::snapshot::Snapshot;
use super::syntax::Parsed;
use super::terms::Sought;
use super::wording::pairs;
use crate::error::Result;
use crate::schema::FIELDS;

/// Whether each page is admitted.
pub(super) fn admitted(
    index: &Snapshot,
    query: &Parsed<'_>,
    purpose: Purpose,
) -> Result<Vec<bool>> {
    let mut admitted: Vec<bool> =
        index.pages.iter().map(|page| page.may_be_used_for(purpose)).collect();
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
    let mut terms = pairs(text);
    let is_one_pair =
        terms.len() == 1 && words.iter().map(|word| word.offsets.len()).sum::<usize>() == 2;
    if terms.is_empty() {
        terms.extend(words.iter().map(Sought::wording_term));
    }
    let mut counts = vec![0; index.pages.len()];
    for term in &terms {
        index.each_page(FIELDS.wording, term, |page, _| counts[page] += 1)?;
    }
    let mut having: Vec<bool> = counts.into_iter().map(|count| count == terms.len()).collect();
    if !is_one_pair {
        // The pairs may stand apart from each other.
        let candidates: Vec<u32> =
            (0..).zip(&having).filter(|(_, has)| **has).map(|(page, _)| page).collect();
        for pages in candidates.chunks(1000) {
            for (&page, places) in
                pages.iter().zip(Places::find(index, words, pages.iter().copied())?)
            {
                having[page as usize] = places.has_phrase(words);
            }
        }
    }
    Ok(having)
}
