//! From an intent and the linter's repairs to the smallest change of a file.
//!
//! Each stage edits bytes and reads the result again. At the end, every crawler is checked against what it
//! should now follow, so a mistake here gives a refusal and never a wrong file.

mod edit;
mod goal;
mod groups;
mod patch;
mod repairs;
mod shared;
mod signals;

use adab_robots::{Encoding, MAX_BYTES};

pub use patch::unified_diff;

use crate::{File, Intent};

/// What [`fix`] may do beyond the intent and the safe repairs.
#[derive(Clone, Copy, Debug, Default)]
pub struct FixOptions {
    /// Also state the intent in a `Content-Signal` line, in every group that admits a crawler.
    pub signal: bool,
    /// Also make the repairs that change what crawlers do, towards what the owner evidently meant.
    pub unsafe_fixes: bool,
}

/// A file put right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixed {
    /// The new file, equal to the old one if there was nothing to do.
    pub bytes: Vec<u8>,
    /// How many repairs were made.
    pub repaired: usize,
    /// How many more [`FixOptions::unsafe_fixes`] would make.
    pub withheld: usize,
}

/// Why a file is left alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It is a web page or other markup.
    #[error("it is markup (such as an HTML page), not a robots.txt; start from an empty file")]
    Markup,
    /// It is in UTF-16, so whatever was added would reach few crawlers.
    #[error(
        "it is in UTF-16, whose NUL bytes Google and most other crawlers cannot read; save it as UTF-8 first"
    )]
    Utf16,
    /// It is not text.
    #[error("it holds NUL bytes, so it is not plain text; save it as UTF-8 first")]
    Nul,
    /// It is over the size limit, or would be.
    #[error("it is too large to add to: crawlers read only the first 500 KiB; shorten it first")]
    TooLarge,
    /// The result did not pass its own check for this crawler.
    #[error(
        "parsers disagree about the lines that {0} reads, so no change is safe; correct the errors that lint shows first"
    )]
    Unverified(String),
}

/// Changes as little as possible so that the intent holds, and no other crawler's rules move.
///
/// Comments, line endings and encoding are kept, and fixing the result changes nothing.
pub fn fix(file: &File<'_>, intent: &Intent, options: FixOptions) -> Result<Fixed, Refusal> {
    if Encoding::of(file.bytes()).is_utf16() {
        return Err(Refusal::Utf16);
    } else if file.bytes().contains(&0) {
        return Err(Refusal::Nul);
    } else if file.markup_line().is_some() {
        return Err(Refusal::Markup);
    }
    within_limit(file.bytes())?;
    let mut fixed = repairs::apply(file, options.unsafe_fixes);
    within_limit(&fixed.bytes)?;
    if !intent.is_empty() {
        let repaired = (fixed.repaired > 0).then(|| File::read(&fixed.bytes));
        let bytes = apply_intent(repaired.as_ref().unwrap_or(file), intent, options)?;
        drop(repaired);
        fixed.bytes = bytes;
    }
    Ok(fixed)
}

fn within_limit(bytes: &[u8]) -> Result<(), Refusal> {
    if bytes.len() > MAX_BYTES { Err(Refusal::TooLarge) } else { Ok(()) }
}

fn apply_intent(file: &File<'_>, intent: &Intent, options: FixOptions) -> Result<Vec<u8>, Refusal> {
    let goals = goal::for_everyone(file, intent);
    let mut edited = groups::edit_named(file, &goals);
    // A new group can draw in crawlers that fall back to it, which then need groups of their own.
    for _ in 0..3 {
        let reread = edited.as_deref().map(File::read);
        let current = reread.as_ref().unwrap_or(file);
        let unmet = goal::unmet(current, &goals);
        let Some(longer) = groups::append(current, &unmet) else {
            let with_shared = shared::state(current, intent);
            let with_shared = with_shared.as_deref().map(File::read);
            let current = with_shared.as_ref().unwrap_or(current);
            let finished = signals::state(current, intent, options.signal);
            let finished = finished.as_deref().map(File::read);
            let finished = finished.as_ref().unwrap_or(current);
            within_limit(finished.bytes())?;
            let unmet = goal::unmet(finished, &goals).first().map(|goal| goal.token);
            return match unmet.or_else(|| goal::moved_stranger(file, finished)) {
                None => Ok(finished.bytes().to_vec()),
                Some(token) => Err(Refusal::Unverified(token.to_owned())),
            };
        };
        within_limit(&longer)?;
        drop(reread);
        edited = Some(longer);
    }
    let token = goal::unmet(&File::read(&edited.unwrap_or_default()), &goals)
        .first()
        .map_or("*", |goal| goal.token);
    Err(Refusal::Unverified(token.to_owned()))
}
