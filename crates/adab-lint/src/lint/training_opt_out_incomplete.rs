//! Each operator reads its own token, and new ones keep appearing.

use adab_bots::{Obedience, Role, registry};
use adab_i18n::{Text, listed, text};
use adab_signals::{Purpose, shared_tokens};

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let trainers = || registry().for_purpose(Role::Training).filter(|crawler| crawler.major);
    // Not every operator reads the shared token yet, so its group leaves their own tokens open.
    let shared = shared_tokens().filter(|&(token, purpose)| {
        let policy = lint.reading.policy(lint.reading.groups_naming(token));
        purpose == Purpose::Train && policy.shut_out_by.is_some()
    });
    let ban = trainers()
        .filter_map(|crawler| lint.ban_on(crawler))
        .chain(shared.filter_map(|(token, _)| lint.reading.line_naming(token)))
        .min_by_key(|line| line.number);
    let stated = match lint.intent.allows(Role::Training) {
        Some(false) => true,
        None if ban.is_some() => false,
        _ => return,
    };
    let obeying = trainers().filter(|crawler| crawler.obeys_robots_txt != Some(Obedience::No));
    let open: Vec<&str> = obeying
        .filter(|crawler| !lint.is_shut_out(crawler))
        .map(|crawler| crawler.token.as_str())
        .collect();
    if open.is_empty() {
        return;
    }
    let finding = lint.report_value(
        Check::TrainingOptOutIncomplete,
        ban,
        text!(
            "training is still open to {tokens}",
            "ما زال التدريب مفتوحًا أمام {tokens}",
            tokens = listed(&open)
        ),
    );
    if !stated {
        finding.severity(Severity::Note).help(Text::new(
            "nothing needs to change if only some operators are refused",
            "لا حاجة إلى تغيير إن كنت ترفض بعض المشغّلين دون غيرهم",
        ));
    }
}
