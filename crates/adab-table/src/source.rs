//! Opens a file, and tells from its first bytes what kind it is.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use adab_io::Packing;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::column::Wanted;
use crate::error::{Cause, Fault};
use crate::text::TextTable;

pub(crate) type Stream = Box<dyn Read + Send>;

const UNSUPPORTED: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a spreadsheet (.xlsx, .ods) or another zip archive"),
    (b"\xD0\xCF\x11\xE0", "an Excel or Word file"),
    (b"%PDF-", "a PDF file"),
    (b"{\\rtf", "rich text (RTF)"),
    (b"WARC/", "a WARC file"),
    (b"<?xml", "XML"),
    (b"<!doctype", "a web page"),
];

/// An open table, with its key columns chosen.
pub(crate) enum Table {
    Text(TextTable),
    #[cfg(feature = "parquet")]
    Parquet(crate::parquet::ParquetTable),
}

pub(crate) fn open(path: &Path, wanted: Wanted<'_>) -> Result<Table, Fault> {
    let stream: Stream =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (mut head, mut stream) = peek(stream)?;
    let gzipped = Packing::of(&head) == Some(Packing::Gzip);
    if gzipped {
        (head, stream) = peek(Box::new(MultiGzDecoder::new(stream)))?;
    }
    if let Some(packing @ (Packing::Zstd | Packing::Xz | Packing::Bzip2)) = Packing::of(&head) {
        return Err(Cause::Unsupported(format!(
            "compressed with {packing}, and only gzip is read"
        ))
        .into());
    }
    if head.starts_with(b"PAR1") {
        return open_parquet(
            (path != "-" && !gzipped && path.is_file()).then_some(path),
            stream,
            wanted,
        );
    }
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(stream);
    let (head, stream) = peek(Box::new(decoded))?;
    let starts_with =
        |magic: &[u8]| head.get(..magic.len()).is_some_and(|h| h.eq_ignore_ascii_case(magic));
    if let Some((_, kind)) = UNSUPPORTED.iter().find(|(magic, _)| starts_with(magic)) {
        return Err(Cause::Unsupported((*kind).to_owned()).into());
    }
    let controls = head.iter().filter(|&&byte| byte < b' ' && !byte.is_ascii_whitespace()).count();
    if controls > 2 && controls * 20 > head.len() {
        return Err(
            Cause::Unsupported("binary data, or UTF-16 without a byte order mark".into()).into()
        );
    }
    let named_as_table = path.file_name().is_some_and(|name| {
        name.to_string_lossy().to_lowercase().trim_end_matches(".gz").ends_with(".csv")
    });
    Ok(Table::Text(TextTable::open(stream, wanted, named_as_table, gzipped)?))
}

/// The first bytes of a stream, and the whole of it.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(1024).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

#[cfg(feature = "parquet")]
fn open_parquet(
    seekable: Option<&Path>,
    mut stream: Stream,
    wanted: Wanted<'_>,
) -> Result<Table, Fault> {
    // Parquet is read from its end, so a stream has to be put on disk first.
    let file = match seekable {
        Some(path) => File::open(path)?,
        None => {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut stream, &mut file)?;
            file
        }
    };
    Ok(Table::Parquet(crate::parquet::ParquetTable::open(file, wanted)?))
}

#[cfg(not(feature = "parquet"))]
fn open_parquet(_: Option<&Path>, _: Stream, _: Wanted<'_>) -> Result<Table, Fault> {
    Err(Cause::ParquetLeftOut.into())
}
