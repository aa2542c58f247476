//! One spelling for patterns and URLs, so that they can be compared byte by byte (RFC 9309, 2.2.2).
//!
//! A normalised pattern is ASCII. `*` in it is a wildcard and a final `$` is the anchor.

use std::borrow::Cow;

use crate::Dialect;

/// A set of bytes, folded into 63 bits. A pattern cannot match a path that lacks one of its bytes.
pub(crate) type ByteSet = u64;

/// Set for a byte that normalising may have to touch.
const UNUSUAL: ByteSet = 1 << 63;

const fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~')
}

/// Bytes that a URL cannot hold as they are, and the two that are special in a pattern.
const fn is_escaped(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | 0x7F.. | b'"' | b'<' | b'>' | b'\\' | b'^' | b'`' | b'{' | b'|' | b'}' | b'*' | b'$')
}

const fn bit(byte: u8) -> ByteSet {
    match byte {
        b'a'..=b'z' => 1 << (byte - b'a'),
        b'A'..=b'Z' => 1 << (26 + (byte - b'A') % 15),
        b'0'..=b'9' => 1 << (41 + byte - b'0'),
        b'/' => 1 << 51,
        b'?' => 1 << 52,
        b'=' => 1 << 53,
        b'&' => 1 << 54,
        b'.' => 1 << 55,
        b'-' => 1 << 56,
        b'_' => 1 << 57,
        b'%' => 1 << 58,
        _ => 1 << (59 + byte % 4),
    }
}

const fn table(for_patterns: bool) -> [ByteSet; 256] {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 {
        let byte = index as u8;
        if !(for_patterns && byte == b'*') {
            table[index] = bit(byte)
                | if is_escaped(byte) || matches!(byte, b'%' | b'#') { UNUSUAL } else { 0 };
        }
        index += 1;
    }
    table
}

static IN_PATH: [ByteSet; 256] = table(false);
static IN_PATTERN: [ByteSet; 256] = table(true);

#[inline]
fn byte_set(bytes: &[u8], table: &[ByteSet; 256]) -> ByteSet {
    bytes.iter().fold(0, |set, &byte| set | table[usize::from(byte)])
}

/// Whether a pattern's byte stands for itself and has no other spelling.
#[inline]
pub(crate) fn is_ordinary(byte: u8) -> bool {
    IN_PATH[usize::from(byte)] & UNUSUAL == 0
}

/// The normalised pattern, and the bytes that a path needs in order to match it.
#[inline]
pub(crate) fn pattern(raw: &[u8], dialect: Dialect) -> (Cow<'_, [u8]>, ByteSet) {
    let body = raw.strip_suffix(b"$").unwrap_or(raw);
    let needs = byte_set(body, &IN_PATTERN);
    if needs & UNUSUAL == 0 {
        return (Cow::Borrowed(raw), needs);
    }
    let mut normal = respell(body, dialect, Side::Pattern);
    let needs = byte_set(&normal, &IN_PATTERN) & !UNUSUAL;
    normal.extend_from_slice(&raw[body.len()..]);
    (if normal == raw { Cow::Borrowed(raw) } else { Cow::Owned(normal) }, needs)
}

/// The path and query of a URL, normalised.
pub(crate) struct Path<'a> {
    /// With `%2F`, `%3A` and `%27` decoded in the query, as they are after a `?` in a pattern.
    pub(crate) bytes: Cow<'a, [u8]>,
    /// Without that decoding, where it made a difference: what a pattern with no `?` is compared with.
    pub(crate) undecoded: Option<Vec<u8>>,
    pub(crate) holds: ByteSet,
}

impl<'a> Path<'a> {
    #[inline]
    pub(crate) fn of(url_or_path: &'a str, dialect: Dialect) -> Self {
        let raw = after_host(url_or_path.as_bytes());
        let holds = byte_set(raw, &IN_PATH);
        if holds & UNUSUAL == 0 && raw.first() == Some(&b'/') {
            return Self { bytes: Cow::Borrowed(raw), undecoded: None, holds };
        }
        Self::respelt(raw, dialect)
    }

    fn respelt(raw: &'a [u8], dialect: Dialect) -> Self {
        let mut bytes = Cow::Borrowed(&raw[..memchr::memchr(b'#', raw).unwrap_or(raw.len())]);
        if bytes.first() != Some(&b'/') {
            bytes.to_mut().insert(0, b'/');
        }
        let mut undecoded = None;
        // Google leaves it to the caller to encode the URL.
        if dialect == Dialect::Rfc {
            let decoded = respell(&bytes, dialect, Side::Path);
            if memchr::memchr(b'?', &bytes).is_some_and(|query| bytes[query..].contains(&b'%')) {
                undecoded =
                    Some(respell(&bytes, dialect, Side::UndecodedPath)).filter(|it| *it != decoded);
            }
            bytes = Cow::Owned(decoded);
        }
        let holds = byte_set(&bytes, &IN_PATH)
            | undecoded.as_deref().map_or(0, |it| byte_set(it, &IN_PATH));
        Self { bytes, undecoded, holds }
    }
}

#[inline]
fn after_host(url: &[u8]) -> &[u8] {
    let host_end = |from: &[u8]| {
        from.iter().position(|byte| matches!(byte, b'/' | b'?' | b'#')).unwrap_or(from.len())
    };
    let rest = url.strip_prefix(b"https://").unwrap_or_else(|| match url.split_at(host_end(url)) {
        ([.., b':'], [b'/', b'/', rest @ ..]) => rest,
        _ => url,
    });
    &rest[host_end(rest)..]
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Pattern,
    Path,
    UndecodedPath,
}

fn respell(raw: &[u8], dialect: Dialect, side: Side) -> Vec<u8> {
    let escape = |byte: u8| {
        [
            b'%',
            b"0123456789ABCDEF"[usize::from(byte >> 4)],
            b"0123456789ABCDEF"[usize::from(byte & 15)],
        ]
    };
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    let rfc = dialect == Dialect::Rfc;
    let mut normal = Vec::with_capacity(raw.len() + 16);
    let mut in_query = false;
    let mut rest = raw;
    while let [byte, after @ ..] = rest {
        rest = after;
        if let (b'%', [high, low, after @ ..]) = (byte, after)
            && let (Some(high), Some(low)) = (digit(*high), digit(*low))
        {
            rest = after;
            let meant = high << 4 | low;
            // URL parsers escape an apostrophe in a query of their own accord.
            if rfc && (is_unreserved(meant) || (in_query && matches!(meant, b'/' | b':' | b'\''))) {
                normal.push(meant);
            } else {
                normal.extend(escape(meant));
            }
        } else if !byte.is_ascii()
            || (rfc && is_escaped(*byte) && !(side == Side::Pattern && *byte == b'*'))
        {
            normal.extend(escape(*byte));
        } else {
            in_query |= *byte == b'?' && side != Side::UndecodedPath;
            normal.push(*byte);
        }
    }
    normal
}
