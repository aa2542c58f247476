//! Scores every page that has any of the query's words: BM25 in each field, one word at a time.

use adab_policy::Purpose;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::Field;

use super::Factor;
use super::snapshot::{Segment, Snapshot};
use super::terms::Sought;
use super::weights::WEIGHTS;
use crate::error::Result;
use crate::schema::FIELDS;

/// The parts of a text score, in the order that [`Factor`] declares them.
pub(super) const FACTORS: [Factor; 5] =
    [Factor::Title, Factor::Headings, Factor::Body, Factor::Anchors, Factor::Url];

/// BM25's k1: how soon repeats of a word stop counting.
const SATURATION: f32 = 1.4;

/// A field, as it is scored.
struct Source<'a> {
    field: Field,
    factor: Factor,
    segments: &'a [Segment],
    weight: f32,
    /// The frequency that earns half the weight, for each of tantivy's 256 classes of length.
    half: [f32; 256],
}

/// The query's words in every page.
pub(super) struct Relevance<'a> {
    index: &'a Snapshot,
    sources: Vec<Source<'a>>,
    /// By page, as is the next.
    scores: Vec<f32>,
    /// The rarities of the words that the page has.
    covered: Vec<f32>,
    /// Those of all the words.
    whole: f32,
}

fn sources(index: &Snapshot) -> Result<Vec<Source<'_>>> {
    // The last two numbers are the field's weight, and BM25's b: how much its length counts against it.
    let table = [
        (FIELDS.title, Factor::Title, WEIGHTS.title, 0.9),
        (FIELDS.spelling, Factor::Title, WEIGHTS.unstemmed_title, 0.9),
        (FIELDS.headings, Factor::Headings, WEIGHTS.headings, 0.75),
        (FIELDS.body, Factor::Body, WEIGHTS.body, 0.95),
        (FIELDS.anchors, Factor::Anchors, WEIGHTS.anchors, 0.5),
        (FIELDS.address, Factor::Url, WEIGHTS.url, 0.75),
    ];
    let source = |(field, factor, weight, b): (_, _, f32, f32)| {
        let segments = index.segments(field);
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

impl<'a> Relevance<'a> {
    /// It also sets the words' rarities.
    pub fn of(index: &'a Snapshot, words: &mut [Sought]) -> Result<Self> {
        let sources = sources(index)?;
        let [mut scores, mut covered, mut gains] = [(); 3].map(|()| vec![0.0; index.pages.len()]);
        for word in words.iter_mut() {
            for source in &sources {
                // A link may be on a page that refuses AI input, so there its words find nothing by themselves.
                let may_find = source.field != FIELDS.anchors || index.purpose == Purpose::Search;
                source.each_page(index, word, |page, gain| {
                    if may_find || gains[page] > 0.0 {
                        gains[page] += gain;
                    }
                })?;
            }
            word.rarity = index.rarity(gains.iter().filter(|&&gain| gain > 0.0).count());
            for ((gain, score), covered) in gains.iter_mut().zip(&mut scores).zip(&mut covered) {
                let rarity = if *gain > 0.0 { word.rarity } else { 0.0 };
                *score += rarity * (WEIGHTS.presence + std::mem::take(gain));
                *covered += rarity;
            }
        }
        let whole = words.iter().map(|word| word.rarity).sum();
        Ok(Self { index, sources, scores, covered, whole })
    }

    /// It is 0 where the page has none of the words.
    pub fn score(&self, page: usize) -> f32 {
        self.scores[page]
    }

    /// What a page keeps of its score, so that one word in every field does not beat all the words in one.
    pub fn coverage(&self, page: usize) -> f32 {
        if self.whole > 0.0 { (self.covered[page] / self.whole).powi(2) } else { 1.0 }
    }

    /// For each of these pages, the shares of its score by [`FACTORS`].
    pub fn shares(&self, words: &[Sought], pages: &[u32]) -> Result<Vec<[f32; 5]>> {
        let mut parts = vec![[0.0; 5]; self.scores.len()];
        for word in words {
            for source in &self.sources {
                source.each_page(self.index, word, |page, gain| {
                    parts[page][source.factor as usize] += word.rarity * gain;
                })?;
            }
        }
        let shares = |parts: [f32; 5]| {
            parts.map(|part| part / parts.iter().sum::<f32>().max(f32::MIN_POSITIVE))
        };
        Ok(pages.iter().map(|&page| shares(parts[page as usize])).collect())
    }
}

impl Source<'_> {
    /// Gives each page that has the word in this field, with what that gains it.
    fn each_page(
        &self,
        index: &Snapshot,
        word: &Sought,
        mut found: impl FnMut(usize, f32),
    ) -> Result<()> {
        let unstemmed = [(word.spelling.clone(), u32::MAX)];
        let stems = if self.field == FIELDS.spelling { &unstemmed } else { &word.stems[..] };
        stems.iter().try_for_each(|(stem, stemmers)| {
            self.each_posting(stem, |page, gain| {
                if index.stemmer_bits.get(page).is_some_and(|bit| bit & stemmers != 0) {
                    found(page, gain);
                }
            })
        })
    }

    fn each_posting(&self, term: &str, mut found: impl FnMut(usize, f32)) -> Result<()> {
        self.segments.iter().try_for_each(|segment| {
            let lengths = segment.reader.get_fieldnorms_reader(self.field)?;
            segment.each_posting(self.field, term, |page, doc, count| {
                let (count, half) =
                    (count as f32, self.half[usize::from(lengths.fieldnorm_id(doc))]);
                found(page, self.weight * count / (count + half));
            })
        })
    }
}
