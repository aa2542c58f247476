//! The vocabulary of part U: purposes, decisions and the rules that name them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What a crawl's content is for.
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
    Train,
    /// A search index
    Search,
    /// Context for generated answers
    AiInput,
}

impl Purpose {
    /// All three.
    pub const ALL: &[Self] = Self::VARIANTS;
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

/// The reason for a decision. Among equally restrictive reasons, the one declared first is logged.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(into = "&'static str", try_from = "String")]
#[expect(missing_docs, reason = "`Rule::meaning` documents each rule, for users too")]
pub enum Rule {
    #[strum(serialize = "stop.challenge")]
    Challenge,
    #[strum(serialize = "stop.unauthorized")]
    Unauthorized,
    #[strum(serialize = "stop.payment")]
    Payment,
    #[strum(serialize = "stop.forbidden")]
    Forbidden,
    #[strum(serialize = "stop.login")]
    LoginWall,
    #[strum(serialize = "stop.rate_limited")]
    RateLimited,
    #[strum(serialize = "stop.wait_too_long")]
    WaitTooLong,
    #[strum(serialize = "skip.takedown")]
    Takedown,
    #[strum(serialize = "skip.excluded")]
    Excluded,
    #[strum(serialize = "skip.address")]
    Address,
    #[strum(serialize = "robots.unavailable")]
    RobotsUnavailable,
    #[strum(serialize = "robots.disallow")]
    RobotsDisallow,
    #[strum(serialize = "skip.redirects")]
    Redirects,
    #[strum(serialize = "skip.login")]
    LoginLink,
    #[strum(serialize = "skip.limit")]
    Limit,
    #[strum(serialize = "robots_tag.noindex")]
    Noindex,
    #[strum(serialize = "content_signal.search")]
    ContentSignalSearch,
    #[strum(serialize = "content_usage.search")]
    ContentUsageSearch,
    #[strum(serialize = "tdm.reserved")]
    TdmReserved,
    #[strum(serialize = "tdm.unknown")]
    TdmUnknown,
    #[strum(serialize = "content_signal.ai_train")]
    ContentSignalAiTrain,
    #[strum(serialize = "content_signal.ai_input")]
    ContentSignalAiInput,
    #[strum(serialize = "content_signal.use")]
    ContentSignalUse,
    #[strum(serialize = "content_usage.train")]
    ContentUsageTrain,
    #[strum(serialize = "content_usage.ai_input")]
    ContentUsageAiInput,
    #[strum(serialize = "usage_token")]
    UsageToken,
    #[strum(serialize = "ai_crawlers_blocked")]
    AiCrawlersBlocked,
    #[strum(serialize = "rsl.restricted")]
    RslRestricted,
    #[strum(serialize = "embedded.reserved")]
    EmbeddedReserved,
    #[strum(serialize = "robots_tag.noai")]
    Noai,
    #[strum(serialize = "robots_tag.nosnippet")]
    Nosnippet,
    #[strum(serialize = "robots_tag.noarchive")]
    Noarchive,
    #[strum(serialize = "paywall")]
    Paywall,
    #[strum(serialize = "listed_file")]
    ListedFile,
    #[strum(serialize = "allowed")]
    Allowed,
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse().map_err(|_| format!("unknown rule {name:?}"))
    }
}

