//! The paths that two patterns both match, as a few examples that stand for them all.
//!
//! Those paths make up finitely many patterns, one for each way of laying the two over each other. Each example fills
//! such a pattern's wildcards with a character that no rule holds. A third rule can then match the example only by
//! matching the whole pattern, so the example's verdict is that of some path wherever the two rules are the winners.

use adab_robots::Pattern;

/// Characters that mean the same in a path and in a query, and that no normalising touches.
const FILLERS: &[u8] = b"xzqjXZQJ~_!@;,+()";

/// A character that none of the patterns holds.
pub(crate) fn filler<'p>(patterns: impl Iterator<Item = &'p Pattern>) -> Option<u8> {
    let mut is_used = [false; 256];
    patterns
        .flat_map(|pattern| pattern.as_str().bytes())
        .for_each(|byte| is_used[usize::from(byte)] = true);
    FILLERS.iter().copied().find(|&byte| !is_used[usize::from(byte)])
}

/// Gives `found` each example, until `may_go_on`, which is asked at every step, says no.
pub(crate) fn examples(
    patterns: [&Pattern; 2],
    filler: u8,
    may_go_on: impl Fn() -> bool,
    mut found: impl FnMut(String),
) {
    let [first, second] = patterns.map(|pattern| pattern.as_str().as_bytes());
    let common = first.iter().zip(second).take_while(|(a, b)| **a != b'*' && **b != b'*');
    if !may_go_on() || common.take_while(|(a, b)| **a != b'$' && **b != b'$').any(|(a, b)| a != b) {
        return;
    }
    let [first, second] = patterns.map(whole_path_forms);
    for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
        let mut path = Vec::new();
        // Each entry is a place in both patterns, the length of the path before the step there, and what that step adds.
        let mut pending = vec![(0, 0, 0, None)];
        while let Some((i, j, length, added)) = pending.pop() {
            if !may_go_on() {
                return;
            }
            path.truncate(length);
            path.extend(added);
            let mut step = |i, j, added: Option<u8>| pending.push((i, j, path.len(), added));
            match (a.get(i).copied(), b.get(j).copied()) {
                (None, None) => found(String::from_utf8_lossy(&path).into()),
                (Some(b'*'), Some(b'*')) => {
                    step(i + 1, j, Some(filler));
                    step(i, j + 1, Some(filler));
                }
                (Some(b'*'), literal) => {
                    step(i + 1, j, None);
                    literal.into_iter().for_each(|byte| step(i, j + 1, Some(byte)));
                }
                (literal, Some(b'*')) => {
                    step(i, j + 1, None);
                    literal.into_iter().for_each(|byte| step(i + 1, j, Some(byte)));
                }
                (one, other) if one == other => step(i + 1, j + 1, one),
                _ => {}
            }
        }
    }
}

/// The pattern as globs that match a whole path, and so start with its slash.
fn whole_path_forms(pattern: &Pattern) -> Vec<Vec<u8>> {
    let text = pattern.as_str();
    let mut glob =
        text.strip_suffix('$').map_or_else(|| format!("{text}*"), str::to_owned).into_bytes();
    glob.dedup_by(|a, b| *a == b'*' && *b == b'*');
    match &glob[..] {
        [b'*', b'/', ..] => vec![[b"/", &glob[..]].concat(), glob[1..].to_vec()],
        [b'*', ..] => vec![[b"/", &glob[..]].concat()],
        _ => vec![glob],
    }
}
