//! Sums a crawl up from its logs alone, so that it can be asked while the crawl runs.

mod activity;
mod hosts;
mod render;
mod shortfall;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use adab_folder::{FolderError, HostProblem, Output, Queue, Tally};
use adab_policy::{Policy, Purpose};
use jiff::Timestamp;
use serde::Serialize;

pub use self::activity::Activity;
pub use self::hosts::HostStatus;
use self::hosts::{Hosts, Row};
pub use self::shortfall::{Loss, Shortfall};
use crate::sorter::{Sorter, spill_failure};

/// Where a crawl stands.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    /// The latest start's User-Agent.
    pub user_agent: String,
    /// What the crawl is for.
    pub purpose: Purpose,
    /// The latest run, from 1.
    pub run: u32,
    /// The workers that have taken part.
    pub workers: BTreeSet<Arc<str>>,
    /// When the crawl was first started.
    pub started_at: Timestamp,
    /// The time of the latest line.
    pub last_line_at: Option<Timestamp>,
    /// Whether the crawl has ended with nothing left to do. `None` where the folder has no count of its queue.
    pub finished: Option<bool>,
    /// The URLs that wait for their turn.
    pub queued: Option<u64>,
    /// That count in full, with the time left.
    pub queue: Option<Queue>,
    /// The lines in the logs.
    pub lines: u64,
    /// The requests of all runs, and each page and file once, by its standing decision.
    #[serde(flatten)]
    pub tally: Tally,
    /// The requests by HTTP status.
    pub statuses: BTreeMap<u16, u64>,
    /// How many hosts there are.
    pub hosts: u64,
    /// The hosts that got the most requests, up to fifty.
    pub busiest_hosts: Vec<HostStatus>,
    /// How many hosts are stopped, cannot be crawled, or have stopped answering.
    pub troubled_hosts: u64,
    /// Those hosts, up to a hundred thousand.
    pub troubles: Vec<HostProblem>,
    /// How many of the other hosts lost at least half of their URLs, to errors or to their own refusal.
    pub hosts_with_shortfall: u64,
    /// Those hosts, up to a hundred thousand.
    pub shortfalls: Vec<Shortfall>,
    /// How many gaps between requests to one host reached each of [`Status::GAP_BOUNDS`] and not the next.
    pub gaps: [u64; Status::GAP_BOUNDS.len()],
    /// The requests over time.
    pub activity: Activity,
}

impl Status {
    /// The lower bounds of the classes of gaps, in seconds.
    pub const GAP_BOUNDS: [u32; 8] = [0, 1, 3, 5, 10, 30, 60, 300];
}

/// Reads a crawl's status. It takes no lock and opens no state, and what outgrows memory is sorted on disk.
pub fn status(output: &Output) -> Result<Status, FolderError> {
    let (Some(first), Some(latest)) = (output.settings().first(), output.settings().last()) else {
        let folder = output.folders().first().map(|folder| folder.path().to_owned());
        return Err(FolderError::NotACrawl(folder.unwrap_or_default()));
    };
    let Policy { identity, purpose, .. } = &latest.policy;
    let run = output.settings().iter().map(|settings| settings.run).max().unwrap_or(latest.run);
    let (mut all, mut statuses) = (Tally::default(), BTreeMap::new());
    let (mut activity, mut rows) = (Activity::default(), Sorter::default());
    let (mut lines, mut last_line_at) = (0, None);
    for entry in output.lines()? {
        let line = entry?.line;
        (lines, last_line_at) = (lines + 1, last_line_at.max(Some(line.time)));
        all.add(&line);
        activity.add(&line);
        if let Some(status) = line.status {
            *statuses.entry(status).or_default() += 1;
        }
        let is_current = output.settings_of(&line)?.run == run;
        rows.add(Row::all_of(&line, lines, is_current)).map_err(spill_failure)?;
    }
    let hosts = Hosts::sum(rows.sorted(), latest).map_err(spill_failure)?;
    let Tally { requests, bytes, first_error, .. } = all;
    let queue = output.queue();
    Ok(Status {
        user_agent: identity.user_agent().to_owned(),
        purpose: *purpose,
        run,
        workers: output.settings().iter().map(|settings| settings.worker.clone()).collect(),
        started_at: first.started_at,
        last_line_at,
        finished: queue.map(|queue| queue.finished),
        queued: queue.map(|queue| queue.queued),
        queue,
        lines,
        tally: Tally { requests, bytes, first_error, ..hosts.latest },
        statuses,
        hosts: hosts.count,
        busiest_hosts: hosts.busiest,
        troubled_hosts: hosts.troubled,
        troubles: hosts.troubles,
        hosts_with_shortfall: hosts.short,
        shortfalls: hosts.shortfalls,
        gaps: hosts.gaps,
        activity,
    })
}
