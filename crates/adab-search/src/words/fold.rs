//! Removes the differences in spelling that a searcher does not mean.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use super::arabic;

/// The word in lower case and in its ordinary letters, still with the accents that stemmers need.
pub(super) fn lower(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    if word.chars().all(|c| matches!(c, 'ء'..='ي')) {
        return word.to_owned();
    }
    let word = ComposingNormalizerBorrowed::new_nfkc().normalize(word).to_lowercase();
    word.replace(['\u{AD}', '\u{200D}'], "").replace("i\u{307}", "i")
}

/// A word from [`lower`] without accents, and in one spelling of Arabic.
pub(super) fn plain(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    // Most Arabic words have no hamza and no diacritic, and so nothing to decompose.
    if word.chars().all(|c| matches!(c, 'ا'..='ي')) {
        return word.chars().filter_map(arabic::letter).collect();
    }
    let word = arabic::unify_hamza(word);
    let mut plain = String::with_capacity(word.len());
    for c in DecomposingNormalizerBorrowed::new_nfd().normalize_iter(word.chars()) {
        match c {
            // Accents, Hebrew points and variation selectors.
            '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{FE00}'..='\u{FE0F}' => {}
            'ß' => plain.push_str("ss"),
            'ς' => plain.push('σ'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ø' => plain.push('o'),
            _ => plain.extend(arabic::letter(c)),
        }
    }
    plain
}

/// The word as it is matched where nothing is stemmed.
pub(crate) fn fold(word: &str) -> String {
    plain(&lower(word))
}
