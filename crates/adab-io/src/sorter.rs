//! Sorts more rows than memory should hold, through temporary files.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The rows that are sorted in memory at once.
const RUN: usize = 500_000;

/// Rows that come back in order.
pub struct Sorter<T> {
    folder: PathBuf,
    run_length: usize,
    rows: Vec<T>,
    runs: Vec<(File, usize)>,
}

impl<T> Default for Sorter<T> {
    fn default() -> Self {
        Self::spilling_to(std::env::temp_dir())
    }
}

impl<T> Sorter<T> {
    /// A sorter whose files, which have no names, are in this folder.
    pub fn spilling_to(folder: PathBuf) -> Self {
        Self { folder, run_length: RUN, rows: Vec::new(), runs: Vec::new() }
    }
}

impl<T: Ord + Serialize + DeserializeOwned + 'static> Sorter<T> {
    /// Adds rows, and writes those in memory out once they are many.
    pub fn add(&mut self, rows: impl IntoIterator<Item = T>) -> io::Result<()> {
        self.rows.extend(rows);
        if self.rows.len() < self.run_length {
            return Ok(());
        }
        self.rows.sort_unstable();
        let (mut out, length) =
            (BufWriter::new(tempfile::tempfile_in(&self.folder)?), self.rows.len());
        for row in self.rows.drain(..) {
            rmp_serde::encode::write(&mut out, &row).map_err(io::Error::other)?;
        }
        let mut file = out.into_inner()?;
        file.rewind()?;
        self.runs.push((file, length));
        Ok(())
    }

    /// The rows in order. An error comes as soon as it is met.
    pub fn sorted(mut self) -> impl Iterator<Item = io::Result<T>> {
        type Run<T> = Box<dyn Iterator<Item = io::Result<T>>>;
        self.rows.sort_unstable();
        let stored = self.runs.into_iter().map(|(file, length)| {
            let mut input = rmp_serde::Deserializer::new(BufReader::new(file));
            Box::new((0..length).map(move |_| T::deserialize(&mut input).map_err(io::Error::other)))
                as Run<T>
        });
        let held: Run<T> = Box::new(self.rows.into_iter().map(Ok));
        stored.chain([held]).kmerge_by(|a, b| a.as_ref().ok() < b.as_ref().ok())
    }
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
        assert_eq!(sorter.runs.len(), 14);
        assert!(sorter.sorted().map(Result::unwrap).eq(0..100));
    }
}
