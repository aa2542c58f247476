//! Follows `data-nosnippet` through the tags as they were written.
//!
//! A parser mends misnested markup by closing elements early and moving text out of them, so the tree
//! alone would leak. Text is therefore withheld from a marked start tag to its own end tag, and whatever
//! the tree then puts inside a marked element is withheld as well.

use std::collections::HashMap;

use html5ever::LocalName;

pub(crate) const ATTRIBUTE: &str = "data-nosnippet";

#[derive(Default)]
pub(crate) struct Regions {
    /// For each tag name with an open region, how many such elements are open in it.
    open: HashMap<LocalName, usize>,
    /// Regions whose end tag may be left out, each with the number of containers open in it.
    open_ended: Vec<(LocalName, usize)>,
}

impl Regions {
    pub fn is_inside(&self) -> bool {
        !self.open.is_empty() || !self.open_ended.is_empty()
    }

    pub fn start(&mut self, tag: &LocalName, marked: bool) {
        if !marked && !self.is_inside() {
            return;
        }
        self.open_ended.retain_mut(|(name, containers)| {
            *containers += usize::from(is_container(tag));
            *containers > 0 || !follows(tag, name)
        });
        if may_lack_end_tag(tag) {
            if marked && !self.open_ended.iter().any(|(name, _)| name == tag) {
                self.open_ended.push((tag.clone(), 0));
            }
        } else if !is_void(tag) && (marked || self.open.contains_key(tag)) {
            *self.open.entry(tag.clone()).or_default() += 1;
        }
    }

    pub fn end(&mut self, tag: &LocalName) {
        self.open_ended.retain_mut(|(name, containers)| match containers {
            0 => name != tag && !ends_with_container(name, tag),
            _ => {
                *containers -= usize::from(is_container(tag));
                true
            }
        });
        // A browser goes on filling the body after its end tag.
        if let Some(count) = self.open.get_mut(tag).filter(|_| !matches!(&**tag, "body" | "html")) {
            *count -= 1;
            if *count == 0 {
                self.open.remove(tag);
            }
        }
    }
}

/// Whether a start tag is that of the next sibling of an element left open.
fn follows(tag: &str, open: &str) -> bool {
    tag == open
        || matches!(
            (tag, open),
            ("dt", "dd") | ("dd", "dt") | ("td", "th") | ("th", "td") | ("body", "head")
        )
}

fn ends_with_container(open: &str, container: &str) -> bool {
    match open {
        "li" => matches!(container, "ul" | "ol"),
        "dt" | "dd" => container == "dl",
        "option" | "optgroup" => container == "select",
        "rt" | "rp" => container == "ruby",
        "p" => is_container(container),
        _ => container == "table",
    }
}

fn may_lack_end_tag(tag: &str) -> bool {
    matches!(tag, "p" | "li" | "dt" | "dd" | "option" | "optgroup" | "rt" | "rp" | "head")
        || matches!(tag, "td" | "th" | "tr" | "tbody" | "thead" | "tfoot" | "caption" | "colgroup")
}

fn is_container(tag: &str) -> bool {
    matches!(
        tag,
        "div" | "ul" | "ol" | "dl" | "table" | "select" | "ruby" | "blockquote" | "figure" | "form"
    ) || matches!(tag, "section" | "article" | "main" | "aside" | "header" | "footer" | "nav")
}

pub(crate) fn is_void(tag: &str) -> bool {
    matches!(
        tag,
        "area" | "base" | "br" | "col" | "embed" | "hr" | "img" | "input" | "link" | "meta"
    ) || matches!(tag, "param" | "source" | "track" | "wbr")
}
