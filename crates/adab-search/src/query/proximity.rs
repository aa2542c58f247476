//! Where the query's words stand in a page, and how near together.

use std::ops::Range;

use tantivy::postings::Postings;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, Term};

use super::snapshot::{Page, Segment, Snapshot};
use super::terms::Sought;
use super::weights::WEIGHTS;
use crate::error::{Result, SearchError};
use crate::schema::FIELDS;
use crate::words::OFFSET_TERM;

/// The stretches of text that words may share: a sentence or two, and a paragraph.
const STRETCH_BYTES: [u32; 2] = [250, 700];
/// Room for an article, an ending or punctuation that the query lacks.
const SLACK_BYTES: u32 = 4;
/// Room for punctuation and indentation, between words that are known to be neighbours somewhere.
const PAIR_SLACK_BYTES: u32 = 24;
/// Room for punctuation or diacritics inside a phrase in quotes.
const QUOTED_SLACK_BYTES: u32 = 10;
/// A word with less than this share of the rarest word's rarity is everywhere, and marks no stretch.
const NEGLIGIBLE: f32 = 0.15;

/// For each word of the query, its offsets in one page.
#[derive(Clone)]
pub(super) struct Places {
    pub title: Vec<Vec<u32>>,
    pub body: Vec<Vec<u32>>,
    /// Each section's start and the end of its heading, and then the end of the text.
    sections: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    start: u32,
    /// The rarities of the different words in it, beyond the rarest.
    company: f32,
}

impl Places {
    /// The places in each of these pages.
    pub fn find(
        index: &Snapshot,
        words: &[Sought],
        pages: impl Iterator<Item = u32>,
    ) -> Result<Vec<Self>> {
        let mut pages: Vec<_> = pages.map(|page| &index.pages[page as usize]).enumerate().collect();
        pages.sort_unstable_by_key(|(_, page)| page.text);
        let none = vec![Vec::new(); words.len()];
        let mut found =
            vec![Self { title: none.clone(), body: none, sections: Vec::new() }; pages.len()];
        for pages in pages.chunk_by(|a, b| a.1.text.0 == b.1.text.0) {
            let segment = &index.texts[pages[0].1.text.0];
            each_positions(segment, (FIELDS.sections, OFFSET_TERM), pages, |at, offsets| {
                found[at].sections = offsets.to_vec()
            })?;
            for (number, word) in words.iter().enumerate() {
                for (stem, stemmers) in &word.stems {
                    let pages: Vec<_> = pages
                        .iter()
                        .copied()
                        .filter(|(_, it)| it.stemmer.bit() & stemmers != 0)
                        .collect();
                    each_positions(segment, (FIELDS.title, stem), &pages, |at, new| {
                        merge(&mut found[at].title[number], new)
                    })?;
                    each_positions(segment, (FIELDS.body, stem), &pages, |at, new| {
                        merge(&mut found[at].body[number], new)
                    })?;
                }
            }
        }
        Ok(found)
    }

    /// The bytes of the section that holds an offset, and the end of its heading.
    pub fn section_at(&self, offset: u32) -> (Range<u32>, u32) {
        let (sections, text_end) = self.sections.as_chunks::<2>();
        let next = sections.partition_point(|&[start, _]| start <= offset);
        let end = sections.get(next).map(|[start, _]| start).or(text_end.first());
        let [start, heading_end] = next.checked_sub(1).map_or([0, 0], |at| sections[at]);
        (start..end.map_or(u32::MAX, |&end| end.max(offset + 1)), heading_end)
    }

    /// Whether the title or the text has all the words in a row.
    pub fn has_phrase(&self, words: &[Sought]) -> bool {
        let order = in_order(words);
        [&self.title, &self.body]
            .iter()
            .any(|places| phrases(places, &order, QUOTED_SLACK_BYTES) > 0)
    }

    /// How many times the text has all the words in a row.
    pub fn repeats(&self, words: &[Sought]) -> usize {
        phrases(&self.body, &in_order(words), SLACK_BYTES)
    }

    /// The page's score for having the words near together.
    pub fn proximity(&self, words: &[Sought], has_every_pair: bool) -> f32 {
        let order = in_order(words);
        let pair = |pair: &[(u32, usize)]| {
            let ((from, first), (to, second)) = (pair[0], pair[1]);
            let follows = |places: &[Vec<u32>]| follows(&places[first], &places[second], to - from);
            let (title, body) = (follows(&self.title), follows(&self.body));
            let rarity = (words[first].rarity * words[second].rarity).sqrt();
            rarity * (WEIGHTS.in_order * title.max(body) + WEIGHTS.in_order_in_title * title)
        };
        let [in_body, in_title] =
            [&self.body, &self.title].map(|it| stretches(it, words, STRETCH_BYTES));
        let [sentence, paragraph] = [0, 1].map(|at| in_body[at].company.max(in_title[at].company));
        let together = WEIGHTS.in_sentence * sentence + WEIGHTS.in_paragraph * paragraph;
        let (worth, slack) = if has_every_pair {
            (WEIGHTS.same_phrase, PAIR_SLACK_BYTES)
        } else {
            (WEIGHTS.like_phrase, SLACK_BYTES)
        };
        let is_quoted = order.len() > 2 && phrases(&self.body, &order, slack) > 0;
        let quoted: f32 = words.iter().filter(|_| is_quoted).map(|word| word.rarity).sum();
        order.windows(2).map(pair).sum::<f32>() + worth * quoted + together
    }

