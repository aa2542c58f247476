//! A control token makes no requests, so a firewall rule for it refuses nothing.

use adab_bots::registry;
use adab_i18n::text;
use adab_lint::Check;

use super::Review;

pub(super) fn check(review: &mut Review<'_>) {
    let refused = review.evidence.refused_probes();
    for (probe, _) in &refused {
        let controlled = registry().get(probe.token).and_then(|token| token.controls.first());
        // Where the crawler itself is refused too, the rule may be about the operator's name.
        let Some(crawler) =
            controlled.filter(|it| !refused.iter().any(|(probe, _)| probe.token == *it))
        else {
            continue;
        };
        let token = probe.token;
        let message = text!(
            "the server refuses the name {token}, which no request ever carries: {crawler} does the fetching",
            "يرفض الخادم الاسم {token}، ولا يحمله أي طلب، فالذي يجلب الصفحات هو {crawler}"
        );
        (review.report(Check::ControlTokenMisread, &review.evidence.entry.url, None, message))
            .help(text!(
                "drop the firewall rule, and disallow {token} in robots.txt",
                "احذف قاعدة الجدار الناري، وامنع {token} في robots.txt"
            ));
    }
}
