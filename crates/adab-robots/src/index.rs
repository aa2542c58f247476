//! Finds the winning rule without looking at most of them.
//!
//! Every pattern starts with a literal prefix. The prefixes are sorted, and each knows the longest other
//! prefix that it starts with. So one binary search and a short climb visit all the prefixes of a path.

use std::cmp::Reverse;

use crate::glob::Target;
use crate::list::{RuleList, Score};
use crate::normalise::ByteSet;
use crate::text::shared_length;

/// No node and no rule. A rule takes eight bytes at least, so a file cannot hold this many.
const NONE: u16 = u16::MAX;

#[derive(Clone, Debug)]
pub(crate) struct Index {
    /// Patterns that normalising changed. Their offsets go on from the end of the rules' own bytes.
    respelt: Box<[u8]>,
    nodes: Box<[Node]>,
    wildcards: Box<[Wildcard]>,
}

/// A literal prefix.
#[derive(Clone, Debug)]
struct Node {
    start: u32,
    length: u32,
    parent: u16,
    /// The best rule that asks for no more than this prefix, and how many `*` it ends in.
    plain: u16,
    stars: u16,
    /// Its wildcard rules begin where the previous node's end, best first.
    wildcards_end: u16,
}

#[derive(Clone, Debug)]
struct Wildcard {
    needs: ByteSet,
    start: u32,
    length: u32,
    rule: u16,
}

impl Index {
    pub(crate) fn new(rules: &RuleList) -> Self {
        let mut respelt = Vec::new();
        let mut patterns: Vec<Wildcard> = Vec::with_capacity(rules.len());
        for rule in 0..rules.len() {
            let (pattern, needs) = rules.normalised(rule);
            let mut start = rules.span(rule).start;
            if *pattern != *rules.written(rule) {
                start = rules.bytes().len() + respelt.len();
                respelt.extend_from_slice(&pattern);
            }
            patterns.push(Wildcard {
                needs,
                start: start as u32,
                length: pattern.len() as u32,
                rule: rule as u16,
            });
        }
        let text = |start, length| slice(rules, &respelt, start, length);
        let mut sorted: Vec<_> = patterns
            .into_iter()
            .map(|it| {
                (
                    literal_prefix(text(it.start, it.length)),
                    Reverse(rules.score(it.rule.into(), it.length as usize)),
                    it,
                )
            })
            .collect();
        sorted.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)));

        let (mut nodes, mut wildcards) = (Vec::<Node>::new(), Vec::new());
        for same_prefix in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (prefix, _, first) = &same_prefix[0];
            let mut parent = (nodes.len() as u16).wrapping_sub(1);
            while let Some(node) = nodes
                .get(usize::from(parent))
                .filter(|it| !prefix.starts_with(text(it.start, it.length)))
            {
                parent = node.parent;
            }
            let (mut plain, mut stars) = (NONE, 0);
            for (_, _, pattern) in same_prefix {
                let rest = &text(pattern.start, pattern.length)[prefix.len()..];
                if let (true, Ok(count)) =
                    (rest.iter().all(|&byte| byte == b'*'), u16::try_from(rest.len()))
                {
                    // The rules after this one can never beat it.
                    (plain, stars) = (pattern.rule, count);
                    break;
                }
                wildcards.push(pattern.clone());
            }
            let (length, wildcards_end) = (prefix.len() as u32, wildcards.len() as u16);
            nodes.push(Node { start: first.start, length, parent, plain, stars, wildcards_end });
        }
        Self { respelt: respelt.into(), nodes: nodes.into(), wildcards: wildcards.into() }
    }

    #[inline]
    pub(crate) fn best(&self, rules: &RuleList, target: &Target) -> Score {
        let path = target.bytes();
        let text = |start, length| slice(rules, &self.respelt, start, length);
        let after = self.nodes.partition_point(|node| {
            let prefix = text(node.start, node.length);
            let shared = shared_length(prefix, path);
            prefix.get(shared) <= path.get(shared)
        });
        let mut best = Score::NONE;
        let mut at = after.wrapping_sub(1);
        let shared =
            self.nodes.get(at).map_or(0, |node| shared_length(text(node.start, node.length), path));
        while let Some(node) = self.nodes.get(at) {
            let length = node.length as usize;
            if length <= shared {
                if node.plain != NONE {
                    best =
                        best.max(rules.score(node.plain.into(), length + usize::from(node.stars)));
                }
                let first =
                    self.nodes.get(at.wrapping_sub(1)).map_or(0, |previous| previous.wildcards_end);
                let wildcards = &self.wildcards[first.into()..node.wildcards_end.into()];
                let mut possible = wildcards.iter().filter(|it| target.holds(it.needs));
                if let Some(found) =
                    possible.find(|it| target.matches(text(it.start, it.length), length))
                {
                    best = best.max(rules.score(found.rule.into(), found.length as usize));
                }
            }
            at = node.parent.into();
        }
        best
    }
}

#[inline]
fn slice<'a>(rules: &'a RuleList, respelt: &'a [u8], start: u32, length: u32) -> &'a [u8] {
    let (start, length) = (start as usize, length as usize);
    match start.checked_sub(rules.bytes().len()) {
        None => &rules.bytes()[start..start + length],
        Some(start) => &respelt[start..start + length],
    }
}

fn literal_prefix(pattern: &[u8]) -> &[u8] {
    let body = pattern.strip_suffix(b"$").unwrap_or(pattern);
    &body[..memchr::memchr(b'*', body).unwrap_or(body.len())]
}
