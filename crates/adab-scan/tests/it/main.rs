//! Tests of the public interface. A name starts with the id of the policy statement or the crawl
//! case that it proves.

mod charsets;
mod embedded;
mod hostile;
mod links;
mod oracle;
mod passages;
mod real;
mod rsl;
mod signals;
mod sitemaps;
mod walls;

use std::io::Read;

use adab_scan::{LinkKind, MAX_LINKS, Page, scan};
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};

fn page(html: impl AsRef<[u8]>) -> Page {
    scan(html.as_ref(), Some("text/html"), MAX_LINKS).unwrap()
}

fn hrefs(page: &Page, kind: LinkKind) -> Vec<&str> {
    page.links.iter().filter(|link| link.kind == kind).map(|link| link.href).collect()
}

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    all(GzEncoder::new(bytes, Compression::fast()))
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    all(ZlibEncoder::new(bytes, Compression::default()))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
