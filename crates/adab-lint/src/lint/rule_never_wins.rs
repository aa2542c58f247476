//! Length decides, not order, and Allow wins ties.

use adab_i18n::{Text, text};
use adab_robots::Rule;
use foldhash::HashSet;

use super::Lint;
use crate::policy::is_blanket;
use crate::visible::quoted;
use crate::{Check, Citation, Policy, Severity, probe};

/// How many steps this may take in all.
const BUDGET: usize = 2_000_000;

/// Allowing these everywhere, so that pages can be rendered, is deliberate.
const RESOURCES: [&str; 13] = [
    ".css", ".js", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".woff", ".ttf",
    ".otf", ".eot",
];

pub(super) fn check(lint: &mut Lint<'_>) {
    let reading = lint.reading;
    let (star, mut reported, mut budget) = (reading.star(), HashSet::default(), BUDGET);
    let named = reading
        .named_policies()
        .map(|(_, _, policy)| policy)
        .filter(|policy| policy.groups != star.groups);
    for policy in [&*star].into_iter().chain(named) {
        if policy.rules.iter().all(|rule| rule.is_allow())
            || policy.rules.iter().all(|rule| !rule.is_allow())
        {
            continue;
        }
        let mut exceptions: Vec<Rule> = policy.rules.iter().filter(allows_a_kind_of_page).collect();
        let cost = 2 * policy.cost_of_check() + exceptions.len();
        for rule in policy.rules.iter() {
            let Some(left) = budget.checked_sub(cost) else { return report_unchecked(lint, rule) };
            budget = left;
            let message = defeat(policy, rule).or_else(|| leak(policy, rule, &mut exceptions));
            if let Some(message) = message
                && reported.insert(rule.line())
            {
                lint.report_value(Check::RuleNeverWins, Some(reading.line(rule.line())), message);
            }
        }
    }
}

fn report_unchecked(lint: &mut Lint<'_>, first: Rule<'_>) {
    let message = Text::new(
        "the file has too many wildcard rules to compare, so from here on a rule that loses to another is not found",
        "في الملف أنماط أكثر من أن تُقارن، فلا تُكشف من هنا فصاعدًا القاعدة التي تغلبها قاعدة أخرى",
    );
    let help =
        Text::new("replace similar rules with one pattern", "استبدل بالقواعد المتشابهة نمطًا واحدًا");
    let line = lint.reading.line(first.line());
    lint.report_value(Check::RuleNeverWins, Some(line), message)
        .severity(Severity::Note)
        .help(help);
}

fn cite(winner: Rule<'_>) -> Text {
    text!(
        "{rule} (line {number})",
        "{rule} (السطر {number})",
        rule = quoted(Citation::from(winner).rule),
        number = winner.line()
    )
}

/// Another rule wins wherever this one matches.
fn defeat(policy: &Policy, rule: Rule<'_>) -> Option<Text> {
    let opposed = |path: String| {
        policy.check(&path).rule.filter(|winner| winner.is_allow() != rule.is_allow())
    };
    let winner = probe::samples(rule).map(opposed).reduce(Option::and)??;
    // A wildcard's own examples are arbitrary, so the winner must cover them whatever fills the gaps.
    let any_filling = rule.pattern().as_str().trim_end_matches('$').replace('*', "%00");
    let is_tie = winner.pattern().specificity() == rule.pattern().specificity();
    let reason = if is_tie {
        Text::new("Allow wins a tie", "السماح يغلب عند التساوي")
    } else {
        Text::new("it is longer", "تلك أطول")
    };
    winner.pattern().matches(&any_filling).then(|| {
        text!(
            "this rule loses to {winner}: {reason}",
            "تغلب القاعدةُ {winner} هذه القاعدة، لأن {reason}",
            winner = cite(winner),
            reason
        )
    })
}

/// Such as `Allow: /*.html`.
fn allows_a_kind_of_page(rule: &Rule<'_>) -> bool {
    let (pattern, star) = (rule.written(), memchr::memchr(b'*', rule.written()));
    let by_extension = star.is_some_and(|star| pattern.get(star + 1) == Some(&b'.'));
    rule.is_allow()
        && by_extension
        && RESOURCES.iter().all(|kind| super::find(pattern, kind).is_none())
}

/// Such an exception also reaches into a folder that was closed as a whole. Each is reported once.
fn leak(policy: &Policy, rule: Rule<'_>, exceptions: &mut Vec<Rule<'_>>) -> Option<Text> {
    let folder = rule.written();
    if rule.is_allow() || is_blanket(folder) || !folder.ends_with(b"/") || folder.contains(&b'*') {
        return None;
    }
    let (place, path) = exceptions.iter().enumerate().find_map(|(place, &allow)| {
        let path = probe::overlap(rule, allow)?;
        let is_for_this_folder = allow.written().starts_with(folder);
        (!is_for_this_folder && policy.check(&path).rule == Some(allow)).then_some((place, path))
    })?;
    Some(text!(
        "{winner} overrides this rule for paths such as {path}",
        "تغلب القاعدةُ {winner} هذه القاعدة في مسارات مثل {path}",
        winner = cite(exceptions.remove(place)),
        path = quoted(path)
    ))
}
