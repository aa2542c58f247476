//! What a robots.txt really means to each crawler, what is wrong with it, and how to put it right.
//!
//! Everything here is a pure function of the file's bytes, so it also runs in a browser.
//!
//! ```
//! use adab_lint::{Check, File, FixOptions, Intent, Role, fix, lint};
//!
//! let file = File::read(b"User-agent: *\nDisallow: private/\n");
//! assert_eq!(lint(&file, &Intent::default())[0].check, Check::NotAPath);
//!
//! let intent = Intent::new([], [Role::Training]).unwrap();
//! let fixed = fix(&file, &intent, FixOptions::default()).unwrap();
//! assert!(String::from_utf8(fixed.bytes).unwrap().contains("User-agent: GPTBot"));
//! ```

mod catalogue;
mod diff;
mod file;
mod finding;
mod fix;
mod intent;
mod lint;
mod matrix;
mod policy;
mod probe;
mod reading;
mod render;
mod typed;
mod usage;
mod visible;
mod wishes;

pub use adab_bots::Role;
pub use adab_signals::Purpose;
pub use catalogue::{Check, Needs, Severity};
pub use diff::{Change, Difference, Effect, diff};
pub use file::{File, Followed, Via};
pub use finding::{Excerpt, Finding};
pub use fix::{FixOptions, Fixed, Refusal, fix, unified_diff};
pub use intent::{Contradiction, Intent};
pub use lint::lint;
pub use matrix::{Answer, Cell, Column, Row, matrix, matrix_row, noun};
pub use policy::{Citation, Policy};
pub use render::{findings_as_sarif, findings_as_text};
pub use typed::{as_meant, path_meant, token_meant};
pub use visible::visible;
pub use wishes::{Point, Snippet, Wish, wishes};
