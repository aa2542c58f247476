//! The arguments that say where the crawl, its index and its clicks are.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use adab_bucket::Bucket;
use adab_folder::{Folder, FolderError, Output};
use adab_search::{Clicks, Index, SearchError};
use anyhow::anyhow;
use indicatif::{ProgressBar, ProgressStyle};

use crate::exit::{BadInput, Failure};
use crate::locations::{Locations, Part};

#[derive(clap::Args)]
pub struct Location {
    /// The crawl's folder, or several crawls' folders
    #[arg(value_name = "DIR", required = true)]
    crawls: Vec<PathBuf>,
    /// The index's folder, in place of DIR/index; needed for several crawls
    #[arg(long, value_name = "PATH")]
    index: Option<PathBuf>,
    #[arg(skip)]
    reached: OnceLock<Locations>,
}

impl Location {
    /// Adds further crawls' folders.
    pub fn add(&mut self, crawls: &[OsString]) {
        self.crawls.extend(crawls.iter().map(PathBuf::from));
    }

    /// Says why pages are missing, and what brings them back.
    pub fn advise_on_unread_pages(&self) {
        eprintln!("adab: {}", crate::commands::release::advice_on_unread_pages(&self.crawls));
    }

    /// The crawl as it stands now.
    pub fn crawl(&self) -> Result<Output, FolderError> {
        self.reached.get().map_or_else(|| Output::open(&self.crawls), Locations::output)
    }

    /// The index, which shows a progress bar whenever it has pages to read.
    pub fn index(&self) -> Result<Index, Failure> {
        let index = match (&self.index, &self.crawls[..]) {
            (Some(path), _) => Index::at(path),
            (None, [crawl]) if Bucket::location_of(crawl).is_some() => {
                return Err(Failure::Input(anyhow!("a crawl in S3 needs a local --index PATH")));
            }
            (None, [crawl]) => Index::of(crawl),
            (None, _) => {
                let cause =
                    "several crawls need --index PATH, and several words need quotes around them";
                return Err(Failure::Input(anyhow!(cause)));
            }
        };
        _ = self.reached.set(Locations::reach(&self.crawls, Part::AllButArchive)?.finished()?);
        self.crawl()
            .bad_input()?
            .folders()
            .iter()
            .try_for_each(Folder::check_log_length)
            .bad_input()?;
        let style = ProgressStyle::with_template("Indexing {wide_bar} {human_pos} of {human_len}")?;
        let bar = ProgressBar::no_length().with_style(style);
        Ok(index.with_progress(move |done, total| {
            if done == 1 {
                bar.reset();
                bar.set_length(total as u64);
            }
            if done < total { bar.set_position(done as u64) } else { bar.finish_and_clear() }
        }))
    }
}

#[derive(clap::Args)]
pub struct ClicksFile {
    /// A table of URLs and their clicks, which lift pages that searchers choose
    #[arg(long, value_name = "FILE")]
    clicks: Option<PathBuf>,
}

impl ClicksFile {
    pub fn read(&self) -> Result<Option<Clicks>, Failure> {
        self.clicks.as_deref().map(Clicks::read).transpose().map_err(anyhow::Error::msg).bad_input()
    }
}

pub fn failure(error: SearchError) -> Failure {
    if error.is_bad_input() { Failure::Input(error.into()) } else { Failure::Work(error.into()) }
}
