//! Some parsers forgive some slips and others skip the line. A skipped `User-agent` hands its rules to the group above.

use adab_i18n::{Text, text};
use adab_robots::{Field, Line};

use super::{Lint, bad_encoding, find, squashed, starts_with};
use crate::visible::quoted;
use crate::{Check, Severity};

const CHECK: Check = Check::MalformedLine;

const FIELDS: [Field; 7] = [
    Field::UserAgent,
    Field::Disallow,
    Field::Allow,
    Field::Sitemap,
    Field::CrawlDelay,
    Field::ContentSignal,
    Field::ContentUsage,
];

/// What machine translation makes of the keys.
const TRANSLATIONS: [(Field, &[&str]); 4] = [
    (
        Field::UserAgent,
        &[
            "وكيل المستخدم",
            "عامل المستخدم",
            "agente de usuario",
            "agent utilisateur",
            "benutzer-agent",
            "用户代理",
        ],
    ),
    (
        Field::Disallow,
        &["عدم السماح", "منع", "no permitir", "interdire", "verbieten", "запретить", "禁止"],
    ),
    (Field::Allow, &["السماح", "سماح", "permitir", "autoriser", "erlauben", "разрешить", "允许"]),
    (Field::Sitemap, &["خريطة الموقع", "mapa del sitio", "plan du site", "карта сайта"]),
];

pub(super) fn check(lint: &mut Lint<'_>) {
    // A stretch of prose or markup is one mistake.
    let mut in_stray_text = false;
    for line in &lint.reading.lines {
        match line.field {
            Field::Empty => {}
            field if field.is_known() => {
                in_stray_text = false;
                check_known(lint, line);
            }
            _ if is_other_field(lint, line) || bad_encoding::hidden_field(lint, line).is_some() => {
            }
            _ if check_unread(lint, line) || in_stray_text => {}
            _ => {
                in_stray_text = true;
                lint.report(
                    CHECK,
                    line,
                    &line.span,
                    Text::new(
                        "this is neither a field nor a comment, so crawlers skip it",
                        "هذا ليس حقلًا ولا تعليقًا، فتتخطاه الزواحف",
                    ),
                )
                .severity(Severity::Warning)
                .help(Text::new(
                    "start comments with `#`, and remove anything else",
                    "ابدأ التعليقات بالرمز `#`، واحذف ما سواها",
                ));
            }
        }
    }
}

fn check_known(lint: &mut Lint<'_>, line: &Line) {
    let (key, name, value) = (lint.reading.text(&line.key), line.field.name(), lint.value(line));
    if !lint.reading.text(&(line.key.end..line.value.start)).contains(&b':') {
        lint.report(
            CHECK,
            line,
            &line.key,
            text!(
                "the colon after {key} is missing, so some crawlers skip this line",
                "النقطتان ناقصتان بعد {key}، فتتخطى بعض الزواحف هذا السطر",
                key = quoted(key)
            ),
        )
        .help(text!("write `{name}:`", "اكتب `{name}:`"))
        .repair(&line.key, format!("{name}:"));
    } else if !key.eq_ignore_ascii_case(name.as_bytes()) {
        lint.report(
            CHECK,
            line,
            &line.key,
            text!(
                "{key} is misspelt, so some crawlers skip this line",
                "في {key} خطأ إملائي، فتتخطى بعض الزواحف هذا السطر",
                key = quoted(key)
            ),
        )
        .help(text!("write `{name}`", "اكتب `{name}`"))
        .repair(&line.key, name);
    }
    if let Some(at) = second_field(value) {
        let end_of_first = line.value.start + value[..at].trim_ascii_end().len();
        let start = line.value.start + at;
        lint.report(
            CHECK,
            line,
            &(start..line.value.end),
            Text::new(
                "a second field on the line is read as part of the first one's value",
                "في السطر حقل ثانٍ، ويُقرأ جزءًا من قيمة الأول",
            ),
        )
        .help(Text::new("start a new line here", "ابدأ سطرًا جديدًا عند الحقل الثاني"))
        .repair(&(end_of_first..start), "\n");
    }
    let content =
        lint.reading.text(&line.span).split(|&byte| byte == b'#').next().unwrap_or_default();
    let after =
        line.value.end..(line.span.start + content.trim_ascii_end().len()).max(line.value.end);
    if lint.reading.text(&after).ends_with(b">") {
        lint.report(
            CHECK,
            line,
            &after,
            Text::new(
                "most crawlers read this tag as part of the value",
                "تقرأ أكثر الزواحف هذا الوسم جزءًا من القيمة",
            ),
        )
        .help(Text::new("remove it", "احذفه"))
        .repair(&after, "");
    }
}

