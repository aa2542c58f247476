//! Gathers rows by host in a temporary file, so that only the rules of the hosts in hand are ever in memory.
//!
//! Rows are sorted a bufferful at a time and written in blocks. Each block points to its host's previous one, so a
//! host costs one offset of memory however its rows are spread. Past two million hosts, the rest share their offsets.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::thread::JoinHandle;

use foldhash::HashMap;
use positioned_io::ReadAt;

use crate::row::{Past, host_key};

const BUFFER_BYTES: usize = if cfg!(test) { 4096 } else { 16 << 20 };
const BLOCK_BYTES: usize = 64 << 10;
/// The hosts that have a list of blocks to themselves.
const OWN_LISTS: usize = if cfg!(test) { 10 } else { 2_000_000 };
/// The lists that all further hosts share. Those of one list are asked one after the other.
const SHARED_LISTS: u64 = if cfg!(test) { 3 } else { 1_500_000 };
const NO_BLOCK: u64 = u64::MAX;

/// The rows so far. One bufferful is sorted and written, on a thread of its own, while the next is filled.
pub(crate) struct Spill {
    buffer: Buffer,
    /// Gives back the file, and an empty buffer.
    writing: Option<JoinHandle<io::Result<(Blocks, Buffer)>>>,
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// Each row's host, and its place in the bytes.
    rows: Vec<(u64, Range<u32>)>,
}

struct Blocks {
    file: BufWriter<File>,
    length: u64,
    last_of_host: HashMap<u64, u64>,
}

/// All the rows.
pub(crate) struct Spilled(File);

/// Some rows of one host.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    offset: u64,
    length: u64,
}

pub(crate) struct Row<'a> {
    /// Its number in the whole dataset.
    pub(crate) number: u64,
    pub(crate) url: &'a str,
    pub(crate) past: Option<Box<Past>>,
}

impl Spill {
    pub(crate) fn new_in(folder: &Path) -> io::Result<Self> {
        let file = BufWriter::with_capacity(256 << 10, tempfile::tempfile_in(folder)?);
        let blocks = Blocks { file, length: 0, last_of_host: HashMap::default() };
        Ok(Self {
            buffer: Buffer::default(),
            writing: Some(blocks.begin_writing(Buffer::default())?),
        })
    }

    pub(crate) fn push(&mut self, number: u64, url: &str, past: Option<&Past>) -> io::Result<()> {
        let past = past.map(serde_json::to_vec).transpose()?.unwrap_or_default();
        let Buffer { bytes, rows } = &mut self.buffer;
        // Growing by steps would touch twice the memory.
        bytes.reserve(BUFFER_BYTES.saturating_sub(bytes.len()));
        let start = bytes.len() as u32;
        bytes.extend(number.to_le_bytes());
        for part in [url.as_bytes(), &past] {
            bytes.extend((part.len() as u32).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        rows.push((host_key(url), start..bytes.len() as u32));
        if bytes.len() >= BUFFER_BYTES - BUFFER_BYTES / 16 {
            let (blocks, empty) = self.end_writing()?;
            self.writing = Some(blocks.begin_writing(std::mem::replace(&mut self.buffer, empty))?);
        }
        Ok(())
    }

    fn end_writing(&mut self) -> io::Result<(Blocks, Buffer)> {
        let ended = self.writing.take().and_then(|thread| thread.join().ok());
        ended.unwrap_or_else(|| Err(io::Error::other("its writer has failed")))
    }

    /// The rows, and a handle for each host's [blocks](Spilled::blocks).
    pub(crate) fn finish(mut self) -> io::Result<(Spilled, Vec<u64>)> {
        let (mut blocks, _) = self.end_writing()?;
        blocks.write(&mut self.buffer)?;
        Ok((Spilled(blocks.file.into_inner()?), blocks.last_of_host.into_values().collect()))
    }
}

impl Blocks {
    fn begin_writing(
        mut self,
        mut buffer: Buffer,
    ) -> io::Result<JoinHandle<io::Result<(Self, Buffer)>>> {
        std::thread::Builder::new().spawn(move || self.write(&mut buffer).map(|()| (self, buffer)))
    }

    /// Empties the buffer.
    fn write(&mut self, buffer: &mut Buffer) -> io::Result<()> {
        buffer.rows.sort_unstable_by_key(|(host, bytes)| (*host, bytes.start));
        let mut rest = &buffer.rows[..];
        while let Some(&(host, _)) = rest.first() {
            let (mut rows, mut length) = (0, 0);
            while let Some((_, bytes)) =
                rest.get(rows).filter(|(other, _)| *other == host && length < BLOCK_BYTES)
            {
                (rows, length) = (rows + 1, length + bytes.len());
            }
            let has_own =
                self.last_of_host.len() < OWN_LISTS || self.last_of_host.contains_key(&host);
            let list = if has_own { host } else { host % SHARED_LISTS };
            let previous = self.last_of_host.insert(list, self.length).unwrap_or(NO_BLOCK);
            let header = [previous, length as u64].map(u64::to_le_bytes);
            self.file.write_all(header.as_flattened())?;
            for (_, bytes) in rest.split_off(..rows).unwrap_or_default() {
                self.file.write_all(&buffer.bytes[bytes.start as usize..bytes.end as usize])?;
            }
            self.length += (size_of_val(&header) + length) as u64;
        }
        buffer.bytes.clear();
        buffer.rows.clear();
        Ok(())
    }
}

impl Spilled {
    /// A host's blocks, the last one first.
    pub(crate) fn blocks(&self, mut host: u64) -> io::Result<Vec<Block>> {
        let mut blocks = Vec::new();
        while host != NO_BLOCK {
            let mut header = [[0; 8]; 2];
            self.0.read_exact_at(host, header.as_flattened_mut())?;
            let [previous, length] = header.map(u64::from_le_bytes);
            let offset = host + size_of_val(&header) as u64;
            blocks.push(Block { offset, length });
            host = previous;
        }
        Ok(blocks)
    }

    /// A block's bytes, for [`take_row`].
    pub(crate) fn read(&self, block: Block) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; block.length as usize];
        self.0.read_exact_at(block.offset, &mut bytes).map(|()| bytes)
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
            for block in spilled.blocks(host).unwrap().into_iter().rev() {
                let mut bytes = &spilled.read(block).unwrap()[..];
                while !bytes.is_empty() {
                    let row = take_row(&mut bytes).unwrap();
                    assert_eq!(row.url, url(row.number));
                    numbers.push(row.number);
                }
            }
            assert_eq!(numbers, (numbers[0] % 7..2000).step_by(7).collect::<Vec<_>>());
        }
    }

    #[test]
    fn many_hosts_share_few_lists_and_each_is_in_only_one() {
        let mut spill = Spill::new_in(&std::env::temp_dir()).unwrap();
        for number in 0..2000 {
            spill.push(number, &format!("https://host{}.example/", number % 100), None).unwrap();
        }
        let (spilled, lists) = spill.finish().unwrap();
        assert_eq!(lists.len(), OWN_LISTS + SHARED_LISTS as usize);
        let mut rows = HashMap::<(u64, u64), usize>::default();
        for list in lists {
            for block in spilled.blocks(list).unwrap() {
                let mut bytes = &spilled.read(block).unwrap()[..];
                while !bytes.is_empty() {
                    *rows.entry((list, take_row(&mut bytes).unwrap().number % 100)).or_default() +=
                        1;
                }
            }
        }
        assert_eq!(rows.into_values().collect::<Vec<_>>(), [20; 100]);
    }
}
