//! The document, in flat vectors, so that neither walking nor dropping it needs recursion.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;

use super::{Attr, Tag};
use crate::marks::Marks;
use crate::words::{Counts, push_words};

/// Elements are in document order, so those inside `elements[n]` are `n + 1..elements[n].end`.
#[derive(Default)]
pub(crate) struct Tree<'a> {
    pub elements: Vec<Element>,
    pub runs: Vec<Run<'a>>,
    pub(super) attributes: Vec<(Attr, &'a str)>,
    /// The content of `<title>`, with its character references.
    pub title: Option<&'a str>,
    pub json_ld: Vec<&'a str>,
    /// The pieces of text that `data-nosnippet` or a paywall kept out of the runs.
    pub withheld: Vec<Cow<'a, str>>,
    /// Whether the limit on nodes cut the document short.
    pub truncated: bool,
}

pub(crate) struct Element {
    pub tag: Tag,
    pub parent: usize,
    pub end: usize,
    pub runs: Range<usize>,
    /// The nearest element that starts a line, which may be this one.
    pub block: usize,
    pub within: Within,
    pub marks: Marks,
    /// A hash of its tag and first class, which elements made by one template share.
    pub kind: u32,
    pub(super) first_attribute: u32,
    /// The [`Attr::bit`] of each attribute that it has.
    pub(super) attribute_bits: u32,
}

bitflags::bitflags! {
    /// What an element is, or is inside of.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Within: u16 {
        const LINK = 1;
        const CODE = 1 << 1;
        const PREFORMATTED = 1 << 2;
        const HEADING = 1 << 3;
        const NOSNIPPET = 1 << 4;
        /// Something that shows no text, such as a drawing or a template.
        const UNSEEN = 1 << 5;
        /// A part of a line that is hidden, or is a control.
        const MUTED = 1 << 6;
        const BOLD = 1 << 7;
        const ITALIC = 1 << 8;
        const STRUCK = 1 << 9;
        const SUPERSCRIPT = 1 << 10;
        const SUBSCRIPT = 1 << 11;
        const FORMULA = 1 << 12;
        /// A list item or a quotation.
        const NESTED = 1 << 13;
        const TABLE = 1 << 14;
    }
}

impl Within {
    /// Links in code are cross-references, and no sign of a menu.
    pub fn is_plain_link(self) -> bool {
        self & (Within::LINK | Within::CODE) == Within::LINK
    }
}

/// A piece of text that is not blank, unless it is preformatted.
pub(crate) struct Run<'a> {
    pub text: Cow<'a, str>,
    pub element: usize,
    pub gap_before: Gap,
    pub counts: Counts,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Gap {
    None,
    Space,
    /// So many table cells have begun.
    Cells(u8),
    /// A line break within a paragraph.
    Break,
    Block,
}

impl Element {
    pub fn has(&self, attribute: Attr) -> bool {
        self.attribute_bits & attribute.bit() != 0
    }

    pub(super) fn forget(&mut self, attributes: &[Attr]) {
        for attribute in attributes {
            self.attribute_bits &= !attribute.bit();
        }
    }
}

impl<'a> Tree<'a> {
    /// An attribute's value as it is written, which will do for names and keywords.
    pub fn raw(&self, element: &Element, attribute: Attr) -> Option<&'a str> {
        if !element.has(attribute) {
            return None;
        }
        let own = &self.attributes[element.first_attribute as usize..];
        own.iter().find(|(name, _)| *name == attribute).map(|(_, value)| *value)
    }

    /// An attribute's value with its character references decoded.
    pub fn attribute(&self, element: &Element, attribute: Attr) -> Option<Cow<'a, str>> {
        self.raw(element, attribute).map(htmlize::unescape_attribute)
    }

    /// Whether an attribute such as `rel` has this word in its list.
    pub fn lists(&self, element: &Element, attribute: Attr, word: &str) -> bool {
        self.raw(element, attribute).is_some_and(|list| lists(list, word))
    }

    pub fn classes(&self, element: &Element) -> impl Iterator<Item = &'a str> + use<'a> {
        self.raw(element, Attr::Class).unwrap_or_default().split_ascii_whitespace()
    }

    /// An element and those around it, innermost first.
    pub fn lineage(&self, element: usize) -> impl Iterator<Item = usize> {
        successors(Some(element), |&at| (at > 0).then(|| self.elements[at].parent))
    }

    /// The nearest element with this tag among an element and those around it.
    pub fn closest(&self, element: usize, tag: Tag) -> Option<usize> {
        self.lineage(element).find(|&at| self.elements[at].tag == tag)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let end = self.elements[parent].end;
        successors(Some(parent + 1), |&child| self.elements.get(child).map(|element| element.end))
            .take_while(move |&child| child < end)
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.elements[outer].end).contains(&inner)
    }

    pub fn has_slots(&self) -> bool {
        self.elements.iter().any(|it| it.tag == Tag::Slot && !it.within.contains(Within::UNSEEN))
    }

    pub fn within(&self, run: &Run<'_>) -> Within {
        self.elements[run.element].within
    }

    /// The start of some runs, as one line of at most about `bytes`.
    pub fn excerpt(&self, runs: Range<usize>, bytes: usize) -> String {
        let mut text = String::new();
        for run in self.runs[runs].iter().take(bytes) {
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

pub(crate) fn lists(list: &str, word: &str) -> bool {
    list.split(|c: char| c == ',' || c.is_ascii_whitespace())
        .any(|listed| listed.eq_ignore_ascii_case(word))
}
