//! A line looks right and matches nothing. Copying from formatted or right-to-left text brings this about.

use std::ops::Range;

use adab_i18n::{Text, text};
use adab_robots::{Dialect, Encoding, Field, Line, is_direction_mark, is_invisible};

use super::Lint;
use crate::{Check, Severity};

const CHECK: Check = Check::BadEncoding;

pub(super) fn check_binary(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    if reading.groups.is_empty()
        && let Some(line) = reading.lines.iter().find(|line| reading.text(&line.span).contains(&0))
    {
        let message = Text::new(
            "the file holds NUL bytes and no rules: it is compressed, binary, or UTF-16 without its mark",
            "في الملف بايتات صفرية وليس فيه قواعد: فهو مضغوط أو ثنائي أو بترميز UTF-16 من غير علامته",
        );
        lint.report(CHECK, line, &line.span, message).help(Text::new(
            "save the file as plain text in UTF-8",
            "احفظ الملف نصًا عاديًا بترميز UTF-8",
        ));
    }
}

pub(super) fn check(lint: &mut Lint<'_>) {
    let Some(first) = lint.reading.lines.first() else { return };
    match Encoding::of(lint.file.bytes()) {
        Encoding::Plain => {}
        Encoding::Utf8Bom => {
            let message = Text::new(
                "the file starts with a byte order mark, which hides the first line from some older parsers",
                "يبدأ الملف بعلامة ترتيب البايتات، وهي تحجب السطر الأول عن بعض المحلّلات القديمة",
            );
            lint.report(CHECK, first, &first.key, message).severity(Severity::Note).help(
                Text::new("save it as UTF-8 without a BOM", "احفظه بترميز UTF-8 من غير علامة BOM"),
            );
        }
        Encoding::Utf16Le | Encoding::Utf16Be => {
            let message = Text::new(
                "the file is in UTF-16, in which Google and most other crawlers find no rules",
                "الملف بترميز UTF-16، فلا يجد فيه Google ولا أكثر الزواحف أي قاعدة",
            );
            lint.report(CHECK, first, &first.span, message)
                .help(Text::new("save the file as UTF-8", "احفظ الملف بترميز UTF-8"));
        }
    }
    for line in &lint.reading.lines {
        let text = lint.reading.text(&line.span);
        if !text.is_ascii() || text.contains(&0) {
            check_line(lint, line, text);
        }
    }
}

fn check_line(lint: &mut Lint<'_>, line: &Line, text: &[u8]) {
    let content = &text[..memchr::memchr(b'#', text).unwrap_or(text.len())];
    let span = line.span.start..line.span.start + content.len();
    let Some(content) = str::from_utf8(content).ok().filter(|content| !content.contains('\0'))
    else {
        let severity = if line.field.is_known() { Severity::Error } else { Severity::Warning };
        lint.report(
            CHECK,
            line,
            &span,
            Text::new(
                "this line holds bytes that are not UTF-8 text",
                "في هذا السطر بايتات ليست نصًا بترميز UTF-8",
            ),
        )
        .severity(severity);
        return;
    };
    if str::from_utf8(text).is_err() {
        let message = Text::new(
            "this comment is not UTF-8, which makes some parsers give up on the whole file",
            "هذا التعليق بغير ترميز UTF-8، وذلك يجعل بعض المحلّلات تترك الملف كله",
        );
        lint.report(CHECK, line, &(span.end..line.span.end), message).severity(Severity::Warning);
    }
    // A path may really hold any of these characters, but no key or token does.
    let kept = match line.field {
        Field::UserAgent | Field::CrawlDelay | Field::ContentSignal | Field::ContentUsage => {
            span.end..span.end
        }
        Field::Unknown | Field::Invalid if hidden_field(lint, line) == Some(Field::UserAgent) => {
            span.end..span.end
        }
        Field::Unknown if hidden_field(lint, line).is_some() => line.value.clone(),
        Field::Unknown | Field::Invalid | Field::Empty => return,
        Field::Allow | Field::Disallow | Field::Sitemap | Field::License => line.value.clone(),
    };
    let place = |(at, character): (usize, char)| {
        (span.start + at..span.start + at + character.len_utf8(), character)
    };
    let is_stray = |(at, character): &(Range<usize>, char)| {
        let ends_path =
            at.end == kept.end && (is_direction_mark(*character) || *character == '\u{A0}');
        retyped(*character).is_some() && (!kept.contains(&at.start) || ends_path)
    };
    let Some((focus, character)) = content.char_indices().map(place).find(is_stray) else { return };
    let retype = |placed: (Range<usize>, char)| match retyped(placed.1) {
        Some(plain) if is_stray(&placed) => plain.to_owned(),
        _ => placed.1.to_string(),
    };
    let clean: String = content.char_indices().map(place).map(retype).collect();
    let kind = if is_invisible(character) {
        Text::new("an invisible character", "محرف خفي")
    } else {
        Text::new("a look-alike character", "محرف يشبه غيره")
    };
    let code = u32::from(character);
    let message = text!(
        "{kind} (U+{code:04X}) keeps some crawlers from reading this as it looks",
        "في السطر {kind} (`U+{code:04X}`) يمنع بعض الزواحف من قراءته كما يبدو",
        kind
    );
    lint.report(CHECK, line, &focus, message)
        .help(Text::new("delete it, or retype the line", "احذفه، أو أعد كتابة السطر"))
        .repair(&span, clean);
}

/// What someone typing on a plain keyboard would have written.
fn retyped(character: char) -> Option<&'static str> {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{640}' => Some("-"),
        '\u{FF1A}' => Some(":"),
        '\u{FF0A}' | '\u{2217}' | '\u{66D}' => Some("*"),
        _ if !is_invisible(character) => None,
        _ if character.is_whitespace() => Some(" "),
        _ => Some(""),
    }
}

/// The field that an unread line would be, were it retyped.
pub(super) fn hidden_field(lint: &Lint<'_>, line: &Line) -> Option<Field> {
    let text = str::from_utf8(lint.reading.text(&line.key)).ok().filter(|key| !key.is_ascii())?;
    let plain: String =
        text.chars().map(|it| retyped(it).map_or_else(|| it.to_string(), str::to_owned)).collect();
    Some(Field::of_key(plain.split(':').next()?.as_bytes(), Dialect::Rfc))
        .filter(|field| field.is_known())
}
