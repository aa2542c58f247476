//! The rule and the requested URL differ. Raw UTF-8 and its percent-encoded form are both fine.

use adab_i18n::Text;
use percent_encoding::percent_decode;

use super::{Lint, malformed_line, not_a_path};
use crate::Check;

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in lint.reading.rule_lines() {
        let value = lint.value(line);
        if memchr::memchr2(b' ', b'%', value).is_none() || !matches!(value[0], b'/' | b'*') {
            continue;
        }
        let is_hex = |at: usize| {
            value.get(at..at + 2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit))
        };
        let escapes = || memchr::memchr_iter(b'%', value);
        let is_one_path =
            || !not_a_path::lists_paths(value) && malformed_line::second_field(value).is_none();
        // `/*%` is a way to close every URL that has an escape in it.
        let (at, length, message) = if let Some(at) = memchr::memchr(b' ', value)
            && is_one_path()
        {
            (
                at,
                1,
                Text::new(
                    "a URL holds `%20` where this has a space, so Google and others never match it",
                    "في القاعدة مسافة، وفي الرابط مكانها `%20`، فلا يطابقها Google ولا غيره",
                ),
            )
        } else if let Some(at) = escapes().find(|&at| !is_hex(at + 1) && value[at - 1] != b'*') {
            (
                at,
                1,
                Text::new(
                    "this `%` starts no escape; a literal one is `%25` in a URL",
                    "هذا الرمز `%` لا يبدأ ترميزًا صحيحًا؛ والرمز نفسه يُكتب في الروابط `%25`",
                ),
            )
        } else if let Some(at) =
            escapes().find(|&at| value[at..].starts_with(b"%25") && is_hex(at + 3))
        {
            (
                at,
                5,
                Text::new(
                    "this is encoded twice, and matches only URLs that are too",
                    "هذا مرمَّز مرتين، فلا يطابق إلا الروابط المرمَّزة مرتين",
                ),
            )
        } else if str::from_utf8(value).is_ok() && is_legacy(value) {
            (
                0,
                value.len(),
                Text::new(
                    "these escapes are not UTF-8, and match only links in a legacy character set",
                    "هذا الترميز ليس UTF-8، فلا يطابق إلا الروابط المكتوبة بترميز قديم",
                ),
            )
        } else {
            continue;
        };
        lint.report(
            Check::BadPercentEncoding,
            line,
            &(line.value.start + at..line.value.start + at + length),
            message,
        );
    }
}

/// A prefix may end in the middle of a character.
fn is_legacy(value: &[u8]) -> bool {
    percent_decode(value).decode_utf8().is_err_and(|error| error.error_len().is_some())
}
