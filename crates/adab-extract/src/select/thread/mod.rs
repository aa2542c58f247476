//! Reads a thread as its posts, each whole, with its author's name and its date.
//!
//! One template makes every post, so the model's evidence on all of them tells which of its elements is the body. That
//! keeps a short reply, which alone looks like a label, and drops a member's panel, which may look like a list.

mod bodies;
mod byline;
mod repeats;

use std::iter::zip;
use std::ops::Range;

use super::rules::Verdict;
use crate::html::tree::Within;
use crate::html::{Attr, Tag};
use crate::metadata::Metadata;
use crate::outline::{Line, Outline};

/// Bodies that hold less of the prose that the model kept are only some of the posts.
const LEAST_SHARE: f32 = 0.6;
/// Between and after the posts, only prose that is likelier than this stays.
const SURE: f32 = 0.7;

struct Post {
    lines: Range<usize>,
    body: Range<usize>,
    byline: Vec<usize>,
}

/// Corrects the lines that the model has `kept`, given the probability of each.
pub(super) fn keep_posts(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    headline: Option<usize>,
    verdicts: &[Verdict],
    probabilities: &[f32],
    kept: &mut [bool],
) {
    let is_added = repeats::additions(outline);
    for (kept, is_added) in kept.iter_mut().zip(&is_added) {
        *kept &= !is_added;
    }
    // A reply may show the post that it answers, which says nothing of where the bodies are.
    let is_repeated = repeats::repeated(outline, kept);
    let is_ignored: Vec<bool> = zip(&is_added, &is_repeated).map(|(a, b)| a | b).collect();
    let is_evidence: Vec<bool> = zip(&*kept, &is_repeated).map(|(a, b)| a & !b).collect();
    let posts = bodies::candidates(outline, probabilities, &is_ignored)
        .iter()
        .map(|bodies| posts(outline, headline, bodies))
        .find(|posts| are_the_thread(outline, page, posts, &is_evidence))
        .unwrap_or_default();
    // The opening post, or the best answer, may have a template of its own.
    for at in posts.first().map_or(kept.len(), |first| first.lines.start)..kept.len() {
        kept[at] &= outline.lines[at].is_prose() && probabilities[at] > SURE;
    }
    for post in &posts {
        kept[post.lines.clone()].fill(false);
    }
    for Post { body, .. } in &posts {
        for at in body.clone() {
            let line = &outline.lines[at];
            let is_last_of_many = at > body.start && at + 1 == body.end;
            let is_the_forum_s = is_added[at]
                || is_control(outline, line)
                || (is_last_of_many && byline::notes_an_edit(outline, line));
            kept[at] = verdicts[at] != Verdict::Excluded && !is_the_forum_s;
        }
    }
    repeats::drop_quoted_posts(outline, kept);
    for post in posts {
        if kept[post.body].contains(&true) {
            post.byline.into_iter().for_each(|line| kept[line] = true);
        }
    }
}

/// The posts with these bodies, of which there are at least two.
fn posts(outline: &Outline<'_>, headline: Option<usize>, bodies: &[usize]) -> Vec<Post> {
    // A sidebar that comes before the thread may be marked up as a post.
    let above = bodies.partition_point(|&body| Some(outline.lines_of(body).end) <= headline);
    let bodies = if above * 2 + 1 < bodies.len() { &bodies[above..] } else { bodies };
    let post = |at: usize| {
        let (lines, body) = (lines_of_post(outline, bodies, at), outline.lines_of(bodies[at]));
        Post { byline: byline::of(outline, lines.clone(), body.clone()), lines, body }
    };
    (0..bodies.len()).map(post).collect()
}

/// The lines of the widest element that holds a body and no earlier one, up to the next body.
fn lines_of_post(outline: &Outline<'_>, bodies: &[usize], at: usize) -> Range<usize> {
    // The first post has no earlier one, and is set apart from the second.
    let other = bodies[if at == 0 { 1 } else { at - 1 }];
    let own = outline.lineage(bodies[at]).take_while(|&it| !outline.contains(it, other));
    let lines = outline.lines_of(own.last().unwrap_or(bodies[at]));
    // A table may have one row for the heading of each post, and the next for its body.
    let start = match lines == outline.lines_of(bodies[at]) {
        true if at > 0 => outline.lines_of(other).end,
        true => lines.start.saturating_sub(1),
        false => lines.start,
    };
    let next = bodies.get(at + 1).map_or(usize::MAX, |&next| outline.lines_of(next).start);
    start..lines.end.min(next)
}

/// The sections of a form or of an essay are alike too, but have no bylines. The rows of a forum's index have them,
/// under headings that lead elsewhere.
fn are_the_thread(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    posts: &[Post],
    is_evidence: &[bool],
) -> bool {
    let weight = |at: usize| {
        let line = &outline.lines[at];
        u32::from(is_evidence[at]) * if line.is_prose() { line.counts.weight } else { 1 }
    };
    let inside: u32 = posts.iter().flat_map(|post| post.body.clone()).map(weight).sum();
    let all: u32 = (posts[0].body.start..is_evidence.len()).map(weight).sum();
    let is_teaser = |post: &Post| {
        let above = &outline.lines[post.lines.start.min(post.body.start)..post.body.start];
        above.iter().any(|line| page.heads_a_teaser(outline, line))
    };
    let signed = posts.iter().filter(|post| !post.byline.is_empty() && !is_teaser(post)).count();
    inside as f32 >= all as f32 * LEAST_SHARE && signed * 4 >= posts.len() * 3
}

/// Whether it is hidden, or is a link that only a script acts on, such as "Click to expand".
fn is_control(outline: &Outline<'_>, line: &Line) -> bool {
    let element = &outline.elements[line.element];
    let leads_nowhere = || {
        let href = outline.raw(element, Attr::Href).unwrap_or("#");
        href == "#" || href.starts_with("javascript:")
    };
    line.within.contains(Within::MUTED) || (element.tag == Tag::A && leads_nowhere())
}
