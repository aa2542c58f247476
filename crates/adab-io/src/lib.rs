//! The plumbing that adab's crates share. Nothing here knows of crawling.

mod format;
mod replace;
mod sorter;
mod threads;

pub use format::{NewerFormat, Packing, check_format};
pub use replace::replace_file;
pub use sorter::Sorter;
pub use threads::{joined, on_threads};
