//! Splits text into words, so that plain text and Markdown of one page give the same ones.

use std::ops::Range;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};

/// The fewest words in a row that the policy keeps out of other pages.
pub(super) const SHORTEST_PASSAGE: usize = WINDOW + STRIDE - 1;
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

/// The hash of each word of a text.
pub(super) fn word_hashes(text: &str) -> Vec<[u8; 4]> {
    words(text).map(|word| word.hash.to_le_bytes()).collect()
}

/// The hash of one window. It is the same in every release, since fingerprints are stored.
pub(super) fn hash_of(window: &[[u8; 4]; WINDOW]) -> u64 {
    let digest = Sha256::digest(window.as_flattened());
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

/// The hash of the window that starts at each word of a text.
pub struct Windows(pub(super) Vec<u64>);

impl Windows {
    /// Those of plain text or Markdown.
    pub fn of(text: &str) -> Self {
        Self(word_hashes(text).array_windows().map(hash_of).collect())
    }
}

/// Whether a text is long enough to hold a passage of another.
pub fn may_hold_passage(text: &str) -> bool {
    words(text).nth(SHORTEST_PASSAGE - 1).is_some()
}

/// What a character is to a word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Separator,
    Punctuation,
    /// A letter in lower case, or a digit.
    Letter(char),
}

impl Class {
    fn of(c: char) -> Self {
        if c.is_whitespace() || c == '|' {
            Self::Separator
        } else if c.is_alphanumeric() {
            Self::Letter(c.to_lowercase().next().unwrap_or(c))
        } else {
            Self::Punctuation
        }
    }
}

/// The classes of the characters up to Thai. Unicode's own tables take a search for each character.
static COMMON_CLASSES: LazyLock<Vec<Class>> =
    LazyLock::new(|| ('\0'..'\u{f00}').map(Class::of).collect());

/// Chinese and Japanese have no spaces, so each of these characters counts as a word.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The words of a text. Punctuation and Markdown's syntax make no difference to them.
pub(super) fn words(text: &str) -> impl Iterator<Item = Word> {
    let classes: &[Class] = &COMMON_CLASSES;
    let class_of = |c: char| classes.get(c as usize).copied().unwrap_or_else(|| Class::of(c));
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(|c| class_of(c) == Class::Separator);
            if rest.is_empty() {
                return None;
            }
            let start = text.len() - rest.len();
            let (after, hash) = read_token(rest, class_of);
            rest = after;
            let bytes = start..text.len() - rest.len();
            if let Some(hash) = hash
                && !is_syntax(&text.as_bytes()[bytes.clone()])
            {
                return Some(Word { bytes, hash });
            }
        }
    })
}

/// What follows the token at the start, and the token's hash if it has a letter or a digit.
fn read_token(text: &str, class_of: impl Fn(char) -> Class) -> (&str, Option<u32>) {
    let (mut chars, mut hash) = (text.chars(), None);
    let mut is_complete = false;
    loop {
        let rest = chars.as_str();
        match chars.next().map(&class_of) {
            None | Some(Class::Separator) => return (rest, hash),
            Some(Class::Letter(c)) if is_complete || (is_ideograph(c) && hash.is_some()) => {
                return (rest, hash);
            }
            Some(Class::Letter(c)) => {
                hash = Some((hash.unwrap_or(FNV_START) ^ u32::from(c)).wrapping_mul(FNV_PRIME));
                is_complete = is_ideograph(c);
            }
            Some(Class::Punctuation) => {
                if let Some(length) = hidden_length(rest) {
                    chars = rest[length..].chars();
                }
            }
        }
    }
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
fn is_syntax(token: &[u8]) -> bool {
    match token {
        [b'`', b'`', b'`', ..] => true,
        [number @ .., b'.'] => number.len() <= 3 && number.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}
