//! Splits text into words and punctuation.
//!
//! FineWeb-2's thresholds were measured on the tokens of spaCy and like tools, so a token here is what it is there:
//! punctuation comes off the ends of a word, and URLs, decimals and abbreviations stay whole.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::Language;
use crate::chars::{Chars, Class, ends_sentence, is_icon};

/// Beside these and ASCII's, only the marks that end a sentence are not words in Gopher's rules.
const PUNCTUATION: &str = "—”％〈、━【「」，】；“《„’∶´（–：～«〉》）…►»";

pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) hash: u64,
    pub(super) chars: u32,
    pub(super) has_letter: bool,
    /// Whether it is more than punctuation.
    pub(super) is_word: bool,
}

/// How one language is split.
#[derive(Clone, Copy)]
pub(super) struct Tokenizer {
    chars: Chars,
    /// Whether a full stop stays with the word before it.
    keeps_stop: bool,
    splits_hyphens: bool,
    apostrophe: Apostrophe,
    /// The usual length of a word, for a language whose words only a dictionary could find.
    piece: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Apostrophe {
    Joins,
    /// As in `l'eau`.
    EndsWord,
    /// As in `it's`.
    StartsWord,
}

impl Tokenizer {
    pub(super) fn of(language: Option<&Language>) -> Self {
        let (tag, script) = language.map_or(("", ""), |it| (it.tag(), it.script()));
        let is_like_arabic = script == "Arab" && !["ur", "ps", "sd", "ckb", "ug"].contains(&tag);
        let joins_hyphens = "de fr es pt nl da nb nn sv fi hu ca ro lb el";
        Self {
            chars: Chars::new(),
            keeps_stop: is_like_arabic,
            splits_hyphens: !joins_hyphens.split(' ').any(|it| it == tag),
            apostrophe: match tag {
                "fr" | "it" | "ca" => Apostrophe::EndsWord,
                "en" => Apostrophe::StartsWord,
                _ => Apostrophe::Joins,
            },
            piece: match script {
                "Hani" | "Jpan" | "Hang" => Some(2),
                "Thai" | "Laoo" | "Khmr" | "Mymr" | "Tibt" => Some(4),
                _ => None,
            },
        }
    }

    /// Whether its tokens are the language's words, and not pieces of about their length.
    pub(super) fn finds_words(self) -> bool {
        self.piece.is_none()
    }

