//! Groups that a CDN or a plug-in inserts merge with the owner's, and can undo them.

use adab_i18n::{Text, listed, text};
use adab_lint::{Check, Effect, File, Severity, diff};

use super::Review;
use crate::declaration::{quoted, shown};

const CHECK: Check = Check::ServedDiffersFromSource;
const MOST_CHANGES: usize = 5;
const MANAGED: &[u8] = b"# BEGIN Cloudflare Managed";

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    let Some(source) = &review.audit.source else {
        let mut lines = review.file.robots().text().split(|&byte| byte == b'\n').zip(1..);
        if let Some((_, line)) = lines.find(|(text, _)| text.starts_with(MANAGED)) {
            let message = Text::new(
                "a CDN inserts this block, and its groups merge with yours",
                "تُدرج شبكة توزيع المحتوى هذه الكتلة، وتُدمج مجموعاتها مع مجموعاتك",
            );
            (review.report(CHECK, &robots.url, Some(line), message).severity(Severity::Note)).help(
                Text::new(
                    "give your own copy with --source, to see what the block changes",
                    "مرّر نسختك بالخيار `--source` لترى ما تغيّره الكتلة",
                ),
            );
        }
        return;
    };
    if !robots.is_known() {
        return;
    }
    let difference = diff(&File::read(source), review.file);
    for change in difference.changes.iter().take(MOST_CHANGES) {
        let (line, what) = match &change.effects[0] {
            Effect::Verdict { path, allowed, after, .. } => (
                after.as_ref().map(|by| by.line),
                match allowed {
                    true => text!("opens {path}", "يفتح {path}", path = quoted(path)),
                    false => text!("closes {path}", "يغلق {path}", path = quoted(path)),
                },
            ),
            // It only ever follows a verdict.
            Effect::MorePaths { .. } => continue,
            Effect::Setting { field, .. } => {
                (None, text!("has other {field} lines", "يحمل أسطر `{field}` أخرى"))
            }
        };
        let message = text!(
            "unlike your copy, the live file {what} for {tokens}",
            "الملف المنشور، بخلاف نسختك، {what} بحق {tokens}",
            tokens = listed(&change.crawlers),
            what
        );
        review.report(CHECK, &robots.url, line, message);
    }
    if difference.incomplete {
        let message = Text::new(
            "the live file and your copy differ in too many wildcard rules for every change to be found",
            "يختلف الملف المنشور عن نسختك في أنماط أكثر من أن تُحصر آثارها كلها",
        );
        review.report(CHECK, &robots.url, None, message);
    }
    if !difference.sitemaps_removed.is_empty() {
        let lost = listed(&difference.sitemaps_removed.iter().map(shown).collect::<Vec<_>>());
        review.report(
            CHECK,
            &robots.url,
            None,
            text!("the live file does not name {lost}", "لا يذكر الملف المنشور {lost}", lost),
        );
    }
}
