//! Groups that a CDN or a plug-in inserts merge with the owner's, and can undo them.

use adab_lint::{Check, Effect, File, Severity, diff, listed};

use super::Review;
use crate::declaration::quoted;

const CHECK: Check = Check::ServedDiffersFromSource;
const MOST_CHANGES: usize = 5;
const MANAGED: &[u8] = b"# BEGIN Cloudflare Managed";

pub(super) fn check(review: &mut Review<'_>) {
    let robots = &review.evidence.robots;
    let Some(source) = &review.audit.source else {
        let mut lines = review.file.robots().text().split(|&byte| byte == b'\n').zip(1..);
        if let Some((_, line)) = lines.find(|(text, _)| text.starts_with(MANAGED)) {
            let message = "a CDN inserts this block, and its groups merge with yours".into();
            (review.report(CHECK, &robots.url, Some(line), message).severity(Severity::Note))
                .help("give your own copy with --source, to see what the block changes");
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
                format!("{} {}", if *allowed { "opens" } else { "closes" }, quoted(path)),
            ),
            Effect::Setting { field, .. } => (None, format!("has other {field} lines")),
        };
        let message =
            format!("unlike your copy, the live file {what} for {}", listed(&change.crawlers));
        review.report(CHECK, &robots.url, line, message);
    }
    if !difference.sitemaps_removed.is_empty() {
        let lost = listed(&difference.sitemaps_removed);
        review.report(CHECK, &robots.url, None, format!("the live file does not name {lost}"));
    }
}
