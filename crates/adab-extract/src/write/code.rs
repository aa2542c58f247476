//! Writes preformatted text with its layout, and in Markdown with a fence that names its language.

use super::Writer;
use crate::html::Attr;
use crate::html::tree::{Element, Gap, Within};
use crate::outline::{Line, Outline};

impl Writer<'_> {
    /// Says whether there was any text.
    pub(super) fn code(&mut self, line: &Line, indent: &str) -> bool {
        let mut code = String::new();
        let mut starts_line = false;
        for run in &self.outline.runs[line.runs.clone()] {
            starts_line |= run.gap_before >= Gap::Break;
            if self.outline.within(run).difference(line.within).contains(Within::MUTED) {
                continue;
            }
            if std::mem::take(&mut starts_line)
                && !code.ends_with('\n')
                && !run.text.starts_with('\n')
            {
                code.push('\n');
            }
            code.extend(run.text.split(|c: char| c.is_control() && c != '\n' && c != '\t'));
        }
        let code = code.replace('\u{A0}', " ");
        let blank_lines =
            code[..code.len() - code.trim_start().len()].rfind('\n').map_or(0, |at| at + 1);
        let code = code[blank_lines..].trim_end();
        if !self.is_markdown {
            self.text += code;
            return !code.is_empty();
        }
        let fence = fence(code, 3);
        self.text.extend([&*fence, language(self.outline, line).unwrap_or_default()]);
        // The indent of each of a million short lines would be most of the text.
        let indent = if code.len() < 1 << 20 { indent } else { "" };
        for line in code.split('\n').chain([&*fence]) {
            self.text.extend(["\n", indent, line]);
        }
        !code.is_empty()
    }
}

/// More backticks than the code has in a row.
pub(super) fn fence(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// The language that a highlighter's class or attribute names, on the code or on an element close around it.
fn language<'a>(outline: &Outline<'a>, line: &Line) -> Option<&'a str> {
    const PREFIXES: [&str; 6] =
        ["language-", "lang-", "highlight-source-", "highlight-", "brush:", "src-"];
    let named = |element: &Element| {
        let classes = || outline.classes(element);
        let by_prefix = || {
            classes()
                .find_map(|class| PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)))
        };
        let after_keyword = || {
            classes()
                .skip_while(|class| {
                    !matches!(*class, "brush:" | "sourceCode" | "highlight" | "hljs")
                })
                .nth(1)
        };
        let is_name = |name: &&str| {
            (1..=20).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_".contains(&byte))
                && !matches!(
                    *name,
                    "default"
                        | "none"
                        | "wrap"
                        | "plaintext"
                        | "notranslate"
                        | "line"
                        | "container"
                )
        };
        let candidates = [
            outline.raw(element, Attr::CodeLanguage),
            by_prefix(),
            after_keyword(),
            classes().find(|class| *class == "rust"),
        ];
        candidates.into_iter().flatten().map(|name| name.trim_end_matches(';')).find(is_name)
    };
    let inside = (line.block + 1..outline.elements[line.block].end).take(2);
    let around =
        outline.lineage(line.block).take(8).take_while(|&at| outline.lines_of(at).len() <= 3);
    inside.chain(around).find_map(|at| named(&outline.elements[at]))
}
