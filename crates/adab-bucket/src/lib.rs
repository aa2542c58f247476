//! A crawl's output in S3-compatible storage.
//!
//! Under the location, each worker has a folder like a local one, except that its log is in segments named by the
//! byte at which they start. Credentials, region and endpoint come from the usual `AWS_*` variables.
//!
//! Every call blocks, so none may be made on an async runtime's own thread.

mod blocks;
mod bucket;
mod lock;
mod mirror;
mod object;

pub use bucket::{Bucket, BucketError};
pub use lock::TakedownLock;
pub use mirror::{Mirror, Part};
pub use object::Object;
