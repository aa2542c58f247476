//! Gathers rows by host in a temporary file, so that only the rules of the hosts in hand are ever in memory.
//!
//! Rows are sorted a bufferful at a time and written in blocks. Each block points to its host's previous one, so a
//! host costs one offset of memory however its rows are spread.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::row::{Past, host_key};

const BUFFER_BYTES: usize = if cfg!(test) { 4096 } else { 32 << 20 };
const BLOCK_BYTES: usize = 64 << 10;
const NO_BLOCK: u64 = u64::MAX;

/// The rows so far.
pub(crate) struct Spill {
    file: BufWriter<File>,
    length: u64,
    buffer: Vec<u8>,
    buffered: Vec<(u64, Range<u32>)>,
    last_blocks: HashMap<u64, u64>,
}

/// All the rows.
pub(crate) struct Spilled(Mutex<File>);

/// Some rows of one host.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    offset: u64,
    length: u64,
    pub(crate) rows: u32,
}

pub(crate) struct Row<'a> {
    /// Its number in the whole dataset.
    pub(crate) number: u64,
    pub(crate) url: &'a str,
    pub(crate) past: Option<Past>,
}

impl Spill {
    pub(crate) fn new_in(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: BufWriter::with_capacity(1 << 20, tempfile::tempfile_in(folder)?),
            length: 0,
            buffer: Vec::new(),
            buffered: Vec::new(),
            last_blocks: HashMap::default(),
        })
    }

    pub(crate) fn push(&mut self, number: u64, url: &str, past: Option<&Past>) -> io::Result<()> {
        let past = past.map(serde_json::to_vec).transpose()?.unwrap_or_default();
        let start = self.buffer.len() as u32;
        self.buffer.extend(number.to_le_bytes());
        for part in [url.as_bytes(), &past] {
            self.buffer.extend((part.len() as u32).to_le_bytes());
            self.buffer.extend_from_slice(part);
        }
        self.buffered.push((host_key(url), start..self.buffer.len() as u32));
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.buffered.sort_unstable_by_key(|(host, bytes)| (*host, bytes.start));
        let mut rest = &self.buffered[..];
        while let Some(&(host, _)) = rest.first() {
            let (mut rows, mut length) = (0, 0);
            while let Some((_, bytes)) =
                rest.get(rows).filter(|(other, _)| *other == host && length < BLOCK_BYTES)
            {
                (rows, length) = (rows + 1, length + bytes.len());
            }
            let previous = self.last_blocks.insert(host, self.length).unwrap_or(NO_BLOCK);
            let header = [previous, length as u64, rows as u64].map(u64::to_le_bytes);
            self.file.write_all(header.as_flattened())?;
            for (_, bytes) in rest.split_off(..rows).unwrap_or_default() {
                self.file.write_all(&self.buffer[bytes.start as usize..bytes.end as usize])?;
            }
            self.length += (size_of_val(&header) + length) as u64;
        }
        self.buffer.clear();
        self.buffered.clear();
        Ok(())
    }

    /// The rows, and a handle for each host's [blocks](Spilled::blocks).
    pub(crate) fn finish(mut self) -> io::Result<(Spilled, Vec<u64>)> {
        self.flush()?;
        Ok((Spilled(self.file.into_inner()?.into()), self.last_blocks.into_values().collect()))
    }
}

impl Spilled {
    /// A host's blocks, in the dataset's order.
    pub(crate) fn blocks(&self, mut host: u64) -> io::Result<Vec<Block>> {
        let mut blocks = Vec::new();
        while host != NO_BLOCK {
            let mut header = [[0; 8]; 3];
            self.read_at(host, header.as_flattened_mut())?;
            let [previous, length, rows] = header.map(u64::from_le_bytes);
            let offset = host + size_of_val(&header) as u64;
            blocks.push(Block { offset, length, rows: rows as u32 });
            host = previous;
        }
        blocks.reverse();
        Ok(blocks)
    }

    /// A block's bytes, for [`take_row`].
    pub(crate) fn read(&self, block: Block) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; block.length as usize];
        self.read_at(block.offset, &mut bytes).map(|()| bytes)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.0.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }
}

/// Takes the first row off a block's bytes.
pub(crate) fn take_row<'a>(bytes: &mut &'a [u8]) -> io::Result<Row<'a>> {
    let mut number = [0; 8];
    bytes.read_exact(&mut number)?;
    let mut part = || -> io::Result<&'a [u8]> {
        let mut length = [0; 4];
        bytes.read_exact(&mut length)?;
        let part = bytes.split_off(..u32::from_le_bytes(length) as usize);
        part.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    };
    let (url, past) = (part()?, part()?);
    Ok(Row {
        number: u64::from_le_bytes(number),
        url: std::str::from_utf8(url).map_err(io::Error::other)?,
        past: (!past.is_empty()).then(|| serde_json::from_slice(past)).transpose()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_by_host_and_in_order_across_many_buffers() {
        let url = |number| format!("https://host{}.example/{number}", number % 7);
        let mut spill = Spill::new_in(&std::env::temp_dir()).unwrap();
        (0..2000).for_each(|number| spill.push(number, &url(number), None).unwrap());
        let (spilled, hosts) = spill.finish().unwrap();
        assert_eq!(hosts.len(), 7);
        for host in hosts {
            let mut numbers = Vec::new();
            for block in spilled.blocks(host).unwrap() {
                let mut bytes = &spilled.read(block).unwrap()[..];
                for _ in 0..block.rows {
                    let row = take_row(&mut bytes).unwrap();
                    assert_eq!(row.url, url(row.number));
                    numbers.push(row.number);
                }
            }
            assert_eq!(numbers, (numbers[0] % 7..2000).step_by(7).collect::<Vec<_>>());
        }
    }
}
