//! The blocks of objects that were read last, which several threads share.
//!
//! Threads that read a crawl take neighbouring records, so each block is fetched once and the whole is a stream.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;
use object_store::path::Path as Key;

/// The bytes in a block.
pub(crate) const BLOCK: u64 = 1 << 20;
/// A fleet's records are read in the order of time, which needs a block for each worker.
const MOST_BLOCKS: usize = 192;

/// A block's bytes or its failure, once the first thread that wanted it has an answer.
type Fetched = Arc<OnceLock<Result<Bytes, String>>>;

/// Each block with its object and its start, the one that was used last first.
#[derive(Default)]
pub(crate) struct Blocks(Mutex<VecDeque<(Key, u64, Fetched)>>);

impl Blocks {
    pub(crate) fn get(
        &self,
        object: &Key,
        start: u64,
        fetch: impl FnOnce() -> Result<Bytes, String>,
    ) -> Result<Bytes, String> {
        let mut blocks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let held = blocks.iter().position(|(key, from, _)| *from == start && key == object);
        let block = held.and_then(|index| blocks.remove(index));
        let block = block.unwrap_or_else(|| (object.clone(), start, Fetched::default()));
        let fetched = block.2.clone();
        blocks.push_front(block);
        blocks.truncate(MOST_BLOCKS);
        drop(blocks);
        fetched.get_or_init(fetch).clone()
    }
}
