//! Each crawler reads a different subset of the signals, so where they disagree each reaches a different answer.

use adab_i18n::text;
use adab_lint::{Check, Severity, noun};
use adab_policy::Purpose;
use adab_policy::Source;
use foldhash::HashSet;

use super::Review;
use crate::audit::uses::{disagreement, statements_on};

pub(super) fn check(review: &mut Review<'_>) {
    let evidence = review.evidence;
    let mut seen = HashSet::default();
    for page in evidence.pages() {
        let said = statements_on(page, review.file, evidence);
        let is_entry = page.url == evidence.entry.url;
        for about in Purpose::FOR_OWNERS {
            let noun = noun(about);
            let between_signals = disagreement(&said, about).map(|(yes, no)| {
                // A single page may be an exception to what the site says, and some refusals are only implied.
                let is_exception = !is_entry
                    && !yes.is_page_tag
                    && (no.is_page_tag || no.source == Source::Robots);
                let message = text!(
                    "{allowing} allows {noun}, but {refusing} refuses it",
                    "الإشارة {allowing} تتيح {noun}، لكن الإشارة {refusing} ترفض ذلك",
                    allowing = yes.text,
                    refusing = no.text,
                    noun
                );
                (message, no.is_direct && !is_exception)
            });
            // What robots.txt gets wrong about the intent is for lint and the diff.
            let wish = if is_entry { review.audit.intent.allows(about.into()) } else { None };
            let contrary =
                said.iter().filter(|it| it.about == about && it.source != Source::Robots);
            let with_intent = contrary.filter(|it| wish == Some(!it.allows)).map(|it| {
                let (signal, noun) = (&it.text, &noun);
                let message = match it.allows {
                    true => text!(
                        "you block {noun}, but {signal} allows it",
                        "أنت تمنع {noun}، لكن الإشارة {signal} تسمح بذلك",
                        noun,
                        signal
                    ),
                    false => text!(
                        "you allow {noun}, but {signal} refuses it",
                        "أنت تتيح {noun}، لكن الإشارة {signal} ترفض ذلك",
                        noun,
                        signal
                    ),
                };
                (message, it.is_direct)
            });
            for (message, is_serious) in between_signals.into_iter().chain(with_intent) {
                if seen.insert(message.clone()) {
                    let severity = if is_serious { Severity::Warning } else { Severity::Note };
                    review
                        .report(Check::SignalsConflict, &page.url, None, message)
                        .severity(severity);
                }
            }
        }
    }
}
