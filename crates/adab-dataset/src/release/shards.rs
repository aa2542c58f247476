//! Writes rows into `data/`, a shard at a time.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::checksummed::{Checksummed, Saved};
use super::columns::Column;
use super::parquet::ParquetShard;
use crate::Error;
use crate::error::At;

pub(super) const DATA: &str = "data";

/// The format of a release's shards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DataFormat {
    /// Parquet, compressed with Zstandard.
    #[default]
    Parquet,
    /// JSON Lines.
    Jsonl,
}

impl DataFormat {
    fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::Jsonl => "jsonl",
        }
    }

    /// The pattern of the shards' paths.
    pub(super) fn pattern(self) -> String {
        format!("{DATA}/*.{}", self.extension())
    }
}

enum Shard {
    Parquet(ParquetShard),
    Jsonl(Checksummed),
}

pub(super) struct Shards<'a> {
    release: &'a Path,
    columns: Vec<Column>,
    format: DataFormat,
    shard_size: u64,
    /// The shard being written, and the size of its values.
    open: Option<(Shard, u64)>,
    saved: Vec<Saved>,
}

impl<'a> Shards<'a> {
    pub(super) fn new(
        release: &'a Path,
        columns: Vec<Column>,
        format: DataFormat,
        shard_size: u64,
    ) -> Self {
        Self { release, columns, format, shard_size, open: None, saved: Vec::new() }
    }

    pub(super) fn add(&mut self, values: Vec<Value>) -> Result<(), Error> {
        let (mut shard, held) = self.open.take().map_or_else(|| self.start(), Ok)?;
        let size = values.iter().map(|value| value.as_str().map_or(8, str::len) as u64).sum();
        let written = match &mut shard {
            Shard::Parquet(shard) => shard.add(values, size),
            Shard::Jsonl(file) => write_json(file, &self.columns, &values),
        };
        written.or_else(|error| Err(error).at(&self.release.join(self.name())))?;
        if held + size >= self.shard_size {
            return self.end(shard);
        }
        self.open = Some((shard, held + size));
        Ok(())
    }

    /// A release without rows still has one shard, so that readers find its columns.
    pub(super) fn finish(mut self) -> Result<Vec<Saved>, Error> {
        if self.open.is_some() || self.saved.is_empty() {
            let (shard, _) = self.open.take().map_or_else(|| self.start(), Ok)?;
            self.end(shard)?;
        }
        Ok(self.saved)
    }

    fn name(&self) -> String {
        format!("{DATA}/train-{:05}.{}", self.saved.len(), self.format.extension())
    }

    fn start(&self) -> Result<(Shard, u64), Error> {
        let file = Checksummed::create(self.release, &self.name())?;
        let shard = match self.format {
            DataFormat::Jsonl => Ok(Shard::Jsonl(file)),
            DataFormat::Parquet => ParquetShard::new(file, &self.columns).map(Shard::Parquet),
        };
        Ok((shard.at(&self.release.join(self.name()))?, 0))
    }

    fn end(&mut self, shard: Shard) -> Result<(), Error> {
        let file = match shard {
            Shard::Parquet(shard) => shard.finish().at(&self.release.join(self.name()))?,
            Shard::Jsonl(file) => file,
        };
        self.saved.push(file.finish()?);
        Ok(())
    }
}

fn write_json(file: &mut Checksummed, columns: &[Column], values: &[Value]) -> io::Result<()> {
    let mut line = Vec::new();
    let fields = columns.iter().map(|column| &column.name).zip(values);
    serde::Serializer::collect_map(&mut serde_json::Serializer::new(&mut line), fields)?;
    line.push(b'\n');
    file.write_all(&line)
}
