//! Which encoding a document is in (HTML Standard 13.2.3).

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};

use crate::media_type::is_xml;
use crate::tokenizer::{Token, Tokenizer, tag};

/// How many bytes beyond ASCII the detector is shown. It is slow, and sure long before this.
const DETECTOR_SAMPLE: usize = 4096;

/// A document as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    /// Without a byte order mark. Bytes that the encoding does not allow are U+FFFD.
    pub text: Cow<'a, str>,
    /// The encoding that it was read in.
    pub encoding: &'static Encoding,
    /// Whether nothing declared the encoding.
    pub guessed: bool,
}

/// Decodes a document by its byte order mark, else its header, else its `<meta>` or XML
/// declaration, else a guess.
pub fn decode<'a>(body: &'a [u8], content_type: Option<&str>) -> Decoded<'a> {
    let (encoding, guessed) = encoding_of(body, content_type);
    Decoded { text: encoding.decode_with_bom_removal(body).0, encoding, guessed }
}

/// The encoding, and whether it is a guess.
pub(crate) fn encoding_of(body: &[u8], content_type: Option<&str>) -> (&'static Encoding, bool) {
    let in_header = || {
        // Text labelled UTF-16 that has no zero byte is not UTF-16, and its tags would be lost.
        charset_parameter(content_type?.as_bytes(), "charset")
            .filter(|it| ![UTF_16LE, UTF_16BE].contains(it) || body.contains(&0))
    };
    let declared = Encoding::for_bom(body)
        .map(|(encoding, _)| encoding)
        .or_else(in_header)
        .or_else(|| unmarked_utf16(body))
        .or_else(|| match is_xml(content_type) {
            true => in_xml_declaration(body).or_else(|| in_meta(body)),
            false => in_meta(body).or_else(|| in_xml_declaration(body)),
        });
    declared.map_or_else(|| (guess(body), true), |encoding| (encoding, false))
}

/// The first bytes as text, good enough to recognise ASCII markup in.
pub(crate) fn first_text(body: &[u8], length: usize) -> Cow<'_, str> {
    unmarked_utf16(body).unwrap_or(UTF_8).decode(&body[..body.len().min(length)]).0
}

fn unmarked_utf16(body: &[u8]) -> Option<&'static Encoding> {
    match body {
        [b'<', 0, _, 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The encoding named after `key=`, as the standard extracts it from a `content` attribute.
fn charset_parameter(text: &[u8], key: &str) -> Option<&'static Encoding> {
    let value = (0..text.len()).find_map(|at| {
        let (word, rest) = text[at..].split_at_checked(key.len())?;
        word.eq_ignore_ascii_case(key.as_bytes())
            .then(|| rest.trim_ascii_start())?
            .strip_prefix(b"=")
    })?;
    let mut labels = value.split(|byte| b"\"';, \t\r\n".contains(byte));
    Encoding::for_label_no_replacement(labels.find(|label| !label.is_empty())?)
}

/// A declaration that could be read as ASCII cannot mean UTF-16.
fn declared_inside(encoding: &'static Encoding) -> &'static Encoding {
    if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() }
}

fn in_xml_declaration(body: &[u8]) -> Option<&'static Encoding> {
    let declaration = body.trim_ascii_start().strip_prefix(b"<?xml")?;
    let end = memchr::memchr(b'>', declaration)?;
    charset_parameter(&declaration[..end], "encoding").map(declared_inside)
}

fn in_meta(body: &[u8]) -> Option<&'static Encoding> {
    let mut tokens = Tokenizer::new(body, true);
    while let Some(token) = tokens.next_with_attributes_of(|name| name == tag::META) {
        if !matches!(token, Token::Start(start) if start.name == tag::META) {
            continue;
        }
        let found = match tokens.attribute("charset") {
            Some(label) => Encoding::for_label_no_replacement(label),
            None if tokens.lists("http-equiv", "content-type") => {
                tokens.attribute("content").and_then(|it| charset_parameter(it, "charset"))
            }
            None => None,
        };
        if found.is_some() {
            return found.map(declared_inside);
        }
    }
    None
}

fn guess(body: &[u8]) -> &'static Encoding {
    let escapes = Encoding::ascii_valid_up_to(body) == body.len() && body.contains(&0x1b);
    if !escapes && Encoding::utf8_valid_up_to(body) == body.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    let mut sampled = 0;
    // Cutting at `<` splits no character.
    for run in body.split_inclusive(|&byte| byte == b'<').filter(|run| escapes || !run.is_ascii()) {
        let run = &run[..run.len().min(16 * DETECTOR_SAMPLE)];
        detector.feed(run, false);
        sampled += run.iter().filter(|byte| escapes || !byte.is_ascii()).count();
        if sampled >= if escapes { 64 * DETECTOR_SAMPLE } else { DETECTOR_SAMPLE } {
            break;
        }
    }
    detector.guess(None, Utf8Detection::Allow)
}