impl Rule {
    /// Every rule, in order of precedence.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The decision that this rule gives, or `None` where it has no effect on the purpose.
    ///
    /// This is the table of part U. `use=reference` and RSL can spare some of the purposes listed here.
    pub fn effect(self, purpose: Purpose) -> Option<Decision> {
        use Decision::{Fetch, IndexOnly, Skip, Stopped};
        let [train, search, ai_input] = match self {
            Self::Challenge
            | Self::Unauthorized
            | Self::Payment
            | Self::Forbidden
            | Self::LoginWall
            | Self::RateLimited
            | Self::WaitTooLong => [Some(Stopped); 3],
            Self::Takedown
            | Self::Excluded
            | Self::Address
            | Self::RobotsUnavailable
            | Self::RobotsDisallow
            | Self::Redirects
            | Self::LoginLink
            | Self::Limit
            | Self::Noindex => [Some(Skip); 3],
            Self::ContentSignalSearch | Self::ContentUsageSearch => [None, Some(Skip), None],
            Self::TdmReserved
            | Self::TdmUnknown
            | Self::EmbeddedReserved
            | Self::Noai
            | Self::Noarchive
            | Self::Paywall => [Some(IndexOnly), None, Some(IndexOnly)],
            Self::ContentSignalAiTrain
            | Self::ContentUsageTrain
            | Self::UsageToken
            | Self::AiCrawlersBlocked => [Some(IndexOnly), None, None],
            Self::ContentSignalAiInput | Self::ContentUsageAiInput => [None, None, Some(IndexOnly)],
            Self::ContentSignalUse | Self::Nosnippet => [Some(IndexOnly); 3],
            Self::RslRestricted => [Some(IndexOnly), Some(Skip), Some(IndexOnly)],
            Self::ListedFile | Self::Allowed => [Some(Fetch); 3],
        };
        match purpose {
            Purpose::Train => train,
            Purpose::Search => search,
            Purpose::AiInput => ai_input,
        }
    }

    /// Whether [`judge`](crate::judge) gives this rule, from a site's signals about the use of content.
    pub fn is_usage_signal(self) -> bool {
        (Self::Noindex..=Self::Paywall).contains(&self)
    }

    /// What the rule means, in a few words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Challenge => "the host served a bot challenge or CAPTCHA",
            Self::Unauthorized => "the host asked for credentials (401)",
            Self::Payment => "the host asked for payment (402)",
            Self::Forbidden => "the host refused the crawler (403)",
            Self::LoginWall => "the host put a login page in the way",
            Self::RateLimited => "the host still said 429 or 503 after three waits",
            Self::WaitTooLong => "the host asked for a wait of more than 900 s",
            Self::Takedown => "taken down",
            Self::Excluded => "excluded by the operator",
            Self::Address => "not a public address",
            Self::RobotsUnavailable => "robots.txt could not be read",
            Self::RobotsDisallow => "disallowed by robots.txt",
            Self::Redirects => "a redirect loop, or more than five redirects",
            Self::LoginLink => "a login, sign-up, account or admin page",
            Self::Limit => "past a size or trap limit",
            Self::Noindex => "marked noindex, or no longer available",
            Self::ContentSignalSearch => "Content-Signal refuses search",
            Self::ContentUsageSearch => "Content-Usage refuses search",
            Self::TdmReserved => "text and data mining rights are reserved",
            Self::TdmUnknown => "tdmrep.json gave no answer",
            Self::ContentSignalAiTrain => "Content-Signal refuses AI training",
            Self::ContentSignalAiInput => "Content-Signal refuses AI input",
            Self::ContentSignalUse => "Content-Signal limits what may be kept",
            Self::ContentUsageTrain => "Content-Usage refuses AI training",
            Self::ContentUsageAiInput => "Content-Usage refuses AI input",
            Self::UsageToken => "robots.txt disallows the crawler's -Extended token",
            Self::AiCrawlersBlocked => "robots.txt disallows the major AI crawlers",
            Self::RslRestricted => {
                "an RSL licence refuses the use, wants payment or cannot be read"
            }
            Self::EmbeddedReserved => "the file's own metadata refuses the use",
            Self::Noai => "marked noai or noimageai",
            Self::Nosnippet => "marked nosnippet",
            Self::Noarchive => "marked noarchive or nocache",
            Self::Paywall => "marked as behind a paywall",
            Self::ListedFile => "offered for download by its publisher",
            Self::Allowed => "nothing restricts it",
        }
    }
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

    pub(crate) fn apply_to(&mut self, purpose: Purpose, rule: Rule) {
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
