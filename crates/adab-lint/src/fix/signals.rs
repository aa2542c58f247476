//! Keeping usage lines in step with the intent.

use adab_robots::{Field, Line, split_usage_path};
use adab_signals::{Purpose, Vocabulary};

use super::edit::Edits;
use super::groups::add_groups;
use crate::{File, Intent, usage};

/// Corrects site-wide usage lines that contradict the intent. With `add`, states it where it is not stated.
pub(super) fn state(file: &File<'_>, intent: &Intent, add: bool) -> Option<Vec<u8>> {
    let reading = &file.rfc;
    let mut edits = Edits::new(file);
    for line in &reading.lines {
        let Some(vocabulary) = Vocabulary::of(line.field) else { continue };
        let Some(statement) = site_wide(file, line) else { continue };
        let mut restated: Vec<String> = statement.split(',').map(str::to_owned).collect();
        for (item, (key, value)) in restated.iter_mut().zip(usage::items(statement)) {
            if let Some((_, allowed)) =
                wanted(intent, vocabulary).find(|(wanted, _)| key.eq_ignore_ascii_case(wanted))
                && value.eq_ignore_ascii_case(vocabulary.word(!allowed))
            {
                *item = format!(
                    "{}{}",
                    &item[..item.trim_end().len() - value.len()],
                    vocabulary.word(allowed)
                );
            }
        }
        if add && line.field == Field::ContentSignal {
            let lacking = |(key, _): &(&str, bool)| {
                !usage::items(statement).any(|(stated, _)| stated.eq_ignore_ascii_case(key))
            };
            restated.extend(
                wanted(intent, vocabulary).filter(lacking).map(|it| format!(" {}", item(it))),
            );
        }
        if restated.join(",") != statement {
            edits.replace(line.value.clone(), restated.join(","));
        }
    }
    let items: Vec<String> = wanted(intent, &Vocabulary::CONTENT_SIGNAL).map(item).collect();
    let states =
        |line: &Line| line.field == Field::ContentSignal && site_wide(file, line).is_some();
    let ungrouped = &reading.lines
        [..reading.groups.first().map_or(reading.lines.len(), |group| group.lines.start)];
    if add && !items.is_empty() && !ungrouped.iter().any(states) {
        let signal = format!("Content-Signal: {}\n", items.join(", "));
        for (number, group) in reading.groups.iter().enumerate() {
            if let Some(&last_agent) = group.agents.last()
                && !reading.lines_of(number).iter().any(states)
                && !reading.policy(&[number]).is_closed()
                && !reading.is_shared_group(number)
            {
                edits.insert_after(&reading.lines[last_agent], signal.as_bytes());
            }
        }
        if reading.groups_naming("*").is_empty() {
            add_groups(file, &mut edits, format!("User-agent: *\n{signal}Disallow:\n").as_bytes());
        }
    }
    edits.apply().map(|(bytes, _)| bytes)
}

fn site_wide<'f>(file: &'f File<'_>, line: &Line) -> Option<&'f str> {
    str::from_utf8(file.rfc.text(&line.value))
        .ok()
        .filter(|value| !value.is_empty() && split_usage_path(value).0.is_none())
}

fn wanted(intent: &Intent, vocabulary: &Vocabulary) -> impl Iterator<Item = (&'static str, bool)> {
    Purpose::FOR_OWNERS
        .into_iter()
        .filter_map(move |purpose| Some((vocabulary.key(purpose), intent.allows(purpose.into())?)))
}

fn item((key, allowed): (&str, bool)) -> String {
    format!("{key}={}", Vocabulary::CONTENT_SIGNAL.word(allowed))
}
