//! An empty rule forbids nothing, and its group also lifts the `*` rules. Used to admit a crawler, it is correct.

use adab_bots::registry;
use adab_i18n::text;
use adab_robots::{Agent, Field};

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    for (_, _, policy) in
        reading.named_policies().filter(|(_, _, policy)| policy.rules.iter().next().is_none())
    {
        let mut lines = policy.groups.iter().flat_map(|&group| reading.lines_of(group));
        let Some(line) = lines.find(|line| line.field == Field::Disallow && line.value.is_empty())
        else {
            continue;
        };
        let concerned = reading.agents_of(policy.groups[0]).filter_map(|(_, agent)| {
            let Agent::Token(token) = agent else { return None };
            let wanted = registry().get(token).and_then(|crawler| lint.intent.admits(crawler));
            (wanted != Some(true) && reading.groups_naming(token) == policy.groups)
                .then_some((wanted.is_none(), token))
        });
        if let Some((unstated, token)) = concerned.min_by_key(|&(unstated, _)| unstated) {
            let message = text!(
                "an empty Disallow forbids nothing, so {token} may fetch everything",
                "سطر `Disallow` الفارغ لا يمنع شيئًا، فيستطيع {token} جلب كل شيء"
            );
            let severity = if unstated { Severity::Note } else { Severity::Error };
            lint.report(Check::EmptyDisallow, line, &line.key, message).severity(severity);
        }
    }
}
