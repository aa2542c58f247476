//! Unified diffs of bytes, since a robots.txt need not be UTF-8.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};

const CONTEXT: u32 = 3;

/// A unified diff that `patch` applies to the file called `name`. It is empty if nothing changed.
pub fn unified_diff(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    if old == new {
        return Vec::new();
    }
    let input = InternedInput::new(old, new);
    let changes: Vec<Hunk> = Diff::compute(Algorithm::Myers, &input).hunks().collect();
    // `patch` takes a space for the end of a name unless a tab follows.
    let name = format!(
        "{}{}",
        crate::visible(name.as_bytes()),
        if name.contains(' ') { "\t" } else { "" }
    );
    let mut diff = format!("--- {name}\n+++ {name}\n").into_bytes();
    let write = |diff: &mut Vec<u8>, sign: u8, lines: &[Token], range: Range<u32>| {
        for &line in &lines[range.start as usize..range.end as usize] {
            diff.push(sign);
            diff.extend_from_slice(input.interner[line]);
            if !diff.ends_with(b"\n") {
                diff.extend_from_slice(b"\n\\ No newline at end of file\n");
            }
        }
    };
    for hunk in changes.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (above, below) = (
            first.before.start.min(CONTEXT),
            (input.before.len() as u32 - last.before.end).min(CONTEXT),
        );
        let (before, after) = (
            first.before.start - above..last.before.end + below,
            first.after.start - above..last.after.end + below,
        );
        diff.extend(format!("@@ -{} +{} @@\n", place(&before), place(&after)).bytes());
        let mut shown = before.start;
        for change in hunk {
            write(&mut diff, b' ', &input.before, shown..change.before.start);
            write(&mut diff, b'-', &input.before, change.before.clone());
            write(&mut diff, b'+', &input.after, change.after.clone());
            shown = change.before.end;
        }
        write(&mut diff, b' ', &input.before, shown..before.end);
    }
    diff
}

/// An empty range is given by the line before it.
fn place(lines: &Range<u32>) -> String {
    format!("{},{}", lines.start + u32::from(!lines.is_empty()), lines.len())
}
