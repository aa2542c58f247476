//! Arabic spelling and light stemming.
//!
//! The stemmer's one rule is that a word gives the same stem with and without its article, which Snowball's does
//! not keep to. So prefixes are removed for as long as there are any, even those that belong to the word.

/// Each with the number of letters that must remain.
const PREFIXES: [(&str, usize); 6] =
    [("بال", 2), ("كال", 2), ("فال", 2), ("ال", 2), ("لل", 2), ("و", 3)];
const SUFFIXES: [(&str, usize); 8] =
    [("ها", 3), ("ان", 3), ("ات", 2), ("ون", 3), ("ين", 3), ("يه", 3), ("ه", 2), ("ي", 3)];
/// Common nouns that begin with lam, which is written once for both after the preposition: لغة, اللغة, للغة.
const LAM_NOUNS: [&str; 9] =
    ["لغه", "لغات", "لجنه", "لجان", "لوحه", "لوحات", "لعبه", "لحظه", "ليل"];

/// Before waw, a hamza is written in three ways: مسؤول, مسئول, مسءول.
pub(super) fn unify_hamza(word: &str) -> String {
    word.replace("ئو", "ؤو").replace("ءو", "ؤو")
}

/// The one form of a decomposed character, or `None` where it is a diacritic or a hamza.
pub(super) fn letter(c: char) -> Option<char> {
    Some(match c {
        'ء' | '\u{640}' | '\u{670}' | '\u{610}'..='\u{61A}' | '\u{64B}'..='\u{65F}' => {
            return None;
        }
        '\u{6D6}'..='\u{6ED}' | '\u{8D3}'..='\u{8FF}' => return None,
        'ٱ' | 'ٲ' | 'ٳ' => 'ا',
        'ى' | 'ی' => 'ي',
        'ة' | 'ۃ' | 'ہ' | 'ە' => 'ه',
        'ک' => 'ك',
        '٠'..='٩' | '۰'..='۹' => char::from(b'0' + (c as u32 & 0xF) as u8),
        _ => c,
    })
}

pub(crate) fn is_arabic(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\u{600}'..='\u{6FF}'))
}

/// The stem of a word whose letters are in their one form.
pub(super) fn stem(mut word: &str) -> &str {
    let keeps = |rest: &&str, letters: usize| rest.chars().count() >= letters;
    while let Some(rest) =
        (word.strip_prefix('ل').filter(|rest| LAM_NOUNS.contains(rest))).or_else(|| {
            (PREFIXES.iter()).find_map(|&(prefix, least)| {
                word.strip_prefix(prefix).filter(|it| keeps(it, least))
            })
        })
    {
        word = rest;
    }
    SUFFIXES.iter().fold(word, |word, &(suffix, least)| {
        word.strip_suffix(suffix).filter(|rest| keeps(rest, least)).unwrap_or(word)
    })
}
