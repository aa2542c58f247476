//! Gives a carriage return to the lines of a chunked body that end in a bare line feed.
//!
//! Browsers and curl accept such chunks, and hyper does not. This follows one response just far enough to tell the
//! chunks' lines from their data, and leaves every other judgement to hyper.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// Enough of a line to hold a status, a chunk's size, or a `Transfer-Encoding` header.
const LINE_START: usize = 64;

pub(super) struct LineEnds<S> {
    stream: S,
    framing: Framing,
    /// What was read beyond a line feed that had to wait for its carriage return.
    held: Bytes,
}

#[derive(Default)]
struct Framing {
    part: Part,
    line: Vec<u8>,
    after_return: bool,
    is_interim: bool,
    is_chunked: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Part {
    #[default]
    Status,
    Headers,
    Size,
    /// With the bytes that are left of it.
    Data(u64),
    AfterData,
    Trailers,
    /// A body without chunks, or whatever cannot be followed.
    Rest,
}

impl<S> LineEnds<S> {
    pub(super) fn new(stream: S) -> Self {
        Self { stream, framing: Framing::default(), held: Bytes::new() }
    }

    /// The stream, unless more was read from it than has been passed on.
    pub(super) fn into_stream(self) -> Option<S> {
        self.held.is_empty().then_some(self.stream)
    }
}

impl Framing {
    /// Takes in bytes up to the first bare line feed, and returns how many come before it.
    fn advance(&mut self, bytes: &[u8]) -> usize {
        let mut at = 0;
        while at < bytes.len() && self.part != Part::Rest {
            let rest = &bytes[at..];
            if let Part::Data(left) = self.part {
                let taken = left.min(rest.len() as u64);
                self.part = if taken == left { Part::AfterData } else { Part::Data(left - taken) };
                at += taken as usize;
                continue;
            }
            let text = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
            self.line.extend(text.iter().take(LINE_START - self.line.len()));
            self.after_return = text.last().map_or(self.after_return, |&last| last == b'\r');
            at += text.len();
            if at == bytes.len() {
                break;
            }
            if !self.after_return && !matches!(self.part, Part::Status | Part::Headers) {
                self.after_return = true;
                return at;
            }
            self.end_line();
            at += 1;
        }
        bytes.len()
    }

    fn end_line(&mut self) {
        self.line.make_ascii_lowercase();
        let line = self.line.trim_ascii();
        self.part = match self.part {
            Part::Status if line.is_empty() => Part::Status,
            Part::Status => {
                self.is_interim = line.get(8..10) == Some(b" 1");
                self.is_chunked = false;
                Part::Headers
            }
            Part::Headers if !line.is_empty() => {
                if line.starts_with(b"transfer-encoding") {
                    self.is_chunked = line.ends_with(b"chunked");
                }
                Part::Headers
            }
            Part::Headers if self.is_interim => Part::Status,
            Part::Headers if self.is_chunked => Part::Size,
            Part::Size => match chunk_size(line) {
                Some(0) => Part::Trailers,
                Some(size) => Part::Data(size),
                None => Part::Rest,
            },
            Part::AfterData => Part::Size,
            Part::Trailers if !line.is_empty() => Part::Trailers,
            _ => Part::Rest,
        };
        self.line.clear();
        self.after_return = false;
    }
}

fn chunk_size(line: &[u8]) -> Option<u64> {
    let digits = line.split(|byte| !byte.is_ascii_hexdigit()).next()?;
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

impl<S: AsyncRead + Unpin> AsyncRead for LineEnds<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { stream, framing, held } = &mut *self;
        if held.is_empty() {
            let start = buffer.filled().len();
            ready!(Pin::new(stream).poll_read(context, buffer))?;
            let end = start + framing.advance(&buffer.filled()[start..]);
            if end < buffer.filled().len() {
                *held = Bytes::copy_from_slice(&buffer.filled()[end..]);
                buffer.set_filled(end);
                buffer.put_slice(b"\r");
            }
        } else {
            let offered = held.len().min(buffer.remaining());
            let passed = framing.advance(&held[..offered]);
            buffer.put_slice(&held[..passed]);
            held.advance(passed);
            if passed < offered {
                buffer.put_slice(b"\r");
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for LineEnds<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    /// Reads through every size of buffer, so that each line is split at each place.
    async fn assert_becomes(sent: &str, expected: &str) {
        for size in 1..=sent.len() {
            let (mut stream, mut read) = (LineEnds::new(sent.as_bytes()), Vec::new());
            let mut buffer = vec![0; size];
            while let length @ 1.. = stream.read(&mut buffer).await.unwrap() {
                read.extend(&buffer[..length]);
            }
            assert_eq!(String::from_utf8(read).unwrap(), expected, "{size} bytes at a time");
        }
    }

    #[tokio::test]
    async fn only_the_lines_of_chunks_are_changed() {
        let head = "HTTP/1.1 103 Hints\n\nHTTP/1.1 200 OK\nTransfer-Encoding: Chunked\r\n\n";
        let mended = format!("{head}3;a=b\r\na\n\r\r\n2\r\n\n\n\r\n0\r\nA: b\r\n\r\n");
        assert_becomes(&format!("{head}3;a=b\na\n\r\n2\r\n\n\n\n0\nA: b\n\n"), &mended).await;
        assert_becomes(&mended, &mended).await;
        let plain = "HTTP/1.1 200 OK\nContent-Length: 5\n\n1\na\n\n";
        assert_becomes(plain, plain).await;
    }
}
