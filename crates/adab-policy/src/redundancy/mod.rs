//! Spends a host's requests on content: which links come first, and which are not worth a request.
//!
//! Losing an article is worse than wasting ten requests. So an ordinary link is always followed, however empty its
//! neighbours were. Only a link whose form raises a [`Doubt`] can be skipped, and, unless it names an action, only
//! after enough URLs of its pattern have brought nothing new.

mod evidence;
mod learner;
mod links;
mod parameters;
mod parts;
mod revisions;
mod seen;

use serde::{Deserialize, Serialize};

pub use self::evidence::Advice;
pub use self::learner::{Learner, Reading};
pub use self::links::{Appraisal, Promise};
pub(crate) use self::parameters::is_tracking;
pub use self::parameters::{without_sorting, without_tracking};
pub use self::parts::shape_of;

/// Why a link may bring nothing new, and the pattern under which the evidence for that is gathered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    kind: DoubtKind,
    pattern: String,
    /// A hash of the known page that the link varies, or 0.
    base: u32,
}

impl Doubt {
    fn new(kind: DoubtKind, pattern: &str) -> Self {
        Self { kind, pattern: pattern.to_owned(), base: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum DoubtKind {
    /// Its query names an action on a page, such as `action=edit`.
    Action,
    /// Its path is a known page's with a word such as `print` or `log`, which may also head real content.
    View,
    /// It is a known page of a repository, at another commit, branch or tag.
    Revision,
    /// It is a known page with a parameter added or changed, as other pages were too.
    Parameter,
    /// It is the linking page with one more path segment, which other pages were given too.
    Subpage,
    /// Its query combines filters that were also offered one by one.
    Filters,
    /// Its path does, as relative links on a soft 404 also do.
    Folders,
    /// It holds a date.
    Date,
    /// It has a query, and others with the same parameters have named another page as canonical.
    Alias,
}
