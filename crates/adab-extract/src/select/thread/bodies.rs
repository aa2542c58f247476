//! Finds the elements that may hold what a thread's members wrote.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::html::tree::{Element, Within};
use crate::html::{Attr, Tag};
use crate::marks;
use crate::outline::Outline;
use crate::select::Sums;

/// What each line costs, so that a member's panel of short lines weighs against the element around it.
const COST_OF_A_LINE: f32 = 3.0;
/// The model knows a forum's labels in few languages.
const TRUST_IN_SHORT_LINES: f32 = 0.25;
/// A line that is likelier than this to be main text speaks for the element that holds it.
const EVEN_PROBABILITY: f32 = 0.5;
/// How much of the posts' score their bodies must have.
const LEAST_SHARE: f32 = 0.5;
const MAX_CANDIDATES: usize = 24;

/// Elements that one template made, none inside another.
#[derive(Default)]
struct Kind {
    elements: Vec<usize>,
    score: f32,
    /// Whether any of their lines is likely to be main text. Short replies alone have a score below zero.
    has_text: bool,
}

/// Lists of two or more elements of one kind. Those that hold the most main text and the least else come first.
///
/// A line that `is_ignored` counts for nothing.
pub(super) fn candidates(
    outline: &Outline<'_>,
    probabilities: &[f32],
    is_ignored: &[bool],
) -> Vec<Vec<usize>> {
    let mut kinds = kinds(outline, probabilities, is_ignored);
    kinds.retain(|kind| kind.elements.len() >= 2 && kind.has_text);
    kinds.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| b.elements.cmp(&a.elements)));
    // Every post has a body, and only some have a signature or an attachment beside it.
    let is_one_in_each = |inner: &Kind, outer: &Kind| {
        let mut pairs = outer.elements.iter().zip(&inner.elements);
        inner.elements.len() == outer.elements.len()
            && pairs.all(|(&outer, &inner)| outline.contains(outer, inner))
    };
    let innermost = |kind: &Kind| {
        let near = kinds.iter().take_while(|it| it.score >= kind.score * LEAST_SHARE);
        let body = near.fold(kind, |outer, it| if is_one_in_each(it, outer) { it } else { outer });
        body.elements.clone()
    };
    kinds.iter().take(MAX_CANDIDATES).map(innermost).collect()
}

fn kinds(outline: &Outline<'_>, probabilities: &[f32], is_ignored: &[bool]) -> Vec<Kind> {
    let mut scores = vec![0.0];
    for (at, (line, probability)) in outline.lines.iter().zip(probabilities).enumerate() {
        let gain = line.counts.weight as f32 * (probability - EVEN_PROBABILITY);
        let trust = if line.is_prose() { 1.0 } else { TRUST_IN_SHORT_LINES };
        scores.push(scores[at] + if is_ignored[at] { 0.0 } else { gain * trust - COST_OF_A_LINE });
    }
    let likely = Sums::new(probabilities.iter().map(|&it| u32::from(it > EVEN_PROBABILITY)));
    let mut keys = vec![0u32; outline.elements.len()];
    let mut kinds: HashMap<u32, Kind> = HashMap::default();
    for (at, element) in outline.elements.iter().enumerate().skip(1) {
        // An element without a class is known by where it is, and by the start of an id such as `post_message_7`.
        keys[at] = match element.has(Attr::Class) {
            true => element.kind,
            false => {
                let id = outline.raw(element, Attr::Id).and_then(|id| marks::words(id).next());
                FixedState::default().hash_one((keys[element.parent], element.kind, id)) as u32
            }
        };
        let lines = outline.lines_of(at);
        if may_be_body(outline, element) && is_ignored[lines.clone()].contains(&false) {
            let kind = kinds.entry(keys[at]).or_default();
            if kind.elements.last().is_none_or(|&last| !outline.contains(last, at)) {
                kind.elements.push(at);
                kind.has_text |= likely.of(lines.clone()) > 0;
                kind.score += scores[lines.end] - scores[lines.start];
            }
        }
    }
    kinds.into_values().collect()
}

fn may_be_body(outline: &Outline<'_>, element: &Element) -> bool {
    let is_part_of_a_text = element.within.intersects(Within::HEADING | Within::CODE)
        || matches!(element.tag, Tag::P | Tag::A)
        || (!element.has(Attr::Class) && !matches!(element.tag, Tag::Div | Tag::Td));
    let starts_line = |run: usize| {
        run == outline.runs.len() || outline.lines[outline.line_of(run)].runs.start == run
    };
    !is_part_of_a_text
        && !element.runs.is_empty()
        && starts_line(element.runs.start)
        && starts_line(element.runs.end)
}
