//! Notes, tips and warnings in boxes, which Markdown writes as a quotation that begins with `[!note]`.

use crate::html::tree::{Element, Within};
use crate::html::{Attr, Tag};
use crate::outline::Outline;

/// A longer box is a part of the page's layout.
const MAX_LINES: usize = 40;
const BOXES: [&str; 6] =
    ["admonition", "admonitionblock", "callout", "alert", "markdown-alert", "notecard"];
const KINDS: [&str; 8] =
    ["note", "tip", "info", "important", "warning", "caution", "danger", "success"];

/// For each element, the kind of callout that it is. It is empty if the page has none.
pub(super) fn find(outline: &Outline<'_>) -> Vec<Option<&'static str>> {
    let mut kinds = Vec::new();
    let mut outer_end = 0;
    for (at, element) in outline.elements.iter().enumerate() {
        // Themes repeat the class on the parts of a box.
        if at >= outer_end
            && (1..=MAX_LINES).contains(&outline.lines_of(at).len())
            && let Some(kind) = kind_of(outline, element)
        {
            kinds.resize(outline.elements.len(), None);
            kinds[at] = Some(kind);
            outer_end = element.end;
        }
    }
    kinds
}

fn kind_of(outline: &Outline<'_>, element: &Element) -> Option<&'static str> {
    let is_text = element.tag.heading_level().is_some() || element.within.contains(Within::CODE);
    if !element.tag.is_block() || matches!(element.tag, Tag::Tr | Tag::Li) || is_text {
        return None;
    }
    let kind_named = |name: &str| KINDS.into_iter().find(|kind| *kind == name);
    if outline.classes(element).any(|class| BOXES.contains(&class)) {
        let mut endings = outline.classes(element).filter_map(|class| class.rsplit('-').next());
        return endings.find_map(kind_named).or(Some("note"));
    }
    // DocBook gives only the kind. Elsewhere `info` and `success` are too common to mean a box.
    let class = outline.raw(element, Attr::Class)?;
    kind_named(class).filter(|kind| !matches!(*kind, "info" | "success"))
}

/// Whether the first line of a callout is its title.
pub(super) fn is_title(outline: &Outline<'_>, line: usize, callout: usize) -> bool {
    let around = outline.lineage(outline.lines[line].element).take_while(|&at| at > callout);
    let mut classes = around.flat_map(|at| outline.classes(&outline.elements[at]));
    !outline.lines[line].within.intersects(Within::HEADING | Within::NESTED | Within::PREFORMATTED)
        && classes.any(|class| class.ends_with("title") || class.ends_with("heading"))
}
