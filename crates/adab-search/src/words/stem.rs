//! Stems a word by its script and the language of its page.

use frostem::Algorithm;

use super::arabic;
use super::fold::{lower, plain};
use crate::Language;

/// The languages with a Snowball stemmer: first those in Latin letters. The order is part of the index's format.
const CODES: [&str; 32] = [
    "en", "ca", "cs", "da", "de", "eo", "es", "et", "eu", "fi", "fr", "ga", "hu", "id", "it", "lt",
    "nl", "no", "pl", "pt", "ro", "st", "sv", "tr", "sr", "el", "hi", "hy", "ne", "ru", "ta", "yi",
];
const LATIN: u8 = 25;

/// How the words of a page are stemmed. The default is English.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stemmer(pub(super) u8);

impl Stemmer {
    pub fn of(language: Option<Language>) -> Self {
        let code = language.map(Language::code).unwrap_or_default();
        let code = match &*code {
            "nb" | "nn" => "no",
            "hr" | "bs" => "sr",
            "ms" => "id",
            code => code,
        };
        Self(CODES.iter().position(|&known| known == code).unwrap_or(0) as u8)
    }

    /// This stemmer's place in a set of them.
    pub fn bit(self) -> u32 {
        1 << self.0
    }

    /// The stemmers in a set.
    pub fn among(set: u32) -> impl Iterator<Item = Self> {
        (0..CODES.len() as u8).map(Self).filter(move |stemmer| set & stemmer.bit() != 0)
    }

    /// The term for a word. Latin words in a page of another script are taken for English.
    pub fn stem(self, word: &str) -> String {
        let word = lower(word);
        if arabic::is_arabic(&word) {
            return arabic::stem(&plain(&word)).to_owned();
        }
        let is_foreign = self.0 >= LATIN && word.starts_with(|c| c < '\u{250}');
        match Algorithm::from_name(CODES[if is_foreign { 0 } else { usize::from(self.0) }]) {
            Ok(algorithm) => plain(&frostem::Stemmer::new(algorithm).stem(&word)),
            Err(_) => plain(&word),
        }
    }

    /// The one or two terms that a page's word is found by: its own, and that of the word typed without accents.
    pub fn stems(self, word: &str) -> Vec<String> {
        let mut stems = vec![self.stem(word)];
        if !word.is_ascii() && word.starts_with(|c| c < '\u{590}') {
            stems.push(self.stem(&super::fold(word)));
            stems.dedup();
        }
        stems
    }
}
