//! Works out, from the start of a text file, its syntax, its header and its columns.

use std::cmp::Reverse;

use crate::column::{Column, Wanted};
use crate::frame::{Kind, Syntax, frame};
use crate::json;
use crate::value::{after_scheme, is_comment, looks_like_url, trim};

const SAMPLE_RECORDS: usize = 200;
/// A title and its notes take fewer records than this.
const PREAMBLE_RECORDS: usize = 30;
/// Where several fit equally, the one that is rarer inside cells is the separator.
const SEPARATORS: [u8; 4] = *b"\t;|,";

pub(crate) struct Layout {
    pub syntax: Syntax,
    /// The length of what stands before the first row: a title, the header, the `[` of an array.
    pub preamble: usize,
    pub has_header: bool,
    pub is_array: bool,
    /// Whether only the file's name says that its separators are not part of its URLs.
    pub is_split_by_name: bool,
    pub columns: Vec<Column>,
}

/// The start of a file.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub data: &'a [u8],
    /// Whether this is the whole file.
    pub last: bool,
    pub wanted: Wanted<'a>,
    /// Whether the file's name says CSV, which settles what the content leaves open.
    pub named_as_table: bool,
}

struct Record {
    cells: Vec<String>,
    quoted: bool,
    start: usize,
    end: usize,
}

impl Record {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn has_url(&self) -> bool {
        self.cells.iter().any(|cell| looks_like_url(cell))
    }

    fn is_comment(&self) -> bool {
        !self.quoted && is_comment(&self.cells[0])
    }
}

