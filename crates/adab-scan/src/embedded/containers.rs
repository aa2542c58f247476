//! Formats that split or compress their metadata.

use std::io::{self, BufRead, BufReader, Read, Seek};

use flate2::bufread::ZlibDecoder;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive};

use super::{EmbeddedKey, Findings, xmp};
use crate::{Limit, MAX_METADATA_BYTES};

/// The next bytes, or `None` at the end of the file.
fn next<const N: usize>(file: &mut impl Read) -> io::Result<Option<[u8; N]>> {
    let mut bytes = [0; N];
    match file.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        result => result.map(|()| Some(bytes)),
    }
}

/// XMP is in APP1 segments. Extended XMP is spread over several, in any order.
pub(super) fn jpeg(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    const EXTENSION: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
    /// The packet's 32-byte id, its length and this part's offset: sorting by it orders the parts.
    const PART_HEADER: usize = EXTENSION.len() + 40;
    file.rewind()?;
    let mut file = BufReader::new(file);
    let mut parts: Vec<Vec<u8>> = Vec::new();
    let mut extended_length = 0;
    // The image data is passed over too, since metadata may follow a scan.
    while file.skip_until(0xff)? > 0 {
        let Some(&marker) = file.fill_buf()?.first() else { break };
        if matches!(marker, 0x00..=0xbf | 0xd0..=0xd9 | 0xff) {
            continue;
        }
        let Some([_, high, low]) = next(&mut file)? else { break };
        let length = u16::from_be_bytes([high, low]).saturating_sub(2);
        if marker != 0xe1 {
            file.seek_relative(length.into())?;
            continue;
        }
        let mut segment = Vec::new();
        file.by_ref().take(length.into()).read_to_end(&mut segment)?;
        if !segment.starts_with(EXTENSION) {
            xmp::read_block(&segment, found)?;
        } else if extended_length > MAX_METADATA_BYTES {
            found.past(Limit::MetadataSize);
        } else if segment.len() > PART_HEADER {
            extended_length += segment.len();
            parts.push(segment);
        }
    }
    parts.sort();
    let extended: Vec<&[u8]> = parts.iter().map(|part| &part[PART_HEADER..]).collect();
    xmp::read_block(&extended.concat(), found).map(drop)
}

/// XMP is in a text chunk, which may be compressed.
pub(super) fn png(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    const KEYWORD: &[u8; 18] = b"XML:com.adobe.xmp\0";
    file.seek(io::SeekFrom::Start(8))?;
    let mut file = BufReader::new(file);
    while let (Some(length), Some(kind)) = (next(&mut file)?, next::<4>(&mut file)?) {
        let mut chunk = file.by_ref().take(u32::from_be_bytes(length).into());
        if matches!(&kind, b"iTXt" | b"zTXt" | b"tEXt") && next(&mut chunk)? == Some(*KEYWORD) {
            let compressed = match &kind {
                b"iTXt" => {
                    let flags = next::<2>(&mut chunk)?;
                    // The language and the translated keyword.
                    chunk.skip_until(0)?;
                    chunk.skip_until(0)?;
                    flags.is_some_and(|[compressed, _method]| compressed != 0)
                }
                b"zTXt" => next::<1>(&mut chunk)?.is_some(),
                _ => false,
            };
            let block = match compressed {
                true => found.unpack_metadata(ZlibDecoder::new(&mut chunk)),
                false => found.unpack_metadata(&mut chunk),
            };
            xmp::read_block(&block, found)?;
        }
        let rest_and_checksum = chunk.limit() as i64 + 4;
        file.seek_relative(rest_and_checksum)?;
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
