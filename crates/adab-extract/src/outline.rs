//! The page as a reader sees it: its text in lines, and how much of that each element holds.

use std::ops::{Deref, Range};

use crate::html::tree::{Gap, Tree, Within};
use crate::words::Counts;

/// A shorter line is little evidence of prose: it may be a label, a date or a menu item.
pub(crate) const PROSE_WEIGHT: u32 = 40;

pub(crate) struct Outline<'a> {
    tree: Tree<'a>,
    pub lines: Vec<Line>,
    /// For each run, the line that it is on.
    line_of_run: Vec<u32>,
}

/// A paragraph, a heading, a list item, a table row or a whole block of code.
pub(crate) struct Line {
    pub block: usize,
    /// The innermost element that holds all of it.
    pub element: usize,
    pub runs: Range<usize>,
    /// Its muted runs are not counted, unless it has no others.
    pub counts: Counts,
    /// The weight of its text that is in links.
    pub linked: u32,
    /// What all of its text is within.
    pub within: Within,
}

impl Line {
    pub fn is_prose(&self) -> bool {
        let weight = self.counts.weight;
        weight >= PROSE_WEIGHT && self.linked * 2 < weight && !self.is_heading()
    }

    pub fn is_heading(&self) -> bool {
        self.within.contains(Within::HEADING)
    }
}

impl<'a> Deref for Outline<'a> {
    type Target = Tree<'a>;

    fn deref(&self) -> &Tree<'a> {
        &self.tree
    }
}

impl<'a> Outline<'a> {
    pub fn new(tree: Tree<'a>) -> Self {
        let mut lines = Vec::with_capacity(tree.runs.len());
        let mut line_of_run = Vec::with_capacity(tree.runs.len());
        let is_same_line = |_: &_, next: &crate::html::tree::Run<'_>| match next.gap_before {
            Gap::Block => false,
            Gap::Break => tree.within(next).contains(Within::PREFORMATTED),
            _ => true,
        };
        for runs in tree.runs.chunk_by(is_same_line) {
            let start = line_of_run.len();
            line_of_run.resize(start + runs.len(), lines.len() as u32);
            lines.push(read_line(&tree, start..start + runs.len()));
        }
        Outline { tree, lines, line_of_run }
    }

    /// The lines that `kept` marks.
    pub fn kept(&self, kept: &[bool]) -> impl Iterator<Item = &Line> {
        self.lines.iter().zip(kept).filter(|(_, kept)| **kept).map(|(line, _)| line)
    }

    pub fn line_of(&self, run: usize) -> usize {
        self.line_of_run[run] as usize
    }

    /// The lines that an element has text on.
    pub fn lines_of(&self, element: usize) -> Range<usize> {
        let runs = &self.elements[element].runs;
        if runs.is_empty() {
            0..0
        } else {
            self.line_of(runs.start)..self.line_of(runs.end - 1) + 1
        }
    }

    /// A line's text, without the sign of a link to it.
    pub fn heading_text(&self, line: &Line) -> String {
        let text = self.text_of(line, 1000);
        let text = text.trim_matches(['§', '¶', '🔗', '\u{200B}', ' ']);
        text.trim_start_matches("# ").trim_end_matches(" #").to_owned()
    }

    /// The start of a line's text, of at most about `bytes`.
    pub fn text_of(&self, line: &Line, bytes: usize) -> String {
        let is_shown = |&run: &usize| {
            line.within.contains(Within::MUTED)
                || !self.within(&self.runs[run]).contains(Within::MUTED)
        };
        let start = line.runs.clone().find(is_shown).unwrap_or(line.runs.start);
        let last = line.runs.clone().rfind(is_shown).unwrap_or(start);
        self.excerpt(start..last + 1, bytes)
    }
}

fn read_line(tree: &Tree<'_>, range: Range<usize>) -> Line {
    let runs = &tree.runs[range.clone()];
    let is_muted = |run| tree.within(run).contains(Within::MUTED);
    let is_all_muted = runs.iter().all(is_muted);
    let mut line = Line {
        block: 0,
        element: 0,
        runs: range,
        counts: Counts::default(),
        linked: 0,
        within: Within::all(),
    };
    for run in runs.iter().filter(|run| is_all_muted || !is_muted(run)) {
        let within = tree.within(run);
        line.element = match line.within == Within::all() {
            true => run.element,
            false => {
                tree.lineage(line.element).find(|&at| tree.contains(at, run.element)).unwrap_or(0)
            }
        };
        line.within &= within;
        line.counts += run.counts;
        if within.is_plain_link() {
            line.linked += run.counts.weight;
        }
    }
    line.block = tree.elements[line.element].block;
    line
}
