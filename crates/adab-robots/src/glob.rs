//! Wildcard matching that never backtracks: the leftmost place for each piece of a pattern is always the best.

use std::cell::OnceCell;

use crate::Dialect;
use crate::normalise::{ByteSet, Path};

/// From this length on, a path is searched 64 places at a time, which bounds the cost of hostile files.
const LONG_PATH: usize = 256;

/// One URL, ready to be compared with many normalised patterns.
pub(crate) struct Target<'a> {
    path: Path<'a>,
    places: [OnceCell<Places>; 2],
}

impl<'a> Target<'a> {
    #[inline]
    pub(crate) fn new(url_or_path: &'a str, dialect: Dialect) -> Self {
        Self { path: Path::of(url_or_path, dialect), places: Default::default() }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.path.bytes
    }

    #[inline]
    pub(crate) fn holds(&self, needs: ByteSet) -> bool {
        needs & !self.path.holds == 0
    }

    /// The first `known` bytes of the pattern are already known to be literal and to match.
    pub(crate) fn matches(&self, pattern: &[u8], known: usize) -> bool {
        let (path, places) = match &self.path.undecoded {
            Some(undecoded) if !pattern.contains(&b'?') => (&undecoded[..], &self.places[1]),
            _ => (self.bytes(), &self.places[0]),
        };
        let (pattern, anchored) =
            pattern.strip_suffix(b"$").map_or((pattern, false), |body| (body, true));
        let mut pieces = pattern[known..].split(|&byte| byte == b'*');
        let first = pieces.next().unwrap_or_default();
        if !begins(&path[known..], first) {
            return false;
        }
        let (mut from, mut end) = (known + first.len(), path.len());
        if anchored {
            let Some(last) = pieces.next_back() else { return from == end };
            if last.len() > end - from || !begins(&path[end - last.len()..], last) {
                return false;
            }
            end -= last.len();
        }
        pieces.filter(|piece| !piece.is_empty()).all(|piece| {
            let found = if path.len() < LONG_PATH {
                path[from..]
                    .windows(piece.len())
                    .position(|window| begins(window, piece))
                    .map(|at| from + at)
            } else {
                places.get_or_init(|| Places::of(path)).find(piece, from)
            };
            from = found.map_or(usize::MAX, |at| at + piece.len());
            from <= end
        })
    }
}

/// `starts_with`, without a call to `memcmp` for what is nearly always a difference in the first byte.
#[inline]
fn begins(text: &[u8], start: &[u8]) -> bool {
    text.len() >= start.len() && text.iter().zip(start).all(|(a, b)| a == b)
}

/// For each ASCII byte, a bit for every place in a path that holds it.
struct Places {
    bits: Vec<u64>,
    words: usize,
    length: usize,
}

impl Places {
    fn of(path: &[u8]) -> Self {
        let words = path.len() / 64 + 2;
        let mut bits = vec![0; 128 * words];
        for (place, &byte) in path.iter().enumerate().filter(|(_, byte)| byte.is_ascii()) {
            bits[usize::from(byte) * words + place / 64] |= 1 << (place % 64);
        }
        Self { bits, words, length: path.len() }
    }

    /// The 64 bits for `byte` from `place` on.
    #[inline]
    fn window(&self, byte: u8, place: usize) -> u64 {
        let word = usize::from(byte) * self.words + place / 64;
        ((u128::from(self.bits[word + 1]) << 64 | u128::from(self.bits[word])) >> (place % 64))
            as u64
    }

    fn find(&self, piece: &[u8], from: usize) -> Option<usize> {
        (from..=self.length.checked_sub(piece.len())?).step_by(64).find_map(|block| {
            let narrow = |starts: u64, (offset, &byte)| {
                Some(starts & self.window(byte, block + offset)).filter(|&it| it != 0)
            };
            piece
                .iter()
                .enumerate()
                .try_fold(u64::MAX, narrow)
                .map(|starts| block + starts.trailing_zeros() as usize)
        })
    }
}
