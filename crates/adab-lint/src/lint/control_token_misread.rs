//! `Google-Extended` and `Applebot-Extended` make no requests, and do not cover answers shown in search.

use adab_bots::{Kind, Role, registry};
use adab_i18n::{Text, text};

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
        if alone && let Some((_, number)) = followed.policy.rules.crawl_delay() {
            let message = text!(
                "{token} makes no requests, so a delay for it cuts no traffic",
                "لا تُرسَل أي طلبات باسم {token}، فلا تقلّل المهلة شيئًا من الزيارات",
                token = token.token
            );
            lint.report_value(
                Check::ControlTokenMisread,
                lint.reading.lines.get(number as usize - 1),
                message,
            )
            .help(text!(
                "remove the delay: the requests are {crawler}'s",
                "احذف المهلة، فالطلبات يرسلها {crawler}",
                crawler = crawler.token
            ));
        }
        let Some(line) = lint.ban_on(token) else { continue };
        if lint.is_shut_out(crawler) {
            continue;
        }
        let message = text!(
            "blocking {token} stops neither {crawler}'s visits nor AI answers in its search",
            "منع {token} لا يوقف زيارات {crawler} ولا إجابات الذكاء الاصطناعي في نتائج بحثه",
            token = token.token,
            crawler = crawler.token
        );
        if lint.intent.allows(Role::AiSearch) == Some(false) {
            lint.report_value(Check::ControlTokenMisread, Some(line), message);
        } else if lint.intent.is_empty() {
            lint.report_value(Check::ControlTokenMisread, Some(line), message)
                .severity(Severity::Note)
                .help(Text::new(
                    "nothing needs to change if the aim is to refuse training",
                    "لا حاجة إلى تغيير إن كان قصدك رفض التدريب",
                ));
        }
    }
}
