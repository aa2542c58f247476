//! Only `*` and a final `$` are special, and `#` begins a comment.

use std::ops::Range;

use adab_i18n::{Text, text};

use super::Lint;
use crate::Check;
use crate::visible::quoted;

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in lint.reading.rule_lines().filter(|line| !line.value.is_empty()) {
        let (value, after) = (lint.value(line), line.value.end..line.span.end);
        if matches!(lint.reading.text(&after), [b'#', next, ..] if !matches!(next, b' ' | b'#')) {
            let message = text!(
                "`#` begins a comment, so this rule covers all of {value}",
                "الرمز `#` يبدأ تعليقًا، فتشمل هذه القاعدة كل ما يبدأ بـ{value}",
                value = quoted(value)
            );
            lint.report(Check::RegexOrFragment, line, &after, message).help(Text::new(
                "delete the rule: crawlers never send a fragment",
                "احذف القاعدة، فالزواحف لا ترسل ما بعد `#` أبدًا",
            ));
        } else if let Some(found) = regex_syntax(value) {
            let message = match &value[found.clone()] {
                b".*" => Text::new(
                    "`.*` is a literal dot and then anything, not a regular expression",
                    "معنى `.*` نقطة يليها أي شيء، وليس تعبيرًا نمطيًا",
                ),
                b"$" => Text::new(
                    "`$` ends a pattern only as its last character; here it is a literal dollar sign",
                    "لا ينهي `$` النمط إلا إذا كان آخر محرف فيه، وهو هنا علامة دولار عادية",
                ),
                syntax => text!(
                    "{syntax} is matched literally, not as a regular expression",
                    "يُطابَق {syntax} حرفيًا، لا بوصفه تعبيرًا نمطيًا",
                    syntax = quoted(syntax)
                ),
            };
            let focus = line.value.start + found.start..line.value.start + found.end;
            lint.report(Check::RegexOrFragment, line, &focus, message).help(Text::new(
                "use only `*` and a final `$`",
                "اقتصر على `*` وعلى `$` في آخر القاعدة",
            ));
        }
    }
}

fn regex_syntax(pattern: &[u8]) -> Option<Range<usize>> {
    let enclosed = |at: usize, close: u8, has: fn(&[u8]) -> bool| {
        let length = pattern[at..].iter().take(80).position(|&byte| byte == close)?;
        has(&pattern[at + 1..at + length]).then_some(length + 1)
    };
    pattern.iter().enumerate().find_map(|(at, byte)| {
        let length = match (byte, pattern.get(at + 1)) {
            (b'^', _) | (b'$', Some(_)) => Some(1),
            (b'\\', Some(b'd' | b'w' | b's' | b'.' | b'?' | b'/')) => Some(2),
            // `/*.*` is how a wildcard asks for any extension.
            (b'.', Some(b'*')) if at == 0 || pattern[at - 1] != b'*' => Some(2),
            (b'[', _) => enclosed(at, b']', |inside| {
                inside.get(1) == Some(&b'-') || inside.starts_with(b"^")
            }),
            (b'(', _) => enclosed(at, b')', |inside| inside.contains(&b'|')),
            _ => None,
        };
        length.map(|length| at..at + length)
    })
}
