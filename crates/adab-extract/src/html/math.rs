//! The TeX of a formula, from its source where the page has that, and else from its MathML.

use percent_encoding::percent_decode_str;

use super::tree::{Element, Tree};
use super::{Attr, Tag};
use crate::words::squeeze;

/// Deeper MathML is written as its plain text.
const MAX_DEPTH: usize = 40;

/// The TeX of `<math>` or of an element that states its source, and whether it stands on a line of its own.
///
/// The source is used only if `is_whole`, since it would give away any part that is withheld.
pub(super) fn of_element(tree: &Tree<'_>, at: usize, is_whole: bool) -> Option<(String, bool)> {
    let element = &tree.elements[at];
    let is_display = |element: &Element| {
        matches!(tree.raw(element, Attr::Display), Some("block" | "true"))
            || tree.classes(element).any(|class| matches!(class, "katex-display" | "math-block"))
    };
    let is_display = tree.lineage(at).take(4).any(|at| is_display(&tree.elements[at]));
    let stated = || {
        let annotation = tree.elements[at..].iter().find(|inner| inner.tag == Tag::Annotation);
        let annotation = annotation.map(|inner| tree.excerpt(inner.runs.clone(), 1 << 16));
        let attribute =
            tree.attribute(element, Attr::Tex).or_else(|| tree.attribute(element, Attr::Alt));
        attribute.map(String::from).or(annotation).filter(|tex| !tex.trim().is_empty())
    };
    if element.tag != Tag::Math {
        let tex = tree.attribute(element, Attr::Tex)?;
        let is_source = is_whole && !matches!(&*tex, "" | "true" | "false" | "inline" | "block");
        return is_source.then(|| (tex.into_owned(), is_display));
    }
    let stated = if is_whole { stated() } else { None };
    Some((stated.unwrap_or_else(|| convert(tree, at, 0)), is_display))
}

/// The TeX that a picture of a formula has as its `alt`, or as the query that draws it.
pub(super) fn of_image(tree: &Tree<'_>, image: &Element) -> Option<String> {
    let has_command = |text: &str| {
        text.as_bytes()
            .windows(3)
            .any(|bytes| bytes[0] == b'\\' && bytes[1..].iter().all(u8::is_ascii_lowercase))
            && !text.contains(":\\")
    };
    let class = tree.raw(image, Attr::Class).unwrap_or_default();
    // MediaWiki has the same formula beside the picture, in MathML.
    if class.starts_with("mwe-math-fallback")
        && tree.runs.last().is_some_and(|run| run.text.ends_with('$'))
    {
        return None;
    }
    let alt = tree.raw(image, Attr::Alt).unwrap_or_default();
    let is_marked = matches!(class, "latex" | "tex" | "math") || class.starts_with("mwe-math");
    if (is_marked && !alt.is_empty()) || (alt.contains('\\') && has_command(alt)) {
        return tree.attribute(image, Attr::Alt).map(String::from);
    }
    let source = tree
        .raw(image, Attr::Src)
        .filter(|source| source.len() < 2000 && source.contains("%5C"))?;
    let last_part = source.rsplit(['?', '=', '/']).next()?;
    let tex = percent_decode_str(last_part).decode_utf8().ok()?;
    (tex.starts_with('\\') && has_command(&tex)).then(|| tex.into_owned())
}

/// TeX on one line, without delimiters or MediaWiki's wrapper.
pub(super) fn tidy(tex: &str) -> String {
    let tex =
        tex.trim().trim_start_matches("% <![CDATA[").trim_end_matches("%]]>").trim_matches('$');
    let unwrapped = ["{\\displaystyle", "{\\textstyle"]
        .iter()
        .find_map(|wrapper| tex.strip_prefix(wrapper)?.strip_suffix('}'));
    // On one line, a comment would swallow the rest.
    squeeze(&unwrapped.unwrap_or(tex).replace("%\n", ""))
}

fn convert(tree: &Tree<'_>, at: usize, depth: usize) -> String {
    let element = &tree.elements[at];
    if element.tag == Tag::Annotation {
        return String::new();
    }
    if element.end == at + 1 || depth > MAX_DEPTH {
        let text = tree
            .excerpt(element.runs.clone(), 1 << 16)
            .replace(['\u{2061}', '\u{2062}', '\u{2063}'], "");
        return match element.tag {
            Tag::Mtext if !text.is_empty() => format!("\\text{{{text}}}"),
            Tag::Mi if text.len() > 1 && text.is_ascii() => format!("\\mathrm{{{text}}}"),
            Tag::Mo if matches!(&*text, "{" | "}" | "%" | "#" | "&") => format!("\\{text}"),
            _ => text,
        };
    }
    let parts: Vec<String> =
        tree.children(at).map(|child| convert(tree, child, depth + 1)).collect();
    match (element.tag, &parts[..]) {
        (Tag::Msup, [base, power]) => format!("{base}^{{{power}}}"),
        (Tag::Msub | Tag::Munder, [base, index]) => format!("{base}_{{{index}}}"),
        (Tag::Msubsup | Tag::Munderover, [base, index, power]) => {
            format!("{base}_{{{index}}}^{{{power}}}")
        }
        (Tag::Mover, [base, above]) => format!("\\overset{{{above}}}{{{base}}}"),
        (Tag::Mfrac, [above, below]) => format!("\\frac{{{above}}}{{{below}}}"),
        (Tag::Mroot, [base, degree]) => format!("\\sqrt[{degree}]{{{base}}}"),
        (Tag::Msqrt, _) => format!("\\sqrt{{{}}}", parts.concat()),
        (Tag::Mfenced, _) => format!("({})", parts.join(",")),
        (Tag::Mtable, _) => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
        (Tag::Mtr, _) => parts.join(" & "),
        _ => parts.concat(),
    }
}
