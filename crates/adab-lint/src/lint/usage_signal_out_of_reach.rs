//! A crawler reads only its own group, and few operators promise to honour usage lines.

use adab_bots::{Role, registry};
use adab_i18n::{Text, listed, text};
use adab_robots::{Agent, Field};
use adab_signals::{Purpose, Vocabulary, is_shared_token, usage_lines};

use super::Lint;
use crate::visible::quoted;
use crate::{Check, Policy};

const CHECK: Check = Check::UsageSignalOutOfReach;

pub(super) fn check(lint: &mut Lint<'_>) {
    check_last_group(lint);
    let (reading, star) = (lint.reading, lint.file.star());
    let first_line =
        |policy: &Policy| usage_lines(&policy.rules).iter().filter_map(|it| it.line).min();
    let Some(number) = first_line(&star) else { return };
    let missed = reading.named_policies().filter(|(_, token, own)| {
        !is_shared_token(token) && !own.is_closed() && first_line(own).is_none()
    });
    let missed: Vec<&str> = missed.map(|(_, token, _)| token).collect();
    if !missed.is_empty() {
        let message = text!(
            "this line does not reach crawlers with a group of their own: {tokens}",
            "لا يصل هذا السطر إلى الزواحف التي لها مجموعات خاصة: {tokens}",
            tokens = listed(&missed)
        );
        lint.report_value(CHECK, Some(reading.line(number)), message).help(Text::new(
            "repeat the line in each group that admits a crawler",
            "كرّر السطر في كل مجموعة تسمح لزاحف بالدخول",
        ));
    }
    let mut trainers = registry().for_purpose(Role::Training);
    let refusals = lint.file.refusals(&star, Purpose::Train, "/");
    if let Some((_, refusal)) = refusals.first()
        && refusals.iter().all(|(rule, _)| rule.definition().group.is_none())
        && !trainers.any(|it| lint.is_shut_out(it))
    {
        let message = Text::new(
            "this is the only refusal of training, and few operators promise to honour it",
            "هذا هو الرفض الوحيد للتدريب، وقليل من المشغّلين يتعهد باحترامه",
        );
        lint.report_value(CHECK, Some(reading.line(refusal.line)), message).help(Text::new(
            "also block the training tokens, as `adab robots fix --block training` does",
            "امنع زواحف التدريب بأسمائها أيضًا، كما يفعل الأمر `adab robots fix --block training`",
        ));
    }
}

/// A line that is added at the end of a file joins whatever group is last.
fn check_last_group(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    let Some(last) = reading.groups.len().checked_sub(1) else { return };
    let Some((agent, _)) = reading.agents_of(last).last() else { return };
    let lines = reading.lines_of(last);
    let Some(last_rule) = lines.iter().rposition(|line| line.field.is_rule()) else { return };
    if reading.agents_of(last).any(|(_, agent)| agent == Agent::Star) {
        return;
    }
    // Right under the rules of a crawler that is let in, it may be meant for that crawler.
    let is_closed = reading.policy(&[last]).is_closed();
    let mut apart = lines[last_rule..]
        .iter()
        .skip_while(|line| !is_closed && !matches!(line.field, Field::Empty | Field::Sitemap));
    if let Some(line) = apart.find(|line| Vocabulary::of(line.field).is_some()) {
        let message = text!(
            "this line stays in the group of {agent}, and reaches no other crawler",
            "يبقى هذا السطر ضمن مجموعة {agent}، ولا يصل إلى أي زاحف آخر",
            agent = quoted(lint.value(agent))
        );
        lint.report_value(CHECK, Some(line), message).help(Text::new(
            "move it into the `*` group, and repeat it in each group that admits a crawler",
            "انقله إلى مجموعة `*`، وكرّره في كل مجموعة تسمح لزاحف بالدخول",
        ));
    }
}
