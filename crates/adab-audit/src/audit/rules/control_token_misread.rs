//! A control token makes no requests, so a firewall rule for it refuses nothing.

use adab_bots::registry;
use adab_lint::Check;

use super::Review;

pub(super) fn check(review: &mut Review<'_>) {
    let refused = review.refused_probes();
    for probe in &refused {
        let controlled = registry().get(probe.token).and_then(|token| token.controls.first());
        // Where the crawler itself is refused too, the rule may be about the operator's name.
        let Some(crawler) = controlled.filter(|it| !refused.iter().any(|probe| probe.token == *it))
        else {
            continue;
        };
        let token = probe.token;
        let message = format!(
            "the server refuses the name {token}, which no request ever carries: {crawler} does the fetching"
        );
        (review.report(Check::ControlTokenMisread, &review.evidence.entry.url, None, message))
            .help(format!("drop the firewall rule, and disallow {token} in robots.txt"));
    }
}
