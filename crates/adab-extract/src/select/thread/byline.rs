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
/// A line with one of these has the date of something else: of joining, of an edit, or in the thread's title.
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

/// The line with the author's name, unless that with the date has it too, and the line with the date.
pub(super) fn of(outline: &Outline<'_>, post: Range<usize>, body: Range<usize>) -> Vec<usize> {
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
    let is_other = || {
        let text = outline.text_of(line, 200).to_lowercase();
        OF_OTHER_DATES.iter().any(|word| text.contains(word))
    };
    // A member's panel lists its facts as definitions.
    outline.elements[line.block].tag != Tag::Dd && thread::is_date(outline, line) && !is_other()
}

/// Whether it is the forum's note of when a post was last changed.
pub(super) fn notes_an_edit(outline: &Outline<'_>, line: &Line) -> bool {
    let is_note = || {
        let text = outline.text_of(line, 200).to_lowercase();
        ["last edit", "آخر تعديل", "التعديل الأخير"].iter().any(|words| text.starts_with(words))
            || (text.starts_with("edited ") && text.contains(" by "))
    };
    thread::is_date(outline, line) && is_note()
}
