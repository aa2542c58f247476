//! Reads records from anyone's WARC, plain or gzipped, in bounded memory.

use std::io::{self, BufRead, Cursor, Read};

use bytes::Bytes;
use flate2::bufread::GzDecoder;

use crate::write::digest;
use crate::{arc, member};

/// The most bytes in a record's fields.
const MAX_FIELDS: u64 = 1 << 20;

/// Why an archive cannot be read further.
#[derive(Debug, thiserror::Error)]
pub enum WarcError {
    /// The file ends inside a record.
    #[error("the record at byte {0} is cut short")]
    Cut(u64),
    /// The bytes are not a record.
    #[error("no WARC record at byte {0}: {1}")]
    Malformed(u64, &'static str),
    /// The file cannot be read or inflated.
    #[error("the record at byte {0} cannot be read: {1}")]
    Io(u64, io::Error),
}

impl WarcError {
    pub(crate) fn offset(&self) -> u64 {
        let (Self::Cut(offset) | Self::Malformed(offset, _) | Self::Io(offset, _)) = self;
        *offset
    }

    pub(crate) fn moved_by(mut self, bytes: u64) -> Self {
        let (Self::Cut(offset) | Self::Malformed(offset, _) | Self::Io(offset, _)) = &mut self;
        *offset += bytes;
        self
    }
}

/// One record.
#[derive(Clone, Debug)]
pub struct Record {
    /// Where the record, or the gzip member that holds it, starts in the file.
    pub offset: u64,
    /// The version line and the fields, each on one line, with the empty line that ends them.
    pub head: String,
    /// The block, or as much of it as the reader's limit allows.
    pub block: Bytes,
    /// The block's whole length.
    pub length: u64,
}

impl Record {
    /// A field's value.
    pub fn field(&self, name: &str) -> Option<&str> {
        field(&self.head, name)
    }

    /// The `WARC-Type`.
    pub fn kind(&self) -> &str {
        self.field("WARC-Type").unwrap_or_default()
    }

    /// The `WARC-Target-URI`, without the angle brackets that some writers add.
    pub fn target(&self) -> Option<&str> {
        self.field("WARC-Target-URI").map(|uri| uri.trim_matches(['<', '>']))
    }

    /// Whether it stands in the place of a record that was taken down.
    pub fn is_erased(&self) -> bool {
        self.field("Adab-Erased").is_some()
    }

    /// Whether the SHA-256 digests that the record gives, of its block and of a response's payload, are right.
    pub fn digests_hold(&self) -> bool {
        let holds = |name, bytes: &[u8]| {
            self.field(name)
                .is_none_or(|given| !given.starts_with("sha256:") || given == digest(&[bytes]))
        };
        let payload = memchr::memmem::find(&self.block, b"\r\n\r\n")
            .map_or(&[][..], |end| &self.block[end + 4..]);
        holds("WARC-Block-Digest", &self.block)
            && (self.kind() != "response" || holds("WARC-Payload-Digest", payload))
    }
}

pub(crate) fn field<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.trim())
}

