//! A window on a stream, which grows to hold one record and no further than a limit.

use std::io::{self, Read};

use crate::error::{Cause, Fault};
use crate::frame::{Frame, Span, Syntax, count_lines, frame};
use crate::source::Stream;

const CHUNK_BYTES: usize = 256 << 10;
const MAX_RECORD_BYTES: usize = 64 << 20;

pub(crate) struct Scanner {
    stream: Stream,
    buffer: Vec<u8>,
    start: usize,
    /// How the stream ended. A failure waits here until the records before it have been handed out.
    end: Option<io::Result<()>>,
    /// The number of the line on which the window starts.
    pub line: u64,
}

impl Scanner {
    pub fn new(stream: Stream) -> Self {
        Scanner { stream, buffer: Vec::new(), start: 0, end: None, line: 1 }
    }

    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// Whether the window holds all that is left of the file.
    pub fn is_last(&self) -> bool {
        matches!(self.end, Some(Ok(())))
    }

    pub fn consume(&mut self, len: usize) {
        self.line += count_lines(&self.window()[..len]);
        self.start += len;
    }

    /// Reads more, if there is more and the limit allows. Doubling keeps the rescanning of a long record linear.
    pub fn grow(&mut self) -> bool {
        let held = self.window().len();
        if self.end.is_some() || held >= MAX_RECORD_BYTES {
            return false;
        }
        self.buffer.drain(..self.start);
        self.start = 0;
        let more = held.max(CHUNK_BYTES).min(MAX_RECORD_BYTES - held);
        self.buffer.reserve_exact(more);
        match self.stream.by_ref().take(more as u64).read_to_end(&mut self.buffer) {
            Ok(read) if read == more => {}
            ended => self.end = Some(ended.map(drop)),
        }
        true
    }

    /// The frame at the start of the window, which the caller then consumes.
    pub fn frame(&mut self, syntax: Syntax, cells: &mut Vec<Span>) -> Result<Option<Frame>, Fault> {
        loop {
            let found = frame(syntax, self.window(), self.is_last(), cells);
            if found.is_some() || self.is_last() {
                return Ok(found);
            }
            if self.grow() {
                continue;
            }
            return Err(match self.end.take() {
                Some(Err(error)) => error.into(),
                _ if syntax == Syntax::JsonValues => Cause::EndlessValue.into(),
                _ => self.skip_line(),
            });
        }
    }

    /// Gives up on the line that opens a record too long for the window.
    fn skip_line(&mut self) -> Fault {
        let line = self.line;
        let mut cause = Cause::UnclosedQuote;
        loop {
            if let Some(found) =
                frame(Syntax::Plain, self.window(), self.is_last(), &mut Vec::new())
            {
                self.consume(found.len);
                return cause.at(line);
            }
            cause = Cause::TooLong("64 MiB");
            // The last two bytes may be the start of a line ending.
            self.start += self.window().len().saturating_sub(2);
            if !self.grow() {
                self.start = self.buffer.len();
                return cause.at(line);
            }
        }
    }
}
