//! Only a rule ends a list of agents, so a group without one takes on the next group's rules.

use adab_i18n::text;
use adab_robots::{Agent, Field, Line};

use super::Lint;
use crate::visible::quoted;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    let is_blank = |line: &Line| reading.text(&line.span).trim_ascii().is_empty();
    let is_setting =
        |line: &Line| line.field.is_known() || super::malformed_line::is_other_field(lint, line);
    let mut found = Vec::new();
    for (number, group) in reading
        .groups
        .iter()
        .enumerate()
        .filter(|(_, group)| group.has_rule && group.agents.len() > 1)
    {
        let Some(&last) = group.agents.last() else { continue };
        // In a file with a blank line after every line, or in a long list, a blank line separates nothing.
        let blanks_separate = !reading.lines.get(last + 1).is_some_and(is_blank);
        let forbids = reading
            .lines_of(number)
            .iter()
            .any(|line| line.field == Field::Disallow && !line.value.is_empty());
        for (place, pair) in group.agents.windows(2).enumerate() {
            let (line, next, between) = (
                &reading.lines[pair[0]],
                &reading.lines[pair[1]],
                &reading.lines[pair[0] + 1..pair[1]],
            );
            let has_setting = between.iter().any(is_setting);
            if reading.agent(line) == reading.agent(next)
                || !(has_setting || (blanks_separate && between.iter().any(is_blank)))
            {
                continue;
            }
            let alone =
                group.agents.len() == 2 || (place == 0 && reading.agent(line) == Agent::Star);
            let severity =
                if forbids && (has_setting || alone) { Severity::Error } else { Severity::Warning };
            found.push((line, next, severity));
            if !has_setting {
                break;
            }
        }
    }
    for (line, next, severity) in found {
        let message = text!(
            "{agent} has no rule of its own, so it shares the rules of {next} (line {number})",
            "لا قواعد تخص {agent}، فيأخذ قواعد {next} (السطر {number})",
            agent = quoted(lint.value(line)),
            number = next.number,
            next = quoted(lint.value(next))
        );
        lint.report_value(Check::GroupsRunTogether, Some(line), message).severity(severity);
    }
}
