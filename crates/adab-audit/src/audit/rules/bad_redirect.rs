//! Crawlers need follow only five HTTP redirects, and may then act as if the file were missing.

use adab_lint::Check;
use url::Url;

use super::Review;
use crate::audit::evidence::{Served, told};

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
        Served::Lost if is_loop() => "redirects in a loop".to_owned(),
        Served::Lost if last.location.is_some() => "redirects more than five times".to_owned(),
        Served::Lost => format!("redirects to nowhere that crawlers can follow ({})", told(last)),
        Served::File | Served::Missing if !path.ends_with("/robots.txt") && !has_rules => {
            format!("redirects to {}, which is not a robots.txt", last.url)
        }
        Served::File if is_page && redirects_in_markup(&robots.bytes) => {
            "redirects with a script or a meta refresh, which crawlers do not follow".to_owned()
        }
        _ => return,
    };
    let message = format!("robots.txt {what}, so crawlers may act as if there were no rules");
    review.report(Check::BadRedirect, &robots.url, None, message);
}

fn redirects_in_markup(page: &[u8]) -> bool {
    let text = String::from_utf8_lossy(page).to_ascii_lowercase().replace(['"', '\'', ' '], "");
    let scripts = ["location=", "location.href=", "location.replace(", "location.assign("];
    (text.contains("http-equiv=refresh") && text.contains("url="))
        || (text.len() < SHORT_PAGE && scripts.iter().any(|script| text.contains(script)))
}
