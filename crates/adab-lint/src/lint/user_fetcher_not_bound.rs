//! Operators say that the file may not, or does not, apply to fetches that a person asked for.

use adab_bots::{Kind, Obedience, registry};

use super::Lint;
use crate::Check;

pub(super) fn check(lint: &mut Lint<'_>) {
    for crawler in registry().all() {
        let habit = match (crawler.kind, crawler.obeys_robots_txt) {
            (Kind::UserFetch | Kind::Other, Some(Obedience::No)) => "does not obey",
            (Kind::UserFetch, Some(Obedience::MayNot)) => {
                "acts on a person's request, and may not obey"
            }
            _ => continue,
        };
        if let Some(line) = lint.ban_on(crawler) {
            lint.report_value(
                Check::UserFetcherNotBound,
                Some(line),
                format!("{} {habit} robots.txt", crawler.token),
            );
        }
    }
}
