//! Writes and reads WARC 1.1 archives, and the HTTP messages inside them.
//!
//! ```
//! use adab_warc::{Draft, Packing, Reader};
//!
//! let mut archive = Vec::new();
//! Draft::new("resource", jiff::Timestamp::now())
//!     .field("WARC-Target-URI", "https://example.org/")
//!     .write("text/plain", b"", b"hello", Packing::Deflate, &mut archive);
//!
//! let record = Reader::new(&archive[..])?.next().expect("one record")?;
//! assert_eq!(record.block, "hello");
//! assert!(record.digests_hold());
//! # Ok::<(), adab_warc::WarcError>(())
//! ```

mod arc;
pub mod coding;
mod member;
mod message;
mod read;
mod salvage;
mod write;

pub use message::{Response, request_head, response_head};
pub use read::{Reader, Record, WarcError};
pub use salvage::Salvage;
pub use write::{Draft, Packing, digest, erased};
