//! Single values: their padding, and what they look like.

use std::net::Ipv4Addr;

use serde_json::Value;

use crate::error::Cause;

const MAX_KEY_BYTES: usize = 64 << 10;

/// The text without the spaces, direction marks and other unseen characters around it.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace()
            || matches!(c, '\u{1A}' | '\u{61C}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}')
            || matches!(c, '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
    })
}

/// Whether a trimmed line is a comment, or the fence that a pasted block comes in.
pub(crate) fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("// ") || line.starts_with("```")
}

pub(crate) fn utf8(bytes: &[u8]) -> Result<&str, Cause> {
    str::from_utf8(bytes).map_err(|_| Cause::NotUtf8)
}

/// A URL or an id, trimmed, or `None` where the cell is empty.
pub(crate) fn key(text: &str) -> Result<Option<String>, Cause> {
    let text = trim(text);
    if text.len() > MAX_KEY_BYTES {
        return Err(Cause::TooLong("64 KiB"));
    }
    // Without an early exit, this loop is vectorised.
    if text.bytes().fold(false, |found, byte| found | (byte < b' ')) {
        return Err(Cause::Control);
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

/// The text without its scheme, if it starts with one and `://`.
pub(crate) fn after_scheme(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once("://")?;
    (!scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(rest)
}

/// Whether this is a URL, or a domain or address with an optional port and path.
pub(crate) fn looks_like_url(text: &str) -> bool {
    if after_scheme(text).is_some() {
        return true;
    }
    let host = text.split(['/', ':', '?', '#']).next().unwrap_or(text).to_lowercase();
    if host == "localhost" || host.parse::<Ipv4Addr>().is_ok() {
        return true;
    }
    let Some((_, top)) = host.trim_end_matches('.').rsplit_once('.') else { return false };
    // The suffix list is what tells `example.om` from `photo.jpg` and `1.5`.
    host.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-' | '_' | '*'))
        && (matches!(top, "test" | "example" | "invalid" | "localhost" | "local" | "internal")
            || psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known()))
}

/// A cell as a whole number of things, such as clicks: `1234`, `"1,234"`, `"1 234"`, `"1234.0"`,
/// `"1.234E+03"` or `"١٢٣٤"`. Anything else is `None`, and so is `"1.234"`, which may be a fraction.
pub fn count(value: &Value) -> Option<u64> {
    let text: String = match value {
        Value::Number(number) => number.to_string(),
        Value::String(text) => trim(text).chars().map(western_digit).collect(),
        _ => return None,
    };
    if text.contains(['E', 'e']) {
        let number: f64 = text.replace(',', ".").parse().ok()?;
        return (number.fract() == 0.0 && (0.0..1e18).contains(&number)).then_some(number as u64);
    }
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zero| text.strip_suffix(zero));
    let groups: Vec<&str> =
        whole.unwrap_or(&text).split([',', ' ', '\'', '’', '\u{A0}', '\u{202F}', '٬']).collect();
    let grouped = (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|g| g.len() == 3);
    if groups.len() == 1 || grouped { groups.concat().parse().ok() } else { None }
}

fn western_digit(c: char) -> char {
    match c {
        '٠'..='٩' | '۰'..='۹' | '０'..='９' => char::from(b'0' + (c as u32 & 0xF) as u8),
        _ => c,
    }
}
