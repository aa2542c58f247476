//! Tables, for a page or for the terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::{Language, markup, printable, readable_host, readable_url, thousands, url_as_html};

/// What a colour says. The text beside it must say the same, for those who see none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    /// Nothing.
    #[default]
    Plain,
    /// All is well.
    Good,
    /// Worth a look.
    Warning,
    /// Wrong or refused.
    Bad,
    /// Unknown or of little interest.
    Muted,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
            Self::Muted => "muted",
        }
    }
}

/// One line of text in a table. Made from a string or a count.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) tone: Tone,
    style: Style,
    pub(crate) link: Option<String>,
    numeric: bool,
}

#[derive(Clone, Copy, Debug, Default)]
enum Style {
    #[default]
    Prose,
    Code,
    Url,
    Quotation,
}

impl Cell {
    /// A URL or a path, in letters. A page shortens a long one.
    pub fn url(url: &str) -> Self {
        Self { text: readable_url(url).into_owned(), style: Style::Url, ..Self::default() }
    }

    /// Someone else's words, which run in their own direction whatever the page's is.
    pub fn quotation(text: &str) -> Self {
        Self { style: Style::Quotation, ..text.into() }
    }

    /// A host, in letters.
    pub fn host(host: &str) -> Self {
        Self { text: readable_host(host), style: Style::Url, ..Self::default() }
    }

    /// Colours it on a page.
    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    /// Sets it in a fixed-width font on a page: for rules, paths and the like.
    pub fn code(self) -> Self {
        Self { style: Style::Code, ..self }
    }

    /// Aligns its column to the right, as a count does: for sizes, shares and durations.
    pub fn numeric(self) -> Self {
        Self { numeric: true, ..self }
    }

    /// Makes it a link on a page, if the URL is `http` or `https`.
    pub fn link(self, url: &str) -> Self {
        let web = url.starts_with("https://") || url.starts_with("http://");
        Self { link: web.then(|| url.to_owned()), ..self }
    }

    pub(crate) fn is_long(&self) -> bool {
        let is_code = matches!(self.style, Style::Code) || self.text.starts_with('`');
        self.text.width() > if is_code { 12 } else { 24 }
    }

    pub(crate) fn to_html(&self, language: Language) -> String {
        match self.style {
            _ if self.text.is_empty() => String::new(),
            Style::Prose => markup::isolated(&self.text, language),
            Style::Code => markup::code(&self.text),
            Style::Url => url_as_html(&self.text),
            Style::Quotation => format!("<div dir=\"auto\">{}</div>", markup::prose(&self.text)),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self { text: printable(text).into_owned(), ..Self::default() }
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::from(thousands(count)).numeric()
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::from(count as u64)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub heading: String,
    pub numeric: bool,
}

/// Rows under headings. `Display` gives aligned text that is safe to print, each line ended.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

/// One very long cell overflows its column instead of pushing every other row apart.
const WIDEST_PADDING: usize = 72;

impl Table {
    /// A table without rows. Where all headings are empty, they are left out.
    pub fn new(headings: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let column = |heading: &str| Column { heading: printable(heading).into(), numeric: false };
        let columns = headings.into_iter().map(|heading| column(heading.as_ref())).collect();
        Self { columns, rows: Vec::new() }
    }

    /// Adds a row, with a cell for each heading. Missing cells are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) -> &mut Self {
        let mut cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        debug_assert!(cells.len() <= self.columns.len(), "more cells than headings");
        cells.resize_with(self.columns.len(), Cell::default);
        for (column, cell) in self.columns.iter_mut().zip(&cells) {
            column.numeric |= cell.numeric;
        }
        self.rows.push(cells);
        self
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Whether a phone has no room for its columns side by side, and shows each row as a card.
    pub(crate) fn is_wide(&self) -> bool {
        self.columns.len() > 3
            || (self.columns.len() == 3 && self.rows.iter().flatten().any(Cell::is_long))
    }

    pub(crate) fn has_headings(&self) -> bool {
        self.columns.iter().any(|column| !column.heading.is_empty())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = self.columns.iter().map(|column| column.heading.as_str()).collect();
        let rows = self.rows.iter().map(|row| row.iter().map(|cell| cell.text.as_str()).collect());
        let lines: Vec<Vec<&str>> =
            self.has_headings().then_some(headings).into_iter().chain(rows).collect();
        let widest = |index: usize| {
            let widths = lines.iter().map(|line| line[index].width());
            widths.filter(|&width| width <= WIDEST_PADDING).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.columns.len()).map(widest).collect();
        for texts in &lines {
            let mut line = String::new();
            for ((text, width), column) in texts.iter().zip(&widths).zip(&self.columns) {
                let padding = " ".repeat(width.saturating_sub(text.width()));
                line.extend(match column.numeric {
                    true => [&padding, *text, "  "],
                    false => [*text, &padding, "  "],
                });
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
