//! Groups for one token are merged, so a later one overrides nothing; and some crawlers read only the first.

use std::collections::HashSet;

use adab_robots::Agent;

use super::Lint;
use crate::{Check, Severity, probe};

/// How many rules of the later groups are tried for a verdict that they change.
const MOST_RULES: usize = 50;

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    let mut seen = HashSet::new();
    for group in 0..reading.groups.len() {
        for (line, agent) in reading.agents_of(group) {
            let name = match agent {
                Agent::Star => "*",
                Agent::Token(token) if token.len() == lint.value(line).len() => token,
                _ => continue,
            };
            let groups = reading.groups_naming(name);
            if groups[0] == group || !seen.insert(name.to_ascii_lowercase()) {
                continue;
            }
            let (first, merged) = (reading.policy(&groups[..1]), reading.policy(groups));
            let later = merged.rules.iter().skip(first.rules.iter().count()).take(MOST_RULES);
            let differs = later.map(probe::sample).any(|path| {
                let allowed = merged.check(&path).allowed;
                allowed != first.check(&path).allowed
                    || allowed != reading.policy(&[group]).check(&path).allowed
            });
            let start = reading.lines_of(groups[0])[0].number;
            let (severity, consequence) = match differs {
                true => (
                    Severity::Warning,
                    "most crawlers merge them and some read only the first, with different results",
                ),
                false => (Severity::Note, "the groups are merged"),
            };
            let message = format!("`{name}` already has a group on line {start}: {consequence}");
            lint.report_value(Check::RepeatedGroup, Some(line), message).severity(severity);
        }
    }
}
