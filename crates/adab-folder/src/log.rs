//! Reads one worker's signals log, also while it is being written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{FolderError, Line, packed};

/// A signals log, as long as it was when it was opened. A last line without its end is still being written, or
/// was torn by a crash, and is left out.
pub struct Log {
    path: PathBuf,
    /// It is opened at the first read, since a crawl may have thousands of logs.
    input: Option<BufReader<Take<Input>>>,
    length: u64,
    number: u64,
    buffer: Vec<u8>,
}

enum Input {
    Plain(File),
    Packed(packed::Unpacking),
}

impl Input {
    fn open(path: &Path) -> io::Result<Self> {
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                packed::open(path).map(Self::Packed)
            }
            file => file.map(Self::Plain),
        }
    }

    fn skip(&mut self, bytes: u64) -> io::Result<u64> {
        match self {
            Self::Plain(file) => file.seek(SeekFrom::Start(bytes)),
            Self::Packed(text) => io::copy(&mut text.take(bytes), &mut io::sink()),
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.read(buffer),
            Self::Packed(text) => text.read(buffer),
        }
    }
}

/// A line before it is parsed.
#[derive(Clone, Copy, Debug)]
pub struct RawLine<'a> {
    /// The file.
    pub path: &'a Path,
    /// The line's number, from 1.
    pub number: u64,
    /// Its bytes, without the line end.
    pub bytes: &'a [u8],
}

impl<'a> RawLine<'a> {
    /// Parses it, as a [`Line`] or as just the fields that a reader needs.
    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T, FolderError> {
        let damaged = |cause: &dyn std::fmt::Display| {
            FolderError::damaged(self.path, format!("line {}: {cause}", self.number))
        };
        serde_json::from_str(std::str::from_utf8(self.bytes).map_err(|error| damaged(&error))?)
            .map_err(|error| damaged(&error))
    }
}

impl Log {
    pub(crate) fn open(path: PathBuf) -> Result<Self, FolderError> {
        let length = packed::length_of(&path)?;
        Ok(Self::up_to(path, length))
    }

    fn up_to(path: PathBuf, length: u64) -> Self {
        Self { path, input: None, length, number: 0, buffer: Vec::new() }
    }

    fn open_input(&mut self) -> Result<(), FolderError> {
        if self.input.is_none() && self.length > 0 {
            let file = Input::open(&self.path).map_err(FolderError::io(&self.path))?;
            self.input = Some(BufReader::with_capacity(1 << 16, file.take(self.length)));
        }
        Ok(())
    }

    /// The bytes of its text.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The same lines again from the start, whatever has been appended since.
    pub fn reopen(&self) -> Result<Self, FolderError> {
        let mut log = Self::up_to(self.path.clone(), self.length);
        log.open_input()?;
        Ok(log)
    }

    /// Passes over the log's first bytes, before anything is read. Lines are then numbered from there.
    pub fn skip_to(&mut self, byte: u64) -> Result<(), FolderError> {
        self.open_input()?;
        let Some(input) = self.input.as_mut().map(BufReader::get_mut) else { return Ok(()) };
        input.set_limit(self.length.saturating_sub(byte));
        input.get_mut().skip(byte).map(drop).map_err(FolderError::io(&self.path))
    }

    /// The next line, unparsed.
    pub fn next_raw(&mut self) -> Result<Option<RawLine<'_>>, FolderError> {
        self.open_input()?;
        let Some(input) = &mut self.input else { return Ok(None) };
        self.buffer.clear();
        input.read_until(b'\n', &mut self.buffer).map_err(FolderError::io(&self.path))?;
        self.number += 1;
        Ok(self.buffer.strip_suffix(b"\n").map(|bytes| RawLine {
            path: &self.path,
            number: self.number,
            bytes,
        }))
    }
}

impl Iterator for Log {
    type Item = Result<Line, FolderError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_raw().transpose().map(|raw| raw?.parse())
    }
}
