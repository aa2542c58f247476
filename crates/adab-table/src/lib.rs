//! Reads lists and tables as people save them, streaming and in bounded memory.
//!
//! | To | Call |
//! |---|---|
//! | take the URLs of a list or table | [`read_urls`] |
//! | take a list that mixes URLs, domains and record ids | [`read_lines`] |
//! | take whole rows, to join them by URL or id | [`read_rows`] |
//! | copy a dataset without some of its rows | [`filter_rows`] |
//!
//! The format is told from the content, and the path `-` is standard input.
//!
//! - **Plain text**: one value a line. A URL with commas or semicolons stays whole.
//! - **CSV**: separated by commas, semicolons, tabs or pipes, with or without a header, a title above
//!   it, or Excel's `sep=` line. Without a header, the columns are named `1`, `2` and so on.
//! - **JSON**: JSON Lines, one array, or a run of indented objects. A row is an object or a bare
//!   string. Nested fields have dotted names, such as `metadata.url`.
//! - **Parquet**, with the cargo feature `parquet`. Its rows are numbered as if they were lines.
//!
//! Any of them may be gzipped. Text is UTF-8, or UTF-16 with a byte order mark. Blank lines, empty rows
//! and `#` or `// ` comments are passed over, and so are spaces and direction marks around a value.
//!
//! A bad line costs no other line: see [`TableError::is_bad_line`]. A row may take up to 64 MiB, and a
//! URL up to 64 KiB.
//!
//! ```no_run
//! for cell in adab_table::read_urls("seeds.csv".as_ref(), None)? {
//!     match cell {
//!         Ok(cell) => println!("{}", cell.text),
//!         Err(error) if error.is_bad_line() => eprintln!("{error}"),
//!         Err(error) => return Err(error),
//!     }
//! }
//! # Ok::<(), adab_table::TableError>(())
//! ```

mod column;
mod error;
mod filter;
mod frame;
mod json;
mod layout;
#[cfg(feature = "parquet")]
mod parquet;
mod rows;
mod scanner;
mod source;
mod text;
mod urls;
mod value;

pub use error::TableError;
pub use filter::filter_rows;
pub use rows::{Row, Rows, read_rows};
pub use urls::{Cell, Urls, read_lines, read_urls};
pub use value::count;
