//! Reads what can be read of anyone's archive, so that a damaged record costs only itself.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use flate2::bufread::GzDecoder;
use memchr::memmem;

use crate::member::GZIP_START;
use crate::read::field;
use crate::{Reader, Record, WarcError, arc};

/// A `Content-Length` that is further off than this is damage, and no slip of its writer.
const MOST_BYTES_OFF: u64 = 64;

const PLAIN_START: &[u8] = b"\nWARC/1.";
const END: &[u8] = b"\r\n\r\n";

/// The records of a WARC or ARC file, plain or with a gzip member for each. An error stands for one damaged stretch,
/// and the records after it follow.
pub struct Salvage<R> {
    reader: Option<Reader<R>>,
    /// Where the reader started.
    base: u64,
    block_limit: u64,
    is_gzip: bool,
    is_arc: bool,
    is_mended: bool,
    /// Whether the last thing read was damage, to which any that follows belongs.
    is_in_damage: bool,
}

impl<R: BufRead + Seek> Salvage<R> {
    /// Reads from the start of the input, and passes over what lies beyond `block_limit` bytes of each block.
    pub fn new(mut input: R, block_limit: u64) -> io::Result<Self> {
        let is_gzip = input.fill_buf()?.starts_with(&GZIP_START[..2]);
        let mut salvage = Self {
            reader: None,
            base: 0,
            block_limit,
            is_gzip,
            is_arc: false,
            is_mended: false,
            is_in_damage: false,
        };
        salvage.restart(input, 0)?;
        Ok(salvage)
    }

    /// Whether it is compressed.
    pub fn is_gzip(&self) -> bool {
        self.is_gzip
    }

    /// Whether all that was read so far is sound WARC, whose records may be copied byte for byte.
    pub fn is_sound(&self) -> bool {
        !self.is_arc && !self.is_mended
    }

    fn restart(&mut self, mut input: R, offset: u64) -> io::Result<()> {
        input.seek(SeekFrom::Start(offset))?;
        let reader = Reader::new(input).map_err(io::Error::other)?.block_limit(self.block_limit);
        self.reader = Some(reader.checking_ends(self.is_arc));
        self.base = offset;
        Ok(())
    }

    /// Goes on after the record at an offset, and returns that record if only its length was wrong.
    fn recover(&mut self, mut input: R, offset: u64) -> io::Result<Option<Record>> {
        self.is_mended = true;
        input.seek(SeekFrom::Start(offset))?;
        let (mut bytes, most) = (Vec::new(), self.block_limit.saturating_add(1 << 16));
        let next = if self.is_gzip {
            match GzDecoder::new(&mut input).take(most).read_to_end(&mut bytes) {
                Ok(length) if (length as u64) < most => Some(input.stream_position()?),
                _ => {
                    bytes.clear();
                    find(&mut input, offset + 1, GZIP_START)?
                }
            }
        } else if self.is_arc {
            find_arc_record(&mut input, offset)?
        } else {
            let next = find(&mut input, offset, PLAIN_START)?.map(|line_end| line_end + 1);
            input.seek(SeekFrom::Start(offset))?;
            (&mut input)
                .take(next.map_or(most, |next| most.min(next - offset)))
                .read_to_end(&mut bytes)?;
            next
        };
        if let Some(next) = next {
            self.restart(input, next)?;
        }
        Ok(mended(&bytes, offset))
    }
}

impl<R: BufRead + Seek> Iterator for Salvage<R> {
    type Item = Result<Record, WarcError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let reader = self.reader.as_mut()?;
            let read = reader.next()?;
            self.is_arc = reader.is_arc();
            let error = match read {
                Ok(record) => {
                    self.is_in_damage = false;
                    return Some(Ok(Record { offset: self.base + record.offset, ..record }));
                }
                Err(error) => error.moved_by(self.base),
            };
            let input = self.reader.take()?.into_inner()?;
            let was_in_damage = std::mem::replace(&mut self.is_in_damage, true);
            match self.recover(input, error.offset()) {
                Ok(Some(record)) => {
                    self.is_in_damage = false;
                    return Some(Ok(record));
                }
                Ok(None) if was_in_damage => {}
                Ok(None) => return Some(Err(error)),
                Err(cause) => return Some(Err(WarcError::Io(error.offset(), cause))),
            }
        }
    }
}

/// Where these bytes next stand, from an offset on.
fn find(input: &mut (impl Read + Seek), mut offset: u64, wanted: &[u8]) -> io::Result<Option<u64>> {
    input.seek(SeekFrom::Start(offset))?;
    let mut window = Vec::new();
    while input.by_ref().take(1 << 14).read_to_end(&mut window)? > 0 {
        if let Some(at) = memmem::find(&window, wanted) {
            return Ok(Some(offset + at as u64));
        }
        offset += window.drain(..window.len().saturating_sub(wanted.len())).len() as u64;
    }
    Ok(None)
}

/// Where the next line that starts an ARC record stands, after the line at the input's position, which is `offset`.
fn find_arc_record(input: &mut impl BufRead, mut offset: u64) -> io::Result<Option<u64>> {
    offset += input.skip_until(b'\n')? as u64;
    let mut line = Vec::new();
    while let read @ 1.. = input.by_ref().take(1 << 16).read_until(b'\n', &mut line)? {
        if arc::head(&String::from_utf8_lossy(&line)).is_some() {
            return Ok(Some(offset));
        }
        offset += read as u64;
        line.clear();
    }
    Ok(None)
}

/// The one record that these bytes hold, with the length that it really has.
fn mended(bytes: &[u8], offset: u64) -> Option<Record> {
    let bytes = bytes.trim_ascii_start();
    let head_ends = [END, b"\n\n"].map(|end| Some(memmem::find(bytes, end)? + end.len()));
    let (head, rest) = bytes.split_at(head_ends.into_iter().flatten().min()?);
    let head = str::from_utf8(head).ok().filter(|head| head.starts_with("WARC/"))?;
    let declared: u64 = field(head, "Content-Length")?.parse().ok()?;
    let block = match rest.strip_suffix(END) {
        Some(block) => block,
        // Some writers end a record with fewer line ends, or with none.
        None => {
            rest.split_at_checked(declared as usize)
                .filter(|(_, end)| end.trim_ascii().is_empty())?
                .0
        }
    };
    let length = block.len() as u64;
    let is_length = |line: &str| line.to_ascii_lowercase().starts_with("content-length:");
    let lines = head.split_inclusive('\n').map(|line| match is_length(line) {
        true => format!("Content-Length: {length}\r\n"),
        false => line.to_owned(),
    });
    let record = Record { offset, head: lines.collect(), block: block.to_vec().into(), length };
    (length.abs_diff(declared) <= MOST_BYTES_OFF).then_some(record)
}
