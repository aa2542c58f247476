//! Copies a dataset without some of its rows.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::column::Wanted;
use crate::error::{Cause, Fault, TableError};
use crate::frame::Syntax;
use crate::source::{self, Table};
use crate::text::TextTable;

/// Writes to `output` the rows of `input` for which `keep` says yes, in the format that they came in, and counts them.
///
/// `keep` is asked once for each value or bad line that [`read_urls`](crate::read_urls) gives for `column`, in the
/// same order, so a first pass can gather what the decisions need. It should say no to a bad line.
///
/// Text rows are copied byte for byte, under the same title and header, and gzipped if they were; UTF-16
/// becomes UTF-8. Comments and empty rows among them are left out. Parquet keeps its schema, metadata and
/// compression. `output` appears whole or not at all, and an error leaves an earlier one as it was.
///
/// ```no_run
/// let (input, output) = ("pages.jsonl.gz".as_ref(), "kept/pages.jsonl.gz".as_ref());
/// let mut urls = adab_table::read_urls(input, None)?;
/// let is_secure = || urls.next().is_some_and(|url| url.is_ok_and(|url| url.text.starts_with("https:")));
/// println!("{} kept", adab_table::filter_rows(input, output, None, is_secure)?);
/// # Ok::<(), adab_table::TableError>(())
/// ```
pub fn filter_rows(
    input: &Path,
    output: &Path,
    column: Option<&str>,
    mut keep: impl FnMut() -> bool,
) -> Result<u64, TableError> {
    let mut sieve = Sieve { input, output, keep: &mut keep, kept: 0 };
    sieve.run(column).map_err(|fault| fault.in_file(input))?;
    Ok(sieve.kept)
}

/// Decides on rows, and counts them.
pub(crate) struct Sieve<'a> {
    input: &'a Path,
    output: &'a Path,
    keep: &'a mut dyn FnMut() -> bool,
    kept: u64,
}

impl Sieve<'_> {
    /// Whether to write the next row.
    pub fn passes(&mut self) -> bool {
        let passes = (self.keep)();
        self.kept += u64::from(passes);
        passes
    }

    pub fn unwritable(&self, error: impl Into<io::Error>) -> Fault {
        Cause::Write(self.output.display().to_string(), error.into()).into()
    }

    fn run(&mut self, column: Option<&str>) -> Result<(), Fault> {
        let table = source::open(self.input, Wanted::Urls(column))?;
        let folder = self.output.parent().unwrap_or(Path::new(""));
        // `File::create_new` gives the usual permissions, where a temporary file's are private.
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let draft = draft.map_err(|error| self.unwritable(error))?;
        match table {
            Table::Text(table) if table.gzipped => {
                let mut gzip = GzEncoder::new(draft.as_file(), Compression::new(2));
                self.copy(table, &mut gzip)?;
                gzip.finish().map_err(|error| self.unwritable(error))?;
            }
            Table::Text(table) => self.copy(table, &mut draft.as_file())?,
            #[cfg(feature = "parquet")]
            Table::Parquet(table) => table.copy(draft.as_file(), self)?,
        }
        draft.as_file().sync_all().map_err(|error| self.unwritable(error))?;
        draft.persist(self.output).map(drop).map_err(|error| self.unwritable(error))
    }

    fn copy(&mut self, mut table: TextTable, out: &mut dyn Write) -> Result<(), Fault> {
        let mut out = BufWriter::with_capacity(256 << 10, out);
        let (before_first, between, closing) = match table.layout.syntax {
            Syntax::JsonValues if table.layout.is_array => ("\n", ",\n", "\n]\n"),
            Syntax::JsonValues => ("", "\n", "\n"),
            _ => ("", "", ""),
        };
        out.write_all(&table.preamble).map_err(|error| self.unwritable(error))?;
        while let Some(line) = table.advance().transpose() {
            match line {
                Err(fault) if fault.line.is_none() => return Err(fault),
                Err(_) => _ = (self.keep)(),
                Ok(_) if self.passes() => {
                    let gap = if self.kept == 1 { before_first } else { between };
                    let written =
                        out.write_all(gap.as_bytes()).and_then(|()| out.write_all(table.raw()));
                    written.map_err(|error| self.unwritable(error))?;
                }
                Ok(_) => {}
            }
        }
        out.write_all(closing.as_bytes())
            .and_then(|()| out.flush())
            .map_err(|error| self.unwritable(error))
    }
}
