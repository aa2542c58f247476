//! Undoes HTTP content codings, within a limit. The archive keeps bodies as they came, so readers need this too.

use std::io::{self, BufRead, BufReader, Read};

use bytes::Bytes;
use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use http::{HeaderMap, header};

use crate::member;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const MOST_CODINGS: usize = 4;

/// Why a body cannot be decoded.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// It is longer than the limit.
    #[error("the body is too large")]
    TooLarge,
    /// It is cut short, damaged or in a coding that was not asked for.
    #[error("the body cannot be decoded: {0}")]
    Broken(#[from] io::Error),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
    Unsupported,
}

/// The codings in the order that they were applied. Labels such as `none` and `utf-8` name no coding.
fn codings(headers: &HeaderMap) -> Vec<Coding> {
    let labels = |name| {
        let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
        lines.flat_map(|line| line.split(','))
    };
    let coding = |label: &str| match &*label.trim().to_ascii_lowercase() {
        "gzip" | "x-gzip" => Some(Coding::Gzip),
        "deflate" => Some(Coding::Deflate),
        "br" => Some(Coding::Brotli),
        "zstd" => Some(Coding::Zstd),
        "compress" | "x-compress" | "dcb" | "dcz" | "aes128gcm" => Some(Coding::Unsupported),
        _ => None,
    };
    // No transfer coding but chunks is asked for, and the archive could not record one.
    let in_transfer =
        labels(header::TRANSFER_ENCODING).filter_map(coding).map(|_| Coding::Unsupported);
    labels(header::CONTENT_ENCODING).filter_map(coding).chain(in_transfer).collect()
}

/// Whether the headers name a content coding.
pub fn is_coded(headers: &HeaderMap) -> bool {
    !codings(headers).is_empty()
}

/// How long a gzipped body says that it is once decoded. It may be wrong.
pub fn stated_length(payload: &[u8]) -> Option<usize> {
    member::stated_size(payload).filter(|_| payload.starts_with(GZIP_MAGIC))
}

/// The body with its content coding undone, if that is no longer than `limit`.
pub fn decode(headers: &HeaderMap, payload: &Bytes, limit: usize) -> Result<Bytes, DecodeError> {
    let codings = codings(headers);
    let body = if payload.is_empty() || codings.is_empty() {
        payload.clone()
    } else if let Some(body) =
        (codings == [Coding::Gzip]).then(|| inflate_at_once(payload, limit)).flatten()
    {
        body.into()
    } else {
        decode_start(headers, payload, limit.saturating_add(1))?
    };
    if body.len() > limit { Err(DecodeError::TooLarge) } else { Ok(body) }
}

/// The first `length` bytes of the body, with its content coding undone.
pub fn decode_start(headers: &HeaderMap, payload: &[u8], length: usize) -> io::Result<Bytes> {
    let mut body = Vec::new();
    decoder(headers, payload)?.take(length as u64).read_to_end(&mut body)?;
    Ok(body.into())
}

/// A reader of the body with its content coding undone.
pub fn decoder<'a>(
    headers: &HeaderMap,
    payload: impl BufRead + 'a,
) -> io::Result<Box<dyn BufRead + 'a>> {
    let codings = codings(headers);
    if codings.len() > MOST_CODINGS {
        return Err(io::Error::other("too many content codings"));
    }
    let mut input: Box<dyn BufRead> = Box::new(payload);
    for coding in codings.into_iter().rev() {
        let start = input.fill_buf()?;
        let is_zlib = matches!(*start, [method, flags, ..] if method & 0x0f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0);
        let decoded: Box<dyn Read> = match coding {
            // Servers label plain bodies as compressed.
            _ if start.is_empty() => continue,
            Coding::Gzip if !may_be_gzip(start) => continue,
            Coding::Gzip => Box::new(Members(Some(open_member(input)?))),
            Coding::Deflate if is_zlib => Box::new(ZlibDecoder::new(input)),
            Coding::Deflate => Box::new(DeflateDecoder::new(input)),
            Coding::Brotli => Box::new(brotli_decompressor::Decompressor::new(input, 1 << 14)),
            Coding::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
            Coding::Unsupported => {
                return Err(io::Error::other("a content coding that was not asked for"));
            }
        };
        input = Box::new(BufReader::new(decoded));
    }
    Ok(input)
}

fn may_be_gzip(start: &[u8]) -> bool {
    !start.is_empty() && start.iter().zip(GZIP_MAGIC).all(|(found, magic)| found == magic)
}

/// Gzip members, up to whatever else follows them: scripts append stray text, which browsers pass over.
struct Members<R>(Option<Member<R>>);

type Member<R> = CrcReader<DeflateDecoder<R>>;

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let read = member.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                self.0 = Some(member);
                return Ok(read);
            }
            let mut rest = close_member(member)?;
            if may_be_gzip(rest.fill_buf()?) {
                self.0 = Some(open_member(rest)?);
            }
        }
        Ok(0)
    }
}

/// Reads a member's header. `GzDecoder` does only that here, since it would insist on a trailer.
fn open_member<R: BufRead>(input: R) -> io::Result<Member<R>> {
    let decoder = GzDecoder::new(input);
    if decoder.header().is_none() {
        return Err(io::Error::other("a damaged gzip header"));
    }
    Ok(CrcReader::new(DeflateDecoder::new(decoder.into_inner())))
}

/// Checks as much of a member's trailer as there is. Some servers send none, and the data marks its own end.
fn close_member<R: BufRead>(member: Member<R>) -> io::Result<R> {
    let expected = [member.crc().sum(), member.crc().amount()].map(u32::to_le_bytes).concat();
    let mut rest = member.into_inner().into_inner();
    let mut trailer = Vec::new();
    rest.by_ref().take(expected.len() as u64).read_to_end(&mut trailer)?;
    if !expected.starts_with(&trailer) {
        return Err(io::Error::other("a gzip checksum that does not match"));
    }
    Ok(rest)
}

/// The usual case, one whole gzip member, whose trailer gives its size. This is much faster than streaming.
fn inflate_at_once(payload: &[u8], limit: usize) -> Option<Vec<u8>> {
    // Only the first member is read. If it has the stated size, and that stands nowhere but at the end, then it is
    // the only one.
    let size_field = payload.last_chunk::<4>()?;
    if memchr::memmem::find(payload, size_field)? + size_field.len() != payload.len() {
        return None;
    }
    member::inflate(payload, limit)
}
