//! Keeps a thread's posts, each whole, with its author's name and its date.

use super::rules::Verdict;
use crate::html::tree::Within;
use crate::html::{Attr, Tag};
use crate::outline::{Line, Outline};
use crate::thread::{self, Post, Thread};

/// Between and after the posts, only prose that is likelier than this stays.
const SURE: f32 = 0.7;

/// Corrects the lines that the model has `kept`, given the probability of each.
pub(super) fn keep_posts(
    outline: &Outline<'_>,
    Thread { posts, is_added, .. }: &Thread,
    verdicts: &[Verdict],
    probabilities: &[f32],
    kept: &mut [bool],
) {
    // The opening post, or the best answer, may have a template of its own.
    for at in posts.first().map_or(kept.len(), |first| first.lines.start)..kept.len() {
        kept[at] &= outline.lines[at].is_prose() && probabilities[at] > SURE;
    }
    for post in posts {
        kept[post.lines.clone()].fill(false);
    }
    for body in posts.iter().map(|post| outline.lines_of(post.body)) {
        for at in body.clone() {
            let line = &outline.lines[at];
            let is_last_of_many = at > body.start && at + 1 == body.end;
            let is_note = is_last_of_many && thread::notes_an_edit(outline, line);
            kept[at] = verdicts[at] != Verdict::Excluded && !is_control(outline, line) && !is_note;
        }
    }
    for (kept, is_added) in kept.iter_mut().zip(is_added) {
        *kept &= !is_added;
    }
    thread::drop_quoted_posts(outline, kept);
    for post in posts {
        if kept[outline.lines_of(post.body)].contains(&true) {
            byline(outline, post).for_each(|line| kept[line] = true);
        }
    }
}

/// The line with the author's name, unless that with the date has it too, and the line with the date.
fn byline(outline: &Outline<'_>, post: &Post) -> impl Iterator<Item = usize> + use<> {
    let text = |at: usize| outline.text_of(&outline.lines[at], 200);
    let is_repeated =
        |&name: &usize| post.date.is_some_and(|date| text(date).contains(&text(name)));
    post.name.filter(|name| !is_repeated(name)).into_iter().chain(post.date)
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
