//! Walks through the rows of a list, a CSV file or a JSON file.

use serde_json::Value;

use crate::column::{Column, Keys, Wanted};
use crate::error::{Cause, Fault};
use crate::frame::{Kind, Span, Syntax, count_lines, frame};
use crate::json;
use crate::layout::{Layout, Sample};
use crate::scanner::Scanner;
use crate::source::Stream;
use crate::value::{is_comment, key, looks_like_url, trim, utf8};

/// A cursor: [`TextTable::advance`] moves to a row, and the other methods look at that row.
pub(crate) struct TextTable {
    scanner: Scanner,
    pub layout: Layout,
    pub keys: Keys,
    pub preamble: Vec<u8>,
    pub gzipped: bool,
    in_array: bool,
    row_len: usize,
    cells: Vec<Span>,
}

impl TextTable {
    pub fn open(
        stream: Stream,
        wanted: Wanted<'_>,
        named_as_table: bool,
        gzipped: bool,
    ) -> Result<Self, Fault> {
        let mut scanner = Scanner::new(stream);
        scanner.grow();
        let layout = loop {
            let layout =
                Sample { data: scanner.window(), last: scanner.is_last(), wanted, named_as_table }
                    .layout();
            let has_rows = layout.columns.iter().any(|column| !column.sample.is_empty());
            // The lines of a long quoted cell pass for a list until its end is seen.
            let may_be_in_cell = layout.syntax == Syntax::Plain
                && layout.columns[0].urls() == 0
                && scanner.window().contains(&b'"');
            if (has_rows && !may_be_in_cell) || !scanner.grow() {
                break layout;
            }
        };
        // Erasing or blocking half of a URL hits another page.
        if layout.is_split_by_name && matches!(wanted, Wanted::UrlsOrIds) {
            return Err(Cause::SeparatorInUrl.into());
        }
        let keys = match wanted {
            _ if layout.columns.is_empty() => Keys::FIRST,
            Wanted::Urls(None) | Wanted::UrlsOrIds if layout.syntax == Syntax::Plain => Keys::FIRST,
            _ => Keys::choose(&layout.columns, wanted)?,
        };
        let preamble = scanner.window()[..layout.preamble].to_vec();
        scanner.consume(layout.preamble);
        let in_array = layout.is_array;
        Ok(TextTable {
            scanner,
            layout,
            keys,
            preamble,
            gzipped,
            in_array,
            row_len: 0,
            cells: Vec::new(),
        })
    }

    /// Moves to the next row and gives its line number, or `None` at the end of the file.
    pub fn advance(&mut self) -> Result<Option<u64>, Fault> {
        loop {
            self.scanner.consume(std::mem::take(&mut self.row_len));
            let line = self.scanner.line;
            let Some(found) = self.scanner.frame(self.layout.syntax, &mut self.cells)? else {
                return if self.in_array { Err(Cause::CutShort.into()) } else { Ok(None) };
            };
            self.row_len = found.len;
            match found.kind {
                Kind::Gap => {}
                Kind::ArrayEnd => self.in_array = false,
                _ if self.is_comment() => self.keep_to_first_line(),
                Kind::UnclosedQuote => return Err(Cause::UnclosedQuote.at(line)),
                Kind::Record if self.is_empty() || self.repeats_header() => {}
                Kind::Record => {
                    return self.check_width().map(|()| Some(line)).map_err(|cause| cause.at(line));
                }
            }
        }
    }

    /// The row as it stands in the file, with its line ending.
    pub fn raw(&self) -> &[u8] {
        &self.scanner.window()[..self.row_len]
    }

    fn keep_to_first_line(&mut self) {
        self.row_len =
            frame(Syntax::Plain, self.raw(), true, &mut Vec::new()).map_or(0, |line| line.len);
    }

    fn is_comment(&self) -> bool {
        let raw = self.raw().trim_ascii_start();
        let may_be_marked = matches!(raw.first(), Some(b'#' | b'/' | b'`')) || is_unusual(raw);
        let marked = may_be_marked && is_comment(trim(&String::from_utf8_lossy(raw)));
        // In a table, `#12` or `#N/A` may well be the first cell of a row.
        let is_row = || {
            let first = self.cells[0].lossy(self.raw());
            let rest = first.trim_start_matches('#');
            self.cells.len() == self.layout.columns.len()
                && !rest.starts_with(' ')
                && !looks_like_url(rest)
        };
        marked && (self.cells.len() < 2 || !is_row())
    }

