//! `Google-Extended` and `Applebot-Extended` make no requests, and do not cover answers shown in search.

use adab_bots::{Kind, Purpose as Role, registry};

use super::Lint;
use crate::{Check, Severity, Via};

pub(super) fn check(lint: &mut Lint<'_>) {
    for token in
        registry().for_purpose(Role::Training).filter(|crawler| crawler.kind == Kind::ControlToken)
    {
        let Some(crawler) = token.controls.first().and_then(|name| registry().get(name)) else {
            continue;
        };
        let followed = lint.file.followed_by(token);
        let alone =
            followed.via == Via::Own
                && followed.policy.groups.iter().all(|&it| {
                    lint.file.reading(followed.policy.dialect).groups[it].agents.len() == 1
                });
        if let Some((_, number)) = followed.policy.rules.crawl_delay().filter(|_| alone) {
            let message =
                format!("{} makes no requests, so a delay for it cuts no traffic", token.token);
            lint.report_value(
                Check::ControlTokenMisread,
                lint.reading.lines.get(number as usize - 1),
                message,
            )
            .help(format!("remove the delay: the requests are {}'s", crawler.token));
        }
        let Some(line) = lint.ban_on(token).filter(|_| !lint.is_shut_out(crawler)) else {
            continue;
        };
        let message = format!(
            "blocking {} stops neither {}'s visits nor AI answers in its search",
            token.token, crawler.token
        );
        if lint.intent.allows(Role::AiSearch) == Some(false) {
            lint.report_value(Check::ControlTokenMisread, Some(line), message);
        } else if lint.intent.is_empty() {
            lint.report_value(Check::ControlTokenMisread, Some(line), message)
                .severity(Severity::Note)
                .help("nothing needs to change if the aim is to refuse training");
        }
    }
}
