//! What may be kept of a page that was served in place of robots.txt.

use crate::text::{is_blank, readable};
use crate::{Agent, Dialect, Field, Lines, parse_delay};

/// Reduces an HTML or error page to its recognised lines, since the rest of it may be refused content.
///
/// Comments go, and every other line is left empty, so line numbers hold and the result gives the same
/// verdicts. Where a known key is followed by prose or markup, at most the key is kept.
pub fn recognised_lines(bytes: &[u8]) -> Vec<u8> {
    let text = readable(bytes, Dialect::Rfc);
    let mut kept = Vec::new();
    let mut kept_line = 1;
    let mut in_group = false;
    for line in Lines::new(&text, Dialect::Rfc) {
        in_group |= line.field == Field::UserAgent;
        let Some(value) = meaningful(line.field, &text[line.value.clone()], in_group) else {
            continue;
        };
        kept.resize(kept.len() + (line.number - kept_line) as usize, b'\n');
        kept_line = line.number;
        kept.extend_from_slice(&text[line.key.clone()]);
        // No line may grow, or the last ones could be pushed past the size limit.
        let spaced = !value.is_empty() && line.value.start - line.key.end > 1;
        kept.extend_from_slice(if spaced { b": " } else { b":" });
        kept.extend_from_slice(value);
    }
    if !kept.is_empty() {
        kept.push(b'\n');
    }
    kept
}

/// The part of a value that has an effect. It is empty where the line matters only for where groups end.
fn meaningful(field: Field, value: &[u8], in_group: bool) -> Option<&[u8]> {
    let markup =
        value.iter().position(|&byte| byte == b'<').filter(|&at| value[at..].contains(&b'>'));
    let before_markup = value[..markup.unwrap_or(value.len())].trim_ascii_end();
    let one_word = !value.iter().any(|&byte| is_blank(byte));
    match field {
        Field::UserAgent => Some(match Agent::of_value(value, Dialect::Rfc) {
            Agent::Star => b"*",
            Agent::Token(token) => token.as_bytes(),
            Agent::Nobody => b"",
        }),
        Field::Allow | Field::Disallow => {
            in_group.then_some(if markup.is_none() && matches!(value.first(), Some(b'/' | b'*')) {
                value
            } else {
                b""
            })
        }
        Field::CrawlDelay => parse_delay(&String::from_utf8_lossy(value)).map(|_| value),
        Field::Sitemap | Field::License => {
            (one_word && before_markup.contains(&b'/')).then_some(before_markup)
        }
        Field::ContentSignal | Field::ContentUsage => {
            before_markup.contains(&b'=').then_some(before_markup)
        }
        Field::Unknown | Field::Invalid | Field::Empty => None,
    }
}
