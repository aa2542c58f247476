//! Groups for one token are merged, so a later one overrides nothing; and some crawlers read only the first.

use adab_i18n::{Text, text};
use adab_robots::Agent;

use super::Lint;
use crate::{Check, Policy, Severity, probe};

/// How many rules of the later groups are tried for a verdict that they change.
const MOST_RULES: usize = 50;

pub(super) fn check(lint: &mut Lint<'_>) {
    let (reading, star) = (lint.reading, lint.file.star());
    let named = reading.named_policies().map(|(_, token, policy)| (token, policy));
    for (name, merged) in [("*", &*star)].into_iter().chain(named) {
        let [first, second, ..] = merged.groups[..] else { continue };
        // `Foo Bar` and `Foo Baz` are both read as `Foo`, which is another mistake.
        let mut whole = reading
            .agents_of(second)
            .filter(|(line, agent)| *agent != Agent::Nobody && line.value.len() == name.len());
        let Some((line, _)) =
            whole.find(|(line, _)| lint.value(line).eq_ignore_ascii_case(name.as_bytes()))
        else {
            continue;
        };
        let (severity, consequence) = if differ(
            &reading.policy(&[first]),
            &reading.policy(&[second]),
            merged,
        ) {
            (
                Severity::Warning,
                Text::new(
                    "most crawlers merge them and some read only the first, with different results",
                    "أكثر الزواحف تدمجهما وبعضها يقرأ الأولى وحدها، فتختلف النتائج",
                ),
            )
        } else {
            (Severity::Note, Text::new("the groups are merged", "تُدمج المجموعتان"))
        };
        let message = text!(
            "`{name}` already has a group on line {number}: {consequence}",
            "للاسم `{name}` مجموعة سابقة في السطر {number}: {consequence}",
            number = reading.lines_of(first)[0].number,
            consequence
        );
        lint.report_value(Check::RepeatedGroup, Some(line), message).severity(severity);
    }
}

/// Whether the later groups change a verdict of the first, or the first overrules the second.
fn differ(first: &Policy, second: &Policy, merged: &Policy) -> bool {
    let later = merged.rules.iter().skip(first.rules.iter().count()).take(MOST_RULES);
    later.map(probe::sample).any(|path| {
        let (allowed, alone) = (merged.check(&path).allowed, second.check(&path));
        allowed != first.check(&path).allowed || (alone.rule.is_some() && allowed != alone.allowed)
    })
}
