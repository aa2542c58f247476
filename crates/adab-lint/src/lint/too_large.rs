//! Crawlers may drop what follows the first 500 KiB, which is where new opt-outs are usually added.

use adab_i18n::Text;
use adab_robots::{Dialect, Encoding, Field, Lines, MAX_BYTES};

use super::Lint;
use crate::{Check, Excerpt, Finding};

pub(super) fn check(lint: &mut Lint<'_>) {
    let bytes = lint.file.bytes();
    if bytes.len() <= MAX_BYTES {
        return;
    }
    let text = Encoding::of(bytes).decode(bytes);
    let read = lint.reading.robots.text().len();
    let mut unread = Lines::new(&text, Dialect::Rfc).filter(|line| line.span.end > read).peekable();
    let first = unread.peek().cloned();
    let Some(line) = unread
        .find(|line| line.field.is_rule())
        .or(first.filter(|line| line.field != Field::Invalid))
    else {
        lint.report_value(
            Check::TooLarge,
            None,
            Text::new(
                "the file is larger than 500 KiB, and crawlers may ignore the rest",
                "الملف أكبر من 500 كيبيبايت، وقد تتجاهل الزواحف بقيته",
            ),
        );
        return;
    };
    let finding = Finding::new(
        Check::TooLarge,
        Text::new(
            "the file is larger than 500 KiB: crawlers may ignore this line and all after it",
            "الملف أكبر من 500 كيبيبايت، وقد تتجاهل الزواحف هذا السطر وكل ما بعده",
        ),
    );
    lint.push(Finding {
        line: Some(line.number),
        excerpt: Some(Excerpt::new(&text, &line.span, &line.span)),
        ..finding
    });
}
