//! One value from each row.

use std::iter;
use std::path::Path;

use crate::column::Wanted;
use crate::error::{Fault, TableError};
use crate::source::{self, Table};

/// A value and where it stood. It is trimmed but not parsed: it may be a bare domain, or no URL at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The line on which its row starts, counted from 1.
    pub line: u64,
    /// The value, which is never empty.
    pub text: String,
}

/// The values of a file, in order. It ends after an error that is not [a bad line](TableError::is_bad_line).
pub struct Urls(Items<Cell>);

impl Iterator for Urls {
    type Item = Result<Cell, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

/// Reads the URLs of a list or table.
///
/// They are taken from `column`, whatever its case; else from a column with a name such as `url`, `link`,
/// `website`, `domain`, `الرابط` or `metadata.url`; else from the one column whose values look like URLs.
/// Where none fits, or several do, the error lists the columns. A row without a URL is a bad line.
pub fn read_urls(path: &Path, column: Option<&str>) -> Result<Urls, TableError> {
    read(path, Wanted::Urls(column))
}

/// Reads a list that may mix URLs, domains and record ids, such as a blocklist or a list of takedowns.
///
/// From a table it takes each row's URL, as [`read_urls`] does, or the `id` of a row that has none.
pub fn read_lines(path: &Path) -> Result<Urls, TableError> {
    read(path, Wanted::UrlsOrIds)
}

fn read(path: &Path, wanted: Wanted<'_>) -> Result<Urls, TableError> {
    Ok(Urls(match source::open(path, wanted).map_err(|fault| fault.in_file(path))? {
        Table::Text(mut table) => items(path, move || {
            let Some(line) = table.advance()? else { return Ok(None) };
            Ok(Some(Cell { line, text: table.key().map_err(|cause| cause.at(line))? }))
        }),
        #[cfg(feature = "parquet")]
        Table::Parquet(table) => items(path, table.cells().map_err(|fault| fault.in_file(path))?),
    }))
}

pub(crate) type Items<T> = Box<dyn Iterator<Item = Result<T, TableError>> + Send>;

/// Calls `next` until the file ends or fails as a whole.
pub(crate) fn items<T>(
    path: &Path,
    mut next: impl FnMut() -> Result<Option<T>, Fault> + Send + 'static,
) -> Items<T> {
    let path = path.to_owned();
    let mut ended = false;
    Box::new(iter::from_fn(move || {
        let item =
            if ended { None } else { next().map_err(|fault| fault.in_file(&path)).transpose() };
        ended =
            item.as_ref().is_none_or(|item| item.as_ref().is_err_and(|error| !error.is_bad_line()));
        item
    }))
}
