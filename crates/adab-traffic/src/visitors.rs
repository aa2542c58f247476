//! Sorts User-Agents, and counts the programs that the registry lacks.

use std::hash::BuildHasher;

use adab_bots::{Crawler, Visitor, registry};
use foldhash::HashMap;

use crate::Unlisted;

const REMEMBERED_AGENTS: usize = 2048;
const LONGEST_REMEMBERED: usize = 512;
const MOST_NAMES: usize = 20_000;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy, Default)]
enum Class {
    Known(&'static Crawler),
    /// An index of `Visitors::unlisted`.
    Unlisted(usize),
    #[default]
    Other,
}

pub struct Visitors {
    /// A few User-Agents make up most of a log. Each has one slot, by its hash, and takes it over.
    recent: Vec<(Vec<u8>, Class)>,
    by_lower_name: HashMap<Vec<u8>, usize>,
    unlisted: Vec<Unlisted>,
}

impl Default for Visitors {
    fn default() -> Self {
        let (by_lower_name, unlisted) = Default::default();
        Self { recent: vec![Default::default(); REMEMBERED_AGENTS], by_lower_name, unlisted }
    }
}

impl Visitors {
    /// The known crawler that sent a request. An unlisted program's request is counted here.
    pub fn sort(&mut self, user_agent: &[u8], bytes: u64) -> Option<&'static Crawler> {
        match self.classify(user_agent) {
            Class::Known(crawler) => return Some(crawler),
            Class::Unlisted(index) => {
                let program = &mut self.unlisted[index];
                program.requests += 1;
                program.bytes = program.bytes.saturating_add(bytes);
            }
            Class::Other => {}
        }
        None
    }

    /// The unlisted programs, busiest first.
    pub fn into_unlisted(mut self) -> Vec<Unlisted> {
        self.unlisted.sort_by(|a, b| (b.requests, &a.name).cmp(&(a.requests, &b.name)));
        self.unlisted
    }

    fn classify(&mut self, user_agent: &[u8]) -> Class {
        let slot = self.by_lower_name.hasher().hash_one(user_agent) as usize % REMEMBERED_AGENTS;
        if self.recent[slot].0 == user_agent {
            return self.recent[slot].1;
        }
        let class = match registry().classify(user_agent) {
            Visitor::Known(crawler) => Class::Known(crawler),
            Visitor::Unlisted(name) => Class::Unlisted(self.index_of(name)),
            Visitor::Other => Class::Other,
        };
        if user_agent.len() <= LONGEST_REMEMBERED {
            user_agent.clone_into(&mut self.recent[slot].0);
            self.recent[slot].1 = class;
        }
        class
    }

    fn index_of(&mut self, name: &[u8]) -> usize {
        let name = &name[..name.len().min(LONGEST_NAME)];
        let lower = name.to_ascii_lowercase();
        if let Some(&index) = self.by_lower_name.get(&lower) {
            return index;
        }
        if self.unlisted.len() <= MOST_NAMES {
            let full = self.unlisted.len() == MOST_NAMES;
            let name = String::from_utf8_lossy(if full { b"(further names)" } else { name }).into();
            self.by_lower_name.insert(lower, self.unlisted.len());
            self.unlisted.push(Unlisted { name, requests: 0, bytes: 0 });
        }
        self.unlisted.len() - 1
    }
}
