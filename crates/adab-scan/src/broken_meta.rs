//! Meta tags whose quotes are missing or typographic. A browser reads on into the page; we read what was meant.

use std::sync::LazyLock;

use regex::Regex;

/// No tag that addresses a crawler is longer.
const MAX_TAG_BYTES: usize = 2048;
const TYPOGRAPHIC_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '«', '»', '″'];

/// The tag at the start of `html` as its author saw it: up to its `>` or, if that is missing too, the next tag.
pub(crate) fn as_written(html: &[u8]) -> &[u8] {
    let html = &html[..html.len().min(MAX_TAG_BYTES)];
    match memchr::memchr2(b'>', b'<', &html[1..]).map(|at| at + 1) {
        Some(end) if html[end] == b'>' => &html[..=end],
        Some(end) => &html[..end],
        None => html,
    }
}

/// Whether a tag that the tokenizer could end has quotes that split or join its attributes.
pub(crate) fn has_bad_quotes(tag: &str) -> bool {
    tag.contains(TYPOGRAPHIC_QUOTES) || tag.matches('"').count() % 2 == 1
}

/// A tag's name and content. The content ends with its line, so it holds no text of the page.
/// Typographic quotes stay, so that an audit can point them out.
pub(crate) fn name_and_content(tag: &str) -> Option<(&str, &str)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u:\b(?:name|http-equiv)\s*=\s*)["']?([^ \t\r\n"'>]+)"#).expect("valid")
    });
    static CONTENT: LazyLock<Regex> = LazyLock::new(|| {
        let end = r#"["'>\r\n]|/>|(?i-u:\s(?:name|http-equiv)\s*=)|$"#;
        Regex::new(&format!(r#"(?i-u:\bcontent\s*=\s*)["']?(.*?)(?:{end})"#)).expect("valid")
    });
    let value = |pattern: &Regex| Some(pattern.captures(tag)?.get(1)?.as_str().trim());
    Some((value(&NAME)?, value(&CONTENT)?))
}

/// A name without the typographic quotes around it.
pub(crate) fn unquoted(name: &str) -> &str {
    name.trim_matches(TYPOGRAPHIC_QUOTES)
}
