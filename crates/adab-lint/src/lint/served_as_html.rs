//! The file is a web page: crawlers find no rules in it, while uptime checks stay green.

use super::Lint;
use crate::Check;

pub(super) fn check(lint: &mut Lint<'_>) {
    let Some(number) = lint.file.markup_line() else { return };
    let line = lint.reading.line(number);
    let message = if lint.reading.groups.is_empty() {
        "this is markup, not a robots.txt: crawlers find no rules in it, so everything is open"
    } else {
        "the rules are wrapped in markup, so each crawler recovers a different part of them"
    };
    lint.report(Check::ServedAsHtml, line, &line.span, message);
}
