//! The format of a crawl's output folder, and its readers. `docs/output.md` describes the format.
//!
//! A [`Folder`] is what one worker wrote. An [`Output`] is a whole crawl: one folder, or a fleet's several.

mod bounds;
mod chain;
mod checkpoint;
mod content;
mod description;
mod error;
mod folder;
mod given;
mod history;
mod host_problem;
mod line;
mod location;
mod log;
mod log_appender;
mod output;
mod packed;
mod passages;
mod place;
mod queue;
mod recovery;
mod remembered;
mod settings;
mod signed;
mod state;
mod stored;
mod takedowns;
mod tally;
mod titles;
mod unlinked;
mod usable;
mod warc_files;

pub use adab_extract::Source;
pub use adab_policy::{folders_of, page_key};
pub use chain::Chain;
pub use checkpoint::{Checkpoint, FileOffsets};
pub use content::{Archive, Content};
pub use description::Description;
pub use error::FolderError;
pub use folder::Folder;
pub use given::SeedBatch;
pub use history::{LONGEST_OUTAGE, Removal, is_outage, is_passing_error};
pub use host_problem::HostProblem;
pub use line::{Kind, Line, Listing, Missing, Outcome};
pub use log::{Log, RawLine};
pub use log_appender::LogAppender;
pub use output::{Entry, Output};
pub use passages::{
    Fingerprints, Holder, Passages, RefusedText, Role, Windows, is_feed, loose_text,
    may_hold_passage, site_of,
};
pub use place::{MemberHash, Place};
pub use queue::Queue;
pub use remembered::{Overrides, RecallError, Remembered};
pub use settings::{Bounds, FORMAT, NamedList, Settings};
pub use signed::{CheckpointedLog, LogPoint, StoredCheckpoint};
pub use state::sqlite_name;
pub use stored::{StoredBody, StoredPage};
pub use takedowns::{PageText, Takedown, Takedowns, Target};
pub use tally::Tally;
pub use unlinked::Unlinked;
pub use usable::{
    ContentKey, FeedItem, ItemLicences, Original, Reading, Record, Sample, Turnover, Usable,
    Withheld, WithheldContent,
};
pub use warc_files::{Remote, Seekable};
