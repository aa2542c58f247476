//! A crawl, as its caller sees it.

use std::path::{Path, PathBuf};

use adab_folder::Outcome;
use adab_policy::parse_url;
use tokio::sync::mpsc;

use crate::engine::Engine;
use crate::frontier::{Frontier, Seeds};
use crate::render::Renderer;
use crate::scheduler::Scheduler;
use crate::takedown_watch::TakedownWatch;
use crate::visit::Shared;
use crate::{Error, Fetched, Monitor, Options, Summary, startup};

/// A crawl into an output folder. Running it again on the same folder resumes it.
pub struct Crawl {
    options: Options,
    out: PathBuf,
    seeds: Seeds,
    monitor: Monitor,
    pages: Option<mpsc::Sender<Fetched>>,
}

impl Crawl {
    /// A crawl with no seeds yet. `out` is a folder, or an `s3://` location.
    pub fn new(options: Options, out: impl AsRef<Path>) -> Self {
        Self {
            options,
            out: out.as_ref().to_owned(),
            seeds: Seeds::default(),
            monitor: Monitor::default(),
            pages: None,
        }
    }

    /// Adds a seed. A bare domain means https.
    pub fn seed(mut self, url: impl AsRef<str>) -> Result<Self, Error> {
        self.seeds.add(
            parse_url(url.as_ref())
                .map_err(|error| Error::Input(format!("a seed cannot be used: {error}")))?,
        );
        Ok(self)
    }

    /// Adds the seeds in a text, CSV, JSON Lines or Parquet file. Bad lines become [notices](Monitor::on_notice).
    pub fn seed_list(
        mut self,
        path: impl AsRef<Path>,
        column: Option<&str>,
    ) -> Result<Self, Error> {
        self.seeds.add_list(path.as_ref(), column)?;
        Ok(self)
    }

    /// A handle for watching and interrupting the crawl.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Each page's result, once it is logged. The crawl waits for a slow receiver, and ends if it is dropped.
    pub fn pages(&mut self) -> mpsc::Receiver<Fetched> {
        let (sender, receiver) = mpsc::channel(16);
        self.pages = Some(sender);
        receiver
    }

    /// Crawls until nothing is left, `max_pages` is reached or the crawl is interrupted.
    pub async fn run(self) -> Result<Summary, Error> {
        let folder = adab_folder::Folder::at(&self.out);
        let takedowns = TakedownWatch::length_in(&folder);
        let summary = self.run_until_done().await?;
        if TakedownWatch::length_in(&folder) != takedowns {
            TakedownWatch::clear_state(&folder)?;
        }
        Ok(summary)
    }

    async fn run_until_done(self) -> Result<Summary, Error> {
        let Self { options, out, mut seeds, monitor, pages } = self;
        let mut options = startup::recall(options, &out, &monitor)?;
        let policy = options.policy()?;
        if seeds.is_empty() && options.frontier.is_none() && !startup::has_begun(&options, &out)? {
            return Err(Error::input(
                "there is nothing to crawl: give a URL, or a list of them with --input",
            ));
        }
        let (max_pages, mut rejoining) = (options.max_pages, false);
        loop {
            let frontier = Frontier::new(&options)?;
            let renderer = Renderer::launch(&options, &policy).await?;
            let engine =
                match Engine::start(options.clone(), policy.clone(), Some(&out), monitor.clone()) {
                    Err(Error::Unreachable(_)) if rejoining && !monitor.ending().is_cancelled() => {
                        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
                        continue;
                    }
                    started => started?,
                };
            let (mut scheduler, seeds_again) = (
                Scheduler::new(
                    Shared { engine, frontier, renderer, pages: pages.clone() },
                    adab_folder::Folder::at(&out),
                ),
                seeds.again(),
            );
            match scheduler.run(seeds).await {
                Err(Error::LeaseLost) if !monitor.ending().is_cancelled() => monitor.notify("this worker's lease ran out and others have taken its hosts, so it joins again"),
                ended => return ended,
            }
            seeds = if scheduler.all_imported { Seeds::default() } else { seeds_again()? };
            let fetched: u64 = [Outcome::Stored, Outcome::Indexed, Outcome::Discarded]
                .map(|outcome| monitor.tally().count(outcome))
                .iter()
                .sum();
            options.max_pages =
                max_pages.map(|pages| pages.saturating_sub(fetched as usize).max(1));
            options.overrides.passing.push("max_pages".to_owned());
            (options.refresh, rejoining) = (false, true);
        }
    }
}
