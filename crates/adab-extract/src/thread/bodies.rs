//! Finds the elements that may hold what a thread's members wrote.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{byline, repeats};
use crate::html::tree::{Element, Within};
use crate::html::{Attr, Tag};
use crate::marks::{self, Marks};
use crate::outline::Outline;
use crate::select::Sums;

/// What a name, a date or a label costs the element that holds it.
const COST_OF_A_LABEL: i64 = 5;
const MAX_CANDIDATES: usize = 24;
const FURNITURE: Marks = Marks::NAV_TAG
    .union(Marks::FOOTER_TAG)
    .union(Marks::DIALOG)
    .union(Marks::POPUP)
    .union(Marks::CONSENT);

/// For any range of lines, how much people wrote there and how much the template did.
pub(super) struct Texts {
    /// The weight of the text that is said once, outside links, bylines and furniture.
    own: Sums,
    /// The part of that which is prose.
    pub prose: Sums,
    labels: Sums,
    /// How many lines the forum adds to the posts.
    added: Sums,
}

/// The elements that one part of a template made. None of them is inside another.
#[derive(Default)]
struct Kind {
    elements: Vec<usize>,
    /// How many of them have text of their own.
    written: usize,
    own: u32,
    score: i64,
}

impl Texts {
    pub fn of(outline: &Outline<'_>, is_added: &[bool]) -> Self {
        let lines = &outline.lines;
        let is_repeated = repeats::repeated(outline, &vec![true; lines.len()]);
        let mut is_label = repeats::labels(outline);
        for (at, line) in lines.iter().enumerate() {
            is_label[at] |= byline::is_name(outline, line) || byline::is_date(outline, line);
        }
        for (at, element) in outline.elements.iter().enumerate() {
            // A class such as `modal-open` may be on the wrapper of the whole page.
            let span = outline.lines_of(at);
            if element.marks.intersects(FURNITURE)
                && element.tag.is_block()
                && span.len() * 10 < lines.len() * 9
            {
                is_label[span].fill(true);
            }
        }
        let own = |at: usize| match is_added[at] || is_repeated[at] || is_label[at] {
            true => 0,
            false => lines[at].counts.weight - lines[at].linked,
        };
        let sums = |value: &dyn Fn(usize) -> u32| Sums::new((0..lines.len()).map(value));
        Texts {
            own: sums(&own),
            prose: sums(&|at| if lines[at].is_prose() { own(at) } else { 0 }),
            labels: sums(&|at| u32::from(is_label[at] && !is_added[at])),
            added: sums(&|at| u32::from(is_added[at])),
        }
    }

    /// How much of the page's prose these elements hold. A page without any counts its other text.
    pub fn share_in(&self, outline: &Outline<'_>, elements: &[usize]) -> f32 {
        let text = if self.prose.total() > 0 { &self.prose } else { &self.own };
        let inside: u32 = elements.iter().map(|&at| text.of(outline.lines_of(at))).sum();
        inside as f32 / text.total().max(1) as f32
    }
}

/// Lists of two or more elements of one kind. Those that hold the most text and the fewest labels come first.
pub(super) fn candidates(outline: &Outline<'_>, texts: &Texts) -> Vec<Vec<usize>> {
    let mut kinds = kinds(outline, texts);
    kinds.retain(|kind| kind.written >= 2);
    kinds.sort_by(|a, b| b.score.cmp(&a.score).then_with(|| b.elements.cmp(&a.elements)));
    // Every post has a body, and only some have a signature or an attachment beside it.
    let is_body_of = |inner: &Kind, outer: &Kind| {
        let mut pairs = outer.elements.iter().zip(&inner.elements);
        inner.elements.len() == outer.elements.len()
            && pairs.all(|(&outer, &inner)| outline.contains(outer, inner))
    };
    let innermost = |kind: &Kind| {
        let large = kinds.iter().filter(|it| it.own >= kind.own / 2);
        let body = large.fold(kind, |outer, it| if is_body_of(it, outer) { it } else { outer });
        body.elements.clone()
    };
    let are_bodies = |elements: &Vec<usize>| {
        elements.iter().filter(|&&at| opens_with_a_heading(outline, at)).count() * 2
            <= elements.len()
    };
    kinds.iter().take(MAX_CANDIDATES).map(innermost).filter(are_bodies).collect()
}

/// Whether its first line is a link or a date. A whole post or a row of a forum's index opens so, and a body does not.
fn opens_with_a_heading(outline: &Outline<'_>, element: usize) -> bool {
    let line = &outline.lines[outline.lines_of(element).start];
    let is_quoted = repeats::quotation_around(outline, line).is_some_and(|at| at > element);
    let is_typed =
        ["@", "http"].iter().any(|it| outline.runs[line.runs.start].text.starts_with(it));
    (line.linked * 2 > line.counts.weight || byline::is_date(outline, line))
        && !is_quoted
        && !is_typed
}

fn kinds(outline: &Outline<'_>, texts: &Texts) -> Vec<Kind> {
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
        if may_be_body(outline, element) && (texts.added.of(lines.clone()) as usize) < lines.len() {
            let kind = kinds.entry(keys[at]).or_default();
            if kind.elements.last().is_none_or(|&last| !outline.contains(last, at)) {
                let (own, labels) = (texts.own.of(lines.clone()), texts.labels.of(lines));
                kind.elements.push(at);
                kind.written += usize::from(own > 0);
                kind.own += own;
                kind.score += i64::from(own) - COST_OF_A_LABEL * i64::from(labels);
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
