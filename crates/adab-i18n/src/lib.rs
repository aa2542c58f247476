//! Text in English and Arabic, and paths that keep their order in both.
//!
//! A [`Text`] cannot be made without both languages, and [`text!`] does not compile unless both use every value
//! that is passed to it. `Backticks` mark code, which pages draw from left to right.
//!
//! ```
//! use adab_i18n::{Language, listed, text};
//!
//! let line = 3;
//! let text = text!("line {line} bans {who}", "السطر {line} يمنع {who}", who = listed(&["GPTBot", "CCBot"]));
//! assert_eq!(text.get(Language::English), "line 3 bans GPTBot and CCBot");
//! assert_eq!(text.get(Language::Arabic), "السطر 3 يمنع GPTBot وCCBot");
//! ```

mod direction;
mod text;

pub use direction::{in_letters, is_right_to_left, runs, shortened};
pub use text::{Language, Localise, Text, joined, listed};
