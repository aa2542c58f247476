//! The file is a web page: crawlers find no rules in it, while uptime checks stay green.

use adab_i18n::Text;

use super::Lint;
use crate::Check;

pub(super) fn check(lint: &mut Lint<'_>) {
    let Some(number) = lint.file.markup_line() else { return };
    let line = lint.reading.line(number);
    let message = if lint.reading.groups.is_empty() {
        Text::new(
            "this is markup, not a robots.txt: crawlers find no rules in it, so everything is open",
            "هذه صفحة وليست ملف robots.txt: لا تجد الزواحف فيها قواعد، فكل شيء مفتوح",
        )
    } else {
        Text::new(
            "the rules are wrapped in markup, so each crawler recovers a different part of them",
            "القواعد محاطة بوسوم، فيستخلص كل زاحف جزءًا مختلفًا منها",
        )
    };
    lint.report(Check::ServedAsHtml, line, &line.span, message);
}
