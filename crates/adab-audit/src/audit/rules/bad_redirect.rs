//! Crawlers need follow only five HTTP redirects, and may then act as if the file were missing.

use adab_i18n::{Text, text};
use adab_lint::Check;
use url::Url;

use super::Review;
use crate::audit::evidence::{Served, told};
use crate::declaration::shown;

/// A page that only redirects is shorter than this. An application's shell may mention `location` too.
const SHORT_PAGE: usize = 2048;

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    let (hops, last) = (&robots.hops, robots.last());
    let is_page = review.file.markup_line().is_some();
    let path = Url::parse(&last.url).map(|url| url.path().to_owned()).unwrap_or_default();
    let has_rules =
        !is_page && !adab_robots::recognised_lines(&robots.bytes).trim_ascii().is_empty();
    let is_loop = || {
        let target = last.location.as_ref().map(Url::as_str);
        hops.iter().any(|hop| Some(&*hop.url) == target)
    };
    let what = match robots.state {
        Served::Lost if is_loop() => Text::new("redirects in a loop", "يُحوَّل في حلقة لا تنتهي"),
        Served::Lost if last.location.is_some() => {
            Text::new("redirects more than five times", "يُحوَّل أكثر من خمس مرات")
        }
        Served::Lost => text!(
            "redirects to nowhere that crawlers can follow ({answer})",
            "يُحوَّل إلى وجهة لا تستطيع الزواحف بلوغها ({answer})",
            answer = told(last)
        ),
        Served::File | Served::Missing if !path.ends_with("/robots.txt") && !has_rules => {
            text!(
                "redirects to {url}, which is not a robots.txt",
                "يُحوَّل إلى {url}، وليس ذلك ملف robots.txt",
                url = shown(&last.url)
            )
        }
        Served::File if is_page && redirects_in_markup(&robots.bytes) => Text::new(
            "redirects with a script or a meta refresh, which crawlers do not follow",
            "يُحوَّل بنص برمجي أو بوسم تحديث، والزواحف لا تتبعهما",
        ),
        _ => return,
    };
    let message = text!(
        "robots.txt {what}, so crawlers may act as if there were no rules",
        "طلب robots.txt {what}، فقد تتصرف الزواحف كأن لا قواعد",
        what
    );
    review.report(Check::BadRedirect, &robots.url, None, message);
}

fn redirects_in_markup(page: &[u8]) -> bool {
    let text = String::from_utf8_lossy(page).to_ascii_lowercase().replace(['"', '\'', ' '], "");
    let scripts = ["location=", "location.href=", "location.replace(", "location.assign("];
    (text.contains("http-equiv=refresh") && text.contains("url="))
        || (text.len() < SHORT_PAGE && scripts.iter().any(|script| text.contains(script)))
}
