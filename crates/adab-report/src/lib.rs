//! Self-contained HTML reports with charts, and text that is safe to print.
//!
//! Everything given to a [`Page`], a [`Table`] or a [`Chart`] is text, never markup. On a page, what stands in
//! `backticks` is set as code, and paths and URLs keep their order in either direction of writing.
//!
//! ```
//! use adab_report::{Cell, Chart, Page, Table, Tone};
//!
//! let mut table = Table::new(["Host", "Pages", "State"]);
//! table.row([Cell::from("example.org"), Cell::from(1200u64), Cell::from("done").tone(Tone::Good)]);
//! assert_eq!(table.to_string(), "Host         Pages  State\nexample.org  1,200  done\n");
//!
//! let mut page = Page::new("A crawl");
//! page.figure("Pages", "1,200").section("Hosts").table(table);
//! page.chart(Chart::bars("Pages by host", [("example.org", 1200)]));
//! assert!(page.to_html().starts_with("<!doctype html>"));
//! ```

mod chart;
mod markup;
mod numbers;
mod page;
#[cfg(feature = "serve")]
pub mod serve;
mod spreadsheet;
mod table;
mod terminal;

pub use adab_i18n::Language;
pub use chart::Chart;
pub use markup::url_as_html;
pub use numbers::{byte_size, counted, percent, thousands};
pub use page::Page;
pub use spreadsheet::spreadsheet_safe;
pub use table::{Cell, Table, Tone};
pub use terminal::{printable, printable_lines, readable_host, readable_url};
