//! The main text, once it has been found.

use crate::finder::main_runs;
use crate::metadata::Metadata;
use crate::outline::{Gap, Line, Outline, push_words};
use crate::{Section, TextFormat};

const MAX_HEADING_BYTES: usize = 1000;

pub(crate) struct Content<'a> {
    outline: &'a Outline<'a>,
    /// For each run, whether it is main text.
    kept: Vec<bool>,
}

impl<'a> Content<'a> {
    pub fn find(outline: &'a Outline<'a>, page: &Metadata) -> Self {
        Content { outline, kept: main_runs(outline, page) }
    }

    pub fn has_run(&self, run: usize) -> bool {
        self.kept[run]
    }

    pub fn text(&self, format: TextFormat) -> (String, Vec<Section>) {
        let mut text = String::new();
        let mut sections: Vec<Section> = Vec::new();
        let mut last_line = None;
        let mut gap = Gap::None;
        for (run, &kept) in self.outline.runs.iter().zip(&self.kept) {
            gap = gap.max(run.gap_before);
            if !kept {
                continue;
            }
            match std::mem::replace(&mut gap, Gap::None) {
                _ if text.is_empty() || text.ends_with('\n') => {}
                Gap::None => {}
                Gap::Space => text.push(' '),
                Gap::Cells(count) => text.extend(std::iter::repeat_n('\t', count)),
                Gap::Line if format == TextFormat::Markdown => text.push_str("\n\n"),
                Gap::Line => text.push('\n'),
            }
            if last_line.replace(run.line) != Some(run.line)
                && let Some(section) = self.section_at(run.line, text.len())
            {
                if format == TextFormat::Markdown && section.level < Section::TERM {
                    text.push_str(&"###### "[6 - usize::from(section.level)..]);
                }
                sections.push(section);
            }
            if self.outline.elements[run.element].within.preformatted {
                text.extend(run.text.split(|c: char| c.is_control() && c != '\n' && c != '\t'));
            } else {
                push_words(&mut text, run.text);
            }
        }
        text.truncate(text.trim_end().len());
        let mut end = text.len();
        for section in sections.iter_mut().rev() {
            section.range = section.range.start.min(end)..end;
            end = section.range.start;
        }
        (text, sections)
    }

    fn section_at(&self, line: usize, start: usize) -> Option<Section> {
        let line = &self.outline.lines[line];
        let block = &self.outline.elements[line.block];
        let anchor = block.node.attribute("id").map(str::to_owned);
        let level = match block.tag().as_bytes() {
            [b'h', digit @ b'1'..=b'6'] => digit - b'0',
            b"dt" if anchor.is_some() => Section::TERM,
            _ => return None,
        };
        let heading = self.outline.excerpt(line.runs.clone(), MAX_HEADING_BYTES);
        Some(Section { heading, anchor, level, range: start..start })
    }

    pub fn headings(&self) -> Vec<String> {
        let Outline { elements, lines, .. } = self.outline;
        let is_kept = |line: &Line| self.kept[line.runs.clone()].contains(&true);
        // A date or a section's name may come before the headline.
        let opening = lines
            .iter()
            .filter(|line| is_kept(line))
            .nth(3)
            .map_or(usize::MAX, |line| line.runs.start);
        let headline = lines
            .iter()
            .rfind(|line| line.runs.start < opening && elements[line.block].tag() == "h1");
        let is_wanted = |line: &&Line| {
            (elements[line.block].within.heading && is_kept(line))
                || headline.is_some_and(|headline| headline.runs == line.runs)
        };
        let text = |line: &Line| {
            self.outline
                .excerpt(line.runs.clone(), MAX_HEADING_BYTES)
                .trim_matches(['§', '¶', ' '])
                .to_owned()
        };
        lines.iter().filter(is_wanted).map(text).collect()
    }

    pub fn share(&self) -> f32 {
        let runs = || self.outline.runs.iter().zip(&self.kept);
        let kept: usize = runs().filter(|(_, kept)| **kept).map(|(run, _)| run.weight).sum();
        kept as f32 / runs().map(|(run, _)| run.weight).sum::<usize>().max(1) as f32
    }
}
