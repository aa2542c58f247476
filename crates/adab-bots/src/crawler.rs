//! What is known about one crawler.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A robots.txt token and what its operator says of it. `None` means unknown.
#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Crawler {
    /// Its place in [`Registry::all`](crate::Registry::all).
    #[serde(skip)]
    pub index: usize,
    /// The name in robots.txt, as the operator spells it.
    pub token: String,
    /// Other spellings of the token.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Who runs it.
    pub operator: String,
    /// What it mainly is.
    pub kind: Kind,
    /// What its fetches are known to be used for, the main use first.
    #[serde(default)]
    pub purposes: Vec<Role>,
    /// Whether it works for an AI product, where its main purpose says otherwise. See [`Crawler::is_ai`].
    ai: Option<bool>,
    /// One of the twenty or so tokens that most owners care about.
    #[serde(default)]
    pub major: bool,
    /// Whether requests are sent under this name.
    pub crawls: Option<bool>,
    /// Uses that a token of their own can refuse while this crawler goes on fetching.
    #[serde(default)]
    pub control_tokens: BTreeMap<Role, String>,
    /// Uses that a robots meta tag refuses, with that tag's value.
    #[serde(default)]
    pub page_opt_outs: BTreeMap<Role, String>,
    /// For a control token, the crawlers whose fetches it governs.
    #[serde(default)]
    pub controls: Vec<String>,
    /// The groups that it tries, in order, before `*`. Empty where the operator documents none.
    pub fallback_tokens: Option<Vec<String>>,
    /// Fallbacks claimed outside the documentation, which cannot be relied on.
    #[serde(default)]
    pub reported_fallback_tokens: Vec<String>,
    /// Where it is not named, it takes other crawlers' rules without saying whose.
    #[serde(default)]
    pub borrows_unnamed_groups: bool,
    /// It reads the first group that names it, instead of merging them.
    #[serde(default)]
    pub reads_first_group_only: bool,
    /// Whether it ignores the `*` group.
    pub skips_star: Option<bool>,
    /// Whether it obeys robots.txt.
    pub obeys_robots_txt: Option<Obedience>,
    /// Whether it obeys `Crawl-delay`.
    pub obeys_crawl_delay: Option<bool>,
    /// One example. `W.X.Y.Z` and `X.X.X.X` stand for a browser's version.
    pub user_agent: Option<String>,
    /// The domains that its addresses have their reverse DNS names in.
    #[serde(default)]
    pub dns_suffixes: Vec<String>,
    /// The URLs of the lists that together hold its addresses.
    #[serde(default)]
    pub range_lists: Vec<String>,
    /// Genuine requests also come from addresses outside its lists and domains.
    #[serde(default)]
    pub uses_other_addresses: bool,
    /// The operator has given this token up.
    #[serde(default)]
    pub retired: bool,
    /// The token that replaced it.
    pub successor: Option<String>,
    /// The page that these facts come from.
    pub source: Option<String>,
    /// The month of the copy that was read.
    pub source_date: Option<String>,
    /// Whose word the entry rests on.
    pub confirmed: Confirmed,
    /// The fields of an operator's entry that rest on third parties.
    #[serde(default)]
    pub third_party_fields: Vec<String>,
    /// Anything else that an owner should know.
    pub note: Option<String>,
}

impl Crawler {
    /// The documented fallback tokens, none where they are unknown.
    pub fn fallbacks(&self) -> &[String] {
        self.fallback_tokens.as_deref().unwrap_or_default()
    }

    /// The names of its address lists: their URLs or, where none is published, its token.
    pub fn list_sources(&self) -> &[String] {
        if self.range_lists.is_empty() {
            std::slice::from_ref(&self.token)
        } else {
            &self.range_lists
        }
    }

    /// The purpose for which an owner would allow or block this token.
    ///
    /// Bingbot's is search: blocking it to refuse training would cost the listings too.
    pub fn main_purpose(&self) -> Option<Role> {
        match self.kind {
            Kind::Seo | Kind::Preview => None,
            _ => self.purposes.first().copied(),
        }
    }

    /// Whether it mainly fetches for AI: for training, for generated answers, or for an assistant's user.
    pub fn is_ai(&self) -> bool {
        self.ai.unwrap_or_else(|| self.main_purpose().is_some_and(|it| it != Role::Search))
    }

    /// The token that decides this use of a page once it is fetched: a control token or its own.
    /// `None` where it is not known to make that use.
    pub fn governing_token(&self, purpose: Role) -> Option<&str> {
        let token = self.control_tokens.get(&purpose).unwrap_or(&self.token);
        self.purposes.contains(&purpose).then_some(token)
    }
}

named! {
    /// A use of content that an owner may allow or block.
    Role {
        /// Training models.
        Training = "training",
        /// Listings in a search engine.
        Search = "search",
        /// An index for generated answers.
        AiSearch = "ai-search",
        /// A fetch that a person asked an assistant for.
        UserFetch = "user-fetch",
    }
}

impl Role {
    /// What content is used for in this role. A fetch for an assistant ends in a generated answer.
    pub fn purpose(self) -> adab_signals::Purpose {
        match self {
            Self::Training => adab_signals::Purpose::Train,
            Self::Search => adab_signals::Purpose::Search,
            Self::AiSearch | Self::UserFetch => adab_signals::Purpose::AiInput,
        }
    }
}

impl From<adab_signals::Purpose> for Role {
    fn from(purpose: adab_signals::Purpose) -> Self {
        match purpose {
            adab_signals::Purpose::Train => Self::Training,
            adab_signals::Purpose::Search => Self::Search,
            adab_signals::Purpose::AiInput => Self::AiSearch,
        }
    }
}

named! {
    /// What a token mainly is.
    Kind {
        /// A search engine's crawler.
        Search = "search",
        /// A crawler for generated answers.
        AiSearch = "ai-search",
        /// A crawler for training data.
        Training = "training",
        /// A fetcher that acts on a person's request.
        UserFetch = "user-fetch",
        /// A name in robots.txt that sends no requests.
        ControlToken = "control-token",
        /// A checker of advertisements and their pages.
        Ads = "ads",
        /// A fetcher of link previews.
        Preview = "preview",
        /// A crawler for marketing tools.
        Seo = "seo",
        /// A web archive's crawler.
        Archive = "archive",
        /// None of these.
        Other = "other",
    }
}

named! {
    /// Whether a crawler is said to obey robots.txt.
    Obedience {
        /// It does.
        Yes = "yes",
        /// It does not in some cases.
        MayNot = "may-not",
        /// It does not.
        No = "no",
    }
}

named! {
    /// Whose word an entry rests on.
    Confirmed {
        /// The operator's own page.
        Operator = "operator",
        /// Public lists or quotations only.
        ThirdParty = "third-party",
    }
}