/// Where another `key:` starts in a value. A wiki's `/Sitemap:Help` is a path.
pub(super) fn second_field(value: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b':', value).find_map(|colon| {
        let name = FIELDS
            .iter()
            .map(|field| field.name())
            .find(|name| colon >= name.len() && starts_with(&value[colon - name.len()..], name))?;
        let start = colon - name.len();
        (start == 0
            || value[start - 1].is_ascii_whitespace()
            || matches!(value.get(colon + 1), Some(b' ')))
        .then_some(start)
    })
}

/// Reports a line that was evidently meant as a directive, and tells whether it was one.
fn check_unread(lint: &mut Lint<'_>, line: &Line) -> bool {
    let (key, text) = (
        lint.reading.text(&line.key),
        lint.reading.text(&(line.key.start..line.value.end)).trim_ascii(),
    );
    if line.field == Field::Unknown
        && let Some(field) = meant(key)
    {
        lint.report(
            CHECK,
            line,
            &line.key,
            text!(
                "{key} is not a field, so crawlers skip this line",
                "لا يوجد حقل باسم {key}، فتتخطى الزواحف هذا السطر",
                key = quoted(key)
            ),
        )
        .help(text!("write `{name}`", "اكتب `{name}`", name = field.name()))
        .repair(&line.key, field.name());
    } else if let Some(field) = FIELDS
        .iter()
        .find(|field| text.split(|&it| it == b' ').count() <= 2 && starts_with(text, field.name()))
    {
        lint.report(
            CHECK,
            line,
            &line.key,
            text!(
                "this is not `{name}: value`, so crawlers skip it",
                "هذا ليس على الصيغة `{name}: value`، فتتخطاه الزواحف",
                name = field.name()
            ),
        );
    } else if matches!(text, [b'/', next, ..] if !matches!(next, b'/' | b'*' | b' '))
        && !text.contains(&b' ')
    {
        lint.report(
            CHECK,
            line,
            &line.span,
            Text::new("a path on a line of its own is no rule", "المسار وحده في سطر ليس قاعدة"),
        )
        .help(Text::new(
            "put `Disallow:` or `Allow:` before it",
            "ضع قبله `Disallow:` أو `Allow:`",
        ));
    } else if starts_with(text, "http") && find(text, "sitemap").is_some() && !text.contains(&b' ')
    {
        lint.report(
            CHECK,
            line,
            &line.span,
            Text::new(
                "a URL on a line of its own names no sitemap",
                "الرابط وحده في سطر لا يعلن عن خريطة موقع",
            ),
        )
        .help(Text::new(
            "put `Sitemap:` before it, on the same line",
            "ضع قبله `Sitemap:` في السطر نفسه",
        ));
    } else {
        return false;
    }
    true
}

/// The field that an unknown key is a misspelling or a translation of.
fn meant(key: &[u8]) -> Option<Field> {
    if key.len() > 40 {
        return None;
    }
    let (lower, letters) = (String::from_utf8_lossy(key).to_lowercase(), squashed(key));
    let translated = TRANSLATIONS
        .iter()
        .find(|(_, words)| words.contains(&lower.as_str()))
        .map(|&(field, _)| field);
    let has_most_of = |field: &&Field| {
        field
            .name()
            .bytes()
            .filter(|it| !letters.contains(char::from(it.to_ascii_lowercase())))
            .count()
            <= 3
    };
    let comparable = FIELDS
        .iter()
        .filter(|field| field.name().len().abs_diff(letters.len()) <= 3)
        .filter(has_most_of);
    let distances = comparable
        .map(|&field| (strsim::osa_distance(&letters, &squashed(field.name().as_bytes())), field));
    let nearest = distances
        .filter(|(distance, field)| distance * 4 <= field.name().len().min(8))
        .min_by_key(|&(distance, _)| distance);
    let is_path_or_tag = key.contains(&b'/') || key.contains(&b'<');
    if is_path_or_tag { translated } else { translated.or(nearest.map(|(_, field)| field)) }
}

/// Whether a line is a well-formed field, only not one that we read.
pub(super) fn is_other_field(lint: &Lint<'_>, line: &Line) -> bool {
    let key = lint.reading.text(&line.key);
    line.field == Field::Unknown
        && key.first().is_some_and(u8::is_ascii_alphabetic)
        && key.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        && !lint.value(line).starts_with(b"//")
        && meant(key).is_none()
}
