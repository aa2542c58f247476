//! Scores every page that has any of the query's words: BM25 in each field, one word at a time.

use tantivy::Term;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::{Field, IndexRecordOption};

use super::Factor;
use super::snapshot::{Segment, Snapshot};
use super::terms::Sought;
use crate::error::{Result, SearchError};
use crate::schema::FIELDS;

/// The parts of a text score, in the order that [`Factor`] declares them.
pub(super) const FACTORS: [Factor; 5] =
    [Factor::Title, Factor::Headings, Factor::Body, Factor::Anchors, Factor::Url];

/// BM25's k1: how soon repeats of a word stop counting.
const SATURATION: f32 = 0.8;

/// A field, as it is scored.
struct Source<'a> {
    field: Field,
    factor: Factor,
    segments: &'a [Segment],
    weight: f32,
    /// The frequency that earns half the weight, for each of tantivy's 256 classes of length.
    half: [f32; 256],
}

#[derive(Clone, Copy, Default)]
struct Tally {
    fields: [f32; 5],
    /// The rarities of the words that the page has.
    covered: f32,
}

/// What is looked up for every posting. It is small, so that all pages' marks stay in the cache.
struct Mark {
    stemmer: u32,
    /// The last word that the page was found to have, from 1.
    last_word: u32,
}

fn sources(index: &Snapshot) -> Result<Vec<Source<'_>>> {
    // The last two numbers are the field's weight, and BM25's b: how much its length counts against it.
    let table = [
        (FIELDS.title, Factor::Title, &index.texts, 0.4, 0.9),
        (FIELDS.spelling, Factor::Title, &index.texts, 0.4, 0.9),
        (FIELDS.headings, Factor::Headings, &index.texts, 0.1, 0.75),
        (FIELDS.body, Factor::Body, &index.texts, 1.0, 0.85),
        (FIELDS.anchors, Factor::Anchors, &index.cards, 0.15, 0.5),
        (FIELDS.address, Factor::Url, &index.texts, 0.1, 0.75),
    ];
    let source = |(field, factor, segments, weight, b): (_, _, _, f32, f32)| {
        let segments: &[Segment] = Vec::as_slice(segments);
        let mut words = 0;
        for segment in segments {
            words += segment.reader.inverted_index(field)?.total_num_tokens();
        }
        let average = (words as f32 / index.pages.len().max(1) as f32).max(1.0);
        let half = std::array::from_fn(|class| {
            let length = FieldNormReader::id_to_fieldnorm(class as u8) as f32;
            SATURATION * (1.0 - b + b * length / average)
        });
        Ok(Source { field, factor, segments, weight, half })
    };
    table.into_iter().map(source).collect()
}

/// Each matching page's number and its score by [`FACTORS`]. It also sets the words' rarities.
pub(super) fn scores(
    index: &Snapshot,
    words: &mut [Sought],
) -> Result<impl Iterator<Item = (u32, [f32; 5])> + use<>> {
    let sources = sources(index)?;
    let mut tallies = vec![Tally::default(); index.pages.len()];
    let mut marks: Vec<Mark> =
        index.pages.iter().map(|page| Mark { stemmer: page.stemmer.bit(), last_word: 0 }).collect();
    let (mut gains, mut having) = (Vec::new(), Vec::new());
    for (word, number) in words.iter_mut().zip(1..) {
        for source in &sources {
            let unstemmed = [(word.spelling.clone(), u32::MAX)];
            let stems = if source.field == FIELDS.spelling { &unstemmed } else { &word.stems[..] };
            for (stem, stemmers) in stems {
                source.each_page(stem, |page, gain| {
                    if let Some(mark) =
                        marks.get_mut(page as usize).filter(|mark| mark.stemmer & stemmers != 0)
                    {
                        gains.push((page, source.factor, gain));
                        if std::mem::replace(&mut mark.last_word, number) != number {
                            having.push(page);
                        }
                    }
                })?;
            }
        }
        if !having.is_empty() {
            let (all, some) = (index.pages.len() as f32, having.len() as f32);
            word.rarity = ((all - some + 0.5) / (some + 0.5)).ln_1p();
        }
        having.drain(..).for_each(|page| tallies[page as usize].covered += word.rarity);
        for (page, factor, gain) in gains.drain(..) {
            tallies[page as usize].fields[factor as usize] += word.rarity * gain;
        }
    }
    // One word in every field must not beat all the words in one.
    let whole: f32 = words.iter().map(|word| word.rarity).sum();
    let matching = (0..).zip(tallies).zip(marks).filter(|(_, mark)| mark.last_word > 0);
    Ok(matching.map(move |((page, tally), _)| {
        (page, tally.fields.map(|score| score * (tally.covered / whole).powi(2)))
    }))
}

impl Source<'_> {
    fn each_page(&self, term: &str, mut found: impl FnMut(u32, f32)) -> Result<()> {
        let term = Term::from_field_text(self.field, term);
        for Segment { reader, pages, .. } in self.segments {
            let postings = reader.inverted_index(self.field)?;
            let postings = postings.read_block_postings(&term, IndexRecordOption::WithFreqs);
            let Some(mut block) = postings.map_err(SearchError::index)? else { continue };
            let lengths = reader.get_fieldnorms_reader(self.field)?;
            while !block.docs().is_empty() {
                for (&doc, &count) in block.docs().iter().zip(block.freqs()) {
                    let (count, half) =
                        (count as f32, self.half[usize::from(lengths.fieldnorm_id(doc))]);
                    found(pages[doc as usize], self.weight * count / (count + half));
                }
                block.advance();
            }
        }
        Ok(())
    }
}
