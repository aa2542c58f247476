//! Parsers either cut such a value short or fail to match it.

use adab_bots::registry;
use adab_i18n::{Text, joined, text};
use adab_robots::{Agent, Dialect, Field};

use super::{Lint, malformed_line, misspelt_token};
use crate::visible::quoted;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in lint.reading.fields(Field::UserAgent) {
        let (value, agent) = (lint.value(line), lint.reading.agent(line));
        let read = match agent {
            Agent::Star => "*",
            Agent::Token(token) => token,
            Agent::Nobody => "",
        };
        let is_token = !value.is_empty() && read.len() == value.len();
        // Look-alike characters and second fields have checks of their own.
        if is_token
            || (!value.is_ascii() && !read.is_empty())
            || malformed_line::second_field(value).is_some()
        {
            continue;
        }
        let text = String::from_utf8_lossy(value);
        let meant = meant(&text);
        let message = match read {
            _ if value.is_empty() => {
                Text::new("this line names no crawler", "هذا السطر لا يسمّي أي زاحف")
            }
            "" => text!(
                "{value} is not a token, so it addresses no crawler",
                "القيمة {value} ليست اسمًا صالحًا، فلا تخاطب أي زاحف",
                value = quoted(value)
            ),
            _ => text!(
                "{value} is not a bare token: crawlers read it as `{read}`, or do not match it at all",
                "القيمة {value} ليست اسمًا مجردًا: تقرؤها الزواحف `{read}`، أو لا تطابقها أصلًا",
                value = quoted(value)
            ),
        };
        // Some programs do go by a name of several words, or with odd characters.
        let may_be_a_name =
            meant.is_empty() && !read.is_empty() && !text.contains(['/', '*', ',', ';', '(']);
        let finding = lint.report_value(Check::AgentNotAToken, Some(line), message);
        if may_be_a_name {
            finding.severity(Severity::Warning).help(Text::new(
                "check the token that the crawler's operator publishes",
                "راجع الاسم الذي ينشره مشغّل الزاحف",
            ));
        } else if !meant.is_empty() {
            let lines: Vec<String> =
                meant.iter().take(4).map(|token| format!("`User-agent: {token}`")).collect();
            let each = if meant.len() > 1 {
                Text::new(", each on its own line", "، كلًّا في سطر")
            } else {
                Text::default()
            };
            finding
                .help(text!(
                    "write {lines}{each}",
                    "اكتب {lines}{each}",
                    lines = joined(&lines),
                    each
                ))
                .repair(&line.value, meant.join("\nUser-agent: "));
        }
    }
}

/// The tokens that were evidently meant.
fn meant(value: &str) -> Vec<&str> {
    let is_token = |word: &&str| {
        *word == "*" || Agent::of_value(word.as_bytes(), Dialect::Rfc) == Agent::Token(word)
    };
    let is_known = |word: &&str| *word == "*" || registry().get(word).is_some();
    let words: Vec<&str> = value
        .split([',', ';', '|', ' ', '\t', '"', '\''])
        .filter(|word| !word.is_empty())
        .collect();
    let is_list = value.contains(',') && value.split(',').all(|item| is_token(&item.trim()));
    if is_list || words.iter().all(is_known) {
        words
    } else if let Some(crawler) = misspelt_token::same_letters(value) {
        vec![&crawler.token]
    } else if let Some(token) = value.split_once('/').map(|(token, _)| token).filter(is_known) {
        vec![token]
    } else if value.contains('/')
        && let Some(crawler) = registry().identify(value)
    {
        vec![&crawler.token]
    } else {
        Vec::new()
    }
}
