//! Builds the tree from `adab-scan`'s tokens, as a browser without scripts would, within limits.

use std::borrow::Cow;

use adab_scan::tokenizer::{self, Name, Token, Tokenizer};
use foldhash::HashSet;

use super::nosnippet::{self, Regions};
use super::paid::PaidParts;
use super::stack::Stack;
use super::tree::{Element, Gap, Run, Tree, Within};
use super::{Attr, Tag, math};
use crate::block::contains_ignoring_case;
use crate::marks::{Marker, Marks};
use crate::words::{Counts, trim_blanks, unescape};

/// Tags search the open elements, so their number must be bounded.
const MAX_DEPTH: usize = 512;
/// Longer values are cut, since each line in an element may read them. Addresses this long are not used.
const MAX_ATTRIBUTE_BYTES: usize = crate::metadata::MAX_VALUE_BYTES + 8;
const MAX_NODES: usize = 1_000_000;

pub(crate) fn parse<'a>(html: &'a str, paid: &PaidParts) -> Tree<'a> {
    let html = html.trim_start_matches('\u{FEFF}');
    let mut tokens = Tokenizer::new(html.as_bytes(), html.starts_with("<?xml"));
    let mut builder = Builder::new(html, paid);
    while let Some(token) = tokens.next() {
        match token {
            Token::Start(start) => builder.start(start, &mut tokens),
            Token::End(name) => builder.end(name),
            Token::Text(text) => builder.text(builder.slice(text)),
        }
        builder.skip_space(&mut tokens);
        let Tree { elements, runs, withheld, .. } = &builder.tree;
        // The attributes that were dropped from a tag may have marked it.
        if elements.len() + runs.len() + withheld.len() >= MAX_NODES || tokens.overflowed {
            builder.tree.truncated = true;
            break;
        }
    }
    builder.finish()
}

struct Builder<'a, 'p> {
    html: &'a str,
    tree: Tree<'a>,
    stack: Stack,
    marker: Marker<'a>,
    gap: Gap,
    regions: Regions,
    paid: &'p PaidParts,
    /// The numbers of React's placeholders that stand in withheld text. Their content comes later.
    withheld_placeholders: HashSet<&'a str>,
    withholds_all: bool,
    /// How many runs there were when text was last withheld.
    last_withheld: Option<usize>,
    /// The runs from here on hold only digits, as line numbers do.
    numbers_from: usize,
}

impl<'a, 'p> Builder<'a, 'p> {
    fn new(html: &'a str, paid: &'p PaidParts) -> Self {
        let expected = (html.len() / 128).min(1 << 16);
        let mut tree = Tree {
            elements: Vec::with_capacity(expected),
            runs: Vec::with_capacity(expected / 2),
            attributes: Vec::with_capacity(expected),
            ..Tree::default()
        };
        tree.elements.push(tree.new_element(Tag::Other, 0));
        Builder {
            html,
            tree,
            stack: Stack::new(),
            marker: Marker::new(expected),
            gap: Gap::Block,
            regions: Regions::default(),
            paid,
            withheld_placeholders: HashSet::default(),
            withholds_all: false,
            last_withheld: None,
            numbers_from: 0,
        }
    }