impl Sample<'_> {
    pub fn layout(self) -> Layout {
        let start = if self.data.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
        let mut lines = self.records(Syntax::Plain, start);
        lines.retain(|line| !line.is_comment());
        if let Some(layout) = self.json(start, &lines) {
            return layout;
        }
        if let Some(first) = lines.first()
            && let Some(separator) = declared_separator(&first.cells[0])
        {
            let table = self.table(separator, first.end);
            let is_split = table.header.iter().chain(&table.rows).any(|row| row.cells.len() > 1);
            return if is_split {
                table.layout()
            } else {
                self.list(first.end, lines.split_off(1))
            };
        }
        let tables = SEPARATORS.into_iter().map(|separator| self.table(separator, start));
        match tables.filter(|table| table.is_plausible(self)).min_by_key(Candidate::misfit) {
            Some(table) => {
                let is_split_by_name = !table.is_plausible(Self { named_as_table: false, ..self });
                Layout { is_split_by_name, ..table.layout() }
            }
            None => self.list(start, lines),
        }
    }

    /// The first records that are not empty. Without separators, a record is one cell.
    fn records(self, syntax: Syntax, mut end: usize) -> Vec<Record> {
        let (mut records, mut spans) = (Vec::new(), Vec::new());
        while records.len() < SAMPLE_RECORDS
            && let Some(found) = frame(syntax, &self.data[end..], self.last, &mut spans)
        {
            let raw = &self.data[end..end + found.len];
            end += found.len;
            if found.kind != Kind::Record {
                continue;
            }
            let cells = match syntax {
                Syntax::Delimited(_) => spans.iter().map(|span| span.lossy(raw)).collect(),
                _ => vec![trim(&String::from_utf8_lossy(raw)).to_owned()],
            };
            let record = Record {
                cells,
                quoted: spans.iter().any(|span| span.quoted),
                start: end - found.len,
                end,
            };
            if record.filled() > 0 && !(record.is_comment() && record.cells.len() == 1) {
                records.push(record);
            }
        }
        records
    }

    fn json(self, start: usize, lines: &[Record]) -> Option<Layout> {
        let text = |at: usize| lines.get(at).map_or("", |line| line.cells[0].as_str());
        let opening =
            self.data[lines.first().map_or(start, |line| line.start)..].trim_ascii_start();
        let is_array = opening.strip_prefix(b"[").is_some_and(|inside| {
            matches!(inside.trim_ascii_start().first(), Some(b'{' | b'"' | b']') | None)
        });
        let is_object = |line: &str| line.starts_with('{') && line.ends_with('}');
        let is_string = |line: &str| serde_json::from_str::<String>(line).is_ok();
        let first_other = (0..lines.len()).map(text).find(|line| !is_string(line));
        let (syntax, preamble) = if is_array {
            (Syntax::JsonValues, self.data.len() - opening.len() + 1)
        } else if text(0) == "{" && !is_object(text(1)) {
            (Syntax::JsonValues, start)
        } else if first_other.is_some_and(|line| line.starts_with('{')) || is_object(text(1)) {
            (Syntax::JsonLines, start)
        } else {
            return None;
        };
        let records = self.records(syntax, preamble);
        let columns = json::columns(records.iter().map(|record| record.cells[0].as_str()));
        Some(Layout {
            syntax,
            preamble,
            has_header: true,
            is_array,
            is_split_by_name: false,
            columns,
        })
    }

    fn list(self, start: usize, lines: Vec<Record>) -> Layout {
        let value = |line: &Record| json::unquote(&line.cells[0]).into_owned();
        let leading =
            lines.iter().take(PREAMBLE_RECORDS).take_while(|line| !looks_like_url(&value(line)));
        // An id is no URL, yet it is no title either: the list has begun.
        let may_be_ids = matches!(self.wanted, Wanted::UrlsOrIds);
        let header = leading
            .enumerate()
            .take_while(|(_, line)| !may_be_ids || !is_record_id(&line.cells[0]))
            .filter(|(_, line)| self.wanted.rank(&line.cells[0]).is_some())
            .last();
        let name = header.map_or_else(|| "1".into(), |(_, line)| value(line));
        let sample = lines.iter().skip(header.map_or(0, |(at, _)| at + 1)).map(value).collect();
        Layout {
            syntax: Syntax::Plain,
            preamble: header.map_or(start, |(_, line)| line.end),
            has_header: header.is_some(),
            is_array: false,
            is_split_by_name: false,
            columns: vec![Column { path: vec![name], sample }],
        }
    }

    fn table(self, separator: u8, start: usize) -> Candidate {
        let mut rows = self.records(Syntax::Delimited(separator), start);
        let header = self.header(&rows);
        let rank = header.and_then(|at| self.rank(&rows[at]));
        let header = header.and_then(|at| rows.drain(..=at).next_back());
        rows.retain(|row| !row.is_comment());
        Candidate { separator, start, header, rank, rows }
    }

    fn rank(self, record: &Record) -> Option<usize> {
        record.cells.iter().filter_map(|cell| self.wanted.rank(cell)).min()
    }

    /// Which of the records above the first URL is the header, as against a title or a note.
    fn header(self, records: &[Record]) -> Option<usize> {
        // A name such as `user.name` looks like a domain, so what stands below the names decides.
        let heads_urls = |at: usize| {
            let cells = records[at].cells.iter().enumerate();
            cells.filter(|(_, cell)| self.wanted.rank(cell).is_some()).any(|(column, _)| {
                let mut below = records[at + 1..].iter().filter_map(|row| row.cells.get(column));
                below.any(|cell| looks_like_url(cell))
            })
        };
        let leading = || 0..records.len().min(PREAMBLE_RECORDS);
        let is_data =
            |at: usize| records[at].has_url() && !records[at].is_comment() && !heads_urls(at);
        let first_data = leading().find(|&at| is_data(at)).unwrap_or(usize::MAX);
        // One note may cite a URL above a header that is beyond doubt.
        let is_plain_header = |at: usize| {
            !records[at].has_url()
                && heads_urls(at)
                && (0..at).filter(|&above| is_data(above)).count() == 1
        };
        let is_headed = leading().any(|at| at < first_data && heads_urls(at));
        let candidates: Vec<usize> = leading()
            .filter(|&at| at < first_data || (!is_headed && is_plain_header(at)))
            .filter(|&at| {
                records[at].cells.len() > 1 && (!records[at].is_comment() || heads_urls(at))
            })
            .collect();
        let named = candidates.iter().filter_map(|&at| Some((self.rank(&records[at])?, at)));
        let best_named =
            named.max_by_key(|&(rank, at)| (heads_urls(at), Reverse(rank), records[at].filled()));
        best_named
            .map(|(_, at)| at)
            .or_else(|| candidates.into_iter().min_by_key(|&at| Reverse(records[at].filled())))
    }
}

