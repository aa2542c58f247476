//! A crawler reads only its own group, and few operators promise to honour usage lines.

use adab_bots::{Purpose as Role, registry};
use adab_signals::{Purpose, is_shared_token, usage_lines};

use super::Lint;
use crate::visible::listed;
use crate::{Check, Policy};

const CHECK: Check = Check::UsageSignalOutOfReach;

pub(super) fn check(lint: &mut Lint<'_>) {
    let (reading, star) = (lint.reading, lint.file.star());
    let first_line =
        |policy: &Policy| usage_lines(&policy.rules).iter().filter_map(|it| it.line).min();
    let Some(number) = first_line(&star) else { return };
    let missed = reading.named_policies().filter(|(_, token, own)| {
        !is_shared_token(token) && !own.is_closed() && first_line(own).is_none()
    });
    let missed: Vec<&str> = missed.map(|(_, token, _)| token).collect();
    if !missed.is_empty() {
        let message = format!(
            "this line does not reach crawlers with a group of their own: {}",
            listed(&missed)
        );
        lint.report_value(CHECK, Some(reading.line(number)), message)
            .help("repeat the line in each group that admits a crawler");
    }
    let mut trainers = registry().for_purpose(Role::Training);
    let refusals = lint.file.refusals(&star, Purpose::Train, "/");
    if let Some((_, refusal)) = refusals.first()
        && refusals.iter().all(|(rule, _)| rule.definition().group.is_none())
        && !trainers.any(|it| lint.is_shut_out(it))
    {
        let message =
            "this is the only refusal of training, and few operators promise to honour it";
        lint.report_value(CHECK, Some(reading.line(refusal.line)), message)
            .help("also block the training tokens, as `adab robots fix --block training` does");
    }
}
