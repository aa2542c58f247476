//! Operators say that the file may not, or does not, apply to fetches that a person asked for.

use adab_bots::{Kind, Obedience, registry};
use adab_i18n::{Text, text};

use super::Lint;
use crate::Check;

pub(super) fn check(lint: &mut Lint<'_>) {
    for crawler in registry().all() {
        let habit = match (crawler.kind, crawler.obeys_robots_txt) {
            (Kind::UserFetch | Kind::Other, Some(Obedience::No)) => {
                Text::new("does not obey", "لا يلتزم")
            }
            (Kind::UserFetch, Some(Obedience::MayNot)) => Text::new(
                "acts on a person's request, and may not obey",
                "يعمل بطلب من شخص، وقد لا يلتزم",
            ),
            _ => continue,
        };
        if let Some(line) = lint.ban_on(crawler) {
            lint.report_value(
                Check::UserFetcherNotBound,
                Some(line),
                text!(
                    "{token} {habit} robots.txt",
                    "الزاحف {token} {habit} بملف robots.txt",
                    token = crawler.token,
                    habit
                ),
            );
        }
    }
}
