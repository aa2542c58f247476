//! An empty rule forbids nothing, and its group also lifts the `*` rules. Used to admit a crawler, it is correct.

use std::collections::HashSet;

use adab_bots::registry;
use adab_robots::Field;

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    let mut seen = HashSet::new();
    for (group, _, token) in reading.tokens() {
        let crawler = registry().get(token);
        let severity = match crawler.and_then(|crawler| lint.intent.admits(crawler)) {
            Some(true) => continue,
            Some(false) => Severity::Error,
            None => Severity::Note,
        };
        if !seen.insert((group, severity == Severity::Error)) {
            continue;
        }
        let empty = reading
            .lines_of(group)
            .iter()
            .find(|line| line.field == Field::Disallow && line.value.is_empty());
        if let Some(line) = empty
            .filter(|_| reading.policy(reading.groups_naming(token)).rules.iter().next().is_none())
        {
            let message =
                format!("an empty Disallow forbids nothing, so {token} may fetch everything");
            lint.report(Check::EmptyDisallow, line, &line.key, message).severity(severity);
        }
    }
}
