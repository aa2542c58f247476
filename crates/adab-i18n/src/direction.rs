//! Paths and rules with right-to-left words in them.
//!
//! Left alone, the bidirectional algorithm draws `/أخبار/2024/` exactly like `/2024/أخبار/`, because digits and
//! slashes join the word before them. A page keeps the order by isolating each of the [`runs`].

use std::borrow::Cow;

/// Whether a character belongs to Arabic, Hebrew or another right-to-left script.
pub fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

/// The text in pieces, each with whether it is a right-to-left phrase. No phrase reaches across a slash.
pub fn runs(mut text: &str) -> impl Iterator<Item = (&str, bool)> {
    let in_phrase =
        |it: char| is_right_to_left(it) || matches!(it, '0'..='9' | '-' | '_' | ' ' | '\u{200C}');
    std::iter::from_fn(move || {
        let is_phrase = is_right_to_left(text.chars().next()?);
        let end = if is_phrase {
            let phrase = text.split(|it| !in_phrase(it)).next()?;
            phrase.trim_end_matches(|it| !is_right_to_left(it)).len()
        } else {
            text.find(is_right_to_left).unwrap_or(text.len())
        };
        let (run, rest) = text.split_at(end);
        text = rest;
        Some((run, is_phrase))
    })
}

/// A URL or a path with its escaped letters of other scripts as letters. Typed back in, it is the same URL.
///
/// There is none where undoing the escapes would show a character that can mislead.
pub fn in_letters(url: &str) -> Option<String> {
    let mut pieces = url.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte @ 0x80..) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            _ => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    let is_plain =
        |it: char| it.is_ascii_graphic() || it.is_alphanumeric() || matches!(it, '،' | '؛' | '؟');
    String::from_utf8(bytes).ok().filter(|text| text.chars().all(is_plain))
}

/// At most `most` characters, with the middle left out, since long URLs of one site differ at their ends.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    let start = text.chars().take(most / 2);
    let end = text.chars().skip(length + 1 + most / 2 - most);
    start.chain(['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_ends_at_its_last_letter() {
        let marked = |text| -> String {
            runs(text)
                .map(|(run, is_phrase)| if is_phrase { format!("[{run}]") } else { run.into() })
                .collect()
        };
        assert_eq!(marked("/أخبار/2024/"), "/[أخبار]/2024/");
        assert_eq!(marked("/خبر-2-عاجل-3$"), "/[خبر-2-عاجل]-3$");
        assert_eq!(marked("خاص/تقرير.pdf"), "[خاص]/[تقرير].pdf");
    }

    #[test]
    fn a_long_text_keeps_both_ends() {
        assert_eq!(shortened("/أخبار/2024/01", 8), "/أخب…/01");
        assert_eq!(shortened("/a", 8), "/a");
    }
}