/// Joins the line at `start` to the one before it, if it is indented: a long value may be continued so.
fn unfold(head: &mut Vec<u8>, start: usize) {
    let indent = head[start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    if start > 0 && indent > 0 {
        let end = head[..start].trim_ascii_end().len();
        head.splice(end..start + indent, [b' ']);
    }
}

/// The records of an archive, in order. It ends at the first error, where a [`Salvage`](crate::Salvage) goes on.
pub struct Reader<R> {
    input: Input<R>,
    /// Where the current gzip member starts.
    member: u64,
    block_limit: u64,
    failed: bool,
    is_arc: bool,
    /// Whether a record must end where its length says.
    checks_ends: bool,
}

enum Input<R> {
    Plain(Counted<R>),
    /// A gzip member that was inflated at once, and what follows it.
    Inflated(Cursor<Bytes>, Counted<R>),
    /// A gzip member that is inflated as it is read.
    Inflating(Box<io::BufReader<GzDecoder<Counted<R>>>>),
}

impl<R: BufRead> Reader<R> {
    /// The most bytes of a block that are returned, unless [`Reader::block_limit`] sets another.
    pub const DEFAULT_BLOCK_LIMIT: u64 = 1 << 30;

    /// Starts at the input's position, from which offsets are counted. A gzip member that lies whole in the input's
    /// buffer is inflated twice as fast, so give it a large one.
    pub fn new(mut input: R) -> Result<Self, WarcError> {
        let gzipped =
            input.fill_buf().map_err(|error| WarcError::Io(0, error))?.first() == Some(&0x1f);
        let input = Counted { inner: Some(input), position: 0 };
        let input =
            if gzipped { Input::Inflated(Cursor::default(), input) } else { Input::Plain(input) };
        Ok(Self {
            input,
            member: 0,
            block_limit: Self::DEFAULT_BLOCK_LIMIT,
            failed: false,
            is_arc: false,
            checks_ends: false,
        })
    }

    /// Passes over what lies beyond the first `bytes` of each block.
    #[must_use]
    pub fn block_limit(self, bytes: u64) -> Self {
        Self { block_limit: bytes, ..self }
    }

    pub(crate) fn checking_ends(self, is_arc: bool) -> Self {
        Self { checks_ends: true, is_arc, ..self }
    }

    pub(crate) fn is_arc(&self) -> bool {
        self.is_arc
    }

    pub(crate) fn into_inner(self) -> Option<R> {
        match self.input {
            Input::Plain(input) | Input::Inflated(_, input) => input.inner,
            Input::Inflating(input) => input.into_inner().into_inner().inner,
        }
    }

    fn offset(&self) -> u64 {
        match &self.input {
            Input::Plain(input) => input.position,
            Input::Inflated(..) | Input::Inflating(_) => self.member,
        }
    }

    fn text(&mut self) -> &mut dyn BufRead {
        match &mut self.input {
            Input::Plain(input) => input,
            Input::Inflated(text, _) => text,
            Input::Inflating(input) => input,
        }
    }

    /// Passes over line ends, and says whether the file or the gzip member holds more.
    fn skip_line_ends(&mut self) -> io::Result<bool> {
        loop {
            match self.text().fill_buf()?.first() {
                Some(b'\r' | b'\n') => self.text().consume(1),
                other => return Ok(other.is_some()),
            }
        }
    }

    fn reach_record(&mut self) -> io::Result<bool> {
        while !self.skip_line_ends()? {
            let rest = match &mut self.input {
                Input::Plain(_) => return Ok(false),
                Input::Inflated(_, rest) => rest,
                Input::Inflating(decoder) => decoder.get_mut().get_mut(),
            };
            self.member = rest.position;
            let buffered = rest.fill_buf()?;
            if buffered.is_empty() {
                return Ok(false);
            }
            let inflated = member::inflate_first(buffered);
            let mut rest = Counted { inner: rest.inner.take(), position: self.member };
            self.input = match inflated {
                Some((text, length)) => {
                    rest.consume(length);
                    Input::Inflated(Cursor::new(text.into()), rest)
                }
                None => Input::Inflating(Box::new(io::BufReader::new(GzDecoder::new(rest)))),
            };
        }
        Ok(true)
    }

    /// The next bytes, or as many of them as there are.
    fn read_block(&mut self, length: u64) -> io::Result<Bytes> {
        if let Input::Inflated(text, _) = &mut self.input {
            let start = text.position();
            let end = start.saturating_add(length).min(text.get_ref().len() as u64);
            text.set_position(end);
            return Ok(text.get_ref().slice(start as usize..end as usize));
        }
        let mut block = Vec::with_capacity(length.min(1 << 24) as usize);
        self.text().take(length).read_to_end(&mut block)?;
        Ok(block.into())
    }

    fn read_record(&mut self) -> Result<Option<Record>, WarcError> {
        let failure = |offset, error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => WarcError::Cut(offset),
            _ => WarcError::Io(offset, error),
        };
        if !self.reach_record().map_err(|error| failure(self.offset(), error))? {
            return Ok(None);
        }
        let (offset, block_limit) = (self.offset(), self.block_limit);
        let failed = |error| failure(offset, error);

        let mut head = Vec::with_capacity(640);
        let was_arc = self.is_arc;
        let mut fields = self.text().take(MAX_FIELDS);
        while !(head.ends_with(b"\n\r\n") || head.ends_with(b"\n\n")) {
            let start = head.len();
            let read = fields.read_until(b'\n', &mut head).map_err(failed)?;
            if was_arc || head.starts_with(arc::SIGNATURE) {
                let converted = arc::head(&String::from_utf8_lossy(&head));
                head = converted.ok_or(WarcError::Malformed(offset, "it is no ARC record"))?.into();
                self.is_arc = true;
                break;
            }
            unfold(&mut head, start);
            if !head.iter().zip(b"WARC/").all(|(found, expected)| found == expected) {
                return Err(WarcError::Malformed(offset, "it does not start with WARC/"));
            } else if fields.limit() == 0 {
                return Err(WarcError::Malformed(offset, "its fields are over 1 MiB"));
            } else if read == 0 {
                return Err(WarcError::Cut(offset));
            }
        }
        let head = String::from_utf8_lossy(&head).into_owned();
        let length: u64 = field(&head, "Content-Length")
            .and_then(|length| length.parse().ok())
            .ok_or(WarcError::Malformed(offset, "it has no Content-Length"))?;

        let kept = length.min(block_limit);
        let block = self.read_block(kept).map_err(failed)?;
        let passed =
            io::copy(&mut self.text().take(length - kept), &mut io::sink()).map_err(failed)?;
        if block.len() as u64 + passed < length {
            return Err(WarcError::Cut(offset));
        }
        let checks_end = self.checks_ends && !self.is_arc;
        let mut end = Vec::new();
        self.text().take(if checks_end { 4 } else { 0 }).read_to_end(&mut end).map_err(failed)?;
        // Reading to the member's end checks its CRC.
        let has_more = self.skip_line_ends().map_err(failed)?;
        let is_followed_by_text =
            has_more && !self.text().fill_buf().map_err(failed)?.starts_with(b"W");
        if checks_end
            && (end != b"\r\n\r\n"
                || (is_followed_by_text && !matches!(self.input, Input::Plain(_))))
        {
            return Err(WarcError::Malformed(offset, "it does not end where its length says"));
        }
        Ok(Some(Record { offset, head, block, length }))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Record, WarcError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.failed { None } else { self.read_record().transpose() };
        self.failed |= matches!(next, Some(Err(_)));
        next
    }
}

/// An input that knows its position. It can be taken out of the decoder that owns it.
struct Counted<R> {
    inner: Option<R>,
    position: u64,
}

impl<R: BufRead> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl<R: BufRead> BufRead for Counted<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.inner.as_mut().map_or(Ok(&[]), BufRead::fill_buf)
    }

    fn consume(&mut self, amount: usize) {
        if let Some(inner) = &mut self.inner {
            inner.consume(amount);
            self.position += amount as u64;
        }
    }
}
