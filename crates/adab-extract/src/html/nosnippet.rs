//! Follows `data-nosnippet` through the tags as they were written.
//!
//! A parser mends misnested markup by closing elements early and moving text out of them, so the tree
//! alone would leak. Text is therefore withheld from a marked start tag to its own end tag, and whatever
//! the tree then puts inside a marked element is withheld as well.

use adab_scan::tokenizer::Name;
use foldhash::HashMap;

use super::Tag::{self, *};
use crate::block::contains_ignoring_case;

pub(crate) const ATTRIBUTE: &str = "data-nosnippet";

/// Whether the attribute's name is anywhere in the page, in any letter case.
pub(crate) fn is_mentioned(html: &str) -> bool {
    contains_ignoring_case(html, ATTRIBUTE)
}

#[derive(Default)]
pub(crate) struct Regions {
    /// For each tag name with an open region, how many such elements are open in it.
    open: HashMap<Name, usize>,
    /// Regions whose end tag may be left out, each with the number of containers open in it.
    open_ended: Vec<(Tag, usize)>,
}

impl Regions {
    pub fn is_inside(&self) -> bool {
        !self.open.is_empty() || !self.open_ended.is_empty()
    }

    pub fn start(&mut self, name: Name, tag: Tag, marked: bool) {
        if !marked && !self.is_inside() {
            return;
        }
        self.open_ended.retain_mut(|(open, containers)| {
            *containers += usize::from(is_container(tag));
            *containers > 0 || !follows(tag, *open)
        });
        if may_lack_end_tag(tag) {
            if marked && !self.open_ended.iter().any(|(open, _)| *open == tag) {
                self.open_ended.push((tag, 0));
            }
        } else if !tag.is_void() && (marked || self.open.contains_key(&name)) {
            *self.open.entry(name).or_default() += 1;
        }
    }

    pub fn end(&mut self, name: Name, tag: Tag) {
        if !self.is_inside() {
            return;
        }
        self.open_ended.retain_mut(|(open, containers)| match containers {
            0 => *open != tag && !ends_with_container(*open, tag),
            _ => {
                *containers -= usize::from(is_container(tag));
                true
            }
        });
        // A browser goes on filling the body after its end tag.
        if !matches!(tag, Body | Html)
            && let Some(count) = self.open.get_mut(&name)
        {
            *count -= 1;
            if *count == 0 {
                self.open.remove(&name);
            }
        }
    }
}

/// Whether a start tag is that of the next sibling of an element left open.
fn follows(tag: Tag, open: Tag) -> bool {
    tag == open || matches!((tag, open), (Dt, Dd) | (Dd, Dt) | (Td, Th) | (Th, Td) | (Body, Head))
}

fn ends_with_container(open: Tag, container: Tag) -> bool {
    match open {
        Li => matches!(container, Ul | Ol),
        Dt | Dd => container == Dl,
        Option | Optgroup => container == Select,
        Rt | Rp => container == Ruby,
        P => is_container(container),
        _ => container == Table,
    }
}

fn may_lack_end_tag(tag: Tag) -> bool {
    matches!(tag, P | Li | Dt | Dd | Option | Optgroup | Rt | Rp | Head)
        || matches!(tag, Td | Th | Tr | Tbody | Thead | Tfoot | Caption | Colgroup)
}

fn is_container(tag: Tag) -> bool {
    matches!(tag, Div | Ul | Ol | Dl | Table | Select | Ruby | Blockquote | Figure | Form)
        || matches!(tag, Section | Article | Main | Aside | Header | Footer | Nav)
}
