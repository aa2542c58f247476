//! Google's advertising crawlers skip the `*` group.

use adab_bots::registry;

use super::Lint;
use crate::visible::listed;
use crate::{Check, Via};

pub(super) fn check(lint: &mut Lint<'_>) {
    let Some(number) = lint.file.star().shut_out_by else { return };
    let skipping = registry()
        .all()
        .iter()
        .filter(|it| it.skips_star == Some(true) && lint.file.followed_by(it).via == Via::Nothing);
    let tokens: Vec<&str> = skipping.map(|crawler| crawler.token.as_str()).collect();
    if !tokens.is_empty() {
        let message =
            format!("this rule does not hold for {}: they skip the `*` group", listed(&tokens));
        lint.report_value(Check::StarDoesNotApply, Some(lint.reading.line(number)), message);
    }
}