/// The file, read with one separator.
struct Candidate {
    separator: u8,
    start: usize,
    header: Option<Record>,
    /// How well the header names the wanted column.
    rank: Option<usize>,
    rows: Vec<Record>,
}

impl Candidate {
    fn most(&self, test: impl Fn(&Record) -> bool) -> bool {
        self.rows.iter().filter(|row| test(row)).count() * 2 > self.rows.len()
    }

    /// Whether this is a table rather than a list of URLs that happen to hold the separator.
    fn is_plausible(&self, sample: Sample<'_>) -> bool {
        let is_split = self.most(|row| row.cells.len() > 1);
        if let Some(header) = &self.header {
            let names_the_key = self.rank.is_some_and(|rank| rank <= 1);
            return is_split
                || names_the_key
                || (self.rows.is_empty() && (self.rank.is_some() || header.quoted));
        }
        let cannot_be_one_url = |row: &Record| {
            let first = &row.cells[0];
            row.cells.len() > 1
                && (row.quoted
                    || !looks_like_url(first)
                    || !after_scheme(first).unwrap_or(first).contains(['/', '?'])
                    || row.cells[1..].iter().any(|cell| cell.is_empty() || cell.contains(' ')))
        };
        let is_even = self.rows.iter().all(|row| row.cells.len() == self.rows[0].cells.len());
        // A wiki writes the space after a comma as an underscore, and a browser escapes it.
        let goes_on = |row: &Record| {
            row.cells.get(1).is_some_and(|cell| cell.starts_with('_') || cell.starts_with("%20"))
        };
        let is_named = sample.named_as_table && !self.most(goes_on);
        let is_marked = self.separator == b'\t' || self.most(cannot_be_one_url);
        is_split
            && (is_marked || (is_even && (is_named || self.rows.iter().any(cannot_be_one_url))))
    }

    /// Lower is better.
    fn misfit(&self) -> (usize, usize, bool) {
        let width = self.header.as_ref().or(self.rows.first()).map_or(0, |row| row.cells.len());
        let uneven = self.rows.iter().filter(|row| row.cells.len() != width).count();
        (self.rank.unwrap_or(usize::MAX), uneven, self.header.is_none())
    }

    fn layout(self) -> Layout {
        let names = self.header.as_ref().map_or(&[][..], |header| &header.cells);
        let widest = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let column = |at: usize| {
            let name = names.get(at).filter(|name| !name.is_empty());
            let values = self.rows.iter().filter_map(|row| row.cells.get(at));
            Column {
                path: vec![name.map_or_else(|| (at + 1).to_string(), String::clone)],
                sample: values.filter(|value| !value.is_empty()).cloned().collect(),
            }
        };
        Layout {
            syntax: Syntax::Delimited(self.separator),
            preamble: self.header.as_ref().map_or(self.start, |header| header.end),
            has_header: self.header.is_some(),
            is_array: false,
            is_split_by_name: false,
            columns: (0..if names.is_empty() { widest } else { names.len() }).map(column).collect(),
        }
    }
}

/// The separator of Excel's `sep=;` line. A tab has been trimmed away by now.
fn declared_separator(line: &str) -> Option<u8> {
    let (key, separator) = line.trim_matches('"').split_once('=')?;
    let separator = separator.bytes().next().unwrap_or(b'\t');
    (key.eq_ignore_ascii_case("sep") && separator.is_ascii()).then_some(separator)
}

fn is_record_id(text: &str) -> bool {
    !text.contains(' ') && text.bytes().any(|byte| byte.is_ascii_digit())
}
