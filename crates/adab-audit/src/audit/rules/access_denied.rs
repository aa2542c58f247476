//! Owners expect a refusal of robots.txt to keep crawlers out. To Google it means that there are no rules.

use adab_lint::{Check, Severity};

use super::Review;
use crate::audit::evidence::{Served, told};

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    if robots.state == Served::Denied {
        let message = format!(
            "robots.txt is answered with {}, so no crawler treated this way sees your rules",
            told(robots.last())
        );
        review.report(Check::AccessDenied, &robots.url, None, message);
    }
    for probe in review.refused_probes().iter().filter(|it| it.line.url == robots.url.as_str()) {
        let message = format!(
            "a request for robots.txt that names {} gets {}, so that crawler may never see its ban",
            probe.token,
            told(&probe.line)
        );
        // The firewall may only have recognised an impostor.
        review.report(Check::AccessDenied, &robots.url, None, message).severity(Severity::Warning);
    }
}
