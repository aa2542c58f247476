//! PDF files are searched rather than parsed: a damaged cross-reference table hides nothing, and
//! what an earlier revision or an embedded image states counts too.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::LazyLock;

use flate2::bufread::ZlibDecoder;
use memchr::memmem;
use regex::bytes::Regex;

use super::search::each_match;
use super::{EmbeddedKey, Findings, xmp};

/// A TDMRep key of the Info dictionary, with a string, a hexadecimal string or a number.
const INFO_ENTRY: &str =
    r"/(?i:tdm(?:[-_:]|#3a|#2d)?(reservation|policy))\s{0,16}(\([^()]*\)|<[[:xdigit:]\s]*>|/?\d)";

static INFO: LazyLock<Regex> = LazyLock::new(|| pattern(INFO_ENTRY));
static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r">>\s{{0,16}}stream[ \t]?(?:\r\n|\n|\r)|/Encrypt[\s<]|{INFO_ENTRY}"))
});
static METADATA: LazyLock<Regex> = LazyLock::new(|| pattern(r"/Type\s*/Metadata|/Subtype\s*/XML"));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("valid")
}

pub(super) fn read(file: &mut (impl Read + Seek), found: &mut Findings) -> io::Result<()> {
    let mut has_packet = xmp::find_packets(file, found)?;
    let (mut has_metadata, mut encrypted) = (false, false);
    each_match(file, &LANDMARK, |file, hit| {
        if !hit.text.starts_with(b">>") {
            encrypted |= hit.text.starts_with(b"/Encrypt");
            read_info(hit.text, found);
            return Ok(());
        }
        let dictionary = &hit.before[memmem::rfind(hit.before, b"obj").unwrap_or(0)..];
        let has = |name: &str| memmem::find(dictionary, name.as_bytes()).is_some();
        let is_metadata = METADATA.is_match(dictionary);
        has_metadata |= is_metadata;
        // The Info dictionary may be packed into an object stream.
        if !has("/Filter") || !is_metadata && !has("/ObjStm") {
            return Ok(());
        }
        file.seek(SeekFrom::Start(hit.offset + hit.text.len() as u64))?;
        let mut stream = ZlibDecoder::new(BufReader::new(file.take(found.allowance)));
        if !is_metadata {
            read_info(&found.unpack(&mut stream).0, found);
        } else if has("/FlateDecode") || !has("/Crypt") {
            has_packet |= xmp::read_block(&found.unpack_metadata(&mut stream), found)?;
        }
        found.spend(stream.total_in());
        Ok(())
    })?;
    if encrypted && has_metadata && !has_packet {
        found.add(EmbeddedKey::Unreadable, "damaged or encrypted");
    }
    Ok(())
}

fn read_info(objects: &[u8], found: &mut Findings) {
    for (_, [key, value]) in INFO.captures_iter(objects).map(|entry| entry.extract()) {
        let key = match key.eq_ignore_ascii_case(b"policy") {
            true => EmbeddedKey::TdmPolicy,
            false => EmbeddedKey::TdmReservation,
        };
        found.add(key, &ascii_of(value));
    }
}

/// The values are ASCII, so dropping every other byte reads UTF-16 strings too.
fn ascii_of(value: &[u8]) -> String {
    static OCTAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(?:376|377|000)|\\"));
    let bytes = match value {
        [b'<', hex @ .., b'>'] => {
            let digits: Vec<u32> =
                hex.iter().filter_map(|&it| char::from(it).to_digit(16)).collect();
            digits.chunks_exact(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect()
        }
        [b'(', text @ .., b')'] | [b'/', text @ ..] | text => {
            OCTAL.replace_all(text, b"").into_owned()
        }
    };
    bytes.into_iter().filter(u8::is_ascii_graphic).map(char::from).collect()
}
