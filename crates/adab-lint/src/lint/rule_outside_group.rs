//! A rule before the first `User-agent` applies to nobody.

use adab_i18n::{Text, text};
use adab_robots::Field;

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let ungrouped = lint.reading.lines.iter().take_while(|line| line.field != Field::UserAgent);
    let rules: Vec<_> = ungrouped.filter(|line| line.field.is_rule()).collect();
    let Some(first) = rules.first() else { return };
    let message = match rules.len() {
        1 => Text::new(
            "this rule applies to nobody: no User-agent line comes before it",
            "لا تسري هذه القاعدة على أحد، إذ لا يسبقها سطر `User-agent`",
        ),
        count => {
            text!(
                "these {count} rules apply to nobody: no User-agent line comes before them",
                "لا تسري هذه القواعد (وعددها {count}) على أحد، إذ لا يسبقها سطر `User-agent`"
            )
        }
    };
    let forbids = rules.iter().any(|line| {
        !line.value.is_empty() && (line.field == Field::Disallow || lint.value(line) != b"/")
    });
    let severity = if forbids { Severity::Error } else { Severity::Warning };
    lint.report(Check::RuleOutsideGroup, first, &first.span, message).severity(severity);
}
