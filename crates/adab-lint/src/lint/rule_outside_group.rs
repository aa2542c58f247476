//! A rule before the first `User-agent` applies to nobody.

use adab_robots::Field;

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let ungrouped = lint.reading.lines.iter().take_while(|line| line.field != Field::UserAgent);
    let rules: Vec<_> = ungrouped.filter(|line| line.field.is_rule()).collect();
    let Some(first) = rules.first() else { return };
    let message = match rules.len() {
        1 => "this rule applies to nobody: no User-agent line comes before it".to_owned(),
        count => {
            format!("these {count} rules apply to nobody: no User-agent line comes before them")
        }
    };
    let forbids = rules.iter().any(|line| {
        !line.value.is_empty() && (line.field == Field::Disallow || lint.value(line) != b"/")
    });
    let severity = if forbids { Severity::Error } else { Severity::Warning };
    lint.report(Check::RuleOutsideGroup, first, &first.span, message).severity(severity);
}
