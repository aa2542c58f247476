//! What pages say about each other: PageRank, and the text of the links to each.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::attributes::AttributesByKey;

const DAMPING: f32 = 0.85;
const ROUNDS: usize = 20;
const MOST_TEXTS: usize = 1000;
const MOST_REPEATS: u32 = 4;

/// The links between indexed pages, which are numbered in the order of their attributes.
pub(super) struct Graph<'a> {
    ranks: Vec<f32>,
    /// For each page, the texts of the links to it, and how many pages use each.
    anchors: Vec<HashMap<&'a str, u32>>,
}

impl<'a> Graph<'a> {
    pub fn of(all_attributes: &'a AttributesByKey) -> Self {
        let pages: HashMap<u64, u32> = (all_attributes.values().zip(0..))
            .flat_map(|(attributes, page)| {
                attributes.targets.iter().map(move |&target| (target, page))
            })
            .collect();
        let mut anchors = vec![HashMap::default(); all_attributes.len()];
        let mut edges = Vec::with_capacity(all_attributes.len());
        for (attributes, from) in all_attributes.values().zip(0..) {
            let mut out = Vec::new();
            for link in attributes.reading.outlinks.iter() {
                let Some(&to) = pages.get(&link.target).filter(|&&to| to != from) else { continue };
                *anchors[to as usize].entry(link.text).or_default() += 1;
                out.extend((link.weight > 0).then_some((to, f32::from(link.weight))));
            }
            let total: f32 = out.iter().map(|(_, weight)| weight).sum();
            out.iter_mut().for_each(|(_, weight)| *weight *= DAMPING / total);
            edges.push(out);
        }
        Self { ranks: page_ranks(&edges), anchors }
    }

    /// From 0, for a page that nothing links to, towards 1.
    pub fn strength(&self, page: usize) -> f32 {
        let level = self.ranks[page].ln();
        level / (level + 2.0)
    }

    /// The commonest texts, each repeated by the logarithm of its count, so that a menu does not drown the rest.
    pub fn anchor_text(&self, page: usize) -> String {
        let mut texts: Vec<_> = self.anchors[page].iter().collect();
        texts.sort_unstable_by_key(|&(text, count)| (Reverse(count), text));
        let repeated = texts.into_iter().take(MOST_TEXTS).flat_map(|(&text, count)| {
            std::iter::repeat_n([text, "\n"], (count.ilog2() + 1).min(MOST_REPEATS) as usize)
        });
        repeated.flatten().collect()
    }
}

/// Scaled so that a page with no links to it has 1.
fn page_ranks(edges: &[Vec<(u32, f32)>]) -> Vec<f32> {
    (0..ROUNDS).fold(vec![1.0; edges.len()], |ranks, _| {
        let mut next = vec![1.0; edges.len()];
        for (out, rank) in edges.iter().zip(ranks) {
            out.iter().for_each(|&(to, share)| next[to as usize] += rank * share);
        }
        next
    })
}
