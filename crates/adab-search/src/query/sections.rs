//! Finds the section of a page that best answers a query, and scores it with BM25 as if it were a page.

use std::ops::Range;

use super::proximity::Places;
use super::terms::Sought;

/// BM25's k1 and b, and the length of a usual section.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.5;
const USUAL_BYTES: f32 = 1000.0;

/// How well a page's best section answers, by its text and by its heading.
#[derive(Clone, Debug, Default)]
pub(super) struct Best {
    /// Its bytes in the page's text.
    pub range: Range<u32>,
    pub body: f32,
    pub heading: f32,
}

impl Best {
    pub fn of(places: &Places, words: &[Sought]) -> Self {
        let whole: f32 = words.iter().map(|word| word.rarity).sum();
        let mut rests: Vec<&[u32]> = places.body.iter().map(Vec::as_slice).collect();
        let mut best = Self::default();
        while let Some(first) = rests.iter().filter_map(|rest| rest.first()).min() {
            let (range, heading_end) = places.section_at(*first);
            let length = (range.end - range.start) as f32;
            let half = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length / USUAL_BYTES);
            let (mut body, mut covered, mut in_heading, mut matched_bytes) = (0.0, 0.0, 0.0, 0);
            for ((rest, word), in_title) in rests.iter_mut().zip(words).zip(&places.title) {
                let (own, later) =
                    rest.split_at(rest.partition_point(|&at| at < range.end).min(rest.len()));
                *rest = later;
                let count = own.len() as f32;
                body += word.rarity * count / (count + half);
                // A section need not repeat what its page's title says.
                if !own.is_empty() || !in_title.is_empty() {
                    covered += word.rarity;
                }
                if own.first().is_some_and(|&at| at < heading_end) {
                    in_heading += word.rarity;
                    matched_bytes += word.spelling.len() + 1;
                }
            }
            // A heading counts by how much of the query it has, and by how much of it is the query.
            let fill = (matched_bytes as f32 / (heading_end - range.start + 1) as f32).min(1.0);
            let heading = in_heading * (in_heading / whole) * fill.sqrt();
            let coverage = (covered / whole).powi(2);
            let section = Self { range, body: body * coverage, heading: heading * coverage };
            if section.score() > best.score() {
                best = section;
            }
        }
        best
    }

    fn score(&self) -> f32 {
        self.body + self.heading
    }
}
