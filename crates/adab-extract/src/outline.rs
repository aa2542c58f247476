//! The page as a reader sees it: its elements in order, and its text in lines.

use std::ops::Range;

use crate::hint::{self, Hint};
use crate::nosnippet;
use crate::tree::{DOCUMENT, Node};

/// Elements are in document order, so those inside `elements[n]` are `n + 1..elements[n].end`.
pub(crate) struct Outline<'a> {
    pub elements: Vec<Element<'a>>,
    pub runs: Vec<Run<'a>>,
    pub lines: Vec<Line>,
}

pub(crate) struct Element<'a> {
    pub node: &'a Node,
    pub parent: usize,
    pub end: usize,
    pub runs: Range<usize>,
    pub hint: Hint,
    /// The nearest element that starts a line, which may be this one.
    pub block: usize,
    pub within: Within,
}

/// What an element is, or is inside of.
#[derive(Clone, Copy, Default)]
pub(crate) struct Within {
    pub link: bool,
    pub code: bool,
    pub preformatted: bool,
    pub heading: bool,
    pub nosnippet: bool,
}

impl Within {
    /// Links in code are cross-references, and no sign of a menu.
    pub fn is_plain_link(self) -> bool {
        self.link && !self.code
    }
}

/// A piece of text that is not blank.
pub(crate) struct Run<'a> {
    pub text: &'a str,
    pub element: usize,
    pub line: usize,
    pub gap_before: Gap,
    pub weight: usize,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Gap {
    None,
    Space,
    /// So many table cells have begun.
    Cells(usize),
    Line,
}

/// A paragraph, a heading, a list item, a table row or a whole block of code.
pub(crate) struct Line {
    pub block: usize,
    pub runs: Range<usize>,
    pub weight: usize,
    /// The weight of its text that is in links.
    pub linked: usize,
}

impl Element<'_> {
    pub fn tag(&self) -> &str {
        self.node.tag()
    }
}

impl<'a> Outline<'a> {
    pub fn new(nodes: &'a [Node]) -> Self {
        let root = Element {
            node: &nodes[DOCUMENT],
            parent: 0,
            end: 0,
            runs: 0..0,
            hint: Hint::None,
            block: 0,
            within: Within::default(),
        };
        let mut walk = Walk {
            outline: Outline { elements: vec![root], runs: Vec::new(), lines: Vec::new() },
            current: 0,
            gap: Gap::Line,
        };
        let mut next = nodes[DOCUMENT].first_child;
        loop {
            next = match next.map(|at| &nodes[at]) {
                Some(node) if node.tag().is_empty() => {
                    walk.text(&node.text);
                    node.next
                }
                Some(node) if is_unseen(node) => node.next,
                Some(node) => {
                    walk.enter(node);
                    node.first_child
                }
                None if walk.current == 0 => break,
                None => walk.leave().next,
            };
        }
        walk.leave();
        walk.outline
    }

    /// An element and those around it, innermost first.
    pub fn lineage(&self, element: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(element), |&at| (at > 0).then(|| self.elements[at].parent))
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.elements[outer].end).contains(&inner)
    }

    /// The lines that an element has text on.
    pub fn lines_of(&self, element: usize) -> Range<usize> {
        match &self.runs[self.elements[element].runs.clone()] {
            [] => 0..0,
            runs => runs[0].line..runs[runs.len() - 1].line + 1,
        }
    }

    /// The start of some runs, as one line of at most about `bytes`.
    pub fn excerpt(&self, runs: Range<usize>, bytes: usize) -> String {
        let mut text = String::new();
        for run in &self.runs[runs] {
            if text.len() >= bytes {
                break;
            }
            if run.gap_before != Gap::None && !text.is_empty() {
                text.push(' ');
            }
            push_words(&mut text, &run.text[..run.text.floor_char_boundary(4 * bytes)]);
        }
        text
    }
}

struct Walk<'a> {
    outline: Outline<'a>,
    current: usize,
    gap: Gap,
}

impl<'a> Walk<'a> {
    fn enter(&mut self, node: &'a Node) {
        let Outline { elements, runs, .. } = &mut self.outline;
        let (at, parent, tag) = (elements.len(), &elements[self.current], &**node.tag());
        let mut within = parent.within;
        within.link |= tag == "a" && node.attribute("href").is_some();
        within.preformatted |= matches!(tag, "pre" | "xmp" | "listing" | "plaintext");
        within.code |= within.preformatted || tag == "code";
        within.heading |= matches!(tag, "h1" | "h2" | "h3" | "h4" | "h5" | "h6");
        within.nosnippet |= node.attribute(nosnippet::ATTRIBUTE).is_some();
        let hint = hint::of(node, parent.node, within);
        let block = if is_block(tag) { at } else { parent.block };
        elements.push(Element {
            node,
            parent: self.current,
            end: at,
            runs: runs.len()..runs.len(),
            hint,
            block,
            within,
        });
        self.current = at;
        if tag == "slot" && within.nosnippet {
            self.withhold_slotted();
        }
        self.gap = match (tag, self.gap) {
            ("td" | "th", Gap::Cells(count)) => Gap::Cells(count + 1),
            ("td" | "th", gap) => gap.max(Gap::Cells(1)),
            _ if block == at || tag == "br" => Gap::Line,
            (_, gap) => gap,
        };
    }

