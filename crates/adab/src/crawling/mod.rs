//! The commands that fetch: `demo`, `crawl`, `fetch` and `download`.

mod crawl;
mod demo;
mod download;
mod live;
mod metrics;
pub mod summary;

use adab_crawl::{Error, Monitor};

use crate::arguments::Reporting;
use crate::exit::{Ending, Failure, crawl_failure};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Crawl a few small sites on this machine, and show each decision
    Demo(demo::Args),
    /// Crawl from some URLs, following their links
    Crawl(crawl::Args),
    /// Fetch just the given URLs: crawl --depth 0
    #[command(mut_arg("depth", |depth| depth.default_value("0").hide(true)))]
    Fetch(crawl::Args),
    /// Download files that their publisher offers, or a registered feed's enclosures
    Download(download::Args),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Demo(args) => args.run(),
            Self::Crawl(args) | Self::Fetch(args) => args.run(),
            Self::Download(args) => args.run(),
        }
    }
}

/// Runs work that a monitor watches, with live progress on standard error. Ctrl-C and SIGTERM end it resumably.
pub fn run_watched<T>(
    monitor: &Monitor,
    reporting: Reporting,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let display = live::Display::start(monitor, reporting);
    runtime.spawn({
        let (monitor, signal) = (monitor.clone(), runtime.block_on(async { termination() })?);
        async move {
            signal.await;
            monitor.interrupt();
        }
    });
    let result = runtime.block_on(work);
    drop(display);
    runtime.shutdown_background();
    result.map_err(crawl_failure)
}

#[cfg(unix)]
fn termination() -> std::io::Result<impl Future<Output = ()> + Send + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn termination() -> std::io::Result<impl Future<Output = ()> + Send + use<>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
