//! Builds records, each as a gzip member of its own.

use std::cell::RefCell;
use std::fmt::{Display, Write};

use jiff::Timestamp;
use libdeflater::{CompressionLvl, Compressor};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::Record;

const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const STORED_BLOCK: usize = u16::MAX as usize;
const END: &[u8] = b"\r\n\r\n";

/// How a record goes into its gzip member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Compressed.
    Deflate,
    /// As it is. Deflating a body that came compressed would cost more than the rest of a crawl, and save nothing.
    Stored,
}

/// A digest as WARC fields give it.
pub fn digest(parts: &[&[u8]]) -> String {
    let hash = parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    format!("sha256:{}", const_hex::Buffer::<32>::new().format_slice(hash))
}

/// A record id that is always the same for the same text.
pub(crate) fn id_of(text: &str) -> String {
    format!("<{}>", uuid_of(text).urn())
}

fn uuid_of(text: &str) -> Uuid {
    let hash = Sha256::digest(text);
    uuid::Builder::from_custom_bytes(std::array::from_fn(|index| hash[index])).into_uuid()
}

impl Record {
    /// Appends it to `out` as a gzip member of its own. Its block must be whole.
    pub fn write(&self, out: &mut Vec<u8>) {
        deflated_member(&[self.head.as_bytes(), &self.block, END].concat(), out);
    }
}

/// A record whose fields are being set.
#[derive(Debug)]
pub struct Draft {
    id: Uuid,
    head: String,
    needs_block_digest: bool,
}

impl Draft {
    /// Starts a record of this `WARC-Type`, with a new id.
    pub fn new(kind: &str, date: Timestamp) -> Self {
        Self::with_id(kind, date, Uuid::new_v4())
    }

    /// The same with an id that is always the same for the same name.
    pub fn named(kind: &str, date: Timestamp, name: &str) -> Self {
        Self::with_id(kind, date, uuid_of(name))
    }

    fn with_id(kind: &str, date: Timestamp, id: Uuid) -> Self {
        let mut head = String::with_capacity(640);
        head += "WARC/1.1\r\n";
        let draft = Self { id, head, needs_block_digest: true };
        let id = draft.id();
        draft
            .field("WARC-Type", kind)
            .field("WARC-Record-ID", id)
            .field("WARC-Date", format_args!("{date:.6}"))
    }

    /// The record's id, as other records refer to it.
    pub fn id(&self) -> String {
        format!("<{}>", self.id.urn())
    }

    /// Adds a field. Line ends in the value become blanks.
    #[must_use]
    pub fn field(mut self, name: &str, value: impl Display) -> Self {
        let start = self.head.len();
        write!(self.head, "{name}: {value}").expect("a String takes any text");
        if memchr::memchr2(b'\r', b'\n', &self.head.as_bytes()[start..]).is_some() {
            let line = self.head.split_off(start);
            self.head += &line.replace(['\r', '\n'], " ");
        }
        self.head += "\r\n";
        self
    }

    /// Gives the [digest] of the payload that will be written. The record then has no digest of its whole block, which
    /// would hash the same bytes again; the gzip member's checksum covers its head.
    #[must_use]
    pub fn payload_digest(mut self, digest: &str) -> Self {
        self.needs_block_digest = false;
        self.field("WARC-Payload-Digest", digest)
    }

    /// Appends the record to `out`. Its block is an HTTP `head`, which may be empty, and a `payload`.
    pub fn write(
        self,
        content_type: &str,
        head: &[u8],
        payload: &[u8],
        packing: Packing,
        out: &mut Vec<u8>,
    ) {
        let fields = self.finish(content_type, head, payload);
        let parts = [fields.as_bytes(), head, payload, END];
        match packing {
            Packing::Stored => stored_member(&parts, out),
            Packing::Deflate => deflated_member(&parts.concat(), out),
        }
    }

    fn finish(mut self, content_type: &str, head: &[u8], payload: &[u8]) -> String {
        if self.needs_block_digest {
            self = self.field("WARC-Block-Digest", digest(&[head, payload]));
        }
        let draft = self
            .field("Content-Type", content_type)
            .field("Content-Length", head.len() + payload.len());
        draft.head + "\r\n"
    }
}

/// A gzip member of exactly `length` bytes, to write over an erased record so that every offset still holds.
///
/// It is an empty `metadata` record with the field `Adab-Erased`. `None` where `length` is too small for that.
pub fn erased(length: usize, date: Timestamp) -> Option<Vec<u8>> {
    let fields = Draft::new("metadata", date)
        .field("Adab-Erased", "takedown")
        .field("Content-Length", 0)
        .head
        + "\r\n";
    let mut member = Vec::with_capacity(length);
    let record = [fields.as_bytes(), END].concat();
    deflated_member(&record, &mut member);
    // Empty deflate blocks take up the slack five bytes at a time, and a gzip comment takes the rest.
    let slack = length.checked_sub(member.len())?;
    let (blocks, comment) = (slack / 5, slack % 5);
    let mut padding = vec![b' '; comment];
    if let Some(last) = padding.last_mut() {
        *last = 0;
        member[3] |= 0x10;
    }
    padding.extend([0, 0, 0, 0xff, 0xff].repeat(blocks));
    member.splice(GZIP_HEADER.len()..GZIP_HEADER.len(), padding);
    Some(member)
}

fn stored_member(parts: &[&[u8]], out: &mut Vec<u8>) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    out.reserve(length + length / STORED_BLOCK * 5 + 64);
    out.extend(GZIP_HEADER);
    let mut crc = crc32fast::Hasher::new();
    let mut blocks = parts.iter().flat_map(|part| part.chunks(STORED_BLOCK)).peekable();
    while let Some(block) = blocks.next() {
        let size = block.len() as u16;
        out.push(u8::from(blocks.peek().is_none()));
        out.extend(size.to_le_bytes());
        out.extend((!size).to_le_bytes());
        out.extend_from_slice(block);
        crc.update(block);
    }
    out.extend(crc.finalize().to_le_bytes());
    out.extend((length as u32).to_le_bytes());
}

fn deflated_member(record: &[u8], out: &mut Vec<u8>) {
    thread_local! {
        static FASTEST: RefCell<Compressor> = RefCell::new(Compressor::new(CompressionLvl::new(1).expect("1 is a level")));
    }
    FASTEST.with_borrow_mut(|compressor| {
        let mut member = vec![0; compressor.gzip_compress_bound(record.len())];
        let length =
            compressor.gzip_compress(record, &mut member).expect("the buffer has the stated bound");
        out.extend_from_slice(&member[..length]);
    });
}
