//! Opens an archive of any packing as a file whose records can be found one by one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use adab_folder::Seekable;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
use rawzip::{CompressionMethod, ZipArchive};

use crate::input::Shard;

const ZIP_START: &[u8] = b"PK\x03\x04";
const GZIP_START: &[u8] = &[0x1f, 0x8b];

/// How an archive's records lie in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packing {
    /// One after the other, each perhaps in a gzip member of its own.
    Records,
    /// In one gzip stream.
    Stream,
    /// In the WARC files of a WACZ.
    Wacz,
}

impl Packing {
    /// `None` where the file starts as no archive does.
    pub(crate) fn of(shard: &Shard) -> io::Result<Option<Self>> {
        let open = || shard.open().map(BufReader::new);
        if open()?.fill_buf()?.starts_with(ZIP_START) {
            let is_wacz = |ending: &std::ffi::OsStr| {
                ["wacz", "zip"].iter().any(|it| ending.eq_ignore_ascii_case(it))
            };
            return Ok(shard.path.extension().is_some_and(is_wacz).then_some(Self::Wacz));
        }
        let reader = adab_warc::Reader::new(open()?).map_err(io::Error::other)?;
        let offsets: Vec<u64> =
            reader.block_limit(0).take(3).map_while(|it| Some(it.ok()?.offset)).collect();
        let mut start = Vec::new();
        // A file that is cut or garbled further on is still an archive.
        _ = inflated(open()?)?.take(11).read_to_end(&mut start);
        Ok(if offsets.windows(2).any(|pair| pair[0] == pair[1]) {
            Some(Self::Stream)
        } else {
            (start.starts_with(b"WARC/") || start == b"filedesc://").then_some(Self::Records)
        })
    }

    /// The archive itself, or its plain records in a temporary file in `scratch`.
    pub(crate) fn open(self, shard: &Shard, scratch: &Path) -> io::Result<Box<dyn Seekable>> {
        Ok(if self == Self::Records {
            shard.open()?
        } else {
            let mut plain = tempfile::tempfile_in(scratch)?;
            match self {
                Self::Wacz => unzip(File::open(&shard.on_disk(scratch)?.path)?, &mut plain)?,
                _ => append(BufReader::new(shard.open()?), &mut plain)?,
            }
            plain.rewind()?;
            Box::new(plain)
        })
    }
}

fn inflated<'a>(mut input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match input.fill_buf()?.starts_with(GZIP_START) {
        true => Box::new(MultiGzDecoder::new(input)),
        false => Box::new(input),
    })
}

/// Appends a file's plain records. Where it cannot be inflated to its end, a line that is no record marks the damage.
fn append(input: impl BufRead, plain: &mut File) -> io::Result<()> {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    match io::copy(&mut inflated(input)?, plain) {
        Err(error) if matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof) => {
            plain.write_all(b"damaged\n")
        }
        copied => copied.map(drop),
    }
}

fn unzip(file: File, plain: &mut File) -> io::Result<()> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let zip = ZipArchive::from_file(file, &mut buffer).map_err(io::Error::other)?;
    let (mut entries, mut found) = (zip.entries(&mut buffer), false);
    while let Some(entry) = entries.next_entry().map_err(io::Error::other)? {
        let name = entry.file_path();
        if [&b".warc"[..], b".warc.gz"].iter().any(|ending| name.as_ref().ends_with(ending)) {
            let content = zip.get_entry(entry.wayfinder()).map_err(io::Error::other)?;
            let content = BufReader::new(content.reader());
            match entry.compression_method() {
                CompressionMethod::DEFLATE => {
                    append(BufReader::new(DeflateDecoder::new(content)), plain)?
                }
                _ => append(content, plain)?,
            }
            found = true;
        }
    }
    if found { Ok(()) } else { Err(io::Error::other("it is a zip file with no WARC in it")) }
}
