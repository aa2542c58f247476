//! What changes in effect between two files, and for whom.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use adab_bots::registry;
use adab_i18n::in_letters;
use adab_robots::{Field, Pattern, Rule};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::reading::Unchanged;
use crate::{Citation, File, Policy, overlap, probe, visible};

/// How many times a path may be compared with a wildcard rule, or a line merged, in all. Real files need far less.
const BUDGET: usize = 20_000_000;

/// How two files differ in effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Difference {
    /// Each set of crawlers for which the same things change.
    pub changes: Vec<Change>,
    /// Sitemaps that only the new file names.
    pub sitemaps_added: Vec<String>,
    /// Sitemaps that only the old file names.
    pub sitemaps_removed: Vec<String>,
    /// The files differ in too many wildcard rules for all their overlaps to be tried, so more may change than is listed.
    pub incomplete: bool,
}

impl Difference {
    /// Whether the files have the same effect.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// What changes for some crawlers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// Their tokens, the major ones first. `*` stands for every crawler that neither file nor the registry names.
    pub crawlers: Vec<String>,
    /// Never empty.
    pub effects: Vec<Effect>,
}

/// One thing that changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Effect {
    /// The verdict on some paths turns.
    Verdict {
        /// One of them.
        path: String,
        /// The new verdict.
        allowed: bool,
        /// The line of the old file that decided.
        before: Option<Citation>,
        /// The line of the new file that decides.
        after: Option<Citation>,
    },
    /// A `Crawl-delay`, usage or `License` line changes.
    Setting {
        /// The line's key.
        field: &'static str,
        /// The old values.
        before: Vec<String>,
        /// The new values.
        after: Vec<String>,
    },
}

/// Compares two files for every known crawler and every token that either names.
///
/// Where a verdict turns, a rule that differs wins in one file, and in the other no rule or one of the opposite kind.
/// Every such pair is tried on paths that stand for all that both match, so no change is missed unless the result
/// says that it is incomplete.
pub fn diff(old: &File<'_>, new: &File<'_>) -> Difference {
    let mut known: Vec<_> = registry().all().iter().filter(|crawler| !crawler.retired).collect();
    known.sort_by_key(|crawler| !crawler.major);
    let mut seen: HashSet<String> =
        known.iter().map(|crawler| crawler.token.to_ascii_lowercase()).collect();
    let budget = Budget(Cell::new(Some(BUDGET)));
    let (before, after) = (&old.rfc, &new.rfc);
    let is_directive =
        |field: Field| field.is_known() && !matches!(field, Field::UserAgent | Field::Sitemap);
    let mut unchanged = Unchanged::between(before, after, is_directive);
    let same_for_everyone = before.policy(&[]).settings() == after.policy(&[]).settings();
    let size = |token| {
        before.size_of(before.groups_naming(token)) + after.size_of(after.groups_naming(token))
    };
    let mut paid_for = HashSet::default();
    let others = (before.distinct_tokens().chain(after.distinct_tokens()).map(|(_, token)| token))
        .filter(|token| {
            seen.insert(token.to_ascii_lowercase())
                && !(same_for_everyone && unchanged.holds_for(token))
        })
        .take_while(|token| {
            !paid_for.insert((before.groups_naming(token), after.groups_naming(token)))
                || budget.spend(20 * size(token))
        });
    let subjects =
        (known.iter().map(|it| (it.token.as_str(), old.followed_by(it), new.followed_by(it))))
            .chain(
                others
                    .chain(["*"])
                    .map(|it| (it, before.followed_by_token(it), after.followed_by_token(it))),
            );

    let mut changes = Vec::<Change>::new();
    let (mut by_policies, mut by_effects) = (HashMap::default(), HashMap::default());
    for (token, before, after) in subjects {
        let place = *by_policies
            .entry((Arc::as_ptr(&before.policy), Arc::as_ptr(&after.policy)))
            .or_insert_with(|| {
                let effects = effects(&before.policy, &after.policy, &budget);
                (!effects.is_empty()).then(|| {
                    *by_effects.entry(format!("{effects:?}")).or_insert_with(|| {
                        changes.push(Change { crawlers: Vec::new(), effects });
                        changes.len() - 1
                    })
                })
            });
        if let Some(place) = place {
            changes[place].crawlers.push(token.to_owned());
        }
    }
    let [before, after] =
        [old, new].map(|file| shown(file.robots().sitemaps().into_iter().map(|entry| entry.value)));
    let only_in = |a: &BTreeSet<String>, b| a.difference(b).cloned().collect();
    Difference {
        changes,
        sitemaps_added: only_in(&after, &before),
        sitemaps_removed: only_in(&before, &after),
        incomplete: !budget.spend(0),
    }
}