    /// The text that some of the tokenizer's bytes are. Tokens end at ASCII characters.
    fn slice(&self, bytes: &[u8]) -> &'a str {
        let start = bytes.as_ptr().addr().wrapping_sub(self.html.as_ptr().addr());
        self.html.get(start..start.wrapping_add(bytes.len())).unwrap_or_default()
    }

    fn start(&mut self, start: tokenizer::Tag<'a>, tokens: &mut Tokenizer<'a>) {
        let tag = Tag::of(start.name);
        let in_drawing = start.foreign && self.stack.has(Tag::Svg);
        if in_drawing && !matches!(tag, Tag::Svg | Tag::ForeignObject) {
            if !start.closed {
                self.regions.start(
                    start.name,
                    tag,
                    tokens.attribute(nosnippet::ATTRIBUTE).is_some(),
                );
            }
            return;
        }
        if !start.foreign {
            self.close_from(self.stack.drawing());
            self.close_from(self.stack.closed_by_start(tag));
        }
        let mut element = self.read_element(tag, tokens);
        let is_marked = self.is_marked(&element, start, tokens);
        if !(start.foreign && start.closed) {
            self.regions.start(start.name, tag, is_marked);
        }
        let is_withheld = is_marked || self.regions.is_inside();
        self.withholds_all |= is_marked && matches!(tag, Tag::Html | Tag::Body);
        if is_withheld || element.within.contains(Within::NOSNIPPET) {
            self.withhold(&mut element, is_marked);
        }
        if tag.is_raw() && !start.foreign {
            return self.raw_text(element, start, tokens);
        }
        let is_repeated = matches!(tag, Tag::Html | Tag::Body | Tag::Form) && self.stack.has(tag);
        if is_repeated || tag == Tag::Head {
            return;
        }
        self.open_gap(&element);
        if self.stack.depth() < MAX_DEPTH && tag != Tag::Br {
            self.open(element, start, is_withheld);
        }
        if !start.text.is_empty() {
            self.push_text(self.slice(start.text).into());
        }
    }

    fn read_element(&mut self, tag: Tag, tokens: &Tokenizer<'a>) -> Element {
        let mut element = self.tree.new_element(tag, self.stack.current());
        for &(name, value) in tokens.attributes() {
            if let Some(attribute) = Attr::of(name).filter(|&attribute| !element.has(attribute)) {
                element.attribute_bits |= attribute.bit();
                let value = self.slice(value);
                self.tree
                    .attributes
                    .push((attribute, &value[..value.floor_char_boundary(MAX_ATTRIBUTE_BYTES)]));
            }
        }
        element
    }

    fn is_marked(
        &self,
        element: &Element,
        start: tokenizer::Tag<'a>,
        tokens: &Tokenizer<'a>,
    ) -> bool {
        let fills_withheld_placeholder = || {
            let number = self.tree.raw(element, Attr::Id).and_then(|id| id.strip_prefix("S:"));
            number.is_some_and(|number| self.withheld_placeholders.contains(number))
        };
        element.has(Attr::Nosnippet)
            || self.paid.has(start.name, tokens)
            || (!self.withheld_placeholders.is_empty() && fills_withheld_placeholder())
    }

    /// Keeps the text in a withheld element's attributes out of the tree, and the text that it stands for.
    fn withhold(&mut self, element: &mut Element, is_marked: bool) {
        if is_marked {
            element.within |= Within::NOSNIPPET;
        }
        element.forget(&[Attr::Content, Attr::Tex, Attr::Datetime]);
        element.forget(&Attr::OF_IMAGES);
        match element.tag {
            Tag::Template => {
                let id = self.tree.raw(element, Attr::Id).and_then(|id| id.split_once(':'));
                self.withheld_placeholders.extend(id.map(|(_, number)| number));
            }
            // A slot shows the children of its shadow root's host, which follow that root.
            Tag::Slot => {
                if let Some(root) = self.tree.closest(element.parent, Tag::Template) {
                    let host = self.tree.elements[root].parent;
                    self.tree.elements[host].within |= Within::NOSNIPPET;
                }
            }
            _ => {}
        }
    }

    fn raw_text(
        &mut self,
        element: Element,
        start: tokenizer::Tag<'a>,
        tokens: &mut Tokenizer<'a>,
    ) {
        let may_show = !self.regions.is_inside() && !element.within.contains(Within::NOSNIPPET);
        let media_type = self.tree.raw(&element, Attr::Type).unwrap_or_default();
        self.tree.attributes.truncate(element.first_attribute as usize);
        match element.tag {
            Tag::Title => {
                let title =
                    self.slice(adab_scan::own_title(start.text, tokens, self.html.as_bytes()));
                if may_show && self.tree.title.is_none() && !title.trim().is_empty() {
                    self.tree.title = Some(title);
                }
            }
            Tag::Script if contains_ignoring_case(media_type, "ld+json") => {
                self.tree.json_ld.push(self.slice(start.text));
            }
            Tag::Script if media_type.starts_with("math/tex") && may_show => {
                self.push_formula(self.slice(start.text), media_type.contains("display"));
            }
            _ => {}
        }
    }

    fn open_gap(&mut self, element: &Element) {
        self.gap = match (element.tag, self.gap) {
            (Tag::Td | Tag::Th, Gap::Cells(count)) => Gap::Cells(count.saturating_add(1)),
            (Tag::Td | Tag::Th, gap) => gap.max(Gap::Cells(1)),
            (Tag::Br, _) if element.within.contains(Within::PREFORMATTED) => {
                return self.push_text("\n".into());
            }
            (Tag::Br, Gap::Break | Gap::Block) => Gap::Block,
            (Tag::Br, _) => Gap::Break,
            (tag, gap) if tag.is_block() => gap.max(self.block_gap(element.parent)),
            (_, gap) => gap,
        };
    }

    /// Highlighters put each line of code in a block of its own.
    fn block_gap(&self, parent: usize) -> Gap {
        match self.tree.elements[parent].within.contains(Within::PREFORMATTED) {
            true => Gap::Break,
            false => Gap::Block,
        }
    }

    fn open(&mut self, mut element: Element, start: tokenizer::Tag<'a>, is_withheld: bool) {
        let (at, tag) = (self.tree.elements.len(), element.tag);
        if tag.is_block() && !element.within.contains(Within::PREFORMATTED) {
            element.block = at;
            element.within -= Within::MUTED;
        }
        element.within |= within_of(&element);
        if !tag.is_void() && !element.within.contains(Within::UNSEEN) {
            self.marker.mark(&mut element, &self.tree, &self.html[start.offset + 1..]);
        }
        if tag == Tag::Img
            && !is_withheld
            && let Some(tex) = math::of_image(&self.tree, &element)
        {
            return self.push_formula(&tex, false);
        }
        self.tree.elements.push(element);
        if !tag.is_void() && !start.closed {
            self.stack.push(at, tag, start.name);
        }
    }

    fn end(&mut self, name: Name) {
        let tag = Tag::of(name);
        self.regions.end(name, tag);
        let depth = self.stack.closed_by_end(tag, name);
        match (depth, tag) {
            (None, Tag::P | Tag::Br) => self.gap = self.gap.max(Gap::Break),
            // The rest of a block that a link left open is not in the link.
            (None, Tag::A) if !self.stack.has(Tag::Svg) => {
                self.tree.elements[self.stack.current()].within -= Within::LINK;
            }
            _ => self.close_from(depth),
        }
    }

    fn close_from(&mut self, depth: Option<usize>) {
        let Some(depth) = depth else { return };
        while let Some(element) = self.stack.pop_beyond(depth) {
            self.close(element);
        }
    }

    fn close(&mut self, at: usize) {
        let (end, runs_end) = (self.tree.elements.len(), self.tree.runs.len());
        let element = &mut self.tree.elements[at];
        element.end = end;
        element.runs.end = runs_end;
        let (tag, parent, first_run) = (element.tag, element.parent, element.runs.start);
        let is_gutter = element.marks.contains(Marks::GUTTER) && first_run >= self.numbers_from;
        if is_gutter && first_run < runs_end {
            self.remove(at);
        } else if (tag == Tag::Math || element.has(Attr::Tex)) && !self.stack.has(Tag::Math) {
            let is_whole = self.last_withheld.is_none_or(|runs| runs < first_run);
            if let Some((tex, is_display)) = math::of_element(&self.tree, at, is_whole) {
                self.remove(at);
                self.push_formula(&tex, is_display);
            }
        }
        if tag.is_block() {
            self.gap = self.gap.max(self.block_gap(parent));
        }
    }

    /// Takes back the element that has just been closed.
    fn remove(&mut self, at: usize) {
        let first_run = self.tree.elements[at].runs.start;
        if let Some(run) = self.tree.runs.get(first_run) {
            self.gap = run.gap_before;
        }
        self.tree.runs.truncate(first_run);
        self.tree.elements.truncate(at);
    }

    fn push_formula(&mut self, tex: &str, is_display: bool) {
        let mut element = self.tree.new_element(Tag::Math, self.stack.current());
        let tex = math::tidy(tex);
        if tex.is_empty() || element.within.intersects(Within::UNSEEN | Within::NOSNIPPET) {
            return;
        }
        // The source of a formula is hidden, where a picture of it is shown.
        element.within = element.within.difference(Within::MUTED) | Within::FORMULA;
        element.runs.end += 1;
        let text = if is_display { format!("$${tex}$$") } else { format!("${tex}$") };
        let stands_alone = is_display && !element.within.contains(Within::TABLE);
        let gap = if stands_alone { Gap::Block } else { Gap::None };
        self.gap = self.gap.max(gap);
        self.tree.elements.push(element);
        self.push_run(text.into(), self.tree.elements.len() - 1);
        self.gap = gap;
    }

    /// Passes over the indentation between tags, which would be most of the tokens.
    #[inline(always)]
    fn skip_space(&mut self, tokens: &mut Tokenizer<'a>) {
        let within = self.tree.elements[self.stack.current()].within;
        if !within.intersects(Within::PREFORMATTED | Within::UNSEEN) {
            let start = tokens.offset();
            tokens.skip_space();
            if tokens.offset() > start {
                self.gap = self.gap.max(Gap::Space);
            }
        }
    }

    fn text(&mut self, text: &'a str) {
        let within = self.tree.elements[self.stack.current()].within;
        if within.contains(Within::UNSEEN) {
            return;
        }
        if !within.contains(Within::PREFORMATTED) && text.trim_ascii_start().is_empty() {
            self.gap = self.gap.max(Gap::Space);
        } else {
            self.push_text(unescape(text));
        }
    }

    fn push_text(&mut self, text: Cow<'a, str>) {
        let element = self.stack.current();
        let within = self.tree.elements[element].within;
        if within.contains(Within::UNSEEN) {
            return;
        }
        if self.regions.is_inside() || within.contains(Within::NOSNIPPET) {
            self.gap = self.gap.max(Gap::Space);
            self.last_withheld = Some(self.tree.runs.len());
            return self.tree.withheld.push(text);
        }
        if within.contains(Within::PREFORMATTED) {
            return self.push_run(text, element);
        }
        let (words, length) = (trim_blanks(&text), text.len());
        if words.start > 0 {
            self.gap = self.gap.max(Gap::Space);
        }
        if !words.is_empty() {
            let trimmed = match text {
                Cow::Borrowed(text) => Cow::Borrowed(&text[words.clone()]),
                Cow::Owned(text) if words.len() == length => Cow::Owned(text),
                Cow::Owned(text) => Cow::Owned(text[words.clone()].to_owned()),
            };
            self.push_run(trimmed, element);
            self.gap = if words.end < length { Gap::Space } else { Gap::None };
        }
    }

    fn push_run(&mut self, text: Cow<'a, str>, element: usize) {
        let counts = Counts::of(&text);
        self.tree.runs.push(Run { text, element, gap_before: self.gap, counts });
        if counts.digits < counts.weight {
            self.numbers_from = self.tree.runs.len();
        }
        self.gap = Gap::None;
    }

    fn finish(mut self) -> Tree<'a> {
        self.close_from(Some(0));
        self.close(0);
        if self.withholds_all {
            for at in 0..self.tree.runs.len() {
                let text = self.tree.runs[at].take_text();
                self.tree.withheld.push(text);
            }
            for element in &mut self.tree.elements {
                element.forget(&Attr::OF_IMAGES);
            }
        }
        self.tree
    }
}

