//! What the answer to a request for robots.txt means to each crawler, by RFC 9309 and the operators' own pages.

use adab_lint::Answer;
use serde::Serialize;

use super::evidence::{RobotsTxt, Served};

/// What some crawlers make of the answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Meaning {
    /// Who.
    pub crawlers: &'static str,
    /// What they do.
    pub effect: &'static str,
}

const OPEN: &str = "open: there are no rules";
const CLOSED_FOR_A_DAY: &str = "closed; it asks again after 24 hours";
const GOOGLE_PAUSES: &str = "closed for 12 hours; then its last good copy holds for up to 30 days";
const AMAZON_GOES_ON: &str = "open, unless it has a recent copy";
const MAY_BE_OPEN: &str = "unknown: RFC 9309 lets them read this as no rules, and some stop";

/// A wall counts by its status, since most crawlers do not recognise one.
fn as_most_see_it(robots: &RobotsTxt) -> Served {
    match (robots.state, robots.last().status) {
        (Served::Denied, Some(429)) => Served::RateLimited,
        (Served::Denied, Some(500..)) => Served::Failed,
        (state, _) => state,
    }
}

pub(super) fn meanings(robots: &RobotsTxt) -> Vec<Meaning> {
    let (google, amazon, others) = match as_most_see_it(robots) {
        Served::File => return vec![Meaning { crawlers: "all", effect: "the file is read" }],
        Served::Missing => return vec![Meaning { crawlers: "all", effect: OPEN }],
        Served::Denied | Served::Lost => (OPEN, None, MAY_BE_OPEN),
        Served::RateLimited => (GOOGLE_PAUSES, Some(AMAZON_GOES_ON), MAY_BE_OPEN),
        Served::Failed => (GOOGLE_PAUSES, Some(AMAZON_GOES_ON), "closed, as RFC 9309 requires"),
    };
    let adab = match robots.state {
        Served::Denied => "closed: the host gets no further request in that crawl",
        _ => CLOSED_FOR_A_DAY,
    };
    let all = [("Google", Some(google)), ("Amazon", amazon), ("adab", Some(adab))];
    (all.into_iter().chain([("others", Some(others))]))
        .filter_map(|(crawlers, effect)| Some(Meaning { crawlers, effect: effect? }))
        .collect()
}

/// Whether an operator's crawlers go on fetching, where there is no file to say.
pub(super) fn answer_without_rules(robots: &RobotsTxt, operator: Option<&str>) -> Answer {
    match (as_most_see_it(robots), operator) {
        (Served::File | Served::Missing, _)
        | (Served::Denied | Served::Lost, Some("Google"))
        | (Served::RateLimited | Served::Failed, Some("Amazon")) => Answer::Yes,
        (Served::RateLimited, Some("Google")) | (Served::Failed, _) => Answer::No,
        _ => Answer::Unknown,
    }
}
