//! Writes the chosen lines as plain text or as Markdown.

mod callouts;
mod code;
mod footnotes;
mod images;
mod inline;
mod sections;
mod table;

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::html::tree::{Gap, Within};
use crate::html::{Attr, Tag};
use crate::metadata::Metadata;
use crate::outline::{Line, Outline};
use crate::thread::Thread;
use crate::{Section, TextFormat};
use footnotes::Footnotes;
use table::Tables;

/// Deeper lists and quotations are not indented further.
const MAX_NESTING: usize = 10;

struct Writer<'a> {
    outline: &'a Outline<'a>,
    base: Option<&'a Url>,
    /// The elements that lay out a thread, which are no list, quotation or table of its text.
    layout: HashSet<usize>,
    is_markdown: bool,
    footnotes: Footnotes,
    /// The images that are still to be written.
    images: VecDeque<usize>,
    /// For each element, the kind of callout that it is.
    callouts: Vec<Option<&'static str>>,
    text: String,
    /// The list items, quotations and callouts around the last line, outermost first, each with its indent.
    containers: Vec<(usize, usize)>,
    /// For each numbered list, the number of its next item.
    numbers: HashMap<usize, i64>,
    /// How many more bytes links may take. A long base or link would be repeated without bound.
    link_budget: usize,
}

/// The text of the lines that are `kept`, and its sections.
pub(crate) fn write(
    outline: &Outline<'_>,
    page: &Metadata<'_>,
    kept: &mut [bool],
    format: TextFormat,
) -> (String, Vec<Section>) {
    let is_markdown = format == TextFormat::Markdown;
    let weight: u32 = outline.kept(kept).map(|line| line.counts.weight).sum();
    let mut writer = Writer {
        outline,
        base: page.base.as_ref(),
        layout: layout_of(outline, &page.thread),
        is_markdown,
        footnotes: Footnotes::find(outline, kept, is_markdown),
        images: if is_markdown { images::find(outline, kept) } else { VecDeque::new() },
        callouts: if is_markdown { callouts::find(outline) } else { Vec::new() },
        text: String::with_capacity(weight as usize / 4 * 5),
        containers: Vec::new(),
        numbers: HashMap::default(),
        link_budget: 16 << 20,
    };
    let mut tables = Tables::new(&writer.layout);
    let mut sections: Vec<Section> = Vec::new();
    let mut next = 0;
    while let Some(skipped) = kept[next..].iter().position(|&kept| kept) {
        let at = next + skipped;
        let line = &outline.lines[at];
        let table = tables.around(outline, line);
        next = table.map_or(at + 1, |table| outline.lines_of(table).end.max(at + 1));
        let before_images = writer.text.len();
        writer.images_up_to(line.runs.start);
        let before = writer.text.len();
        let follows_break = skipped == 0
            && before == before_images
            && outline.runs[line.runs.start].gap_before == Gap::Break;
        let (line_start, indent) = writer.begin_line(at, follows_break && table.is_none());
        let content_start = writer.text.len();
        let is_empty = match table {
            Some(table) => !writer.table(table, &kept[..], &indent),
            None => !writer.line(at, line, &indent),
        };
        if is_empty || writer.text.len() == content_start {
            writer.text.truncate(before);
        } else if table.is_none() {
            sections.extend(sections::starting_at(outline, at, line_start));
        }
    }
    writer.images_up_to(usize::MAX);
    let mut end = writer.text.len();
    for section in sections.iter_mut().rev() {
        section.range.end = end;
        end = section.range.start;
    }
    (writer.text, sections)
}

/// The elements around a thread's bodies and signatures. A lone post has no known body, but may have a signature.
fn layout_of(outline: &Outline<'_>, thread: &Thread) -> HashSet<usize> {
    let added = outline.lines.iter().zip(&thread.is_added).filter(|(_, is_added)| **is_added);
    let signatures = added.map(|(line, _)| line.element).filter(|_| thread.posts.is_empty());
    let mut layout = HashSet::default();
    for inner in thread.posts.iter().map(|post| post.body).chain(signatures) {
        // The first element that is already there has brought all those around it.
        _ = outline.lineage(inner).all(|element| layout.insert(element));
    }
    layout
}

