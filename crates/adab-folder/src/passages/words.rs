//! Splits text into words, so that plain text and Markdown of one page give the same ones.

use std::ops::Range;

use sha2::{Digest, Sha256};

/// The words in a window. So many in a row are rarely the same by chance.
pub(super) const WINDOW: usize = 13;
/// The words from the start of one kept window to that of the next. Any 20 words in a row then hold a whole
/// window, while whoever knows one window must guess eight words at once to learn the next.
pub(super) const STRIDE: usize = 8;

const FNV_START: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 0x0100_0193;

pub(super) struct Word {
    /// Its bytes in the text, with the punctuation that touches it.
    pub(super) bytes: Range<usize>,
    /// A hash of its letters and digits in lower case.
    hash: u32,
}

/// The hash of the window that starts at each word. They are the same in every release, since fingerprints are stored.
pub(super) fn windows(text: &str) -> impl Iterator<Item = u64> {
    let mut window = [[0; 4]; WINDOW];
    words(text).enumerate().filter_map(move |(index, word)| {
        window.rotate_left(1);
        window[WINDOW - 1] = word.hash.to_le_bytes();
        (index + 1 >= WINDOW).then(|| {
            let digest = Sha256::digest(window.as_flattened());
            u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
        })
    })
}

/// Chinese and Japanese have no spaces, so each of these characters counts as a word.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

fn separates(c: char) -> bool {
    c.is_whitespace() || c == '|'
}

/// The words of a text. Punctuation and Markdown's syntax make no difference to them.
pub(super) fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            at += text[at..].find(|c| !separates(c))?;
            let start = at;
            let (length, hash) = read_token(&text[start..]);
            at += length;
            if let Some(hash) = hash.filter(|_| !is_syntax(&text[start..at])) {
                return Some(Word { bytes: start..at, hash });
            }
        }
    })
}

/// The length of the token at the start, and its hash if it has a letter or a digit.
fn read_token(text: &str) -> (usize, Option<u32>) {
    let (mut at, mut hash) = (0, None);
    let mut is_complete = false;
    while let Some(c) = text[at..].chars().next().filter(|&c| !separates(c)) {
        if let Some(length) = hidden_length(&text[at..]) {
            at += length;
            continue;
        }
        if c.is_alphanumeric() {
            if is_complete || (is_ideograph(c) && hash.is_some()) {
                break;
            }
            let lower = c.to_lowercase().next().unwrap_or(c);
            hash = Some((hash.unwrap_or(FNV_START) ^ u32::from(lower)).wrapping_mul(FNV_PRIME));
            is_complete = is_ideograph(c);
        }
        at += c.len_utf8();
    }
    (at, hash)
}

/// The length of the Markdown at the start that a reader does not see: a link's target, or an image's text.
fn hidden_length(text: &str) -> Option<usize> {
    /// Bounds the search, so that a text of unclosed brackets takes linear time.
    const LONGEST: usize = 2048;
    let bytes = &text.as_bytes()[..text.len().min(LONGEST)];
    match bytes {
        [b'!', b'[', ..] => memchr::memmem::find(bytes, b"]("),
        [b']', b'(', ..] => {
            let mut depth = 0;
            let closes = |&byte: &u8| {
                depth += i32::from(byte == b'(') - i32::from(byte == b')');
                byte == b')' && depth == 0
            };
            bytes.iter().position(closes).map(|end| end + 1)
        }
        _ => None,
    }
}

/// Whether the token numbers a list item or opens a block of code, which plain text does not show.
fn is_syntax(token: &str) -> bool {
    let number = token.strip_suffix('.').filter(|number| number.len() <= 3);
    token.starts_with("```") || number.is_some_and(|it| it.bytes().all(|b| b.is_ascii_digit()))
}
