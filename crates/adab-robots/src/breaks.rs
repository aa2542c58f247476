//! Finding line endings and comment signs 64 bytes at a time.
//!
//! Lines are short, so a search that starts afresh on each of them spends most of its time starting.

/// The places of CR, LF and `#` in a text, in order.
#[derive(Clone, Debug)]
pub(crate) struct Breaks<'a> {
    text: &'a [u8],
    /// Where the block that `found` is about ends.
    scanned: usize,
    found: u64,
}

impl<'a> Breaks<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { text, scanned: 0, found: 0 }
    }

    /// The next place, or the text's length once there are no more.
    #[inline(always)]
    pub(crate) fn next(&mut self) -> usize {
        while self.found == 0 {
            let Some(rest) = self.text.get(self.scanned..) else { return self.text.len() };
            self.found = rest.first_chunk().map_or_else(|| in_last_block(rest), in_block);
            self.scanned += 64;
        }
        let place = self.scanned - 64 + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        place
    }
}

/// Written so that the compiler uses vector instructions.
#[inline(always)]
fn in_block(block: &[u8; 64]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from((byte == b'\n') | (byte == b'\r') | (byte == b'#'));
    }
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let gathered = flags
        .as_chunks()
        .0
        .iter()
        .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
    gathered.enumerate().fold(0, |found, (index, bits)| found | bits << (8 * index))
}

#[cold]
fn in_last_block(rest: &[u8]) -> u64 {
    let mut block = [0; 64];
    block[..rest.len()].copy_from_slice(rest);
    in_block(&block)
}
