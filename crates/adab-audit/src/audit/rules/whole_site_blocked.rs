//! A `noindex` on the front page is often a staging setting that reached production.

use adab_bots::{Role, registry};
use adab_i18n::{Text, listed, text};
use adab_lint::Check;
use adab_policy::Purpose;
use adab_policy::signals::Directives;

use super::Review;
use crate::audit::uses::{disagreement, statements_on};

pub(super) fn check(review: &mut Review<'_>) {
    let (evidence, entry) = (review.evidence, &review.evidence.entry);
    // Against a stated wish or another signal, it is reported as a conflict.
    if entry.url.path() != "/"
        || review.audit.intent.allows(Role::Search).is_some()
        || disagreement(&statements_on(entry, review.file, evidence), Purpose::Search).is_some()
    {
        return;
    }
    let engines = registry().for_purpose(Role::Search).filter(|crawler| crawler.major);
    let is_refused =
        |token: &&str| Directives::read(&entry.line.signals, token, evidence.time).noindex;
    let tokens: Vec<&str> =
        engines.map(|crawler| crawler.token.as_str()).filter(is_refused).collect();
    if tokens.is_empty() {
        return;
    }
    let message = text!(
        "the front page says `noindex` to {tokens}, which keeps it out of search",
        "في الصفحة الرئيسية إشارة `noindex` موجّهة إلى {tokens}، فلا تظهر في البحث",
        tokens = listed(&tokens)
    );
    review.report(Check::WholeSiteBlocked, &entry.url, None, message).help(Text::new(
        "remove the header or the tag if the site is public; if it is meant, audit with `--block search`",
        "احذف الترويسة أو الوسم إن كان الموقع عامًا، وإن كان ذلك مقصودًا فافحص مع `--block search`",
    ));
}
