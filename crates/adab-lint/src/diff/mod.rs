//! What changes in effect between two files, and for whom.

mod overlap;
mod verdicts;

use std::collections::BTreeSet;
use std::sync::Arc;

use adab_bots::registry;
use adab_robots::Field;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use self::verdicts::{Budget, turned_verdicts};
use crate::reading::Unchanged;
use crate::{Citation, File, Policy, visible};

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
    /// These rules, each of which only one file has, turn the verdict on more paths than are listed.
    MorePaths {
        /// Those of the old file.
        removed: Vec<Citation>,
        /// Those of the new file.
        added: Vec<Citation>,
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
/// says that it is incomplete. Where that gives too many examples to list, [`Effect::MorePaths`] names the rules.
pub fn diff(old: &File<'_>, new: &File<'_>) -> Difference {
    let mut known: Vec<_> = registry().all().iter().filter(|crawler| !crawler.retired).collect();
    known.sort_by_key(|crawler| !crawler.major);
    let mut seen: HashSet<String> =
        known.iter().map(|crawler| crawler.token.to_ascii_lowercase()).collect();
    let budget = Budget::new();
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
        incomplete: budget.is_spent(),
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
