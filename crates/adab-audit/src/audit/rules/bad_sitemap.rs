//! Pages go undiscovered, or are advertised and forbidden at once.

use std::collections::BTreeMap;

use adab_crawl::Rule;
use adab_i18n::{Text, text};
use adab_lint::Check;
use adab_policy::host_of;
use url::Url;

use super::{Known, Review, closed_by, examples, note, policy_of};
use crate::audit::evidence::told;
use crate::declaration::shown;

pub(super) fn check(review: &mut Review<'_>) {
    let evidence = review.evidence;
    // Lint cannot know that a development host is the very site that is being audited.
    let star = review.file.star();
    let is_at_home = |value: &str| {
        Url::parse(value).is_ok_and(|url| host_of(&url) == host_of(&evidence.robots.url))
            && (star.check(value).allowed || star.is_closed())
    };
    for named in review.file.robots().sitemaps().iter().filter(|it| is_at_home(&it.value)) {
        review.findings.retain(|it| (it.check, it.line) != (Check::BadSitemap, Some(named.line)));
    }

    for sitemap in evidence.sitemaps.iter().filter(|sitemap| sitemap.named_on.is_some()) {
        let was_asked = sitemap.line.sent_at.is_some() || sitemap.line.rule == Rule::Redirects;
        let fault = match &sitemap.content {
            Some(Err(error)) => text!("cannot be read: {error}", "تتعذّر قراءتها: `{error}`"),
            None if was_asked => {
                text!("does not load: {answer}", "لا تُحمَّل: {answer}", answer = told(&sitemap.line))
            }
            _ => continue,
        };
        let message = text!(
            "the sitemap {url} {fault}",
            "خريطة الموقع {url} {fault}",
            url = shown(&sitemap.url),
            fault
        );
        review.report(Check::BadSitemap, &sitemap.url, sitemap.named_on, message);
    }

    let mut closed = BTreeMap::new();
    let engines = ["Googlebot", "Bingbot"].map(|token| policy_of(review.file, token));
    for (url, _) in review.known.iter().filter(|(_, how)| **how == Known::Listed) {
        // A site that is closed altogether has a finding of its own.
        for policy in engines.iter().filter(|policy| !policy.is_closed()) {
            closed_by(policy, url.as_str()).inspect(|&line| note(&mut closed, line, url));
        }
    }
    for (line, urls) in closed {
        let message = text!(
            "a sitemap lists {urls}, which this rule disallows",
            "تذكر خريطة الموقع {urls}، وهذه القاعدة تمنع ذلك",
            urls = examples(&urls)
        );
        (review.report(Check::BadSitemap, urls[0], Some(line), message)).help(Text::new(
            "take the pages out of the sitemap, or allow them",
            "احذف تلك الصفحات من خريطة الموقع، أو اسمح بها",
        ));
    }
}
