//! Formats that split or compress their metadata.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};

use flate2::bufread::ZlibDecoder;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};

use super::{EmbeddedKey, Findings, c2pa, xmp};
use crate::{Limit, MAX_METADATA_BYTES};

/// The next bytes, or `None` at the end of the file.
fn next<const N: usize>(file: &mut impl Read) -> io::Result<Option<[u8; N]>> {
    let mut bytes = [0; N];
    match file.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        result => result.map(|()| Some(bytes)),
    }
}

/// XMP is in APP1 segments. Extended XMP is spread over several, in any order, as C2PA is over APP11 segments.
pub(super) fn jpeg(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    const EXTENSION: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
    /// The packet's 32-byte id, its length and this part's offset: sorting by it orders the parts.
    const PART_HEADER: usize = EXTENSION.len() + 40;
    /// `JP`, the box's number and this part's, which order the parts, and then the box's own header, repeated.
    const JUMBF_HEADER: usize = 16;
    file.rewind()?;
    let mut file = BufReader::new(file);
    let mut parts: Vec<Vec<u8>> = Vec::new();
    let mut jumbf_parts: Vec<Vec<u8>> = Vec::new();
    let mut extended_length = 0;
    // The image data is passed over too, since metadata may follow a scan.
    while file.skip_until(0xff)? > 0 {
        let Some(&marker) = file.fill_buf()?.first() else { break };
        if matches!(marker, 0x00..=0xbf | 0xd0..=0xd9 | 0xff) {
            continue;
        }
        let Some([_, high, low]) = next(&mut file)? else { break };
        let length = u16::from_be_bytes([high, low]).saturating_sub(2);
        if !matches!(marker, 0xe1 | 0xeb) {
            file.seek_relative(length.into())?;
            continue;
        }
        let mut segment = Vec::new();
        file.by_ref().take(length.into()).read_to_end(&mut segment)?;
        if marker == 0xe1 && !segment.starts_with(EXTENSION) {
            xmp::read_block(&segment, found)?;
        } else if extended_length > MAX_METADATA_BYTES {
            found.past(Limit::MetadataSize);
        } else if marker == 0xeb {
            if segment.starts_with(b"JP") && segment.len() > JUMBF_HEADER {
                extended_length += segment.len();
                jumbf_parts.push(segment);
            }
        } else if segment.len() > PART_HEADER {
            extended_length += segment.len();
            parts.push(segment);
        }
    }
    jumbf_parts.sort();
    let jumbf: Vec<&[u8]> = jumbf_parts.iter().map(|part| &part[JUMBF_HEADER..]).collect();
    c2pa::find_assertions(&mut Cursor::new(jumbf.concat()), found)?;
    parts.sort();
    let extended: Vec<&[u8]> = parts.iter().map(|part| &part[PART_HEADER..]).collect();
    xmp::read_block(&extended.concat(), found).map(drop)
}

/// XMP is in a text chunk, and C2PA in a chunk of its own.
pub(super) fn png(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    file.seek(SeekFrom::Start(8))?;
    let mut file = BufReader::new(file);
    while let (Some(length), Some(kind)) = (next(&mut file)?, next::<4>(&mut file)?) {
        let mut chunk = file.by_ref().take(u32::from_be_bytes(length).into());
        match &kind {
            b"iTXt" | b"zTXt" | b"tEXt" => png_text(&kind, &mut chunk, found)?,
            b"caBX" => {
                let manifests = found.unpack_metadata(&mut chunk);
                c2pa::find_assertions(&mut Cursor::new(manifests), found)?;
            }
            _ => {}
        }
        let rest_and_checksum = chunk.limit() as i64 + 4;
        file.seek_relative(rest_and_checksum)?;
    }
    Ok(())
}

/// The text may be compressed. ImageMagick and ExifTool also write it in hexadecimal, as a "raw profile".
fn png_text(kind: &[u8; 4], chunk: &mut impl BufRead, found: &mut Findings) -> io::Result<()> {
    let mut keyword = Vec::new();
    chunk.by_ref().take(80).read_until(0, &mut keyword)?;
    let is_raw_profile = [&b"Raw profile type xmp\0"[..], b"Raw profile type APP1\0"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(&keyword));
    if !is_raw_profile && keyword != b"XML:com.adobe.xmp\0" {
        return Ok(());
    }
    let is_compressed = match kind {
        b"iTXt" => {
            let flags = next::<2>(chunk)?;
            // The language and the translated keyword.
            chunk.skip_until(0)?;
            chunk.skip_until(0)?;
            flags.is_some_and(|[compressed, _method]| compressed != 0)
        }
        b"zTXt" => next::<1>(chunk)?.is_some(),
        _ => false,
    };
    let mut block = match is_compressed {
        true => found.unpack_metadata(ZlibDecoder::new(chunk)),
        false => found.unpack_metadata(chunk),
    };
    if is_raw_profile {
        // The profile's name and its length come first.
        let words = block.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let digits: Vec<u8> = words.skip(2).flatten().copied().collect();
        block = const_hex::decode(digits).unwrap_or_else(|_| {
            found.add(EmbeddedKey::Unreadable, "damaged or encrypted");
            Vec::new()
        });
    }
    xmp::read_block(&block, found).map(drop)
}

/// Metadata is in boxes, which encoders compress with Brotli unless they are told not to.
pub(super) fn jpeg_xl(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    super::search_whole(file, found)?;
    let end = file.seek(SeekFrom::End(0))?;
    let mut start = file.seek(SeekFrom::Start(0))?;
    while let (Some(length), Some(kind)) = (next(file)?, next::<4>(file)?) {
        let length = match u32::from_be_bytes(length) {
            0 => end - start,
            1 => next(file)?.map_or(0, u64::from_be_bytes),
            length => length.into(),
        };
        if &kind == b"brob" && matches!(next(file)?.as_ref(), Some(b"xml " | b"jumb")) {
            let packed = file.by_ref().take(length.saturating_sub(12));
            let block = found.unpack_metadata(brotli_decompressor::Decompressor::new(packed, 4096));
            super::search_whole(&mut Cursor::new(block), found)?;
        }
        start = start.saturating_add(length);
        if length < 8 || start >= end {
            break;
        }
        file.seek(SeekFrom::Start(start))?;
    }
    Ok(())
}

/// An EPUB is a ZIP archive with one or more package files. Other archives state nothing.
pub(super) fn epub(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    let is_labelled = super::search::read_at(file, 30, 28)? == b"mimetypeapplication/epub+zip";
    if read_packages(file, found).is_err() && is_labelled {
        found.add(EmbeddedKey::Unreadable, "damaged or encrypted");
    }
    Ok(())
}

fn read_packages(file: &mut (impl Read + Seek), found: &mut Findings) -> Result<(), rawzip::Error> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_seekable(file, &mut buffer)?;
    let mut entries = archive.entries(&mut buffer);
    while let Some(entry) = entries.next_entry()? {
        let path = entry.file_path();
        if !path.as_ref().last_chunk::<4>().is_some_and(|it| it.eq_ignore_ascii_case(b".opf")) {
            continue;
        }
        // Entries may overlap, so what is read counts as well as what it unpacks to.
        found.spend(entry.compressed_size_hint());
        let stored = archive.get_entry(entry.wayfinder())?;
        let package = match entry.compression_method() {
            CompressionMethod::STORE => found.unpack_metadata(stored.reader()),
            _ => found.unpack_metadata(DeflateDecoder::new(stored.reader())),
        };
        xmp::read_package(&package, found);
    }
    Ok(())
}
