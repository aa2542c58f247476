//! The statements in XMP packets and in EPUB package files.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek};
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

use super::search::{each_match, read_at};
use super::{EmbeddedKey, Findings};
use crate::xml::{self, Element, Step, split_name};
use crate::{Limit, MAX_METADATA_BYTES, decode};

/// Reads every packet that stands uncompressed in a file, and returns whether there was one.
pub(super) fn find_packets(
    file: &mut (impl Read + Seek),
    found: &mut Findings,
) -> io::Result<bool> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)<(?:[\w.-]{1,64}:)?(?:xmpmeta|xapmeta|RDF)[\s>]").expect("valid")
    });
    let mut read_to = 0;
    each_match(file, &START, |file, hit| {
        if hit.offset < read_to {
            return Ok(());
        }
        let end_tag = [b"</", &hit.text[1..hit.text.len() - 1]].concat();
        let mut length = 1024;
        let packet = loop {
            let mut bytes = read_at(file, hit.offset, length)?;
            if let Some(end) = memmem::find(&bytes, &end_tag) {
                bytes.truncate(end);
                break bytes;
            } else if bytes.len() < length {
                break bytes;
            } else if length >= MAX_METADATA_BYTES {
                found.past(Limit::MetadataSize);
                break bytes;
            }
            length *= 4;
        };
        read_to = hit.offset + packet.len() as u64;
        read(&String::from_utf8_lossy(&packet), found);
        Ok(())
    })?;
    Ok(read_to > 0)
}

/// Reads the packets in a block that a container has handed over.
pub(super) fn read_block(block: &[u8], found: &mut Findings) -> io::Result<bool> {
    let text = crate::charset::first_text(block, block.len());
    find_packets(&mut Cursor::new(text.as_bytes()), found)
}

/// Reads an EPUB's package file, in which version 2 has `<meta name content>` and version 3 has
/// `<meta property>`.
pub(super) fn read_package(package: &[u8], found: &mut Findings) {
    read(&decode(package, Some("text/xml")).text, found);
}

fn read(xml: &str, found: &mut Findings) {
    if let Some(licence) = crate::rsl::document_in(xml) {
        found.add(EmbeddedKey::Rsl, &licence);
    }
    let mut prefixes = Prefixes::default();
    let walked = xml::walk(xml, |step, element, parents| {
        if step == Step::Open {
            prefixes.declare(element);
            for (name, value) in element.attributes() {
                prefixes.key(name).into_iter().for_each(|key| found.add(key, &value));
            }
            return Ok(());
        }
        let named = || element.attribute("property").or_else(|| element.attribute("name"));
        let key = if element.is("meta") {
            named().and_then(|name| prefixes.key(&name.replacen("tdm-", "tdm:", 1)))
        } else if element.is("li") || element.is("value") {
            parents.iter().rev().take(2).find_map(|parent| prefixes.key(parent.name()))
        } else {
            prefixes.key(element.name())
        };
        if let Some(key) = key {
            let value =
                ["resource", "content", "value"].iter().find_map(|it| element.attribute(it));
            found.add(key, value.as_deref().unwrap_or(element.text()));
        }
        Ok(())
    });
    if let Err(limit) = walked {
        found.past(limit);
    }
}

/// For each declared prefix, whether it was ever bound to the vocabulary of PLUS or of TDMRep.
#[derive(Default)]
struct Prefixes(HashMap<String, bool>);

impl Prefixes {
    fn declare(&mut self, element: &Element) {
        for (name, uri) in element.attributes() {
            if let ("xmlns", prefix) | (prefix @ "", "xmlns") = split_name(name) {
                let is_ours =
                    uri.contains("ns.useplus.org/ldf/xmp") || uri.contains("w3.org/ns/tdmrep");
                *self.0.entry(prefix.to_owned()).or_default() |= is_ours;
            }
        }
    }

    /// A prefix that is declared outside the packet, as SVG allows, gets the benefit of the doubt.
    fn key(&self, name: &str) -> Option<EmbeddedKey> {
        let (prefix, local) = split_name(name.get(..name.len().min(200))?);
        let key = match local {
            "DataMining" => EmbeddedKey::DataMining,
            "reservation" => EmbeddedKey::TdmReservation,
            "policy" => EmbeddedKey::TdmPolicy,
            _ => return None,
        };
        self.0.get(prefix).copied().unwrap_or(!prefix.is_empty()).then_some(key)
    }
}
