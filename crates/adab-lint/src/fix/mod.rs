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

use adab_i18n::{Text, text};
use adab_robots::{Encoding, MAX_BYTES};

pub use patch::unified_diff;

use crate::{File, Intent, Severity, Wish, lint};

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

impl Fixed {
    /// What is left to do after this fix, which never is nothing while errors remain or a wish is unmet.
    ///
    /// `other_errors` are those that the file's text does not show.
    pub fn remaining(
        &self,
        old: &File<'_>,
        intent: &Intent,
        wishes: &[Wish],
        other_errors: usize,
    ) -> Vec<Text> {
        let findings = lint(&File::read(&self.bytes), intent);
        let errors =
            other_errors + findings.iter().filter(|it| it.severity == Severity::Error).count();
        let is_changed = self.bytes != old.bytes();
        let mut remaining = Vec::new();
        if errors > 0 {
            remaining.push(match is_changed {
                true => text!("Errors that remain after this change: {errors}.", "الأخطاء التي تبقى بعد هذا التغيير: {errors}."),
                false => text!(
                    "Errors that remain, and that no change was made for: {errors}. The findings say what to do.",
                    "الأخطاء الباقية التي لم يُجرَ لها تغيير: {errors}. تجد حلّ كل منها في نتائج الفحص."
                ),
            });
        }
        if wishes.iter().any(|wish| !wish.is_met) {
            remaining.push(Text::new(
                "robots.txt alone cannot do all that you asked. The rest is below.",
                "لا يحقق ملف robots.txt وحده كل ما طلبته، وبيان الباقي أدناه.",
            ));
        }
        if remaining.is_empty() && !is_changed && self.withheld == 0 {
            remaining.push(Text::new("Nothing to change.", "لا حاجة إلى تغيير."));
        }
        remaining
    }
}

/// Why a file is left alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason().en)]
pub enum Refusal {
    /// It is a web page or other markup.
    Markup,
    /// It is in UTF-16, so whatever was added would reach few crawlers.
    Utf16,
    /// It is not text.
    Nul,
    /// It is over the size limit, or would be.
    TooLarge,
    /// The result did not pass its own check for this crawler.
    Unverified(String),
}

impl Refusal {
    /// Why, and what to do.
    pub fn reason(&self) -> Text {
        match self {
            Self::Markup => Text::new(
                "it is markup (such as an HTML page), not a robots.txt; start from an empty file",
                "هذه صفحة وليست ملف robots.txt، فابدأ من ملف فارغ",
            ),
            Self::Utf16 => Text::new(
                "it is in UTF-16, whose NUL bytes Google and most other crawlers cannot read; save it as UTF-8 first",
                "الملف بترميز UTF-16 الذي لا يقرؤه Google ولا أكثر الزواحف، فاحفظه بترميز UTF-8 أولًا",
            ),
            Self::Nul => Text::new(
                "it holds NUL bytes, so it is not plain text; save it as UTF-8 first",
                "في الملف بايتات صفرية فليس نصًا عاديًا؛ احفظه بترميز UTF-8 أولًا",
            ),
            Self::TooLarge => Text::new(
                "it is too large to add to: crawlers read only the first 500 KiB; shorten it first",
                "الملف أكبر من أن يُضاف إليه، إذ لا تقرأ الزواحف إلا أول 500 كيبيبايت، فاختصره أولًا",
            ),
            Self::Unverified(token) => text!(
                "parsers disagree about the lines that {token} reads, so no change is safe; correct the errors that lint shows first",
                "تختلف المحلّلات في قراءة الأسطر التي تخص `{token}`، فلا يُؤمَن أي تغيير؛ صحّح الأخطاء المعروضة أولًا"
            ),
        }
    }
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
