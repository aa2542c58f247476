//! The plumbing that adab's crates share. Nothing here knows of crawling.

mod format;
mod ordered;
mod page_cache;
mod replace;
mod sorter;
mod threads;

pub use format::{NewerFormat, Packing, check_format};
pub use ordered::map_in_order;
pub use page_cache::uncache;
pub use replace::replace_file;
pub use sorter::Sorter;
pub use threads::{joined, on_threads};