    fn is_empty(&self) -> bool {
        let blank = |bytes: &[u8]| {
            let bytes = bytes.trim_ascii_start();
            bytes.is_empty()
                || (is_unusual(bytes) && utf8(bytes).is_ok_and(|text| trim(text).is_empty()))
        };
        match self.layout.syntax {
            Syntax::Delimited(_) => self.cells.iter().all(|cell| blank(cell.bytes(self.raw()))),
            _ => blank(self.raw()) || self.raw().trim_ascii() == b"\"\"",
        }
    }

    /// Files that were joined end to end have their header again in the middle.
    fn repeats_header(&self) -> bool {
        let has_header = self.layout.has_header && self.cells.len() == self.layout.columns.len();
        let names_itself = |(cell, column): (&Span, &Column)| {
            cell.bytes(self.raw()).trim_ascii().ends_with(column.path[0].as_bytes())
                && cell.lossy(self.raw()) == column.path[0]
        };
        has_header
            && !self.cells.is_empty()
            && self.cells.iter().zip(&self.layout.columns).all(names_itself)
    }

    /// A row with cells to spare has a separator inside a cell, so its URL may be cut or misplaced.
    fn check_width(&mut self) -> Result<(), Cause> {
        let (found, expected) = (self.cells.len(), self.layout.columns.len());
        let mut spare = self.cells.iter().skip(expected);
        if !self.layout.has_header
            || spare.all(|cell| cell.bytes(self.raw()).trim_ascii().is_empty())
        {
            return Ok(());
        }
        if count_lines(self.raw().trim_ascii_end()) > 0 {
            self.keep_to_first_line();
            return Err(Cause::UnclosedQuote);
        }
        Err(Cause::TooManyCells { found, expected })
    }

    /// The row's value in one of the key columns. Other cells need not even be UTF-8.
    pub fn key_at(&self, column: Option<usize>) -> Result<Option<String>, Cause> {
        let Some(column) = column else { return Ok(None) };
        match self.layout.syntax {
            Syntax::Plain => {
                let line = json::unquote(without_comment(trim(utf8(self.raw())?)));
                if line.starts_with('"') { Err(Cause::UnclosedQuote) } else { key(&line) }
            }
            Syntax::Delimited(_) => match self.cells.get(column) {
                Some(cell) => key(&cell.unescape(utf8(cell.bytes(self.raw()))?)),
                None => Ok(None),
            },
            Syntax::JsonLines | Syntax::JsonValues => {
                let path = self.layout.columns.get(column).map_or(&[][..], |column| &column.path);
                json::read(utf8(self.raw())?, |record| {
                    json::text_at(record, path)?.map_or(Ok(None), |text| key(&text))
                })
            }
        }
    }

    /// The row's URL or, failing that, its id.
    pub fn key(&self) -> Result<String, Cause> {
        match self.key_at(self.keys.url)? {
            Some(url) => Ok(url),
            None => {
                self.key_at(self.keys.id)?.ok_or_else(|| self.keys.missing(&self.layout.columns))
            }
        }
    }

    pub fn fields(&self) -> Result<Vec<(String, Value)>, Cause> {
        let field = |(at, column): (usize, &Column)| {
            let Some(cell) = self.cells.get(at) else { return Ok((column.name(), Value::Null)) };
            let text = cell.unescape(utf8(cell.bytes(self.raw()))?).replace("\r\n", "\n");
            Ok((column.name(), Some(trim(&text)).filter(|text| !text.is_empty()).into()))
        };
        match self.layout.syntax {
            Syntax::Plain => Ok(Vec::new()),
            Syntax::Delimited(_) => {
                // A separator at the end of each line makes a column with no name and no values.
                let is_real = |&(at, column): &(usize, &Column)| {
                    let is_filled =
                        self.cells.get(at).is_some_and(|cell| !cell.lossy(self.raw()).is_empty());
                    column.path[0].parse() != Ok(at + 1) || is_filled
                };
                self.layout.columns.iter().enumerate().filter(is_real).map(field).collect()
            }
            Syntax::JsonLines | Syntax::JsonValues => json::read(utf8(self.raw())?, json::fields),
        }
    }
}

/// Whether the text may start with padding that is not ASCII's.
fn is_unusual(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|byte| !byte.is_ascii_graphic())
}

/// A `#` starts a comment only after a space: without one, it starts a fragment.
fn without_comment(line: &str) -> &str {
    let comment = memchr::memchr_iter(b'#', line.as_bytes())
        .find(|&at| line[..at].ends_with(char::is_whitespace));
    comment.map_or(line, |at| trim(&line[..at]))
}
