//! Finds the text of refused and taken-down pages in other pages of their sites, and cuts it out (U17).
//!
//! ```
//! use adab_folder::{Fingerprints, RefusedText};
//!
//! let post = "Every spring the river leaves its bed for a week, and the village moves its goats up the hill.";
//! let mut refused = RefusedText::default();
//! refused.add(&Fingerprints::of_text(post).unwrap(), false);
//! assert_eq!(refused.cut(&format!("News\n{post}\nOlder posts")).unwrap(), "News\nOlder posts");
//! ```

mod cut;
mod fingerprints;
mod holder;
mod markup;
mod role;
mod words;

pub use cut::{Passages, RefusedText};
pub use fingerprints::Fingerprints;
pub use holder::Holder;
pub(crate) use holder::all_text;
pub use markup::{is_feed, loose_text};
pub use role::{Role, site_of};
pub use words::{Windows, may_hold_passage};

#[cfg(test)]
mod tests;
