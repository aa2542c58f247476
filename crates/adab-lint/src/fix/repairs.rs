//! Making the repairs that lint offers.

use adab_robots::{Agent, Dialect, Field, Lines};

use super::Fixed;
use super::edit::Edits;
use crate::File;
use crate::finding::Repair;
use crate::lint::repairable;

/// One repair can uncover another on the same line.
const MOST_ROUNDS: usize = 8;

pub(super) fn apply(file: &File<'_>, unsafe_too: bool) -> Fixed {
    let mut fixed = Fixed { bytes: file.bytes().to_vec(), repaired: 0, withheld: 0 };
    for round in 0..MOST_ROUNDS {
        let reread = (round > 0).then(|| File::read(&fixed.bytes));
        let (edited, withheld) = one_round(reread.as_ref().unwrap_or(file), unsafe_too);
        drop(reread);
        fixed.withheld = withheld;
        let Some((bytes, made)) = edited else { break };
        (fixed.bytes, fixed.repaired) = (bytes, fixed.repaired + made);
        if fixed.bytes.len() > adab_robots::MAX_BYTES {
            break;
        }
    }
    fixed
}

fn one_round(file: &File<'_>, unsafe_too: bool) -> (Option<(Vec<u8>, usize)>, usize) {
    let (mut edits, mut withheld, mut last_edited) = (Edits::new(file), 0, None);
    for finding in repairable(file) {
        let (Some(repair), Some(number)) = (finding.repair, finding.line) else { continue };
        if !unsafe_too && !is_safe(file, number, &repair) {
            withheld += 1;
        } else if last_edited.replace(number) != Some(number) {
            edits.replace(repair.span, repair.with);
        }
    }
    (edits.apply(), withheld)
}

/// A repair is safe if the line means what it meant, both to us and to Google. It then only helps stricter parsers.
fn is_safe(file: &File<'_>, number: u32, repair: &Repair) -> bool {
    let (text, line) = (file.robots().text(), &file.rfc.line(number).span);
    let repaired =
        [&text[line.start..repair.span.start], &repair.with, &text[repair.span.end..line.end]]
            .concat();
    [Dialect::Rfc, Dialect::Google]
        .into_iter()
        .all(|dialect| meaning(&text[line.clone()], dialect) == meaning(&repaired, dialect))
}

fn meaning(text: &[u8], dialect: Dialect) -> Vec<(Field, &[u8])> {
    let value = |field, value| match (field, Agent::of_value(value, dialect)) {
        (Field::UserAgent, Agent::Token(token)) => token.as_bytes(),
        (Field::UserAgent, Agent::Star) => b"*",
        (Field::UserAgent, Agent::Nobody) => b"",
        _ => value,
    };
    let known = Lines::new(text, dialect).filter(|line| line.field.is_known());
    known.map(|line| (line.field, value(line.field, &text[line.value]))).collect()
}
