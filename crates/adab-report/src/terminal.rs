//! Keeps text from sites and users from acting on a terminal.

use std::borrow::Cow;

use adab_i18n::is_right_to_left;

/// One line of text, with control characters and direction overrides shown as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, acts_on_terminal)
}

/// As [`printable`], but line feeds stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    escape(text, |c| c != '\n' && acts_on_terminal(c))
}

/// A URL with its host and its escaped letters of other scripts shown as letters. Typed back in, it is the same URL.
///
/// Escapes stay wherever undoing them would show a character that can mislead.
pub fn readable_url(url: &str) -> Cow<'_, str> {
    let shown = adab_i18n::in_letters(url).map_or_else(|| printable(url), Cow::Owned);
    let host =
        shown.split_once("://").and_then(|(_, rest)| rest.split(['/', ':', '?', '#']).next());
    match host {
        Some(host) if host.contains("xn--") => shown.replacen(host, &readable_host(host), 1).into(),
        _ => shown,
    }
}

/// A host with its Arabic and other right-to-left labels in letters. Other scripts can pass for Latin, and stay encoded.
pub fn readable_host(host: &str) -> String {
    let is_plain =
        |it: char| (is_right_to_left(it) && it.is_alphanumeric()) || matches!(it, '-' | '0'..='9');
    let label = |label: &str| {
        let decoded = label.strip_prefix("xn--").and_then(idna::punycode::decode_to_string);
        let plain = decoded.filter(|it| !it.is_ascii() && it.chars().all(is_plain));
        plain.unwrap_or_else(|| printable(label).into())
    };
    host.split('.').map(label).collect::<Vec<_>>().join(".")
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
        assert_eq!(readable_url("http://xn--mgbh0fb.example:81/"), "http://مثال.example:81/");
        for kept in [
            "http://xn--80ak6aa92e.com/",
            "http://a/%E2%80%AEgpj.exe",
            "http://a/%E3%C7",
            "http://a/%C2%9B",
        ] {
            assert_eq!(readable_url(kept), kept);
        }
    }
}
