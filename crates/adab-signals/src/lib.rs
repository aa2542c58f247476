//! Reads what sites say about the use of their content.
//!
//! A [`Signal`] is one thing that a site said, as it was found. [`preferences`] tells what each signal means, and
//! [`judge`] adds them up to a verdict for each [`Purpose`]. The crawler, the matrix, lint, the audit, the survey
//! and the tester all call these, so they cannot disagree. There is no I/O and no clock, and nothing here is too
//! large for WebAssembly.
//!
//! ```
//! use adab_signals::{Decision, Purpose, Rule, Signal, Source, Subject, judge, name};
//!
//! let signals = [Signal::new(Source::Header, name::CONTENT_SIGNAL, "search=yes, ai-train=no")];
//! let verdicts = judge(&signals, &Subject::new("/news", "adab", jiff::Timestamp::now()));
//! assert_eq!(verdicts.get(Purpose::Train).rule, Rule::ContentSignalAiTrain);
//! assert_eq!(verdicts.get(Purpose::Search).decision, Decision::Fetch);
//! ```
//!
//! A new signal is one file in `src/rules/`, and one entry in the table of `src/rules/mod.rs`.

mod date;
mod definition;
mod directives;
mod reader;
mod robots;
mod rules;
mod signal;
mod verdict;
mod vocabulary;

pub use date::http_date;
pub use definition::{Definition, Group, Promise, SignalKind, Tokens};
pub use directives::{Directives, has_directive};
pub use reader::{Preference, Subject, judge, kinds_among, preferences};
pub use robots::{UsageGroups, is_shared_token, shared_tokens, usage_lines, usage_lines_for};
pub use rules::{Rule, tdm};
pub use signal::{Signal, Source, is_quote, name, unquoted};
pub use verdict::{Decision, Purpose, Uses, Verdict, Verdicts};
pub use vocabulary::Vocabulary;
