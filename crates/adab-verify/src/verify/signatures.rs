//! Checks a log against its signed checkpoints (I9).

use std::collections::BTreeSet;

use adab_folder::{FolderError, Output};
use adab_signing::{KeyDirectory, Note};

use super::report::{Findings, Promise};

/// Returns the ids of the directory's keys that signed the folder's log.
pub(super) fn check(
    output: &Output,
    folder: usize,
    is_live: bool,
    keys: Option<&KeyDirectory>,
    findings: &Findings,
) -> Result<BTreeSet<String>, FolderError> {
    let paths = &output.folders()[folder];
    let mut signers = BTreeSet::new();
    if keys.is_none() && paths.signed_checkpoints()?.is_empty() {
        return Ok(signers);
    }
    let log = output.checkpointed_log(folder)?;
    for checkpoint in &log.checkpoints {
        let spot = findings.at(&checkpoint.path);
        if !checkpoint.is_in_log && !is_live_and_later(is_live, &checkpoint.note, log.end.bytes) {
            let message = "the log does not lead through this checkpoint: one of them was rewritten, or the log was cut short";
            spot.broken(Promise::Log, message);
        }
        let Some(keys) = keys else { continue };
        match Note::parse(&checkpoint.note).and_then(|note| note.signer_in(keys)) {
            Some(key) => _ = signers.insert(key.id()),
            None => spot.broken(Promise::Log, "no key of the directory signed this checkpoint"),
        }
    }

    let file = paths.log_path();
    let spot = findings.at(&file);
    match (keys, log.unsigned_lines) {
        (None, _) => spot.note("it is signed; give --key to check by whom"),
        (Some(_), 0) if !log.checkpoints.is_empty() => {}
        (Some(_), _) if is_live => {
            spot.note("the crawl is running, so its last lines are not signed yet")
        }
        (Some(_), _) if log.checkpoints.is_empty() => spot.broken(Promise::Log, "it is not signed"),
        (Some(_), lines) => {
            let message = format!(
                "no checkpoint covers its last {lines} lines: they were added without the key, or the crawl was killed and has not been resumed"
            );
            spot.broken(Promise::Log, message);
        }
    }
    Ok(signers)
}

/// A running crawl may sign lines that came after the log was opened.
fn is_live_and_later(is_live: bool, note: &str, bytes: u64) -> bool {
    let point = Note::parse(note).as_ref().and_then(adab_folder::LogPoint::of);
    is_live && point.is_some_and(|point| point.bytes > bytes)
}