    pub(super) fn split(self, text: &str) -> Vec<Token<'_>> {
        let mut tokens = Vec::with_capacity(text.len() / 5);
        let (mut start, mut letters, mut is_plain) = (0, 0, true);
        for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
            match self.chars.get(c).class {
                Class::Space => {
                    let chunk = &text[start..at];
                    if !is_plain || !self.finds_words() {
                        self.split_chunk(chunk, &mut tokens);
                    } else if letters > 0 {
                        tokens.push(Token::new(chunk, letters, true));
                    }
                    start = at + c.len_utf8();
                    letters = 0;
                    is_plain = true;
                }
                Class::Letter => letters += 1,
                _ => is_plain = false,
            }
        }
        tokens
    }

    /// Splits what stands between two spaces.
    fn split_chunk<'a>(self, mut chunk: &'a str, tokens: &mut Vec<Token<'a>>) {
        while let Some(length) = self.prefix(chunk) {
            tokens.push(self.token(&chunk[..length]));
            chunk = &chunk[length..];
        }
        let first_suffix = tokens.len();
        while let Some(length) = self.suffix(chunk) {
            let (rest, suffix) = chunk.split_at(chunk.len() - length);
            tokens.push(self.token(suffix));
            chunk = rest;
        }
        let suffixes = tokens.len() - first_suffix;
        tokens[first_suffix..].reverse();
        if chunk.starts_with("http") || chunk.starts_with("www.") {
            tokens.push(self.token(chunk));
        } else {
            self.split_inside(chunk, tokens);
        }
        tokens[first_suffix..].rotate_left(suffixes);
    }

    fn prefix(self, chunk: &str) -> Option<usize> {
        let first = chunk.chars().next()?;
        let is_prefix = match first {
            '.' if chunk.starts_with("..") => {
                return Some(chunk.len() - chunk.trim_start_matches('.').len());
            }
            '+' => !chunk[1..].starts_with(|c: char| c.is_ascii_digit()),
            '§' | '%' | '=' | '$' | '£' | '€' | '¥' => true,
            _ => self.stands_apart(first),
        };
        is_prefix.then_some(first.len_utf8())
    }

    fn suffix(self, chunk: &str) -> Option<usize> {
        let mut backwards = chunk.chars().rev();
        let (last, before) = (backwards.next()?, backwards.next()?);
        let is_suffix = match last {
            '.' if before == '.' => return Some(chunk.len() - chunk.trim_end_matches('.').len()),
            '.' => match backwards.next() {
                Some(third) if before.is_uppercase() => third.is_uppercase(),
                // An initial, or an abbreviation such as `e.g.`.
                None | Some('.') if before.is_alphabetic() => false,
                _ => !self.keeps_stop,
            },
            '%' | '+' | '$' | '£' | '€' => before.is_ascii_digit(),
            _ => self.stands_apart(last),
        };
        is_suffix.then_some(last.len_utf8())
    }

    fn split_inside<'a>(self, chunk: &'a str, tokens: &mut Vec<Token<'a>>) {
        let (mut start, mut length, mut before) = (0, 0, ' ');
        let mut cut = |start: &mut usize, end: usize| {
            if end > *start {
                tokens.push(self.token(&chunk[*start..end]));
                *start = end;
            }
        };
        for (at, c) in chunk.char_indices() {
            let end = at + c.len_utf8();
            if self.chars.get(c).class == Class::Other {
                let after = chunk[end..].chars().next().unwrap_or(' ');
                match (c, self.apostrophe) {
                    ('\'' | '’', Apostrophe::EndsWord) => cut(&mut start, end),
                    ('\'' | '’', Apostrophe::StartsWord) => cut(&mut start, at),
                    _ if self.is_infix(before, c, after) => {
                        cut(&mut start, at);
                        cut(&mut start, end);
                    }
                    _ => {}
                }
                length = 0;
            } else if c >= '\u{E00}' {
                length += 1;
                if self.piece == Some(length) {
                    cut(&mut start, end);
                    length = 0;
                }
            }
            before = c;
        }
        cut(&mut start, chunk.len());
    }

    fn is_infix(self, before: char, c: char, after: char) -> bool {
        let between_letters = self.is_letter(before) && self.is_letter(after);
        match c {
            '-' | '+' | '*' | '^' if before.is_ascii_digit() && after.is_ascii_digit() => true,
            '-' => between_letters && self.splits_hyphens,
            ',' | '–' | '—' | '~' => between_letters,
            '.' => before.is_lowercase() && after.is_uppercase(),
            ':' | '<' | '>' | '=' | '/' => {
                (before.is_ascii_digit() || self.is_letter(before)) && self.is_letter(after)
            }
            _ if c.is_ascii() => false,
            _ => c == '…' || !self.finds_words() || is_icon(c),
        }
    }

    fn stands_apart(self, c: char) -> bool {
        self.chars.get(c).class == Class::Other
            && match c.is_ascii() {
                true => b",:;!?()[]{}<>_#*&'\"`".contains(&(c as u8)),
                false => {
                    "،؛؟۔٪।…¿¡·”“‘´’‚„»«—–。？！，、；：～「」『』（）【】《》".contains(c)
                        || is_icon(c)
                }
            }
    }

    fn is_letter(self, c: char) -> bool {
        matches!(self.chars.get(c).class, Class::Letter | Class::Unspaced)
    }

    fn token(self, text: &str) -> Token<'_> {
        Token::new(text, text.chars().count() as u32, text.contains(|c| self.is_letter(c)))
    }
}

impl<'a> Token<'a> {
    fn new(text: &'a str, chars: u32, has_letter: bool) -> Self {
        let is_punctuation =
            |c: char| c.is_ascii_punctuation() || PUNCTUATION.contains(c) || ends_sentence(c);
        let is_word = has_letter
            || text.starts_with(|c: char| c.is_ascii_digit())
            || !text.chars().all(is_punctuation);
        Self { text, hash: FixedState::default().hash_one(text), chars, has_letter, is_word }
    }
}
