//! What the passes over a text need to know about a character, from a table that is quick to ask.

use std::sync::LazyLock;

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, LineBreak, SentenceTerminal};
use icu_properties::{CodePointMapData, CodePointSetData};

/// The table covers the alphabets and the general punctuation. Other characters are looked up as they come.
const TABLE_END: u32 = 0x2100;

static TABLE: LazyLock<Vec<Char>> =
    LazyLock::new(|| ('\0'..).take(TABLE_END as usize).map(Char::look_up).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Space,
    Letter,
    /// A letter of a script that puts no spaces between words.
    Unspaced,
    Digit,
    /// An accent, a vowel sign or an invisible character, which belongs to the word that it is in.
    Mark,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Char {
    pub(crate) class: Class,
    /// The character in lower case, without its accent and in one spelling. `None` where spelling can do without it.
    pub(crate) folded: Option<char>,
}

/// The table, for a pass that asks about many characters.
#[derive(Clone, Copy)]
pub(crate) struct Chars(&'static [Char]);

impl Chars {
    pub(crate) fn new() -> Self {
        Self(&TABLE)
    }

    #[inline]
    pub(crate) fn get(self, c: char) -> Char {
        self.0.get(c as usize).copied().unwrap_or_else(|| Char::look_up(c))
    }
}

impl Char {
    fn look_up(c: char) -> Self {
        if matches!(c, '\u{4E00}'..='\u{9FFF}') {
            return Self { class: Class::Unspaced, folded: Some(c) };
        }
        let category = CodePointMapData::<GeneralCategory>::new().get(c);
        let class = if c.is_whitespace() || c == '\u{200B}' {
            Class::Space
        } else if GeneralCategoryGroup::Letter.contains(category) {
            match CodePointMapData::<LineBreak>::new().get(c) {
                LineBreak::Ideographic | LineBreak::ComplexContext => Class::Unspaced,
                _ => Class::Letter,
            }
        } else if category == GeneralCategory::DecimalNumber {
            Class::Digit
        } else if GeneralCategoryGroup::Mark.contains(category)
            || category == GeneralCategory::Format
        {
            Class::Mark
        } else {
            Class::Other
        };
        let is_optional = c == '\u{640}'
            || category == GeneralCategory::Format
            || (class == Class::Mark && c < '\u{900}');
        Self { class, folded: if is_optional { None } else { Some(fold(c)) } }
    }
}

fn fold(c: char) -> char {
    if let Some(value) = digit(c) {
        return char::from(b'0' + value);
    }
    let nfkd = DecomposingNormalizerBorrowed::new_nfkd();
    // A Hangul syllable would decompose into its first sound.
    let base = match c {
        '\u{AC00}'..='\u{D7A3}' => c,
        _ => nfkd.normalize_iter(std::iter::once(c)).next().unwrap_or(c),
    };
    match base.to_lowercase().next().unwrap_or(base) {
        'ٱ' => 'ا',
        'ى' | 'ی' => 'ي',
        'ة' => 'ه',
        'ک' => 'ك',
        'ς' => 'σ',
        other => other,
    }
}

/// The value of an ASCII, Arabic-Indic or Persian digit.
#[inline]
pub(crate) fn digit(c: char) -> Option<u8> {
    match c {
        '0'..='9' | '٠'..='٩' | '۰'..='۹' => Some(c as u8 & 0xF),
        _ => None,
    }
}

pub(crate) fn ends_sentence(c: char) -> bool {
    CodePointSetData::new::<SentenceTerminal>().contains(c)
}

/// Whether it is a pictograph or a like sign, which stands apart from the letters beside it.
pub(crate) fn is_icon(c: char) -> bool {
    CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::OtherSymbol
}

/// Folds a value into a hash. Signatures are compared between machines and releases, so this never changes.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}
