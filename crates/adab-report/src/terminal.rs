//! Keeps text from sites and users from acting on a terminal.

use std::borrow::Cow;

/// One line of text, with control characters and direction overrides shown as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, acts_on_terminal)
}

/// As [`printable`], but line feeds stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    escape(text, |c| c != '\n' && acts_on_terminal(c))
}

/// A URL with its escaped letters of other scripts shown as letters. Typed back in, it is the same URL.
///
/// Escapes stay wherever undoing them would show a character that can mislead.
pub fn readable_url(url: &str) -> Cow<'_, str> {
    let mut pieces = url.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte @ 0x80..) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            _ => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    let is_plain = |c: char| c.is_ascii_graphic() || c.is_alphanumeric();
    let decoded = String::from_utf8(bytes).ok().filter(|text| text.chars().all(is_plain));
    decoded.map_or_else(|| printable(url), Cow::Owned)
}

fn acts_on_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, unsafe_char: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&unsafe_char) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if unsafe_char(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_overrides_are_shown_and_arabic_is_left_alone() {
        assert_eq!(printable("\x1b[2Jمرحبا\u{202E}\n"), "\\u{1b}[2Jمرحبا\\u{202e}\\n");
        assert_eq!(printable_lines("a\r\nb"), "a\\r\nb");
    }

    #[test]
    fn a_readable_url_shows_letters_and_keeps_every_other_escape() {
        assert_eq!(readable_url("http://a/%D8%A3%D8%AF%D8%A8%2F%20%"), "http://a/أدب%2F%20%");
        for kept in ["http://a/%E2%80%AEgpj.exe", "http://a/%E3%C7", "http://a/%C2%9B"] {
            assert_eq!(readable_url(kept), kept);
        }
    }
}
