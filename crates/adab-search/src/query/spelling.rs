//! Reads a query's words as they were meant: corrects typos, and sees through Arabic's joined prepositions.

use std::sync::LazyLock;

use foldhash::HashMap;
use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use tantivy_fst::Automaton;

use super::snapshot::Snapshot;
use super::terms::Sought;
use crate::Language;
use crate::error::{Result, SearchError};
use crate::schema::FIELDS;
use crate::words::{Stemmer, query_words};

/// A shorter word is one edit from too many others, and a longer one may be two edits from the word that was meant.
const SHORTEST_CORRECTED: usize = 4;
const SHORTEST_WITH_TWO_EDITS: usize = 8;
const MOST_CORRECTIONS: usize = 8;
/// The letters that are written as part of the next word: by, for, like, and so.
const PROCLITICS: [char; 4] = ['ب', 'ل', 'ك', 'ف'];
/// A shorter word is often another word with its first letter, as `تاب` is in `كتاب`.
const SHORTEST_BARE_WORD: usize = 4;

/// Lets an Arabic word match with and without a preposition, as `بدبيان` and `دبيان` should.
pub(super) fn add_proclitic_forms(index: &Snapshot, word: &mut Sought) -> Result<()> {
    if !word.is_arabic() {
        return Ok(());
    }
    let count = |word: &str| index.page_count(FIELDS.body, &Stemmer::default().stem(word));
    let is_long = |word: &&str| word.chars().count() >= SHORTEST_BARE_WORD;
    let mut bare = word.spelling.as_str();
    // A letter that belongs to the word leaves a rarer one behind.
    if let Some(rest) = bare.strip_prefix(PROCLITICS).filter(is_long)
        && count(rest)? >= count(bare)?.max(1)
    {
        bare = rest;
    }
    if is_long(&bare) {
        let as_common = count(bare)?.max(1);
        for form in
            PROCLITICS.map(|letter| format!("{letter}{bare}")).into_iter().chain([bare.to_owned()])
        {
            let stem = Stemmer::default().stem(&form);
            if (1..=as_common).contains(&count(&form)?)
                && word.stems.iter().all(|(known, _)| *known != stem)
            {
                word.stems.push((stem, index.stemmers));
            }
        }
    }
    Ok(())
}

/// Corrects words that no page has. Each pair is a word as it was typed, and the word that was most likely meant.
pub(super) fn corrections<'a>(
    index: &Snapshot,
    unmatched: impl Iterator<Item = &'a Sought>,
) -> Result<Vec<(String, String)>> {
    let mut corrections = Vec::new();
    for word in unmatched.take(MOST_CORRECTIONS) {
        let term = word.wording_term();
        if term.chars().count() >= SHORTEST_CORRECTED && term.chars().all(char::is_alphabetic) {
            corrections.extend(nearest(index, &term)?.map(|meant| (word.typed.clone(), meant)));
        }
    }
    Ok(corrections)
}

/// The commonest of the words that are the fewest edits away. Two letters that changed places are one edit.
fn nearest(index: &Snapshot, word: &str) -> Result<Option<String>> {
    static ONE_EDIT: LazyLock<LevenshteinAutomatonBuilder> =
        LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
    static TWO_EDITS: LazyLock<LevenshteinAutomatonBuilder> =
        LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
    if let Some(found) = commonest(index, &Near(ONE_EDIT.build_dfa(word)), "")? {
        return Ok(Some(found));
    }
    if word.chars().count() < SHORTEST_WITH_TWO_EDITS {
        return Ok(None);
    }
    // A first letter is seldom among two mistakes, and keeping it spares most of the search.
    commonest(index, &Near(TWO_EDITS.build_dfa(word)), &word[..word.ceil_char_boundary(1)])
}

fn commonest(index: &Snapshot, near: &Near, start: &str) -> Result<Option<String>> {
    let mut counts: HashMap<String, u32> = HashMap::default();
    for segment in &index.texts {
        let postings = segment.reader.inverted_index(FIELDS.wording)?;
        // The terms of names and sites sort before the letters.
        let range =
            postings
                .terms()
                .search(near)
                .ge(start.max("a"))
                .lt([start.as_bytes(), &[0xff]].concat());
        let mut terms = range.into_stream().map_err(SearchError::index)?;
        while let Some((term, _)) = terms.next() {
            // The segment's own count includes the pages that refuse this purpose.
            let (term, mut count) = (String::from_utf8_lossy(term), 0);
            segment.each_posting(FIELDS.wording, &term, |_, _, _| count += 1)?;
            if count > 0 {
                *counts.entry(term.into_owned()).or_default() += count;
            }
        }
    }
    Ok(counts.into_iter().max_by(|a, b| a.1.cmp(&b.1).then(b.0.cmp(&a.0))).map(|(word, _)| word))
}

struct Near(DFA);

impl Automaton for Near {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}

/// The text with some of its words, given as they were typed, replaced.
pub(super) fn replaced(text: &str, replacements: &[(String, String)]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for word in query_words(text) {
        let replacement = replacements.iter().find(|(typed, _)| typed == word.text);
        if let Some((_, meant)) = replacement.filter(|_| word.offset >= copied) {
            result.extend([&text[copied..word.offset], meant]);
            copied = word.end();
        }
    }
    result + &text[copied..]
}

/// The languages in Arabic script that a query's letters rule out. Matching takes `شبكة` and `شبکه` as one word,
/// but only the first is Arabic.
pub(super) fn other_languages(query: &str) -> Vec<Language> {
    let is_arabic = query.contains(['ة', 'ك', 'ي', 'ى', 'إ']);
    let is_persian = query.contains(['پ', 'چ', 'ژ', 'گ', 'ک', 'ی']);
    let others: &[&str] = match (is_arabic, is_persian) {
        (true, false) => &["fa", "ur", "ps", "ckb"],
        (false, true) => &["ar"],
        _ => &[],
    };
    others.iter().filter_map(|code| code.parse().ok()).collect()
}
