//! Whole rows, for tables that are joined to a crawl by URL or id.

use std::path::Path;

use serde_json::Value;

use crate::column::{Column, Keys, Wanted, same_name};
use crate::error::{Cause, Fault, TableError};
use crate::frame::Syntax;
use crate::source::{self, Table};
use crate::text::TextTable;
use crate::urls::{Items, items};

/// A row of a table. It has a URL, an id or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The line on which it starts, counted from 1.
    pub line: u64,
    /// The value of the URL column, trimmed but not parsed.
    pub url: Option<String>,
    /// The value of the `id` column.
    pub id: Option<String>,
    /// The other columns, in the file's order. JSON and Parquet values keep their types. A CSV cell is
    /// a string, or null where it is empty, since `007` and `1.10` are not numbers to everyone; see
    /// [`count`](crate::count).
    pub fields: Vec<(String, Value)>,
}

impl Row {
    /// The field of this name, whatever its case, spacing and punctuation.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(field, _)| same_name(field, name)).map(|(_, value)| value)
    }

    /// Checks that the row has a key, and takes the key columns out of its fields.
    pub(crate) fn keyed(mut self, keys: Keys, columns: &[Column]) -> Result<Row, Cause> {
        if self.url.is_none() && self.id.is_none() {
            return Err(keys.missing(columns));
        }
        for column in [keys.url, keys.id].into_iter().flatten().filter_map(|at| columns.get(at)) {
            self.fields.retain(
                |(name, _)| !matches!(&column.path[..], [key] if key.eq_ignore_ascii_case(name)),
            );
        }
        Ok(self)
    }
}

/// The rows of a file, in order. It ends after an error that is not [a bad line](TableError::is_bad_line).
pub struct Rows {
    columns: Vec<String>,
    rows: Items<Row>,
}

impl Rows {
    /// The names of all columns, for messages. For JSON, those that the first rows have.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }
}

impl Iterator for Rows {
    type Item = Result<Row, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rows.next()
    }
}

/// Reads a table whose rows describe pages, such as annotations or click counts.
///
/// It needs a URL column, found as by [`read_urls`](crate::read_urls), or an `id` column. A CSV file needs
/// a header.
///
/// ```no_run
/// for row in adab_table::read_rows("clicks.csv".as_ref())? {
///     let row = row?;
///     println!("{:?}: {:?}", row.url, row.get("clicks").and_then(adab_table::count));
/// }
/// # Ok::<(), adab_table::TableError>(())
/// ```
pub fn read_rows(path: &Path) -> Result<Rows, TableError> {
    let names = |columns: &[Column]| columns.iter().map(Column::name).collect();
    let open = || match source::open(path, Wanted::UrlsOrIds)? {
        Table::Text(table) if table.layout.syntax != Syntax::Plain && !table.layout.has_header => {
            Err(Cause::NoHeader.into())
        }
        Table::Text(mut table) => Ok(Rows {
            columns: names(&table.layout.columns),
            rows: items(path, move || {
                let Some(line) = table.advance()? else { return Ok(None) };
                text_row(&table, line).map(Some).map_err(|cause| cause.at(line))
            }),
        }),
        #[cfg(feature = "parquet")]
        Table::Parquet(table) => {
            Ok(Rows { columns: names(&table.columns), rows: items(path, table.rows()?) })
        }
    };
    open().map_err(|fault: Fault| fault.in_file(path))
}

fn text_row(table: &TextTable, line: u64) -> Result<Row, Cause> {
    let Keys { url, id } = table.keys;
    let row = Row { line, url: table.key_at(url)?, id: table.key_at(id)?, fields: table.fields()? };
    row.keyed(table.keys, &table.layout.columns)
}
