//! What can be wrong with a file, or with one of its lines.

use std::path::Path;
use std::{fmt, io};

use adab_report::printable;

/// A fault in a file or in one of its lines. It displays as the file, the line and the cause.
#[derive(Debug)]
pub struct TableError {
    file: String,
    fault: Fault,
}

impl TableError {
    /// Whether only one line is lost, and reading goes on. After any other error, it has ended.
    pub fn is_bad_line(&self) -> bool {
        self.fault.line.is_some()
    }

    /// The number of the bad line, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.fault.line
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.file))?;
        if let Some(line) = self.fault.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", printable(&self.fault.cause.to_string()))
    }
}

impl std::error::Error for TableError {}

/// An error that has yet to learn the name of its file.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: Option<u64>,
    pub cause: Cause,
}

impl Fault {
    pub fn in_file(self, path: &Path) -> TableError {
        let file = if path == "-" { "standard input".into() } else { path.display().to_string() };
        TableError { file, fault: self }
    }
}

impl<C: Into<Cause>> From<C> for Fault {
    fn from(cause: C) -> Self {
        Fault { line: None, cause: cause.into() }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot be read: {0}")]
    Read(#[from] io::Error),
    #[error("its rows cannot be written to {0}: {1}")]
    Write(String, io::Error),
    #[error("this is {0}; save it as CSV, JSON Lines or plain text, in UTF-8")]
    Unsupported(String),
    #[cfg(not(feature = "parquet"))]
    #[error("this is a Parquet file, and this build lacks the `parquet` feature")]
    ParquetLeftOut,
    #[cfg(feature = "parquet")]
    #[error("this Parquet file is damaged or cut short: {0}")]
    Parquet(String),
    #[error(
        "its separators may be part of its URLs; add a header row such as \"url,reason\", or name a plain list .txt"
    )]
    SeparatorInUrl,
    #[error("no column holds {wanted}; the columns are {found}")]
    NoColumn { wanted: &'static str, found: String },
    #[error("no column is named \"{name}\"; the columns are {found}")]
    NoSuchColumn { name: String, found: String },
    #[error("several columns could hold the URLs: {0}; name the one to use, or head it \"url\"")]
    Ambiguous(String),
    #[error("the table has no header, so its columns have no names")]
    NoHeader,
    #[error("the JSON array is cut short")]
    CutShort,
    #[error("a JSON value is longer than 64 MiB, or never closed")]
    EndlessValue,
    #[error("broken JSON: {0}")]
    Json(String),
    #[error("a quote is never closed")]
    UnclosedQuote,
    #[error(
        "{found} cells under {expected} columns; put quotes around a cell that holds the separator"
    )]
    TooManyCells { found: usize, expected: usize },
    #[error("the text is not UTF-8; save the file as UTF-8")]
    NotUtf8,
    #[error("the value holds a line break or another control character")]
    Control,
    #[error("longer than the limit of {0}")]
    TooLong(&'static str),
    #[error("nothing under \"{0}\"")]
    Missing(String),
}

impl Cause {
    /// This cause as the fault of one line alone.
    pub fn at(self, line: u64) -> Fault {
        Fault { line: Some(line), cause: self }
    }
}