    /// The start of the first stretch within a part of the main text that has the most of the query.
    pub fn best_stretch(&self, words: &[Sought], part: Range<u32>, bytes: u32) -> u32 {
        let within =
            |offsets: &Vec<u32>| offsets.iter().copied().filter(|at| part.contains(at)).collect();
        let mut places: Vec<Vec<u32>> = self.body.iter().map(within).collect();
        // The title is shown above the snippet, so the snippet goes to the words that the title lacks.
        if places
            .iter()
            .zip(&self.title)
            .any(|(in_part, in_title)| !in_part.is_empty() && in_title.is_empty())
        {
            places
                .iter_mut()
                .zip(&self.title)
                .filter(|(_, in_title)| !in_title.is_empty())
                .for_each(|(in_part, _)| in_part.clear());
        }
        stretches(&places, words, [bytes])[0].start
    }
}

/// Gives a term's positions in each of these pages, which are of one segment and in its order.
fn each_positions(
    segment: &Segment,
    (field, term): (Field, &str),
    pages: &[(usize, &Page)],
    mut found: impl FnMut(usize, &[u32]),
) -> Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    let (terms, term) = (segment.reader.inverted_index(field)?, Term::from_field_text(field, term));
    let postings = terms.read_postings(&term, IndexRecordOption::WithFreqsAndPositions);
    let Some(mut postings) = postings.map_err(SearchError::index)? else { return Ok(()) };
    let mut positions = Vec::new();
    for &(at, page) in pages {
        let doc = page.text.1;
        if postings.doc() <= doc && postings.seek(doc) == doc {
            postings.positions(&mut positions);
            found(at, &positions);
        }
    }
    Ok(())
}

fn merge(offsets: &mut Vec<u32>, new: &[u32]) {
    offsets.extend(new);
    offsets.sort();
}

/// The offset in the query and the number of each word, in the query's order.
fn in_order(words: &[Sought]) -> Vec<(u32, usize)> {
    let mut order: Vec<(u32, usize)> = (words.iter().enumerate())
        .flat_map(|(number, word)| word.offsets.iter().map(move |&offset| (offset, number)))
        .collect();
    order.sort_unstable();
    order
}

/// 1 where the second word ever follows the first as closely as in the query, falling quickly with distance.
fn follows(first: &[u32], second: &[u32], in_query: u32) -> f32 {
    let (mut nearest, mut rest) = (u32::MAX, second);
    for &at in first {
        while rest.first().is_some_and(|&next| next <= at) {
            rest = &rest[1..];
        }
        let Some(next) = rest.first() else { break };
        nearest = nearest.min(next - at);
        if nearest <= in_query {
            break;
        }
    }
    ((in_query + SLACK_BYTES) as f32 / nearest as f32).min(1.0).powi(2)
}

/// How often the words, given by their offsets in the query and their numbers, follow each other closely.
fn phrases(places: &[Vec<u32>], order: &[(u32, usize)], slack: u32) -> usize {
    if order.is_empty() || places.iter().any(Vec::is_empty) {
        return 0;
    }
    let mut ends = places[order[0].1].clone();
    for pair in order.windows(2) {
        let (reach, mut next) =
            (pair[1].0 - pair[0].0 + slack, places[pair[1].1].iter().peekable());
        ends.retain_mut(|end| {
            while next.next_if(|&at| at <= end).is_some() {}
            match next.peek() {
                Some(&&at) if at - *end <= reach => {
                    *end = at;
                    true
                }
                _ => false,
            }
        });
    }
    ends.len()
}

/// The best stretch of each size.
fn stretches<const N: usize>(
    places: &[Vec<u32>],
    words: &[Sought],
    sizes: [u32; N],
) -> [Stretch; N] {
    let present = || places.iter().zip(words).enumerate().filter(|(_, (at, _))| !at.is_empty());
    let rarest = present().map(|(_, (_, word))| word.rarity).fold(0.0, f32::max);
    let (mut all, mut whole) = (Vec::new(), 0.0);
    for (number, (offsets, word)) in
        present().filter(|(_, (_, it))| it.rarity >= rarest * NEGLIGIBLE)
    {
        whole += f64::from(word.rarity);
        all.extend(offsets.iter().map(|&offset| (offset, number as u32)));
    }
    // The stable sort merges runs that are already in order.
    all.sort_by_key(|&(offset, _)| offset);
    sizes.map(|bytes| stretch(&all, words, whole, rarest, bytes))
}

/// `all` has the offset and the number of each word that marks a stretch, in order. `whole` is their rarities' sum.
fn stretch(all: &[(u32, u32)], words: &[Sought], whole: f64, rarest: f32, bytes: u32) -> Stretch {
    let (mut counts, mut first) = (vec![0u32; words.len()], 0);
    let (mut held, mut most, mut start) = (0.0, 0.0, 0);
    for &(offset, number) in all {
        while offset - all[first].0 > bytes {
            let leaving = all[first].1 as usize;
            counts[leaving] -= 1;
            held -= if counts[leaving] == 0 { f64::from(words[leaving].rarity) } else { 0.0 };
            first += 1;
        }
        let number = number as usize;
        held += if counts[number] == 0 { f64::from(words[number].rarity) } else { 0.0 };
        counts[number] += 1;
        if held > most * (1.0 + 1e-6) {
            (most, start) = (held, all[first].0);
            if most * (1.0 + 1e-6) >= whole {
                break;
            }
        }
    }
    Stretch { start, company: (most as f32 - rarest).max(0.0) }
}
