//! A user's list of URLs, parsed.

use std::path::{Path, PathBuf};

use adab_policy::parse_url;
use adab_table::Urls;
use url::Url;

use crate::Error;

/// The rows of a text, CSV, JSON Lines or Parquet file, as normalised URLs.
///
/// The inner error is the message for a bad line, which costs no other line. The outer one ends the list.
pub struct UrlList {
    path: PathBuf,
    cells: Urls,
}

impl UrlList {
    /// Opens a file, or standard input for `-`. The URL column is found by its name or content unless it is given.
    pub fn open(path: &Path, column: Option<&str>) -> Result<Self, Error> {
        Ok(Self {
            path: path.to_owned(),
            cells: adab_table::read_urls(path, column).map_err(Error::input)?,
        })
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Iterator for UrlList {
    type Item = Result<Result<Url, String>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    /// Passes over rows without parsing their URLs.
    fn nth(&mut self, rows: usize) -> Option<Self::Item> {
        Some(match self.cells.nth(rows)? {
            Ok(cell) => Ok(parse_url(&cell.text)
                .map_err(|error| format!("{}, line {}: {error}", self.path.display(), cell.line))),
            Err(error) if error.is_bad_line() => Ok(Err(error.to_string())),
            Err(error) => Err(Error::input(error)),
        })
    }
}
