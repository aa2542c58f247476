//! The request for robots.txt fails, which closes the site to some crawlers and hides its opt-outs from others.

use adab_i18n::{Text, text};
use adab_lint::Check;

use super::Review;
use crate::audit::evidence::{Served, told};

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    if !matches!(robots.state, Served::Failed | Served::RateLimited) {
        return;
    }
    let message = text!(
        "the request for robots.txt gets {answer}, so Google stops crawling, and Amazon's crawlers may go on without rules",
        "نتيجة طلب robots.txt: {answer}، فيتوقف Google عن الزحف، وقد تمضي زواحف Amazon بلا قواعد",
        answer = told(robots.last())
    );
    let finding = review.report(Check::ServerError, &robots.url, None, message);
    if robots.last().status.is_none() {
        finding.help(Text::new(
            "check the name, the certificate and the server; for plain HTTP, type http://",
            "تحقق من اسم النطاق والشهادة والخادم؛ وللاتصال غير المشفّر ابدأ الرابط بـ`http://`",
        ));
    }
}