    /// A slot shows the children of its shadow root's host, which follow that root.
    fn withhold_slotted(&mut self) {
        let outline = &mut self.outline;
        let root =
            outline.lineage(self.current).find(|&at| outline.elements[at].tag() == "template");
        if let Some(host) = root.map(|root| outline.elements[root].parent) {
            outline.elements[host].within.nosnippet = true;
        }
    }

    fn leave(&mut self) -> &'a Node {
        let (end, runs_end) = (self.outline.elements.len(), self.outline.runs.len());
        let element = &mut self.outline.elements[self.current];
        (element.end, element.runs.end) = (end, runs_end);
        if element.block == self.current {
            self.gap = Gap::Line;
        }
        self.current = element.parent;
        element.node
    }

    fn text(&mut self, whole: &'a str) {
        let Outline { elements, runs, lines } = &mut self.outline;
        let Element { within, block, .. } = elements[self.current];
        let text = if within.preformatted { whole } else { whole.trim_matches(is_blank) };
        if within.nosnippet
            || text.is_empty()
            || (!within.preformatted && whole.starts_with(is_blank))
        {
            self.gap = self.gap.max(Gap::Space);
        }
        if within.nosnippet || text.is_empty() {
            return;
        }
        if self.gap == Gap::Line {
            lines.push(Line { block, runs: runs.len()..runs.len(), weight: 0, linked: 0 });
        }
        let (weight, line) = (weight(text), lines.len() - 1);
        runs.push(Run { text, element: self.current, line, gap_before: self.gap, weight });
        lines[line].runs.end = runs.len();
        lines[line].weight += weight;
        lines[line].linked += if within.is_plain_link() { weight } else { 0 };
        self.gap =
            if !within.preformatted && whole.ends_with(is_blank) { Gap::Space } else { Gap::None };
    }
}

/// How much a text says, in Latin letters. Words and commas cannot be counted alike in all scripts.
fn weight(text: &str) -> usize {
    if text.is_ascii() {
        return text.bytes().filter(u8::is_ascii_graphic).count();
    }
    let of = |c: char| match c {
        '\u{3040}'..='\u{30FF}' | '\u{AC00}'..='\u{D7AF}' => 2,
        '\u{3400}'..='\u{9FFF}' => 3,
        _ => usize::from(!is_blank(c)),
    };
    text.chars().map(of).sum()
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{FEFF}'
}

/// Appends text with single spaces between its words, and without soft hyphens.
pub(crate) fn push_words(out: &mut String, text: &str) {
    // A soft hyphen's first byte is rare, and looking for it once spares a search of every word.
    let may_be_hyphenated = text.as_bytes().contains(&0xC2);
    out.reserve(text.len());
    for (at, word) in text.split(is_blank).filter(|word| !word.is_empty()).enumerate() {
        if at > 0 {
            out.push(' ');
        }
        match may_be_hyphenated && !word.is_ascii() {
            true => out.extend(word.split('\u{AD}')),
            false => out.push_str(word),
        }
    }
}

fn is_unseen(node: &Node) -> bool {
    let tag = &**node.tag();
    matches!(tag, "head" | "title" | "script" | "style" | "svg" | "iframe" | "noembed" | "noframes")
        || matches!(
            tag,
            "select" | "textarea" | "datalist" | "video" | "audio" | "canvas" | "object"
        )
        || matches!(tag, "rt" | "rp" | "annotation" | "annotation-xml")
        || (tag == "template" && node.attribute("shadowrootmode").is_none())
}

pub(crate) fn is_block(tag: &str) -> bool {
    matches!(
        tag,
        "p" | "div"
            | "li"
            | "ul"
            | "ol"
            | "dl"
            | "dt"
            | "dd"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
    ) || matches!(
        tag,
        "table"
            | "tr"
            | "caption"
            | "pre"
            | "blockquote"
            | "figure"
            | "figcaption"
            | "hr"
            | "center"
    ) || matches!(
        tag,
        "body" | "main" | "article" | "section" | "aside" | "nav" | "header" | "footer" | "address"
    ) || matches!(
        tag,
        "form" | "fieldset" | "legend" | "details" | "summary" | "dialog" | "menu" | "xmp"
    )
}
