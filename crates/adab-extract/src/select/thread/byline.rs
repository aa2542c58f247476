//! Finds who wrote a post and when, among the ranks, counts and buttons around it.

use std::ops::Range;

use crate::html::Tag;
use crate::html::tree::Within;
use crate::marks::Marks;
use crate::metadata::thread;
use crate::outline::{Line, Outline};

const NAME_WEIGHT: u32 = 40;
/// How many lines on each side of the body are read.
const REACH: usize = 40;
/// A date with one of these is about the member.
const OF_MEMBERS: [&str; 8] =
    ["join", "regist", "since", "seen", "last ", "التسجيل", "نضم", "الاشتراك"];
const OF_EDITS: [&str; 3] = ["edited", "modified", "تعديل"];

/// The line with the author's name, unless that with the date has it too, and the line with the date.
pub(super) fn of(outline: &Outline<'_>, post: Range<usize>, body: Range<usize>) -> Vec<usize> {
    let before = post.start.max(body.start.saturating_sub(REACH))..body.start;
    let after = body.end..post.end.min(body.end + REACH);
    let line = |at: usize| &outline.lines[at];
    let name = before.clone().chain(after.clone()).find(|&at| is_name(outline, line(at)));
    // A member's panel, with the day on which they joined, comes before the post's own heading.
    let date = before.rev().chain(after).find(|&at| is_own_date(outline, line(at)));
    let is_repeated = |&name: &usize| {
        let text = |at: usize| outline.text_of(line(at), 200);
        date.is_some_and(|date| text(date).contains(&text(name)))
    };
    name.filter(|name| !is_repeated(name)).into_iter().chain(date).collect()
}

fn is_name(outline: &Outline<'_>, line: &Line) -> bool {
    let weight = line.counts.weight;
    // A member without a picture is shown by a letter.
    (2..=NAME_WEIGHT).contains(&weight)
        && line.counts.digits < weight
        && !line.within.contains(Within::MUTED)
        && outline.runs[line.runs.clone()].iter().any(|run| {
            outline.lineage(run.element).take(3).any(|at| {
                let element = &outline.elements[at];
                outline.lines_of(at).len() == 1
                    && (thread::names_member(outline, element)
                        || element.marks.contains(Marks::AUTHOR))
            })
        })
}

fn is_own_date(outline: &Outline<'_>, line: &Line) -> bool {
    // A member's panel lists its facts as definitions.
    outline.elements[line.block].tag != Tag::Dd
        && thread::is_date(outline, line)
        && !says(outline, line, &OF_MEMBERS)
        && !says(outline, line, &OF_EDITS)
        && !says(outline, line, &["re: ", "رد: "])
}

/// Whether it is the forum's note of when a post was last changed.
pub(super) fn notes_an_edit(outline: &Outline<'_>, line: &Line) -> bool {
    thread::is_date(outline, line) && says(outline, line, &OF_EDITS)
}

fn says(outline: &Outline<'_>, line: &Line, words: &[&str]) -> bool {
    let text = outline.text_of(line, 200).to_lowercase();
    words.iter().any(|word| text.contains(word))
}
