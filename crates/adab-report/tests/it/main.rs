//! Tests of the crate's public interface.

mod page;
#[cfg(feature = "serve")]
mod serve;
mod text;
