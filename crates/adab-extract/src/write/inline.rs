//! Writes the text of a line or a cell, with its links, emphasis, exponents and footnote marks.

use std::ops::Range;

use super::Writer;
use crate::html::tree::{Gap, Run, Within};
use crate::html::{Attr, Tag};
use crate::marks::Marks;
use crate::metadata::resolve;
use crate::words::{push_words, squeeze};

const MAX_URL_BYTES: usize = 2000;

/// What Markdown puts around text, from the outermost in.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Link(usize),
    Emphasis(&'static str),
    Code,
}

impl Writer<'_> {
    pub(super) fn inline(&mut self, runs: Range<usize>, is_footnote: bool) {
        let outline = self.outline;
        let start = self.text.len();
        // Each style that is open, and where its text starts.
        let mut open: Vec<(Style, usize)> = Vec::new();
        let mut gap = Gap::None;
        let mut at = runs.start;
        while at < runs.end {
            let (run, within) = (&outline.runs[at], outline.within(&outline.runs[at]));
            gap = gap.max(run.gap_before);
            let link = if within.contains(Within::LINK) {
                outline.closest(run.element, Tag::A)
            } else {
                None
            };
            if let Some((link, mark)) =
                link.and_then(|link| Some((link, self.footnotes.mark(link)?)))
            {
                self.close(&mut open, 0);
                self.text += &mark;
                at = outline.elements[link].runs.end.max(at + 1);
                continue;
            }
            let is_first = self.text.len() == start;
            if self.is_left_out(at, &runs, link)
                || (is_footnote && self.is_backlink(run, link, is_first))
            {
                at += 1;
                continue;
            }
            let wanted = self.styles(within, link);
            let shared =
                open.iter().zip(&wanted).take_while(|(open, wanted)| open.0 == **wanted).count();
            self.close(&mut open, shared);
            match std::mem::replace(&mut gap, Gap::None) {
                Gap::None => {}
                _ if is_first => {}
                Gap::Cells(count) if !self.is_markdown => {
                    self.text.extend(std::iter::repeat_n('\t', count.into()))
                }
                _ => self.text.push(' '),
            }
            for &style in &wanted[shared..] {
                if let Style::Emphasis(marker) = style {
                    self.text += marker;
                }
                open.push((style, self.text.len()));
            }
            self.run(run, within, is_first);
            at += 1;
        }
        self.close(&mut open, 0);
    }

    fn is_left_out(&self, at: usize, runs: &Range<usize>, link: Option<usize>) -> bool {
        let outline = self.outline;
        let (run, line) = (&outline.runs[at], &outline.lines[outline.line_of(at)]);
        let within = outline.within(run);
        let is_permalink =
            link.is_some() && matches!(&*run.text, "¶" | "§" | "#" | "🔗" | "⚓" | "\u{200B}");
        let is_muted = || {
            let marks = outline.lineage(run.element).take_while(|&at| at > line.block);
            let marks = marks.fold(Marks::empty(), |marks, at| marks | outline.elements[at].marks);
            // A button in a sentence is a word of it, and a line that is all hidden was chosen as a whole.
            let is_in_sentence = marks.contains(Marks::CONTROL)
                && at > runs.start
                && at + 1 < runs.end
                && line.is_prose();
            let is_chosen = line.within.contains(Within::MUTED)
                && !marks.intersects(Marks::SCREEN_READER | Marks::PERMALINK);
            !is_in_sentence && !is_chosen
        };
        run.text.is_empty()
            || is_permalink
            || (within.contains(Within::STRUCK) && !self.is_markdown)
            || (within.contains(Within::MUTED) && is_muted())
    }

    /// Whether a run of a footnote is its number, or leads back to its mark.
    fn is_backlink(&self, run: &Run<'_>, link: Option<usize>, is_first: bool) -> bool {
        let href = link.and_then(|link| self.outline.raw(&self.outline.elements[link], Attr::Href));
        let is_label =
            is_first && run.counts.weight <= 5 && !run.text.chars().any(char::is_alphabetic);
        let leads_back = href.is_some_and(|href| href.contains('#')) && run.counts.weight <= 5;
        match self.is_markdown {
            true => is_label || leads_back,
            false => (is_label || leads_back) && run.counts.digits == 0,
        }
    }

    fn styles(&self, within: Within, link: Option<usize>) -> Vec<Style> {
        let mut styles = Vec::new();
        if !self.is_markdown {
            return styles;
        }
        if !within.contains(Within::CODE) {
            styles.extend(link.map(Style::Link));
        }
        for (flag, marker) in [(Within::STRUCK, "~~"), (Within::BOLD, "**"), (Within::ITALIC, "*")]
        {
            if within.contains(flag) && !within.intersects(Within::HEADING | Within::CODE) {
                styles.push(Style::Emphasis(marker));
            }
        }
        if within.contains(Within::CODE) {
            styles.push(Style::Code);
        }
        styles
    }

    fn close(&mut self, open: &mut Vec<(Style, usize)>, keep: usize) {
        for (style, start) in open.drain(keep..).rev() {
            match style {
                Style::Emphasis(marker) => self.text += marker,
                Style::Code => {
                    let fence = super::code::fence(&self.text[start..], 1);
                    let padding = if fence.len() > 1 { " " } else { "" };
                    self.text.insert_str(start, &[&fence, padding].concat());
                    self.text.extend([padding, &fence]);
                }
                Style::Link(link) => {
                    if let Some(url) = self.destination(link) {
                        // After an exclamation mark, the link would be an image.
                        let start = if self.text[..start].ends_with('!') {
                            self.text.insert(start - 1, '\\');
                            start + 1
                        } else {
                            start
                        };
                        self.text.insert(start, '[');
                        self.text.extend(["](", &url, ")"]);
                    }
                }
            }
        }
    }

    /// Where a link leads, unless that is within the page, whose anchors Markdown does not keep.
    fn destination(&mut self, link: usize) -> Option<String> {
        let href = self.outline.attribute(&self.outline.elements[link], Attr::Href)?;
        if href.starts_with('#') { None } else { self.target(&href) }
    }

    /// An address in full, as Markdown writes it between brackets.
    pub(super) fn target(&mut self, address: &str) -> Option<String> {
        if address.len() > MAX_URL_BYTES || self.link_budget == 0 {
            return None;
        }
        let url = resolve(self.base, address)?;
        self.link_budget = self.link_budget.saturating_sub(url.as_str().len());
        Some(url.as_str().replace('(', "%28").replace(')', "%29"))
    }

    fn run(&mut self, run: &Run<'_>, within: Within, is_first: bool) {
        let follows_word = run.gap_before == Gap::None && !is_first;
        if within.intersects(Within::SUPERSCRIPT | Within::SUBSCRIPT)
            && let Some(script) =
                script(&run.text, within.contains(Within::SUPERSCRIPT), follows_word)
        {
            return self.text.push_str(&script);
        }
        if !self.is_markdown || within.contains(Within::CODE) {
            return push_words(&mut self.text, &run.text);
        }
        let text = squeeze(&run.text);
        if within.contains(Within::FORMULA) || has_tex(&text) {
            let text = match within.contains(Within::FORMULA) {
                true => text,
                false => text
                    .replace("\\(", "$")
                    .replace("\\)", "$")
                    .replace("\\[", "$$")
                    .replace("\\]", "$$"),
            };
            // TeX ignores the space, and Markdown then sees no tag.
            return self.text.push_str(&text.replace("< ", "<").replace('<', "< "));
        }
        push_escaped(
            &mut self.text,
            &text,
            is_first && !within.intersects(Within::HEADING | Within::BOLD),
        );
    }
}

