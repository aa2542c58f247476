//! Sorts more lines than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::Path;

pub(super) struct Sorter<'a> {
    /// Where sorted runs wait, in files without names.
    folder: &'a Path,
    run_size: usize,
    runs: Vec<File>,
    lines: Vec<String>,
    size: usize,
}

impl<'a> Sorter<'a> {
    /// A sorter that holds up to `run_size` bytes of lines.
    pub(super) fn new(folder: &'a Path, run_size: usize) -> Self {
        Self { folder, run_size, runs: Vec::new(), lines: Vec::new(), size: 0 }
    }

    pub(super) fn add(&mut self, line: String) -> io::Result<()> {
        self.size += line.capacity();
        self.lines.push(line);
        if self.size >= self.run_size { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut run = BufWriter::new(tempfile::tempfile_in(self.folder)?);
        self.lines.sort_unstable();
        self.lines.drain(..).try_for_each(|line| writeln!(run, "{line}"))?;
        run.rewind()?;
        self.runs.push(run.into_inner()?);
        self.size = 0;
        Ok(())
    }

    pub(super) fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.spill()?;
        let mut runs: Vec<_> = self.runs.iter().map(|run| BufReader::new(run).lines()).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(run.next().transpose()?.map(|line| Reverse((line, index))));
        }
        while let Some(Reverse((line, index))) = heads.pop() {
            writeln!(out, "{line}")?;
            heads.extend(runs[index].next().transpose()?.map(|line| Reverse((line, index))));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_many_runs_come_out_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let mut sorter = Sorter::new(folder.path(), 100);
        (0..500).try_for_each(|n| sorter.add(format!("{:03}", n * 7 % 500))).unwrap();
        assert!(sorter.runs.len() > 10);
        let mut out = Vec::new();
        sorter.write(&mut out).unwrap();
        let expected: String = (0..500).map(|n| format!("{n:03}\n")).collect();
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
