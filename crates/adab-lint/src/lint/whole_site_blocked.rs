//! Often a staging file that reached production.

use adab_bots::{Role, registry};
use adab_i18n::{listed, text};

use super::Lint;
use crate::{Check, Severity};

/// Many sites shut out a regional search engine on purpose; hardly any means to lose these.
const INDISPENSABLE: [&str; 2] = ["Googlebot", "Bingbot"];

pub(super) fn check(lint: &mut Lint<'_>) {
    let severity = match lint.intent.allows(Role::Search) {
        Some(false) => return,
        Some(true) => Severity::Error,
        None => Severity::Warning,
    };
    let engines = registry().for_purpose(Role::Search).filter(|crawler| crawler.major);
    let policies =
        engines.map(|crawler| (crawler.token.as_str(), lint.file.followed_by(crawler).policy));
    let closed: Vec<_> = policies.filter(|(_, policy)| policy.is_closed()).collect();
    let Some((_, policy)) = closed
        .iter()
        .find(|(token, _)| severity == Severity::Error || INDISPENSABLE.contains(token))
    else {
        return;
    };
    let tokens: Vec<&str> = closed.iter().map(|&(token, _)| token).collect();
    let line = policy.shut_out_by.and_then(|number| lint.reading.lines.get(number as usize - 1));
    lint.report_value(
        Check::WholeSiteBlocked,
        line,
        text!(
            "{tokens} may fetch nothing on this site",
            "الموقع كله ممنوع على {tokens}",
            tokens = listed(&tokens)
        ),
    )
    .severity(severity);
}
