//! Writes tables of data a row to a line. Tables that only lay out a page are written as their paragraphs.

use foldhash::{HashMap, HashSet};

use super::Writer;
use crate::html::tree::Within;
use crate::html::{Attr, Tag};
use crate::outline::{Line, Outline};

const MAX_COLUMNS: usize = 64;

/// Whether each table that has been met holds data.
pub(super) struct Tables(HashMap<usize, bool>);

impl Tables {
    /// The `layout` elements hold no data, whatever they look like.
    pub fn new(layout: &HashSet<usize>) -> Self {
        Self(layout.iter().map(|&element| (element, false)).collect())
    }

    /// The table of data that a line is in a row of.
    pub fn around(&mut self, outline: &Outline<'_>, line: &Line) -> Option<usize> {
        if !line.within.contains(Within::TABLE) {
            return None;
        }
        let table = outline.closest(outline.closest(line.element, Tag::Tr)?, Tag::Table)?;
        self.0.entry(table).or_insert_with(|| holds_data(outline, table)).then_some(table)
    }
}

fn holds_data(outline: &Outline<'_>, table: usize) -> bool {
    let (mut rows, mut cells, mut in_cells, mut has_header, mut most_lines) = (0, 0, 0, false, 0);
    for at in table + 1..outline.elements[table].end {
        let element = &outline.elements[at];
        match element.tag {
            Tag::Table | Tag::Pre | Tag::H1 | Tag::H2 => return false,
            Tag::Tr => rows += 1,
            Tag::Caption => in_cells += element.runs.len(),
            Tag::Td | Tag::Th if outline.elements[element.parent].tag == Tag::Tr => {
                cells += 1;
                in_cells += element.runs.len();
                has_header |= element.tag == Tag::Th;
                most_lines = most_lines.max(outline.lines_of(at).len());
            }
            _ => {}
        }
    }
    let is_all_in_cells = in_cells == outline.elements[table].runs.len();
    rows >= 2 && cells > rows && is_all_in_cells && most_lines <= if has_header { 12 } else { 3 }
}

impl Writer<'_> {
    /// Writes the rows that are kept, or all of them if most are. Says whether there were any.
    pub(super) fn table(&mut self, table: usize, kept: &[bool], indent: &str) -> bool {
        let outline = self.outline;
        let lines = &kept[outline.lines_of(table)];
        let is_whole = lines.iter().filter(|&&kept| kept).count() * 2 >= lines.len();
        let rows =
            (table..outline.elements[table].end).filter(|&at| outline.elements[at].tag == Tag::Tr);
        let rows = rows.filter(|&row| is_whole || kept[outline.lines_of(row)].contains(&true));
        // For each column, how many more rows a cell above reaches into.
        let mut spanned = [0usize; MAX_COLUMNS];
        let mut width = 0;
        let mut written: Vec<(String, usize)> = Vec::new();
        for row in rows {
            let cells = self.cells(row, &mut spanned);
            width = width.max(cells.len());
            if cells.iter().any(|cell| !cell.is_empty()) {
                written
                    .push((cells.join(if self.is_markdown { " | " } else { "\t" }), cells.len()));
            }
        }
        for (at, (row, count)) in written.iter().enumerate() {
            if at > 0 {
                self.text.extend(["\n", indent]);
            }
            if !self.is_markdown {
                self.text += row.trim_end();
                continue;
            }
            self.text.extend(["| ", row, " |"]);
            // The first row sets the number of columns, and the others may be shorter.
            if at == 0 {
                self.text.extend([
                    &*" |".repeat(width - count),
                    "\n",
                    indent,
                    "|",
                    &" --- |".repeat(width),
                ]);
            }
        }
        !written.is_empty()
    }

    /// The text of a row's cells, with an empty one wherever another reaches in.
    fn cells(&mut self, row: usize, spanned: &mut [usize; MAX_COLUMNS]) -> Vec<String> {
        let outline = self.outline;
        let mut cells: Vec<String> = Vec::new();
        for cell in
            outline.children(row).map(|at| &outline.elements[at]).filter(|it| it.tag.is_cell())
        {
            while spanned.get(cells.len()).is_some_and(|&rows| rows > 0) {
                cells.push(String::new());
            }
            let span = |attribute| {
                outline.raw(cell, attribute).and_then(|span| span.parse().ok()).unwrap_or(1usize)
            };
            let first = cells.len();
            let start = self.text.len();
            self.inline(cell.runs.clone(), false);
            let text = self.text.split_off(start);
            cells.push(if self.is_markdown { text.replace('|', "\\|") } else { text });
            for (column, rows) in
                spanned.iter_mut().enumerate().skip(first).take(span(Attr::Colspan).min(12))
            {
                *rows = span(Attr::Rowspan);
                cells.resize(column + 1, String::new());
            }
        }
        for rows in spanned {
            *rows = rows.saturating_sub(1);
        }
        cells
    }
}
