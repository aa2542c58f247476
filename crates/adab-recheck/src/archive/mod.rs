//! Anyone's WARC, ARC or WACZ file.
//!
//! Its copy under `data/` is for other tools. The kept captures are also linked or copied into `warc/`, and logged
//! with their places, which makes the output folder a crawl that `release` and `index` can read. Their
//! refined text is in a second file there, so that `release` need not inflate them again.

mod captures;
mod copy;
mod read;
mod refused;
mod unpack;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use adab_folder::Seekable;
use adab_policy::Policy;
use adab_warc::Salvage;
use serde::{Deserialize, Serialize};

pub(crate) use self::captures::{Captures, remove_unused};
pub(crate) use self::unpack::Packing;
use crate::Error;
use crate::input::Shard;

/// Records that lie whole in the buffer are inflated fastest.
const RECORDS_BUFFER: usize = 2 << 20;

/// One file of the input.
pub(crate) struct Archive<'a> {
    pub(crate) shard: &'a Shard,
    pub(crate) packing: Packing,
    pub(crate) policy: &'a Policy,
    /// A folder for temporary files.
    pub(crate) scratch: &'a Path,
    /// The temporary file in which refined pages wait for their verdicts, unless none are wanted.
    pub(crate) refined: Option<&'a File>,
}

/// What the first pass found in an archive, so that a sound one is copied without being inflated again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    /// Each record and each damaged stretch, in order.
    seen: Vec<Seen>,
    /// The key and the row of each URL that has only companions.
    alone: Vec<(u64, u64)>,
    is_gzip: bool,
    is_sound: bool,
}

#[derive(Serialize, Deserialize)]
struct Seen {
    offset: u64,
    /// The number of its row, if it is one.
    row: Option<u64>,
    url: Option<u64>,
    /// Its own id and those that it names.
    ids: Vec<u64>,
    /// The offset and length of its refined page in the temporary file.
    refined: Option<(u64, u64)>,
}

impl Archive<'_> {
    fn open(&self) -> Result<BufReader<Box<dyn Seekable>>, Error> {
        self.open_with(256 << 10)
    }

    fn open_with(&self, buffer: usize) -> Result<BufReader<Box<dyn Seekable>>, Error> {
        let records = self.packing.open(self.shard, self.scratch);
        let records = records.map_err(|cause| Error::in_file(&self.shard.path, cause))?;
        Ok(BufReader::with_capacity(buffer, records))
    }

    fn records(&self) -> Result<Salvage<BufReader<Box<dyn Seekable>>>, Error> {
        let limits = &self.policy.limits;
        let block_limit = limits.max_page_size.saturating_add(limits.max_header_size);
        Salvage::new(self.open_with(RECORDS_BUFFER)?, block_limit as u64)
            .map_err(|cause| Error::in_file(&self.shard.path, cause))
    }
}
