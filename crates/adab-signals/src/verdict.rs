//! Purposes, decisions, and the verdicts that join them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::Rule;

/// What content is used for.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    /// Datasets, open or not
    #[default]
    #[serde(alias = "training")]
    Train,
    /// A search index
    Search,
    /// Context for generated answers
    #[serde(alias = "ai_answers")]
    AiInput,
}

impl Purpose {
    /// All three.
    pub const ALL: &[Self] = Self::VARIANTS;
    /// All three, in the order in which reports for site owners show them.
    pub const FOR_OWNERS: [Self; 3] = [Self::Search, Self::AiInput, Self::Train];

    /// Its name in the JSON and the tables that site owners get.
    pub fn owners_key(self) -> &'static str {
        match self {
            Self::Train => "training",
            Self::Search => "search",
            Self::AiInput => "ai_answers",
        }
    }

    /// Its name inside an English sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Train => "training",
            Self::Search => "search",
            Self::AiInput => "AI answers",
        }
    }

    /// Its name in Arabic.
    pub fn arabic(self) -> &'static str {
        match self {
            Self::Train => "تدريب الذكاء الاصطناعي",
            Self::Search => "البحث",
            Self::AiInput => "إجابات الذكاء الاصطناعي",
        }
    }
}

/// What may be done with a URL. A greater decision is more restrictive.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    /// Kept, and may be published under its own licence.
    Fetch,
    /// Only the URL, the title and the SHA-256 are kept.
    IndexOnly,
    /// Not fetched, or not kept where the reason shows only in the response.
    Skip,
    /// The host is stopped.
    Stopped,
}

/// A decision and the rule that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// What may be done.
    pub decision: Decision,
    /// Why.
    pub rule: Rule,
}

/// The verdict for each purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdicts([Verdict; 3]);

impl Verdicts {
    /// No restriction.
    pub const ALLOWED: Self = Self([Verdict { decision: Decision::Fetch, rule: Rule::Allowed }; 3]);

    /// The verdicts where this rule is the only one that applies.
    pub fn of(rule: Rule) -> Self {
        let mut verdicts = Self::ALLOWED;
        verdicts.apply(rule);
        verdicts
    }

    /// The verdict for one purpose.
    pub fn get(&self, purpose: Purpose) -> Verdict {
        self.0[purpose as usize]
    }

    /// The three decisions, as they are logged.
    pub fn uses(&self) -> Uses {
        let [train, search, ai_input] = self.0.map(|verdict| verdict.decision);
        Uses { train, search, ai_input }
    }

    /// Applies a rule to each purpose that it affects. A verdict never becomes less restrictive (U10).
    pub fn apply(&mut self, rule: Rule) {
        for &purpose in Purpose::ALL {
            self.apply_to(purpose, rule);
        }
    }

    /// Applies a rule to one purpose.
    pub fn apply_to(&mut self, purpose: Purpose, rule: Rule) {
        let Some(decision) = rule.effect(purpose) else { return };
        let held = &mut self.0[purpose as usize];
        if decision > held.decision || (decision == held.decision && rule < held.rule) {
            *held = Verdict { decision, rule };
        }
    }
}

/// The decision for each purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Uses {
    /// For datasets.
    pub train: Decision,
    /// For a search index.
    pub search: Decision,
    /// For generated answers.
    pub ai_input: Decision,
}

impl Uses {
    /// The decision for one purpose.
    pub fn get(&self, purpose: Purpose) -> Decision {
        [self.train, self.search, self.ai_input][purpose as usize]
    }
}
