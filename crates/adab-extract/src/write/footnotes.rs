//! Pairs the marks of footnotes with their notes.

use std::cell::LazyCell;

use foldhash::HashMap;

use crate::html::tree::Within;
use crate::html::{Attr, Tag};
use crate::outline::Outline;

/// A longer target is a part of the page, and no note.
const MAX_NOTE_LINES: usize = 12;

#[derive(Default)]
pub(super) struct Footnotes {
    /// For each link that marks a footnote, what is written in its place.
    marks: HashMap<usize, String>,
    /// For each line of a note, the note's number, and whether the line is its first.
    lines: HashMap<usize, (usize, bool)>,
}

impl Footnotes {
    /// In Markdown, the notes of the text are kept with it. In plain text, a mark goes if its note does.
    pub fn find(outline: &Outline<'_>, kept: &mut [bool], is_markdown: bool) -> Self {
        let targets = LazyCell::new(|| targets(outline));
        let mut footnotes = Footnotes::default();
        let mut count = 0;
        for (at, link) in outline.elements.iter().enumerate().filter(|(_, it)| it.tag == Tag::A) {
            let Some(line) = outline.lines_of(at).next().filter(|&line| kept[line]) else {
                continue;
            };
            let Some((label, fragment)) = mark_of(outline, at) else { continue };
            let Some(&target) = targets.get(fragment) else { continue };
            let target_runs = &outline.elements[target].runs;
            if target_runs.start < link.runs.end || target_runs.start == outline.runs.len() {
                continue;
            }
            let first = outline.line_of(target_runs.start);
            let note = first..outline.lines_of(target).end.max(first + 1);
            if first == line || note.len() > MAX_NOTE_LINES || outline.lines[first].is_heading() {
                continue;
            }
            if !footnotes.lines.contains_key(&first) {
                count += 1;
                footnotes.lines.extend(note.clone().map(|line| (line, (count, line == first))));
            }
            let mark = if is_markdown {
                kept[note].fill(true);
                format!("[^{}]", footnotes.lines[&first].0)
            } else if kept[first] {
                format!("[{label}]")
            } else {
                String::new()
            };
            footnotes.marks.insert(at, mark);
        }
        footnotes
    }

    pub fn mark(&self, link: usize) -> Option<String> {
        self.marks.get(&link).cloned()
    }

    pub fn covers(&self, line: usize) -> bool {
        self.lines.contains_key(&line)
    }

    /// The number of the note that starts on a line.
    pub fn defined_at(&self, line: usize) -> Option<usize> {
        self.lines.get(&line).and_then(|&(number, is_first)| is_first.then_some(number))
    }
}

/// The label and the fragment of a link that looks like the mark of a footnote.
fn mark_of<'a>(outline: &Outline<'a>, at: usize) -> Option<(String, &'a str)> {
    let link = &outline.elements[at];
    let runs = &outline.runs[link.runs.clone()];
    if runs.len() > 3 || runs.iter().any(|run| run.counts.weight > 8) {
        return None;
    }
    let (_, fragment) = outline.raw(link, Attr::Href)?.split_once('#')?;
    let text = outline.excerpt(link.runs.clone(), 16);
    let label = text.trim_matches(['[', ']', '(', ')', ' ']);
    let is_raised = outline.within(&runs[0]).contains(Within::SUPERSCRIPT);
    let is_named = ["fn", "ftn", "note", "FOOT"].iter().any(|word| fragment.contains(word));
    let is_number = label.chars().all(|c| c.is_numeric() || "*†‡".contains(c));
    (is_raised || (is_number && (is_named || text.starts_with('['))))
        .then(|| (label.to_owned(), fragment))
}

/// The element that each fragment leads to.
fn targets<'a>(outline: &Outline<'a>) -> HashMap<&'a str, usize> {
    let mut targets = HashMap::default();
    for (at, element) in outline.elements.iter().enumerate().rev() {
        targets.extend(super::sections::anchor_of(outline, element).map(|anchor| (anchor, at)));
    }
    targets
}
