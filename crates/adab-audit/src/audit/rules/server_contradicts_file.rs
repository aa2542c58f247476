//! The firewall overrides the invitation. A borrowed name is weak evidence, since a good firewall refuses impostors.

use std::collections::BTreeMap;

use adab_bots::registry;
use adab_i18n::{Text, listed, text};
use adab_lint::{Check, Severity};

use super::Review;
use crate::audit::evidence::{is_refusal, told};

const CHECK: Check = Check::ServerContradictsFile;

pub(super) fn check(review: &mut Review<'_>) {
    let (evidence, entry) = (review.evidence, &review.evidence.entry);
    if is_refusal(&entry.line) && evidence.robots.is_known() {
        let message = text!(
            "robots.txt allows this page, but adab gets {answer}; other crawlers may too",
            "يسمح robots.txt بهذه الصفحة، لكن نتيجة طلب أدب لها: {answer}؛ وقد تلقى زواحف أخرى مثل ذلك",
            answer = told(&entry.line)
        );
        review.report(CHECK, &entry.url, None, message);
    }
    let crawls = |token| registry().get(token).is_some_and(|it| it.crawls != Some(false));
    let mut by_answer: BTreeMap<&Text, Vec<&str>> = BTreeMap::new();
    for (probe, answer) in evidence.refused_probes() {
        if probe.url == entry.url && crawls(probe.token) {
            by_answer.entry(answer).or_default().push(probe.token);
        }
    }
    for (answer, tokens) in by_answer {
        let message = text!(
            "robots.txt allows {tokens}, but a request with such a name gets {answer} where adab gets the page",
            "يسمح robots.txt بدخول {tokens}، لكن أدب يحصل على الصفحة، والطلب الذي يحمل اسمًا كهذا نتيجته: {answer}",
            tokens = listed(&tokens),
            answer
        );
        review.report(CHECK, &entry.url, None, message).help(
            Text::new("a firewall that refuses only impostors is right: `adab logs` shows what the real crawler gets", "الجدار الناري الذي يرفض المنتحلين وحدهم مصيب: يبيّن الأمر `adab logs` ما يلقاه الزاحف الحقيقي"),
        );
    }
    if evidence.refused_after_probes {
        let message = Text::new(
            "the server began to refuse every request, adab's own too, so some names are untested",
            "بدأ الخادم يرفض كل الطلبات، حتى طلبات أدب، فبقيت بعض الأسماء بلا اختبار",
        );
        (review.report(CHECK, &entry.url, None, message).severity(Severity::Note)).help(Text::new(
            "look for a rate limit, or a rule that bans addresses which borrow a crawler's name",
            "ابحث عن حدّ لمعدل الطلبات، أو قاعدة تحظر العناوين التي تستعير اسم زاحف",
        ));
    }
}
