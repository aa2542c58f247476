//! Pasted block lists cost citations, listings and previews, although training has tokens of its own.

use adab_bots::{Crawler, Kind, Role, registry};
use adab_i18n::{Text, text};

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let refuses_training = match lint.intent.allows(Role::Training) {
        Some(allowed) => !allowed,
        None => {
            registry().for_purpose(Role::Training).any(|crawler| lint.ban_on(crawler).is_some())
        }
    };
    for crawler in registry().all().iter().filter(|crawler| !crawler.retired) {
        let Some(loss) = loss(crawler) else { continue };
        let wanted = lint.intent.admits(crawler);
        if !wanted.unwrap_or(refuses_training) {
            continue;
        }
        let Some(line) = lint.ban_on(crawler) else { continue };
        let stated = wanted.is_some() || lint.intent.allows(Role::Training).is_some();
        let message = text!(
            "blocking {token} costs {loss}, and is not needed to refuse training",
            "منع {token} يحرمك من {loss}، ولا يلزم لرفض التدريب",
            token = crawler.token,
            loss
        );
        let finding = lint.report_value(Check::SearchBlockedForTraining, Some(line), message);
        if !stated {
            finding.severity(Severity::Note).help(Text::new(
                "nothing needs to change if that is what you want",
                "لا حاجة إلى تغيير إن كان هذا ما تريده",
            ));
        }
    }
}

fn loss(crawler: &Crawler) -> Option<Text> {
    match crawler.kind {
        Kind::AiSearch => Some(Text::new("citations in its answers", "الاستشهاد بموقعك في إجاباته")),
        Kind::Preview => Some(Text::new("previews of shared links", "معاينة الروابط عند مشاركتها")),
        Kind::Search if crawler.control_tokens.contains_key(&Role::Training) => {
            Some(Text::new("its search listings", "الظهور في نتائج بحثه"))
        }
        _ => None,
    }
}