impl Tree<'_> {
    /// An element that would come next, without attributes or content.
    fn new_element(&self, tag: Tag, parent: usize) -> Element {
        let outer = self.elements.get(parent);
        Element {
            tag,
            parent,
            end: self.elements.len() + 1,
            runs: self.runs.len()..self.runs.len(),
            block: outer.map_or(0, |outer| outer.block),
            within: outer.map_or(Within::empty(), |outer| outer.within),
            marks: Marks::empty(),
            kind: tag as u32,
            first_attribute: self.attributes.len() as u32,
            attribute_bits: 0,
        }
    }
}

impl<'a> Run<'a> {
    /// Empties the run.
    pub(super) fn take_text(&mut self) -> Cow<'a, str> {
        self.counts = Counts::default();
        std::mem::take(&mut self.text)
    }
}

fn within_of(element: &Element) -> Within {
    match element.tag {
        Tag::A if element.has(Attr::Href) => Within::LINK,
        Tag::Code | Tag::Tt | Tag::Kbd | Tag::Samp => Within::CODE,
        Tag::B | Tag::Strong => Within::BOLD,
        Tag::I | Tag::Em => Within::ITALIC,
        Tag::S | Tag::Strike | Tag::Del => Within::STRUCK,
        Tag::Sup => Within::SUPERSCRIPT,
        Tag::Sub => Within::SUBSCRIPT,
        Tag::Li | Tag::Blockquote => Within::NESTED,
        Tag::Table => Within::TABLE,
        Tag::Template if !element.has(Attr::ShadowRoot) => Within::UNSEEN,
        tag if tag.is_unseen() => Within::UNSEEN,
        tag if tag.is_preformatted() => Within::PREFORMATTED | Within::CODE,
        tag if tag.heading_level().is_some() => Within::HEADING,
        _ => Within::empty(),
    }
}
