//! The table of rules. Each usage signal has a file here, which defines its rules and reads it.

mod access;
mod ai_directives;
mod content_signal;
mod content_usage;
mod embedded;
mod groups;
mod paywall;
mod robots_tag;
mod rsl;
mod shared_token;
pub mod tdm;

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{Decision, Definition, Purpose};

macro_rules! rules {
    ($($variant:ident = $definition:expr,)*) => {
        /// The reason for a decision. Among equally restrictive reasons, the one declared first is logged.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(into = "&'static str", try_from = "String")]
        #[expect(missing_docs, reason = "`Rule::meaning` documents each rule, for users too")]
        pub enum Rule {
            $($variant,)*
        }

        static DEFINITIONS: &[Definition] = &[$($definition,)*];

        impl Rule {
            /// Every rule, in order of precedence.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

rules! {
    Challenge = access::CHALLENGE,
    Unauthorized = access::UNAUTHORIZED,
    Payment = access::PAYMENT,
    Forbidden = access::FORBIDDEN,
    LoginWall = access::LOGIN_WALL,
    RateLimited = access::RATE_LIMITED,
    WaitTooLong = access::WAIT_TOO_LONG,

    Takedown = access::TAKEDOWN,
    Excluded = access::EXCLUDED,
    Address = access::ADDRESS,
    RobotsUnavailable = access::ROBOTS_UNAVAILABLE,
    RobotsDisallow = access::ROBOTS_DISALLOW,
    Redirects = access::REDIRECTS,
    LoginLink = access::LOGIN_LINK,
    Limit = access::LIMIT,
    Redundant = access::REDUNDANT,

    Noindex = robots_tag::NOINDEX,
    ContentSignalSearch = content_signal::SEARCH,
    ContentUsageSearch = content_usage::SEARCH,
    TdmReserved = tdm::RESERVED,
    TdmUnknown = tdm::UNKNOWN,
    ContentSignalAiTrain = content_signal::AI_TRAIN,
    ContentSignalAiInput = content_signal::AI_INPUT,
    ContentSignalUse = content_signal::USE,
    ContentUsageTrain = content_usage::TRAIN,
    ContentUsageAiInput = content_usage::AI_INPUT,
    SharedToken = shared_token::AI_TRAINING,
    UsageToken = groups::USAGE_TOKEN,
    AiCrawlersBlocked = groups::AI_CRAWLERS_BLOCKED,
    RslRestricted = rsl::RESTRICTED,
    EmbeddedReserved = embedded::RESERVED,
    AiTraining = ai_directives::TRAINING,
    AiGrounding = ai_directives::GROUNDING,
    Noai = robots_tag::NOAI,
    Nosnippet = robots_tag::NOSNIPPET,
    Noarchive = robots_tag::NOARCHIVE,
    Paywall = paywall::PAYWALL,

    ListedFile = access::LISTED_FILE,
    Allowed = access::ALLOWED,
}

impl Rule {
    /// Its entry in the table.
    pub fn definition(self) -> &'static Definition {
        &DEFINITIONS[self as usize]
    }

    /// The decision that this rule gives, or `None` where it has no effect on the purpose.
    ///
    /// Some signals, such as an RSL licence, can spare some of the purposes that their rule affects.
    pub fn effect(self, purpose: Purpose) -> Option<Decision> {
        self.definition().effects[purpose as usize]
    }

    /// Whether [`judge`](crate::judge) gives this rule, from a site's signals about the use of content.
    pub fn is_usage_signal(self) -> bool {
        self.definition().read.is_some()
    }

    /// Whether its signal was made for this purpose. A paywall mark refuses training only by a cautious reading.
    pub fn is_made_for(self, purpose: Purpose) -> bool {
        self.definition().made_for.is_none_or(|only| only == purpose)
    }

    /// Whether an operator obeys the signal on a day. `None` where it has named no day.
    pub fn is_obeyed_by(self, operator: &str, day: Date) -> Option<bool> {
        let promise = self.definition().promises.iter().find(|it| it.operator == operator)?;
        Some(promise.days.contains(&day))
    }

    /// What the rule means, in a few words.
    pub fn meaning(self) -> &'static str {
        self.definition().english
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.definition().name)
    }
}

impl From<Rule> for &'static str {
    fn from(rule: Rule) -> Self {
        rule.definition().name
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        // The commonest rule comes last.
        let found = Self::ALL.iter().rfind(|rule| rule.definition().name == name);
        found.copied().ok_or_else(|| format!("unknown rule {name:?}"))
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}
