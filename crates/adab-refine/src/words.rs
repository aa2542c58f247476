//! A text as a row of words, without the differences of spelling and punctuation that copies pick up.

use crate::Signature;
use crate::chars::{Chars, Class, mix};
use crate::minhash::MinHash;

/// The normalised words of a text. In a script without spaces, each letter counts as a word.
#[derive(Clone, Debug)]
pub struct Words {
    signature: Option<Signature>,
    count: u64,
}

impl Words {
    /// Splits and normalises a text.
    pub fn of(text: &str) -> Self {
        let chars = Chars::new();
        let mut hashes = MinHash::new();
        let mut end_word = |word: Option<u64>| {
            if let Some(word) = word {
                hashes.add(word);
            }
        };
        let (mut word, mut count, mut is_counted) = (None, 0, false);
        for c in text.chars() {
            let found = chars.get(c);
            match (found.class, found.folded) {
                (Class::Space, _) => {
                    end_word(word.take());
                    is_counted = false;
                }
                (Class::Other, _) => end_word(word.take()),
                (_, None) => {}
                (Class::Unspaced, Some(folded)) => {
                    end_word(word.replace(folded.into()));
                    count += 1;
                }
                (class, Some(folded)) => {
                    word = Some(mix(word.unwrap_or(0), folded.into()));
                    if !is_counted && class != Class::Mark {
                        count += 1;
                        is_counted = true;
                    }
                }
            }
        }
        end_word(word);
        Self { signature: hashes.finish(), count }
    }

    /// How many words a reader would count: `well-known` and `3.14` are one each, and a dash is none.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The text's MinHash signature, unless it has no words.
    pub fn signature(&self) -> Option<Signature> {
        self.signature
    }
}
