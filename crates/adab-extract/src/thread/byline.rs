//! Finds who wrote a post and when, among the ranks, counts and buttons around it.

use std::ops::Range;

use super::names_member;
use crate::html::Tag;
use crate::html::tree::{Run, Within};
use crate::marks::Marks;
use crate::metadata::tells_when;
use crate::outline::{Line, Outline};

const NAME_WEIGHT: u32 = 40;
/// Enough for a name, a date and a time.
const DATE_WEIGHT: u32 = 70;
/// How many lines on each side of the body are read.
const REACH: usize = 40;
/// A date after one of these is that of something else: of joining, of an edit, or in the thread's title.
const OF_OTHER_DATES: [&str; 13] = [
    "join",
    "regist",
    "since",
    "seen",
    "last ",
    "edited",
    "modified",
    "re: ",
    "التسجيل",
    "نضم",
    "الاشتراك",
    "تعديل",
    "رد: ",
];

/// The line with the author's name, and the line with the date.
pub(super) fn of(
    outline: &Outline<'_>,
    post: Range<usize>,
    body: Range<usize>,
) -> (Option<usize>, Option<usize>) {
    let before = post.start.max(body.start.saturating_sub(REACH))..body.start;
    let after = body.end..post.end.min(body.end + REACH);
    let line = |at: usize| &outline.lines[at];
    // A member's panel, with the day on which they joined, comes before the post's own heading.
    let date = before.clone().rev().chain(after.clone()).find(|&at| is_own_date(outline, line(at)));
    // Below a post, whoever edited it is named before the date on which it was written.
    let below = after.start.max(date.unwrap_or(0))..after.end;
    // Above it, a reply may first show the post that it answers, with that one's author.
    let near = before.clone().rfind(|&at| line(at).is_prose()).unwrap_or(before.start)..before.end;
    let name = near.chain(before).chain(below).chain(after).find(|&at| is_name(outline, line(at)));
    (name, date)
}

pub(super) fn is_name(outline: &Outline<'_>, line: &Line) -> bool {
    let weight = line.counts.weight;
    // A member without a picture is shown by a letter.
    (2..=NAME_WEIGHT).contains(&weight)
        && line.counts.digits < weight
        && !line.within.contains(Within::MUTED)
        && outline.runs[line.runs.clone()].iter().any(|run| {
            outline.lineage(run.element).take(3).any(|at| {
                let element = &outline.elements[at];
                outline.lines_of(at).len() == 1
                    && (names_member(outline, element) || element.marks.contains(Marks::AUTHOR))
            })
        })
}

/// Whether a line says when something happened.
pub(super) fn is_date(outline: &Outline<'_>, line: &Line) -> bool {
    let is_time = |run: &Run<'_>| outline.elements[run.element].tag == Tag::Time;
    line.counts.weight <= DATE_WEIGHT
        && (outline.runs[line.runs.clone()].iter().any(is_time)
            || tells_when(&outline.text_of(line, 200)))
}

fn is_own_date(outline: &Outline<'_>, line: &Line) -> bool {
    let is_other = || {
        let text = outline.text_of(line, 200).to_lowercase();
        let label = text.split(char::is_numeric).next().unwrap_or_default();
        OF_OTHER_DATES.iter().any(|word| label.contains(word))
    };
    // A member's panel lists its facts as definitions.
    outline.elements[line.block].tag != Tag::Dd && is_date(outline, line) && !is_other()
}

/// Whether it is the forum's note of when a post was last changed.
pub(crate) fn notes_an_edit(outline: &Outline<'_>, line: &Line) -> bool {
    let is_note = || {
        let text = outline.text_of(line, 200).to_lowercase();
        ["last edit", "آخر تعديل", "التعديل الأخير"].iter().any(|words| text.starts_with(words))
            || (text.starts_with("edited ") && text.contains(" by "))
    };
    is_date(outline, line) && is_note()
}
