//! A robots.txt parser and matcher whose verdicts name their line.
//!
//! ```
//! use adab_robots::Robots;
//!
//! let robots = Robots::parse("User-agent: *\nDisallow: /خاص/\n".as_bytes());
//! let rules = robots.rules_for(&["ExampleBot"]);
//! let verdict = rules.check("https://example.com/%D8%AE%D8%A7%D8%B5/1");
//! assert!(!verdict.allowed);
//! let rule = verdict.rule.unwrap();
//! assert_eq!((rule.line(), rule.to_string().as_str()), (2, "Disallow: /خاص/"));
//! ```
//!
//! No input is an error: what cannot be read is skipped. [`Robots::lines`] tells how each line was read.

mod breaks;
mod delay;
mod field;
mod glob;
mod index;
mod line;
mod list;
mod normalise;
mod pattern;
mod recognised;
mod robots;
mod rules;
mod text;

pub use delay::parse_delay;
pub use field::{Agent, Field};
pub use line::{Line, Lines};
pub use pattern::{Pattern, split_usage_path};
pub use recognised::recognised_lines;
pub use robots::Robots;
pub use rules::{Entry, Group, Rule, Rules, Verdict};
pub use text::{Encoding, is_direction_mark, is_invisible};

/// How much of a file is read. The rest is ignored, and so is a line that this limit cuts.
pub const MAX_BYTES: usize = 500 * 1024;

/// Whose reading of a file to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// RFC 9309, and what owners evidently meant where they slipped.
    #[default]
    Rfc,
    /// Google's open-source matcher, with its departures from the RFC.
    Google,
}
