//! Pages go undiscovered, or are advertised and forbidden at once.

use std::net::Ipv4Addr;

use adab_i18n::{Text, text};
use adab_robots::Field;

use super::{Lint, starts_with};
use crate::Check;

pub(super) fn check(lint: &mut Lint<'_>) {
    let star = lint.file.star();
    for line in lint.reading.fields(Field::Sitemap) {
        let url = String::from_utf8_lossy(lint.value(line));
        let rest = ["https://", "http://"]
            .iter()
            .find(|it| starts_with(url.as_bytes(), it))
            .map(|it| &url[it.len()..]);
        let host = rest
            .and_then(|rest| rest.split(['/', ':', '?']).next())
            .unwrap_or_default()
            .to_ascii_lowercase();
        let message = if url.is_empty() {
            Text::new("this line names no sitemap", "هذا السطر لا يذكر أي خريطة موقع")
        } else if host.is_empty() {
            Text::new(
                "a sitemap needs an absolute URL, starting with https:// or http://",
                "تحتاج خريطة الموقع إلى رابط كامل يبدأ بـ`https://` أو `http://`",
            )
        } else if is_for_development(&host) {
            Text::new("the sitemap is on a development host", "خريطة الموقع على مضيف تطوير")
        } else if let Some(rule) =
            star.check(&url).rule.filter(|rule| !rule.is_allow() && star.shut_out_by.is_none())
        {
            text!(
                "line {line} disallows this sitemap",
                "السطر {line} يمنع جلب خريطة الموقع هذه",
                line = rule.line()
            )
        } else {
            continue;
        };
        lint.report_value(Check::BadSitemap, Some(line), message);
    }
}

fn is_for_development(host: &str) -> bool {
    let (first, last) = (host.split(['.', '-']).next(), host.rsplit('.').next());
    matches!(first, Some("staging" | "stage" | "preprod" | "uat" | "["))
        || (first == Some("dev") && host.split('.').count() > 2)
        || matches!(last, Some("localhost" | "local" | "internal" | "test"))
        || host.parse().is_ok_and(|address: Ipv4Addr| {
            address.is_loopback() || address.is_private() || address.is_unspecified()
        })
}