/// Whether a text has TeX that a script would typeset.
fn has_tex(text: &str) -> bool {
    let is_between = |open: &str, close: &str| {
        text.split_once(open).is_some_and(|(_, rest)| rest.contains(close))
    };
    is_between("\\(", "\\)")
        || is_between("\\[", "\\]")
        || (is_between("$", "$") && text.contains(['\\', '^', '_']))
}

/// An exponent or an index, written so that it does not run into the number or word before it.
fn script(text: &str, is_above: bool, follows_word: bool) -> Option<String> {
    const PLAIN: &str = "0123456789+-−=()";
    let forms = if is_above {
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"
    } else {
        "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"
    };
    let form_of =
        |c: char| PLAIN.chars().zip(forms.chars()).find(|pair| pair.0 == c).map(|pair| pair.1);
    if let Some(script) = text.chars().map(form_of).collect() {
        return Some(script);
    }
    let is_suffix = matches!(
        text,
        "st" | "nd" | "rd" | "th" | "e" | "er" | "re" | "ème" | "o" | "a" | "TM" | "SM"
    );
    let is_term =
        text.len() <= 12 && text.chars().all(|c| c.is_alphanumeric() || "+-−/.,".contains(c));
    if !follows_word || !is_term || (is_above && is_suffix) || !text.contains(char::is_alphanumeric)
    {
        return None;
    }
    let sign = if is_above { '^' } else { '_' };
    Some(if text.chars().all(char::is_alphanumeric) {
        format!("{sign}{text}")
    } else {
        format!("{sign}({text})")
    })
}

/// Appends text so that Markdown reads none of it as markup.
pub(super) fn push_escaped(out: &mut String, text: &str, starts_line: bool) {
    let bytes = text.as_bytes();
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_wordlike = |at: usize| {
        bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
    };
    for (at, c) in text.char_indices() {
        let ends_word = bytes.get(at + 1).is_none_or(|&next| next == b' ' || char::from(next) == c);
        let is_markup = match c {
            '\\' | '*' | '`' | '[' | ']' => true,
            '_' => !is_wordlike(at.wrapping_sub(1)) || !is_wordlike(at + 1),
            '<' => bytes.get(at + 1) != Some(&b' '),
            '~' => bytes.get(at + 1) == Some(&b'~'),
            '&' => {
                bytes[at + 1..]
                    .iter()
                    .take(10)
                    .find(|byte| !byte.is_ascii_alphanumeric() && **byte != b'#')
                    == Some(&b';')
            }
            '>' => starts_line && at == 0,
            '#' | '-' | '+' | '=' => starts_line && at == 0 && ends_word,
            '.' | ')' => starts_line && at == digits && digits > 0 && ends_word,
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(c);
    }
}
