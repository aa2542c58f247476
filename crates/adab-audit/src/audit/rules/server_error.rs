//! The request for robots.txt fails, which closes the site to some crawlers and hides its opt-outs from others.

use adab_lint::Check;

use super::Review;
use crate::audit::evidence::{Served, told};

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    if !matches!(robots.state, Served::Failed | Served::RateLimited) {
        return;
    }
    let message = format!(
        "the request for robots.txt gets {}, so Google stops crawling, and Amazon's crawlers may go on without rules",
        told(robots.last())
    );
    let finding = review.report(Check::ServerError, &robots.url, None, message);
    if robots.last().status.is_none() {
        finding
            .help("check the name, the certificate and the server; for plain HTTP, type http://");
    }
}
