//! One mistake, and where it is.

use std::ops::Range;

use adab_i18n::Text;
use serde::Serialize;

use crate::visible::clipped;
use crate::{Check, Severity};

/// Something that a check found. Quoted input in its texts is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Which check.
    #[serde(rename = "id")]
    pub check: Check,
    /// How much it matters here.
    pub severity: Severity,
    /// The line of robots.txt, counted from 1, if it is about one.
    pub line: Option<u32>,
    /// What is wrong.
    pub message: Text,
    /// What to do.
    pub help: Text,
    /// The URL that it is about, for findings on a live site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The line's text.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
    #[serde(skip)]
    pub(crate) repair: Option<Repair>,
}

/// A line, or the part of a long one that matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// Safe to print.
    pub text: String,
    /// The bytes of `text` to point at.
    pub focus: Range<usize>,
}

/// Bytes of the file's text, and what should stand there. A line feed stands for the file's own line ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repair {
    pub(crate) span: Range<usize>,
    pub(crate) with: Vec<u8>,
}

impl Finding {
    /// A finding with the check's usual severity and advice, and no place.
    pub fn new(check: Check, message: Text) -> Self {
        let (severity, help) = (check.severity(), check.advice());
        Self { check, severity, line: None, message, help, url: None, excerpt: None, repair: None }
    }

    /// Points at a line of `file`.
    #[must_use]
    pub fn on_line(self, file: &crate::File<'_>, number: u32) -> Self {
        let line = file.rfc.lines.get((number as usize).wrapping_sub(1));
        let excerpt = line.map(|line| Excerpt::new(file.rfc.robots.text(), &line.span, &line.span));
        Self { line: Some(number), excerpt, ..self }
    }

    /// Gives it another severity.
    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// Gives it more exact advice.
    pub fn help(&mut self, help: Text) -> &mut Self {
        self.help = help;
        self
    }

    pub(crate) fn repair(&mut self, span: &Range<usize>, with: impl Into<Vec<u8>>) -> &mut Self {
        self.repair = Some(Repair { span: span.clone(), with: with.into() });
        self
    }
}

impl Excerpt {
    pub(crate) fn new(text: &[u8], line: &Range<usize>, focus: &Range<usize>) -> Self {
        let mut shown = clipped(&text[line.start..focus.start], 120);
        let start = shown.len();
        shown += &clipped(&text[focus.clone()], 120);
        let end = shown.len();
        shown += &clipped(&text[focus.end..line.end], 60);
        Self { text: shown, focus: start..end }
    }
}
