//! A token that stands for a use is compared whole, and needs a group of its own.

use adab_i18n::text;
use adab_robots::{Agent, Field};
use adab_signals::{is_shared_token, shared_tokens};

use super::{Lint, squashed};
use crate::visible::quoted;
use crate::{Check, Severity, noun};

pub(super) fn check_spelling(lint: &mut Lint<'_>) {
    for (token, purpose) in shared_tokens() {
        let letters = squashed(token.as_bytes());
        for line in lint.reading.fields(Field::UserAgent) {
            let written = lint.value(line);
            if matches!(lint.reading.agent(line), Agent::Token(it) if is_shared_token(it))
                || written.len().abs_diff(token.len()) > 8
                || strsim::osa_distance(&squashed(written), &letters) > 3
            {
                continue;
            }
            let message = text!(
                "{written} is not `{token}`, so it does not refuse {purpose}",
                "القيمة {written} تخالف `{token}`، فلا ترفض {purpose}",
                written = quoted(written),
                purpose = noun(purpose)
            );
            lint.report_value(Check::MisspeltToken, Some(line), message)
                .severity(Severity::Error)
                .help(text!("write `{token}`", "اكتب `{token}`"))
                .repair(&line.value, token);
        }
    }
}

pub(super) fn check_stacking(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    for (token, purpose) in shared_tokens() {
        for &group in reading.groups_naming(token) {
            let (shared, crawlers): (Vec<_>, Vec<_>) = reading
                .agents_of(group)
                .partition(|(_, agent)| matches!(agent, Agent::Token(it) if is_shared_token(it)));
            let (Some((line, _)), Some((crawler, _))) = (shared.first(), crawlers.first()) else {
                continue;
            };
            let message = text!(
                "`{token}` shares its rules with {other} (line {number}), so they decide both {purpose} for every crawler and what that one may fetch",
                "يشترك `{token}` في قواعده مع {other} (السطر {number})، فتحكم هذه القواعد {purpose} لكل الزواحف، وما يجلبه ذلك الزاحف أيضًا",
                other = quoted(lint.value(crawler)),
                number = crawler.number,
                purpose = noun(purpose)
            );
            lint.report_value(Check::GroupsRunTogether, Some(line), message)
                .severity(Severity::Warning)
                .help(text!(
                    "give `{token}` a group of its own",
                    "اجعل للاسم `{token}` مجموعة مستقلة"
                ));
        }
    }
}
