//! Fingerprints of a page's text, from which a crawler can tell whether it has read the same before.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::tokenizer::Name;

/// The most passages that are listed for a page.
pub const MAX_PASSAGES: usize = 3000;
/// Counters, dates and echoed paths stand in short texts, so longer ones are not searched for them.
const SHORT_TEXT: usize = 256;
/// How many bytes of text an image is worth.
const IMAGE_BYTES: u32 = 64;

/// A paragraph, a table row, the text of a link, or an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Passage {
    /// A hash of its words, without those that hold a digit or a slash.
    pub words: u32,
    /// The length of those words.
    pub word_bytes: u32,
    /// A hash of the whole passage.
    pub whole: u32,
    /// The length of the words that hold a digit or a slash.
    pub number_bytes: u32,
}

impl Passage {
    /// The passage that holds only this text.
    pub fn of(text: &[u8]) -> Self {
        let mut passage = Self::default();
        passage.add(text.trim_ascii());
        passage
    }

    #[inline]
    fn add(&mut self, text: &[u8]) {
        let has_number = |text: &[u8]| {
            // A fold has no early exit, which lets the compiler test many bytes at once.
            text.iter().fold(false, |found, byte| found | matches!(byte, b'/'..=b'9'))
        };
        if text.len() > SHORT_TEXT || !has_number(text) {
            self.add_words(text);
            return;
        }
        for word in text.split(u8::is_ascii_whitespace) {
            if has_number(word) {
                self.whole = chain(self.whole, word);
                self.number_bytes += word.len() as u32;
            } else {
                self.add_words(word);
            }
        }
    }

    #[inline]
    fn add_words(&mut self, text: &[u8]) {
        self.words = chain(self.words, text);
        self.whole = self.whole.rotate_left(5) ^ self.words;
        self.word_bytes = self.word_bytes.saturating_add(text.len() as u32);
    }
}

#[inline]
fn chain(before: u32, text: &[u8]) -> u32 {
    let hash = FixedState::with_seed(before.into()).hash_one(text);
    (hash >> 32) as u32 ^ hash as u32
}

/// Cuts a document's text into passages as its tokens go by.
#[derive(Default)]
pub(crate) struct PassageReader {
    open: Passage,
    closed: Vec<Passage>,
    limit: usize,
}

impl PassageReader {
    /// Makes a reader that keeps up to `limit` passages, with room for those of a typical page of this many bytes.
    pub(crate) fn for_page(length: usize, limit: usize) -> Self {
        let closed = Vec::with_capacity((length / 128).min(limit));
        Self { open: Passage::default(), closed, limit }
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &[u8]) {
        if self.closed.len() < self.limit {
            self.open.add(text);
        }
    }

    /// Any start or end tag ends the passage, apart from those that only style its words or part its cells.
    #[inline]
    pub(crate) fn tag(&mut self, name: Name) {
        const INLINE: [Name; 8] = [
            Name::new(b"span"),
            Name::new(b"b"),
            Name::new(b"i"),
            Name::new(b"em"),
            Name::new(b"strong"),
            Name::new(b"code"),
            Name::new(b"td"),
            Name::new(b"th"),
        ];
        if self.open != Passage::default() && !INLINE.contains(&name) {
            self.close();
        }
    }

    /// Counts an image by its address, without the query that defeats caches.
    pub(crate) fn image(&mut self, source: &[u8]) {
        let path = &source[..memchr::memchr(b'?', source).unwrap_or(source.len())];
        if self.closed.len() < self.limit {
            let hash = chain(0, path);
            self.closed.push(Passage {
                words: hash,
                word_bytes: IMAGE_BYTES,
                whole: hash,
                number_bytes: 0,
            });
        }
    }

    fn close(&mut self) {
        self.closed.push(std::mem::take(&mut self.open));
    }

    pub(crate) fn finish(mut self) -> Vec<Passage> {
        if self.open != Passage::default() {
            self.close();
        }
        self.closed
    }
}
