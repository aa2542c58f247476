//! The format of a crawl's output folder, and its readers. `docs/output.md` describes the format.
//!
//! A [`Folder`] is what one worker wrote. An [`Output`] is a whole crawl: one folder, or a fleet's several.

mod chain;
mod content;
mod error;
mod folder;
mod line;
mod location;
mod log;
mod output;
mod remembered;
mod settings;
mod takedowns;
mod unlinked;
mod usable;

pub use chain::Chain;
pub use content::{Archive, Content};
pub use error::FolderError;
pub use folder::Folder;
pub use line::{Kind, Line, Listing, Missing, Outcome, Place};
pub use log::{Log, RawLine};
pub use output::{Entry, Output};
pub use remembered::{Overrides, RecallError, Remembered};
pub use settings::{FORMAT, Settings};
pub use takedowns::{Takedown, Takedowns, Target};
pub use unlinked::Unlinked;
pub use usable::{ContentKey, Original, Reading, Record, Usable, Withheld};
