//! Sorts more rows than memory should hold, through temporary files.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most rows that are sorted in memory at once.
const RUN: usize = 500_000;
/// The most bytes that those rows may own, where their sizes are given.
const RUN_BYTES: usize = 64 << 20;
/// So many files of one size are merged into one, which keeps few open however many rows there are.
const FAN_IN: usize = if cfg!(test) { 4 } else { 64 };

/// Rows that come back in order.
pub struct Sorter<T> {
    folder: PathBuf,
    run_length: usize,
    rows: Vec<T>,
    bytes: usize,
    /// The larger ones first.
    runs: Vec<Run>,
}

/// Sorted rows in a file.
struct Run {
    file: File,
    rows: u64,
    /// How many merges it has taken.
    level: u32,
}

impl<T> Default for Sorter<T> {
    fn default() -> Self {
        Self::spilling_to(std::env::temp_dir())
    }
}

impl<T> Sorter<T> {
    /// A sorter whose files, which have no names, are in this folder.
    pub fn spilling_to(folder: PathBuf) -> Self {
        Self { folder, run_length: RUN, rows: Vec::new(), bytes: 0, runs: Vec::new() }
    }
}

impl<T: Ord + Serialize + DeserializeOwned + 'static> Sorter<T> {
    /// Adds rows, and writes those in memory out once they are many.
    pub fn add(&mut self, rows: impl IntoIterator<Item = T>) -> io::Result<()> {
        self.rows.extend(rows);
        if self.rows.len() < self.run_length && self.bytes < RUN_BYTES {
            return Ok(());
        }
        self.rows.sort_unstable();
        self.runs.push(Run::write(&self.folder, self.rows.drain(..).map(Ok), 0)?);
        self.bytes = 0;
        while let Some([first, .., last]) = self.runs.last_chunk::<FAN_IN>()
            && first.level == last.level
        {
            let level = last.level + 1;
            let rows = merge(self.runs.split_off(self.runs.len() - FAN_IN), Vec::<T>::new());
            self.runs.push(Run::write(&self.folder, rows, level)?);
        }
        Ok(())
    }

    /// Adds a row that may be large, and that takes about so many bytes.
    pub fn add_sized(&mut self, row: T, bytes: usize) -> io::Result<()> {
        self.bytes += bytes;
        self.add([row])
    }

    /// The rows in order. An error comes as soon as it is met.
    pub fn sorted(mut self) -> impl Iterator<Item = io::Result<T>> {
        self.rows.sort_unstable();
        merge(self.runs, self.rows)
    }
}

impl Run {
    fn write<T: Serialize>(
        folder: &Path,
        sorted: impl Iterator<Item = io::Result<T>>,
        level: u32,
    ) -> io::Result<Self> {
        let mut out = BufWriter::with_capacity(64 << 10, tempfile::tempfile_in(folder)?);
        let mut rows = 0;
        for row in sorted {
            rmp_serde::encode::write(&mut out, &row?).map_err(io::Error::other)?;
            rows += 1;
        }
        let mut file = out.into_inner()?;
        file.rewind()?;
        Ok(Self { file, rows, level })
    }
}

fn merge<T: Ord + DeserializeOwned + 'static>(
    runs: Vec<Run>,
    held: Vec<T>,
) -> impl Iterator<Item = io::Result<T>> {
    type Rows<T> = Box<dyn Iterator<Item = io::Result<T>>>;
    let stored = runs.into_iter().map(|Run { file, rows, .. }| {
        let mut input = rmp_serde::Deserializer::new(BufReader::with_capacity(64 << 10, file));
        Box::new((0..rows).map(move |_| T::deserialize(&mut input).map_err(io::Error::other)))
            as Rows<T>
    });
    let held: Rows<T> = Box::new(held.into_iter().map(Ok));
    stored.chain([held]).kmerge_by(|a, b| a.as_ref().ok() < b.as_ref().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_in_order_from_files_and_memory() {
        let mut sorter = Sorter { run_length: 7, ..Sorter::default() };
        for number in 0..100u32 {
            sorter.add([number * 37 % 100]).unwrap();
        }
        assert_eq!(sorter.runs.iter().map(|run| run.rows).collect_vec(), [28, 28, 28, 7, 7]);
        assert!(sorter.sorted().map(Result::unwrap).eq(0..100));
    }
}
