//! The field is outside the standard, and Google ignores it.

use adab_i18n::{Text, text};
use foldhash::HashSet;

use super::{Lint, malformed_line, squashed};
use crate::Check;
use crate::visible::quoted;

pub(super) fn check(lint: &mut Lint<'_>) {
    let mut seen = HashSet::default();
    for line in lint.reading.fields(adab_robots::Field::Unknown) {
        let key = lint.reading.text(&line.key);
        if seen.contains(key) || !malformed_line::is_other_field(lint, line) {
            continue;
        }
        seen.insert(key);
        let help = match squashed(key).as_str() {
            "cleanparam" => continue,
            "noindex" | "nofollow" | "noarchive" | "nosnippet" => Text::new(
                "use a robots meta tag or an X-Robots-Tag header",
                "استعمل وسم robots في الصفحة أو ترويسة `X-Robots-Tag`",
            ),
            "host" => Text::new("redirect to the preferred host", "أعد التوجيه إلى النطاق المفضل"),
            "requestrate" | "visittime" => Text::new(
                "use Crawl-delay where it is supported, and limit the rate at the server",
                "استعمل `Crawl-delay` مع من يدعمها، وحدّد معدل الطلبات في الخادم",
            ),
            _ => Check::UnsupportedField.advice(),
        };
        let message = text!(
            "{key} is not part of the standard, and Google and most other crawlers ignore it",
            "الحقل {key} خارج المعيار، ويتجاهله Google وأكثر الزواحف",
            key = quoted(key)
        );
        lint.report(Check::UnsupportedField, line, &line.key, message).help(help);
    }
}
