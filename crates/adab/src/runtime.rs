//! The async runtime that the fetching commands run in, with their progress display and their signals.

use adab_crawl::{Error, Monitor};

use crate::arguments::Reporting;
use crate::exit::{Failure, crawl_failure};
use crate::progress;

/// Runs work that a monitor watches, with live progress on standard error. Ctrl-C and SIGTERM end it resumably.
pub fn run_watched<T>(
    monitor: &Monitor,
    reporting: Reporting,
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let display = progress::Display::start(monitor, reporting);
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