/// The work that is left, or `None` once it has run out.
struct Budget(Cell<Option<usize>>);

impl Budget {
    fn give_up(&self) {
        self.0.set(None);
    }

    fn spend(&self, work: usize) -> bool {
        self.0.set(self.0.get().and_then(|left| left.checked_sub(work)));
        self.0.get().is_some()
    }
}

fn shown(values: impl IntoIterator<Item = String>) -> BTreeSet<String> {
    values.into_iter().map(|value| visible(value.as_bytes())).collect()
}

fn effects(before: &Policy, after: &Policy, budget: &Budget) -> Vec<Effect> {
    let mut effects = turned_verdicts(before, after, budget);
    for ((field, before), (_, after)) in before.settings().into_iter().zip(after.settings()) {
        let (before, after) = (shown(before), shown(after));
        if before != after {
            let (before, after) = (before.into_iter().collect(), after.into_iter().collect());
            effects.push(Effect::Setting { field: field.name(), before, after });
        }
    }
    effects
}

/// One example for each pair of deciding lines.
fn turned_verdicts(before: &Policy, after: &Policy, budget: &Budget) -> Vec<Effect> {
    if before.same_rules(after) {
        return Vec::new();
    }
    let (old, new) = (before.rule_set(), after.rule_set());
    let sides = [(lacking(after, &old), before), (lacking(before, &new), after)];
    let (mut seen, mut effects) = (HashSet::default(), Vec::new());
    let cost = 10 + before.most_wildcards_tried() + after.most_wildcards_tried();
    let mut compare = |path: String| {
        if !budget.spend(cost) {
            return;
        }
        let (was, is) = (before.check(&path), after.check(&path));
        let lines = (was.rule.map(|rule| rule.line()), is.rule.map(|rule| rule.line()));
        if was.allowed != is.allowed && seen.insert(lines) {
            effects.push(Effect::Verdict {
                path: visible(in_letters(&path).as_ref().unwrap_or(&path).as_bytes()),
                allowed: is.allowed,
                before: was.rule.map(Citation::from),
                after: is.rule.map(Citation::from),
            });
        }
    };
    // Typical paths come first, since they make the best examples.
    sides
        .iter()
        .flat_map(|(changed, _)| changed)
        .flat_map(|&rule| probe::samples(rule))
        .for_each(&mut compare);

    let Some(filler) = overlap::filler(old.iter().chain(&new).map(|(_, pattern)| pattern)) else {
        budget.give_up();
        return effects;
    };
    let no_rule = Pattern::new("/");
    let has_wildcard = |pattern: &Pattern| pattern.as_str().contains('*');
    for (changed, other) in sides {
        let rivals = |allow: bool| -> (Vec<Pattern>, Vec<Pattern>) {
            let opposed = other.rules.iter().filter(|rule| rule.is_allow() != allow);
            opposed.map(|rule| rule.pattern()).partition(has_wildcard)
        };
        let rivals = [false, true].map(rivals);
        for rule in changed.into_iter().take_while(|_| budget.spend(0)) {
            let (pattern, (wildcards, plain)) =
                (rule.pattern(), &rivals[usize::from(rule.is_allow())]);
            // Of two rules without wildcards, the longer one's own example covers their overlap.
            let plain = if has_wildcard(&pattern) { &plain[..] } else { &[] };
            for rival in [&no_rule].into_iter().chain(wildcards).chain(plain) {
                overlap::examples([&pattern, rival], filler, || budget.spend(1), &mut compare);
            }
        }
    }
    effects
}

/// The rules of a policy that are not among these.
fn lacking<'p>(policy: &'p Policy, others: &HashSet<(bool, Pattern)>) -> Vec<Rule<'p>> {
    policy
        .rules
        .iter()
        .filter(|rule| !others.contains(&(rule.is_allow(), rule.pattern())))
        .collect()
}
