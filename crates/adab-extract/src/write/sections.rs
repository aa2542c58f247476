//! The headings and terms that begin sections, and the fragments that lead to them.

use crate::Section;
use crate::html::tree::Element;
use crate::html::{Attr, Tag};
use crate::marks::Marks;
use crate::outline::{Line, Outline};

const MAX_ANCHOR_BYTES: usize = 500;

/// The section that a line begins, at this byte of the text.
pub(super) fn starting_at(outline: &Outline<'_>, at: usize, start: usize) -> Option<Section> {
    let line = &outline.lines[at];
    let element = heading_of(outline, line).unwrap_or(line.block);
    let level = match outline.elements[element].tag {
        Tag::Dt => Section::TERM,
        tag => tag.heading_level()?,
    };
    let anchor =
        anchor_near(outline, element, level).filter(|anchor| anchor.len() <= MAX_ANCHOR_BYTES);
    if outline.lines_of(element).start != at || (level == Section::TERM && anchor.is_none()) {
        return None;
    }
    let anchor = anchor.map(|anchor| htmlize::unescape_attribute(anchor).into_owned());
    Some(Section { heading: outline.heading_text(line), anchor, level, range: start..start })
}

/// The heading element that a line is in.
pub(super) fn heading_of(outline: &Outline<'_>, line: &Line) -> Option<usize> {
    if !line.is_heading() {
        return None;
    }
    outline.lineage(line.element).find(|&at| outline.elements[at].tag.heading_level().is_some())
}

pub(super) fn anchor_of<'a>(outline: &Outline<'a>, element: &Element) -> Option<&'a str> {
    let name = if element.tag == Tag::A { outline.raw(element, Attr::Name) } else { None };
    outline.raw(element, Attr::Id).or(name).filter(|anchor| !anchor.is_empty())
}

/// The anchor of a heading, of something in it, of the section that it opens, or of an empty element just before it.
fn anchor_near<'a>(outline: &Outline<'a>, heading: usize, level: u8) -> Option<&'a str> {
    let elements = &outline.elements;
    let anchor = |at: usize| anchor_of(outline, &elements[at]);
    let own = (heading..elements[heading].end).take(8).find_map(anchor);
    if own.is_some() || level == Section::TERM {
        return own;
    }
    let line = outline.lines_of(heading).start;
    let is_opened = |&at: &usize| {
        let (element, first) = (&elements[at], outline.lines_of(at).start);
        let is_the_page =
            matches!(element.tag, Tag::Body | Tag::Html) || element.marks.contains(Marks::MAIN);
        // An item of a reference may have a link to its source before its heading.
        !is_the_page
            && (first == line
                || (first + 1 == line
                    && element.tag == Tag::Section
                    && !outline.lines[first].is_heading()))
    };
    let opened = outline.lineage(heading).skip(1).take(2).take_while(is_opened).find_map(anchor);
    let is_just_before = |&at: &usize| {
        elements[at].runs == (elements[heading].runs.start..elements[heading].runs.start)
    };
    opened.or_else(|| (0..heading).rev().take(2).take_while(is_just_before).find_map(anchor))
}
