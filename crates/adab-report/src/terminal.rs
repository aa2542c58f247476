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
}
