//! A named group replaces `*`, so welcoming a crawler by name opens the basket and account pages to it.

use adab_bots::registry;
use adab_i18n::{Text, text};
use adab_signals::is_shared_token;

use super::Lint;
use crate::policy::is_blanket;
use crate::visible::quoted;
use crate::{Check, probe};

/// How many checks of a path this may cost in all.
const BUDGET: usize = 50_000;

pub(super) fn check(lint: &mut Lint<'_>) {
    let (reading, star) = (lint.reading, lint.file.star());
    let most = (BUDGET / reading.groups.len().max(1)).clamp(5, 500);
    for (line, token, own) in reading.named_policies() {
        let crawler = registry().get(token);
        let never_followed_star = is_shared_token(token)
            || crawler.is_some_and(|it| it.skips_star == Some(true) || it.crawls == Some(false));
        if (never_followed_star && reading.groups[own.groups[0]].agents.len() == 1)
            || own.groups == star.groups
            || own.is_closed()
        {
            continue;
        }
        // Admitting a few crawlers to a site that is closed to the rest is deliberate.
        let dropped =
            star.rules_not_in(own).filter(|rule| !rule.is_allow() && !is_blanket(rule.written()));
        let samples = dropped.take(most).map(|rule| (rule, probe::sample(rule)));
        // A path that the group allows in so many words is deliberate too.
        let is_open = |path: &str| {
            own.check(path).rule.is_none_or(|rule| rule.is_allow() && is_blanket(rule.written()))
        };
        let mut opened = samples.filter(|(_, path)| is_open(path) && !star.check(path).allowed);
        let Some((rule, _)) = opened.next() else { continue };
        let more = if opened.next().is_some() {
            Text::new(" and more", " وغيره")
        } else {
            Text::default()
        };
        let message = text!(
            "{token} has a group of its own, so it may fetch {path} (line {number}){more}, which `*` may not",
            "للزاحف {token} مجموعة خاصة، فيستطيع جلب {path} (السطر {number}){more}، وذلك ممنوع على مجموعة `*`",
            path = quoted(rule.written()),
            number = rule.line(),
            more
        );
        lint.report_value(Check::NamedGroupDropsRules, Some(line), message);
    }
}
