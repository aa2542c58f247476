//! Rights statements inside images, sound, video, PDF and EPUB files.

mod c2pa;
mod containers;
mod pdf;
mod search;
mod xmp;

use std::io::{self, Cursor, Read, Seek};

use crate::charset::first_text;
use crate::{Limit, MAX_METADATA_BYTES};

/// How much of a file's beginning tells its format.
const HEAD_BYTES: usize = 4096;
/// Distinct statements kept of one kind. A file has one or two.
const MAX_STATEMENTS: usize = 64;

/// A statement in a file's own metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedded {
    /// The property.
    pub key: EmbeddedKey,
    /// Its value as written, trimmed. For [`EmbeddedKey::Unreadable`], the cause.
    pub value: String,
}

/// The properties that speak of mining.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EmbeddedKey {
    /// IPTC's Data Mining, such as `http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED`.
    DataMining,
    /// TDMRep's `tdm:reservation`.
    TdmReservation,
    /// TDMRep's `tdm:policy`.
    TdmPolicy,
    /// An entry of C2PA's training and data mining assertion, such as `ai_training=notAllowed`.
    TrainingMining,
    /// An RSL licence, as a document of its own.
    Rsl,
    /// The file has metadata that is past a limit, encrypted or damaged, and may hold a refusal.
    Unreadable,
}

/// The statements in a JPEG, JPEG XL, PNG, WebP, GIF, TIFF, AVIF, HEIF, SVG, MP4, MP3, WAV, AVI, PDF or
/// EPUB file, without repeats. The format is told by the first bytes; any other has none.
pub fn embedded_rights(body: &[u8]) -> Vec<Embedded> {
    embedded_rights_in(Cursor::new(body)).unwrap_or_else(|error| {
        vec![Embedded { key: EmbeddedKey::Unreadable, value: error.to_string() }]
    })
}

/// As [`embedded_rights`], in memory that does not grow with the file. Reads from its start.
pub fn embedded_rights_in(mut file: impl Read + Seek) -> io::Result<Vec<Embedded>> {
    let length = file.seek(io::SeekFrom::End(0))?;
    let head = search::read_at(&mut file, 0, HEAD_BYTES)?;
    let mut found = Findings { statements: Vec::new(), allowance: (256 << 20) + 4 * length };
    match Format::of(&head) {
        Some(Format::Jpeg) => containers::jpeg(&mut file, &mut found)?,
        Some(Format::Png) => containers::png(&mut file, &mut found)?,
        Some(Format::Zip) => containers::epub(&mut file, &mut found)?,
        Some(Format::JpegXl) => containers::jpeg_xl(&mut file, &mut found)?,
        Some(Format::Pdf) => {
            pdf::read(&mut file, &mut found)?;
            c2pa::find_assertions(&mut file, &mut found)?;
        }
        Some(Format::PlainPackets) => search_whole(&mut file, &mut found)?,
        None => {}
    }
    Ok(found.statements)
}

fn search_whole(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    xmp::find_packets(file, found)?;
    c2pa::find_assertions(file, found)
}

/// Whether a file that begins so is worth reading for statements. Give it 1,024 bytes or more.
pub fn may_embed_rights(first_bytes: &[u8]) -> bool {
    Format::of(first_bytes).is_some()
}

enum Format {
    Jpeg,
    JpegXl,
    Png,
    Pdf,
    Zip,
    /// Formats that hold XMP and C2PA whole and uncompressed, so that they can be searched for.
    PlainPackets,
}

impl Format {
    fn of(head: &[u8]) -> Option<Self> {
        let head = &head[..head.len().min(HEAD_BYTES)];
        let has = |at: usize, magic: &[u8]| head.get(at..).is_some_and(|it| it.starts_with(magic));
        let has_id3 = matches!(head, [b'I', b'D', b'3', 2..=4, ..]);
        let is_tiff = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|it| has(0, *it));
        if has(0, b"\xff\xd8\xff") {
            Some(Self::Jpeg)
        } else if has(0, b"\x89PNG\r\n\x1a\n") {
            Some(Self::Png)
        } else if has(0, b"PK\x03\x04") {
            Some(Self::Zip)
        } else if has(4, b"JXL \r\n\x87\n") {
            Some(Self::JpegXl)
        } else if has(0, b"RIFF") || has(0, b"GIF8") || has(4, b"ftyp") || is_tiff || has_id3 {
            Some(Self::PlainPackets)
        } else if memchr::memmem::find(&head[..head.len().min(1024)], b"%PDF-").is_some() {
            Some(Self::Pdf)
        } else {
            may_be_svg(head).then_some(Self::PlainPackets)
        }
    }
}

/// Whether the first element is `<svg>`, or lies beyond a long prologue.
fn may_be_svg(head: &[u8]) -> bool {
    if !first_text(head, 64).trim_start().starts_with('<') {
        return false;
    }
    let text = first_text(head, HEAD_BYTES);
    let root = text.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic));
    root.is_none_or(|root| {
        root.split([' ', '\t', '\r', '\n', '>', ':']).take(2).any(|it| it == "svg")
    })
}

/// What has been found in a file so far.
struct Findings {
    statements: Vec<Embedded>,
    /// Bytes that may still be unpacked, over all the blocks of the file.
    allowance: u64,
}

impl Findings {
    fn add(&mut self, key: EmbeddedKey, value: &str) {
        let value = value.trim();
        // A licence that is cut short no longer parses, and so counts as unreadable.
        let longest = if key == EmbeddedKey::Rsl { 64 << 10 } else { 2048 };
        let value = &value[..value.floor_char_boundary(longest)];
        let same_key = || self.statements.iter().filter(|it| it.key == key);
        if value.is_empty() || same_key().any(|it| it.value == value) {
            return;
        }
        if same_key().count() < MAX_STATEMENTS {
            self.statements.push(Embedded { key, value: value.to_owned() });
        } else if key != EmbeddedKey::Unreadable {
            self.past(Limit::Markup);
        }
    }

    fn past(&mut self, limit: Limit) {
        self.add(EmbeddedKey::Unreadable, limit.name());
    }

    /// Reads one block of metadata within the limits: its bytes, and whether it ended properly.
    fn unpack(&mut self, block: impl Read) -> (Vec<u8>, bool) {
        let limit = self.allowance.min(MAX_METADATA_BYTES as u64);
        let mut bytes = Vec::new();
        let sound = limit == 0 || block.take(limit).read_to_end(&mut bytes).is_ok();
        if bytes.len() as u64 == limit {
            self.past(Limit::MetadataSize);
        }
        self.spend(bytes.len() as u64 + 1024);
        (bytes, sound)
    }

    /// As `unpack`, for a block that is known to be metadata, so that damage to it matters.
    fn unpack_metadata(&mut self, block: impl Read) -> Vec<u8> {
        let (bytes, sound) = self.unpack(block);
        if !sound {
            self.add(EmbeddedKey::Unreadable, "damaged or encrypted");
        }
        bytes
    }

    fn spend(&mut self, bytes: u64) {
        self.allowance = self.allowance.saturating_sub(bytes);
    }
}