impl Writer<'_> {
    /// Ends the last line, and writes the markers of the next. Gives where it starts, and the indent of any further lines.
    fn begin_line(&mut self, at: usize, follows_break: bool) -> (usize, String) {
        let elements = &self.outline.elements;
        let containers = self.containers_of(at);
        let shared =
            self.containers.iter().zip(&containers).take_while(|(old, new)| old.0 == **new).count();
        let is_item = |at: &usize| elements[*at].tag == Tag::Li;
        let continues_list = containers.get(shared).is_some_and(is_item)
            && (containers[..shared].iter().any(is_item)
                || self.containers.get(shared).is_some_and(|old| {
                    elements[old.0].parent == elements[containers[shared]].parent
                }));
        self.containers.truncate(shared);
        let mut indent = self.indent();
        if !self.text.is_empty() {
            match () {
                _ if !self.is_markdown || continues_list => self.text.push('\n'),
                _ if follows_break => self.text += "  \n",
                _ => self.text.extend(["\n", indent.trim_end(), "\n"]),
            }
        }
        let start = self.text.len();
        self.text += &indent;
        if let Some(number) = self.footnotes.defined_at(at).filter(|_| self.is_markdown) {
            self.text += &format!("[^{number}]: ");
        }
        for &container in &containers[shared..] {
            let marker = self.marker(container, at);
            self.text += &marker;
            self.containers.push((container, marker.len()));
            if self.is_markdown {
                indent += &if is_item(&container) { " ".repeat(marker.len()) } else { marker };
            }
            if let Some(kind) = self.callout(container) {
                self.text.extend(["[!", kind, "]"]);
                match callouts::is_title(self.outline, at, container) {
                    true => self.text.push(' '),
                    false => self.text.extend(["\n", &indent]),
                }
            }
        }
        (start, indent)
    }

    /// What begins each further line in the open containers.
    fn indent(&self) -> String {
        let mut indent = String::new();
        if self.is_markdown {
            for &(container, width) in &self.containers {
                match self.outline.elements[container].tag {
                    Tag::Li => indent.extend(std::iter::repeat_n(' ', width)),
                    _ => indent += "> ",
                }
            }
        }
        indent
    }

    fn callout(&self, element: usize) -> Option<&'static str> {
        self.callouts.get(element).copied().flatten()
    }

    /// The list items, quotations and callouts around a line, outermost first.
    fn containers_of(&self, at: usize) -> Vec<usize> {
        let elements = &self.outline.elements;
        if self.is_markdown && self.footnotes.covers(at) {
            return Vec::new();
        }
        let nested = self.outline.lineage(self.outline.lines[at].element);
        let nested = nested.take_while(|&at| {
            elements[at].within.contains(Within::NESTED) || !self.callouts.is_empty()
        });
        let is_container = |&at: &usize| {
            (matches!(elements[at].tag, Tag::Li | Tag::Blockquote) || self.callout(at).is_some())
                && !self.layout.contains(&at)
        };
        let mut containers: Vec<usize> = nested.filter(is_container).collect();
        containers.reverse();
        containers.truncate(MAX_NESTING);
        containers
    }

    /// Plain text has only the numbers of a list, since the text may refer to them.
    fn marker(&mut self, container: usize, line: usize) -> String {
        let element = &self.outline.elements[container];
        let list = &self.outline.elements[element.parent];
        if element.tag == Tag::Li && self.is_layout(container, line) {
            return String::new();
        }
        if element.tag == Tag::Li && list.tag == Tag::Ol {
            let start =
                || self.outline.raw(list, Attr::Start).and_then(|start| start.parse::<i32>().ok());
            let next =
                self.numbers.entry(element.parent).or_insert_with(|| start().unwrap_or(1).into());
            *next += 1;
            return format!("{}. ", *next - 1);
        }
        match element.tag {
            _ if !self.is_markdown => String::new(),
            Tag::Li => "- ".into(),
            _ => "> ".into(),
        }
    }

    /// Forums and slide shows lay out whole posts as the items of a list.
    fn is_layout(&self, item: usize, line: usize) -> bool {
        let lines = self.outline.lines_of(item);
        let opening = &self.outline.lines[lines.start];
        let depth = self.outline.lineage(opening.block).take_while(|&at| at > item).count();
        line > lines.start || (lines.len() > 2 && depth > 2)
    }

    /// Writes a line's own text, and says whether there was any.
    fn line(&mut self, at: usize, line: &Line, indent: &str) -> bool {
        if line.within.contains(Within::PREFORMATTED) {
            return self.code(line, indent);
        }
        if let Some(heading) = sections::heading_of(self.outline, line).filter(|_| self.is_markdown)
        {
            let level = self.outline.elements[heading].tag.heading_level().unwrap_or(1);
            self.text += &"###### "[6 - usize::from(level)..];
        }
        let start = self.text.len();
        self.inline(line.runs.clone(), self.footnotes.covers(at));
        self.text.len() > start
    }
}
