//! Owners expect a refusal of robots.txt to keep crawlers out. To Google it means that there are no rules.

use adab_i18n::text;
use adab_lint::{Check, Severity};

use super::Review;
use crate::audit::evidence::{Served, told};

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    if robots.state == Served::Denied {
        let message = text!(
            "robots.txt is answered with {answer}, so no crawler treated this way sees your rules",
            "نتيجة طلب robots.txt: {answer}، فلا يرى قواعدك أي زاحف يُعامَل هكذا",
            answer = told(robots.last())
        );
        review.report(Check::AccessDenied, &robots.url, None, message);
    }
    for (probe, answer) in
        review.evidence.refused_probes().into_iter().filter(|(it, _)| it.url == robots.url)
    {
        let message = text!(
            "a request for robots.txt that names {token} gets {answer}, so that crawler may never see its ban",
            "نتيجة طلب robots.txt باسم {token}: {answer}، فقد لا يرى ذلك الزاحف أنه ممنوع",
            token = probe.token,
            answer
        );
        // The firewall may only have recognised an impostor.
        review.report(Check::AccessDenied, &robots.url, None, message).severity(Severity::Warning);
    }
}
