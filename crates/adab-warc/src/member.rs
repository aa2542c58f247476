//! Inflates a gzip member at once, which is much faster than streaming.

use std::cell::RefCell;

use libdeflater::Decompressor;

pub(crate) const GZIP_START: &[u8] = &[0x1f, 0x8b, 8];

/// A larger member of an archive is streamed.
const LARGEST_RECORD: usize = 16 << 20;
/// Deflate cannot pack more tightly than this.
const BEST_RATIO: usize = 1032;

/// The size that a member's last bytes give for its text, if that is possible.
pub(crate) fn stated_size(member: &[u8]) -> Option<usize> {
    let size = u32::from_le_bytes(*member.last_chunk()?) as usize;
    (size <= member.len().saturating_mul(BEST_RATIO)).then_some(size)
}

/// The text of the member that starts these bytes, if it has the size that ends them and that is within the limit.
pub(crate) fn inflate(member: &[u8], limit: usize) -> Option<Vec<u8>> {
    thread_local! {
        static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new());
    }
    let size = stated_size(member).filter(|&size| size <= limit)?;
    let mut text = vec![0; size];
    let inflated = INFLATER.with_borrow_mut(|inflater| inflater.gzip_decompress(member, &mut text));
    (inflated.ok()? == size).then_some(text)
}

/// The text and the length of the first member in a buffer, unless that needs streaming.
///
/// It is taken to end where the next seems to start. Where those bytes are really part of it, it fails to inflate.
pub(crate) fn inflate_first(buffer: &[u8]) -> Option<(Vec<u8>, usize)> {
    let next = memchr::memmem::find(buffer.get(1..)?, GZIP_START);
    let length = next.map_or(buffer.len(), |at| at + 1);
    Some((inflate(&buffer[..length], LARGEST_RECORD)?, length))
}
