//! `/admin/` covers neither `/Admin/` nor `/ar/admin/`, and `/*.pdf$` misses `/a.pdf?v=2`.

use std::collections::BTreeMap;

use adab_i18n::{Text, text};
use adab_lint::{Check, File, Policy};
use url::{Position, Url};

use super::{Known, Review, closed_by, examples, search_policies};

pub(super) fn check(review: &mut Review<'_>) {
    let lower_case = review.file.robots().text().to_ascii_lowercase();
    let policies = search_policies(review.file);
    let caseless = search_policies(&File::read(&lower_case));
    let mut missed: BTreeMap<(u32, Text), Vec<&Url>> = BTreeMap::new();
    // What a sitemap lists is open on purpose.
    for (url, _) in review.known.iter().filter(|(_, how)| **how == Known::Linked) {
        let mut pairs = policies.iter().zip(&caseless);
        if let Some(miss) = pairs.find_map(|(policy, caseless)| escape(url, policy, caseless)) {
            missed.entry(miss).or_default().push(url);
        }
    }
    for ((line, how), urls) in missed {
        let message = text!(
            "this rule misses {urls}, only through {how}",
            "يفلت من هذه القاعدة {urls}، ولا سبب لذلك إلا {how}",
            urls = examples(&urls),
            how
        );
        review.report(Check::RuleMissesTarget, urls[0], Some(line), message);
    }
}

/// The line that would close the URL but for one small difference, and that difference.
fn escape(url: &Url, policy: &Policy, caseless: &Policy) -> Option<(u32, Text)> {
    let (path, whole) = (url.path(), &url[Position::BeforePath..]);
    let verdict = policy.check(whole);
    let is_meant = verdict.rule.is_some_and(|rule| rule.written() != b"/");
    if !verdict.allowed || is_meant {
        return None;
    }
    let other_slash = path.strip_suffix('/').map_or_else(|| format!("{path}/"), str::to_owned);
    let variants = [
        (caseless, Some(whole.to_ascii_lowercase()), Text::new("letter case", "اختلاف حالة الأحرف")),
        (policy, Some(path.to_owned()), Text::new("its query", "معاملات الرابط")),
        (
            policy,
            Some(other_slash).filter(|it| !it.is_empty()),
            Text::new("a trailing slash", "الشرطة المائلة في آخره"),
        ),
        (policy, without_language(whole), Text::new("a language prefix", "بادئة اللغة")),
    ];
    variants.into_iter().find_map(|(policy, path, how)| Some((closed_by(policy, &path?)?, how)))
}

/// `/ar/admin/` or `/en-GB/admin/` as `/admin/`.
fn without_language(path: &str) -> Option<String> {
    let (first, rest) = path.strip_prefix('/')?.split_once('/')?;
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|it| it.is_ascii_alphabetic());
    (first.len() <= 5 && first.split(['-', '_']).all(is_code) && !rest.is_empty())
        .then(|| format!("/{rest}"))
}
