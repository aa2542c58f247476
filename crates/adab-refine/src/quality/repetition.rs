//! How much of a text repeats itself.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::tokens::Token;
use super::{Flaw, Thresholds, share};
use crate::chars::mix;

/// How many lines repeat an earlier one, and their characters.
pub(super) fn repeated_lines(lines: &[&str]) -> (usize, usize) {
    let mut seen = HashSet::with_capacity(lines.len());
    let repeated = lines.iter().filter(|line| !seen.insert(**line));
    repeated.fold((0, 0), |(count, chars), line| (count + 1, chars + line.chars().count()))
}

/// An n-gram can only repeat where the shorter one at its place does, so each length looks at fewer places.
pub(super) fn of_ngrams(tokens: &[Token<'_>], chars: usize, limits: &Thresholds) -> Option<Flaw> {
    let length = |start: usize, n: usize| {
        tokens[start..start + n].iter().map(|token| token.chars as usize).sum::<usize>()
    };
    let mut ngrams: Vec<(usize, u64)> = tokens.iter().map(|token| token.hash).enumerate().collect();
    let mut counts: HashMap<u64, u32> = HashMap::with_capacity(tokens.len() / 4);
    for n in 2..=10 {
        ngrams.retain(|(start, _)| start + n <= tokens.len());
        counts.clear();
        for (start, hash) in &mut ngrams {
            *hash = mix(hash.rotate_left(23), tokens[*start + n - 1].hash);
        }
        drop_most_single(&mut ngrams);
        for (_, hash) in &ngrams {
            *counts.entry(*hash).or_default() += 1;
        }
        // The first of the commonest n-grams counts, which is the first of all where none repeats.
        let (mut top_start, mut top_count) = (0, 1);
        ngrams.retain(|(start, hash)| {
            let count = counts[hash];
            if count > top_count {
                top_start = *start;
                top_count = count;
            }
            count > 1
        });
        if let Some(&most) = limits.top_ngrams.get(n - 2) {
            if n <= tokens.len()
                && share((length(top_start, n) + n - 1) * top_count as usize, chars) > most
            {
                return Some(Flaw::TopNgram);
            }
            continue;
        }
        let mut seen = HashSet::with_capacity(ngrams.len());
        let (mut repeated, mut next) = (0, 0);
        for &(start, hash) in &ngrams {
            if start >= next && !seen.insert(hash) {
                repeated += length(start, n);
                next = start + n;
            }
        }
        if share(repeated, chars) > limits.repeated_ngrams[n - 5] {
            return Some(Flaw::RepeatedNgrams);
        }
    }
    None
}

/// Drops most of the n-grams that occur once, which is much cheaper than counting them in a map.
fn drop_most_single(ngrams: &mut Vec<(usize, u64)>) {
    let mut counts = vec![0u8; (8 * ngrams.len()).next_power_of_two()];
    let mask = counts.len() - 1;
    for &(_, hash) in ngrams.iter() {
        let count = &mut counts[hash as usize & mask];
        *count = count.saturating_add(1);
    }
    // Unlike `retain`, this has no branch to mispredict.
    let mut kept = 0;
    for at in 0..ngrams.len() {
        ngrams[kept] = ngrams[at];
        kept += usize::from(counts[ngrams[at].1 as usize & mask] > 1);
    }
    ngrams.truncate(kept);
}
