//! The list of known crawlers.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::user_agent::{self, Visitor};
use crate::{Crawler, Role};

/// The crawlers in `crawlers.toml`.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        let file: File = toml::from_str(include_str!("../crawlers.toml"))
            .unwrap_or_else(|error| panic!("crawlers.toml: {error}"));
        assert_eq!(file.version, 1, "crawlers.toml has a version that this code cannot read");
        Registry::new(file.crawler)
    });
    &REGISTRY
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    crawler: Vec<Crawler>,
}

/// Known crawlers, by token or by User-Agent.
#[derive(Debug)]
pub struct Registry {
    crawlers: Vec<Crawler>,
    /// Tokens and aliases by [`bucket`], so that most words of a User-Agent meet an empty list.
    names: Vec<Vec<(String, usize)>>,
}

const BUCKETS: usize = 1 << 10;

/// Five bits of the length and five of the first letter, which ignores its case.
fn bucket(name: &[u8]) -> usize {
    (name.len() & 31) << 5 | name.first().map_or(0, |&first| usize::from(first & 31))
}

impl Registry {
    fn new(mut crawlers: Vec<Crawler>) -> Self {
        let mut names = vec![Vec::new(); BUCKETS];
        for (index, crawler) in crawlers.iter_mut().enumerate() {
            crawler.index = index;
            for name in crawler.aliases.iter().chain([&crawler.token]) {
                names[bucket(name.as_bytes())].push((name.clone(), index));
            }
        }
        Self { crawlers, names }
    }

    /// Every entry, grouped by operator.
    pub fn all(&self) -> &[Crawler] {
        &self.crawlers
    }

    /// The entries that a summary for owners shows. Two of them are control tokens.
    pub fn major(&self) -> impl Iterator<Item = &Crawler> {
        self.crawlers.iter().filter(|crawler| crawler.major)
    }

    /// The current tokens whose [main purpose](Crawler::main_purpose) this is.
    pub fn for_purpose(&self, purpose: Role) -> impl Iterator<Item = &Crawler> {
        self.crawlers.iter().filter(move |it| !it.retired && it.main_purpose() == Some(purpose))
    }

    /// The entry with this token or alias, in any letter case.
    pub fn get(&self, token: impl AsRef<[u8]>) -> Option<&Crawler> {
        let token = token.as_ref();
        let mut candidates = self.names[bucket(token)].iter();
        let (_, index) =
            candidates.find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(token))?;
        Some(&self.crawlers[*index])
    }

    /// The crawler that a User-Agent claims to be. `TelegramBot (like TwitterBot)` claims none.
    pub fn identify(&self, user_agent: impl AsRef<[u8]>) -> Option<&Crawler> {
        match self.classify(user_agent.as_ref()) {
            Visitor::Known(crawler) => Some(crawler),
            _ => None,
        }
    }

    /// As [`identify`](Self::identify), and tells unlisted programs from the rest.
    pub fn classify<'a>(&self, user_agent: &'a [u8]) -> Visitor<'_, 'a> {
        user_agent::classify(self, user_agent)
    }
}
