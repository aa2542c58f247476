//! Search engines render pages, and see a broken or empty one without its scripts and styles.

use std::collections::{BTreeMap, BTreeSet};

use adab_i18n::{Text, listed, text};
use adab_lint::{Check, File};
use adab_scan::LinkKind;
use url::Url;

use super::{Review, closed_by, examples, policy_of};
use crate::declaration::shown;

const RENDERERS: [&str; 3] = ["Googlebot", "Applebot", "Bingbot"];
/// Cloudflare's own scripts, which add nothing to a page and which sites close on its advice.
const NOT_CONTENT: &str = "/cdn-cgi/";

pub(super) fn check(review: &mut Review<'_>) {
    let evidence = review.evidence;
    for robots in
        [&evidence.robots].into_iter().chain(evidence.neighbours.iter().map(|it| &it.robots))
    {
        let file = File::read(&robots.bytes);
        let mut blocked: BTreeMap<u32, (Vec<&str>, BTreeSet<Url>)> = BTreeMap::new();
        for token in RENDERERS {
            let (for_pages, for_resources) =
                (policy_of(review.file, token), policy_of(&file, token));
            let resources =
                (evidence.pages().filter(|it| for_pages.check(it.url.as_str()).allowed))
                    .flat_map(|page| page.links(&[LinkKind::Script, LinkKind::Style]))
                    .filter(|url| url.origin() == robots.url.origin())
                    .filter(|url| !url.path().starts_with(NOT_CONTENT));
            for url in resources {
                let Some(line) = closed_by(&for_resources, url.as_str()) else { continue };
                let (tokens, urls) = blocked.entry(line).or_default();
                tokens.push(token);
                tokens.dedup();
                urls.insert(url);
            }
        }
        for (line, (tokens, urls)) in blocked {
            let (urls, is_home) = (Vec::from_iter(&urls), robots.url == evidence.robots.url);
            let rule = if is_home {
                Text::new("this rule", "هذه القاعدة")
            } else {
                text!("line {line} of {url}", "السطر {line} من {url}", url = shown(&robots.url))
            };
            let message = text!(
                "open pages need {urls}, which {rule} closes to {tokens}",
                "تحتاج صفحات مفتوحة إلى {urls}، وذلك مغلق أمام {tokens} بسبب {rule}",
                urls = examples(&urls),
                tokens = listed(&tokens),
                rule
            );
            review.report(Check::RenderingBlocked, urls[0], is_home.then_some(line), message);
        }
    }
}
