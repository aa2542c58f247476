//! Most crawlers take an unreadable preference as none. Unknown keys get only a note, since the vocabularies are growing.

use adab_i18n::{Text, text};
use adab_robots::{Field, split_usage_path};
use adab_signals::Vocabulary;

use super::Lint;
use crate::visible::quoted;
use crate::{Check, Severity, usage};

const CHECK: Check = Check::UsageSignalMalformed;

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in &lint.reading.lines {
        let Some(vocabulary) = Vocabulary::of(line.field) else { continue };
        let text = String::from_utf8_lossy(lint.value(line));
        let (path, statement) = split_usage_path(&text);
        // `Content-Usage` is a structured field, which one slip makes unreadable as a whole.
        let strict = line.field == Field::ContentUsage;
        let (mut wrong, mut unknown, mut corrected) = (None, None, Some(Vec::new()));
        for (written, (key, value)) in
            statement.split(',').map(str::trim).zip(usage::items(statement))
        {
            match read(
                vocabulary,
                key,
                if strict { value.split(';').next().unwrap_or(value) } else { value },
            ) {
                Item::Stated(right) => {
                    let same = if strict {
                        written.split(';').next() == Some(&right)
                    } else {
                        format!("{key}={value}").eq_ignore_ascii_case(&right)
                    };
                    wrong = wrong.or((!same).then_some(written));
                    corrected.iter_mut().for_each(|items| items.push(right.clone()));
                }
                Item::Unknown => {
                    unknown = unknown.or(Some(key));
                    corrected.iter_mut().for_each(|items| items.push(written.to_owned()));
                }
                Item::Unreadable if written.is_empty() && !statement.is_empty() => {
                    wrong = wrong.or(strict.then_some(","))
                }
                Item::Unreadable => (wrong, corrected) = (wrong.or(Some(written)), None),
            }
        }
        let name = line.field.name();
        if let Some(wrong) = wrong {
            let message = match wrong {
                "" => text!("this {name} line states nothing", "سطر `{name}` هذا لا يصرّح بشيء"),
                _ => text!(
                    "{wrong} is not how {name} is written, so crawlers may take it as no preference",
                    "لا تُكتب إشارة `{name}` بالصيغة {wrong}، فقد لا تعتدّ بها الزواحف",
                    wrong = quoted(wrong)
                ),
            };
            let finding = lint.report_value(CHECK, Some(line), message);
            if let Some(items) = corrected.filter(|items| !items.is_empty()) {
                let value =
                    path.map_or(String::new(), |path| format!("{path} ")) + &items.join(", ");
                finding
                    .help(text!(
                        "write {right}",
                        "اكتب {right}",
                        right = quoted(format!("{name}: {value}"))
                    ))
                    .repair(&line.value, value);
            }
        } else if let Some(key) = unknown {
            let status = if vocabulary.is_older_label(key) {
                Text::new("a label from an earlier draft", "تسمية من مسودة سابقة")
            } else {
                Text::new("not a known key", "غير معروف")
            };
            lint.report_value(
                CHECK,
                Some(line),
                text!(
                    "{key} is {status} of {name}",
                    "المفتاح {key} {status} في `{name}`",
                    key = quoted(key),
                    status
                ),
            )
            .severity(Severity::Note);
        }
    }
}

enum Item {
    /// With its proper spelling.
    Stated(String),
    Unknown,
    Unreadable,
}

fn read(vocabulary: &Vocabulary, key: &str, value: &str) -> Item {
    let key = key.to_ascii_lowercase().replace('_', "-");
    let value = value.trim_matches(['"', '\'', '“', '”', ';']).to_ascii_lowercase();
    let is_word = |text: &str| {
        !text.is_empty()
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.*".contains(&byte))
    };
    let is_ceiling = key == "use"
        && *vocabulary == Vocabulary::CONTENT_SIGNAL
        && matches!(&*value, "immediate" | "reference" | "full");
    match (Vocabulary::purpose_meant(&key), Vocabulary::answer_meant(&value)) {
        (Some(purpose), Some(allows)) => {
            Item::Stated(format!("{}={}", vocabulary.key(purpose), vocabulary.word(allows)))
        }
        (None, _) if is_ceiling => Item::Stated(format!("use={value}")),
        (None, _) if key != "use" && is_word(&key) && is_word(&value) => Item::Unknown,
        _ => Item::Unreadable,
    }
}
