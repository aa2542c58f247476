//! Google's advertising crawlers skip the `*` group.

use adab_bots::registry;
use adab_i18n::{listed, text};

use super::Lint;
use crate::{Check, Via};

pub(super) fn check(lint: &mut Lint<'_>) {
    let Some(number) = lint.file.star().shut_out_by else { return };
    let skipping = registry()
        .all()
        .iter()
        .filter(|it| it.skips_star == Some(true) && lint.file.followed_by(it).via == Via::Nothing);
    let tokens: Vec<&str> = skipping.map(|crawler| crawler.token.as_str()).collect();
    if !tokens.is_empty() {
        let message = text!(
            "this rule does not hold for {tokens}: they skip the `*` group",
            "لا تسري هذه القاعدة على {tokens}، لأنها زواحف تتخطى مجموعة `*`",
            tokens = listed(&tokens)
        );
        lint.report_value(Check::StarDoesNotApply, Some(lint.reading.line(number)), message);
    }
}
