//! The HTTP messages that records hold.

use bytes::Bytes;
use http::header::{self, HeaderName};
use http::{HeaderMap, HeaderValue, StatusCode};

use crate::coding::{self, DecodeError};

/// The head of a request, as it is archived.
pub fn request_head(target: &str, headers: &HeaderMap) -> Vec<u8> {
    head(format!("GET {target} HTTP/1.1"), headers.iter())
}

/// The head of a response, as it is archived: without cookies (I3), and to match a body with no chunks.
pub fn response_head(status: u16, headers: &HeaderMap) -> Vec<u8> {
    let reason = StatusCode::from_u16(status)
        .ok()
        .and_then(|status| status.canonical_reason())
        .unwrap_or_default();
    let chunked = headers.contains_key(header::TRANSFER_ENCODING);
    let kept = headers.iter().filter(|(name, _)| match name.as_str() {
        "set-cookie" | "set-cookie2" | "transfer-encoding" => false,
        "content-length" => !chunked,
        _ => true,
    });
    head(format!("HTTP/1.1 {status} {reason}"), kept)
}

fn head<'a>(
    first_line: String,
    headers: impl Iterator<Item = (&'a HeaderName, &'a HeaderValue)>,
) -> Vec<u8> {
    let mut head = first_line.into_bytes();
    head.reserve(512);
    for (name, value) in headers {
        for part in [b"\r\n", name.as_str().as_bytes(), b": ", value.as_bytes()] {
            head.extend_from_slice(part);
        }
    }
    head.extend_from_slice(b"\r\n\r\n");
    head
}

/// An archived HTTP response.
#[derive(Clone, Debug)]
pub struct Response {
    /// The status.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// The body without chunks, and with its content coding.
    pub payload: Bytes,
}

impl Response {
    /// Reads a `response` or `revisit` record's block, or returns `None` where it is not HTTP.
    pub fn parse(block: &Bytes) -> Option<Self> {
        let mut response = Self::parse_first(block)?;
        // Writers that copy the wire keep `100 Continue` and `103 Early Hints` ahead of the answer.
        while matches!(response.status, 100..=199) && response.payload.starts_with(b"HTTP/") {
            response = Self::parse_first(&response.payload)?;
        }
        Some(response)
    }

    fn parse_first(block: &Bytes) -> Option<Self> {
        // HTTP/2 and HTTP/3 captures differ only in their first word.
        let after_version = memchr::memchr(b' ', block).filter(|_| block.starts_with(b"HTTP/"))?;
        let status = str::from_utf8(block[after_version..].trim_ascii_start().get(..3)?)
            .ok()?
            .parse()
            .ok()?;
        let mut headers = HeaderMap::new();
        let mut lines = block.split_inclusive(|&byte| byte == b'\n');
        let mut start = lines.next()?.len();
        let mut fields: Vec<Vec<u8>> = Vec::new();
        for line in lines {
            start += line.len();
            match (line.trim_ascii(), fields.last_mut()) {
                ([], _) => break,
                (folded, Some(field)) if line[0].is_ascii_whitespace() => {
                    field.extend([b" ", folded].concat())
                }
                (field, _) => fields.push(field.to_vec()),
            }
        }
        // One bad line must not hide the signals in the others.
        for (name, value) in fields.iter().filter_map(|field| split_field(field)) {
            headers.try_append(name, value).ok()?;
        }
        let body = block.slice(start..);
        let chunked = headers
            .get_all(header::TRANSFER_ENCODING)
            .iter()
            .next_back()
            .is_some_and(|coding| coding.as_bytes().to_ascii_lowercase().ends_with(b"chunked"));
        let payload = chunked.then(|| without_chunks(&body)).flatten().unwrap_or(body);
        Some(Self { status, headers, payload })
    }

    /// The body with its content coding undone, if it is no longer than `limit`.
    pub fn body(&self, limit: usize) -> Result<Bytes, DecodeError> {
        coding::decode(&self.headers, &self.payload, limit)
    }
}

fn split_field(field: &[u8]) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = field.split_at(memchr::memchr(b':', field)?);
    Some((
        HeaderName::from_bytes(name.trim_ascii()).ok()?,
        HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?,
    ))
}

/// `None` where the body is not in chunks: some writers remove them and keep the header. A record that was truncated
/// gives as much as it holds.
fn without_chunks(mut body: &[u8]) -> Option<Bytes> {
    let mut payload = Vec::with_capacity(body.len());
    loop {
        let (start, size) = match httparse::parse_chunk_size(body).ok()? {
            httparse::Status::Complete((start, size @ 1..)) => (start, size),
            httparse::Status::Complete(_) if payload.is_empty() && !body.starts_with(b"0") => {
                return None;
            }
            httparse::Status::Partial if payload.is_empty() => return None,
            _ => return Some(payload.into()),
        };
        let (chunk, rest) = body[start..].split_at(size.min((body.len() - start) as u64) as usize);
        payload.extend_from_slice(chunk);
        body = if b"\r\n".starts_with(rest) { &[] } else { rest.strip_prefix(b"\r\n")? };
    }
}
