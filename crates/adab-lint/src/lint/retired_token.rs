//! An opt-out under an old name rests on the operator's courtesy.

use adab_bots::registry;
use adab_i18n::text;

use super::Lint;
use crate::{Check, Via};

pub(super) fn check(lint: &mut Lint<'_>) {
    for retired in registry().all().iter().filter(|crawler| crawler.retired) {
        let Some(successor) = retired.successor.as_ref().and_then(|token| registry().get(token))
        else {
            continue;
        };
        let mut names = [&retired.token].into_iter().chain(&retired.aliases);
        let Some(line) = names.find_map(|name| lint.reading.line_naming(name)) else { continue };
        let (old, new) = (lint.file.followed_by(retired), lint.file.followed_by(successor));
        if old.policy.rules.iter().any(|rule| !rule.is_allow())
            && new.via != Via::Own
            && !new.policy.is_closed()
        {
            let message = text!(
                "{old} is retired, and its successor {new} is not named",
                "الاسم {old} متروك، والاسم الذي خلفه، وهو {new}، غير مذكور",
                old = retired.token,
                new = successor.token
            );
            lint.report_value(Check::RetiredToken, Some(line), message).help(text!(
                "add `User-agent: {new}` to this group; the old line can stay",
                "أضف `User-agent: {new}` إلى هذه المجموعة، ولا بأس ببقاء السطر القديم",
                new = successor.token
            ));
        }
    }
}
