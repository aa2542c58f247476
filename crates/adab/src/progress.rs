//! Live progress on standard error: a redrawn block on a terminal, and a line now and then elsewhere.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use adab_crawl::{Monitor, Outcome, Progress};
use adab_report::{byte_size, thousands};
use adab_verify::Status;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::json;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::arguments::Reporting;
use crate::output::{Format, log_event, notice};

const REDRAW: Duration = Duration::from_millis(200);
const LOG_EVERY: Duration = Duration::from_secs(30);
const RATE_WINDOW: Duration = Duration::from_secs(15);

/// Shows progress until it is dropped.
pub(super) struct Display {
    stop: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Display {
    pub(super) fn start(
        monitor: &Monitor,
        Reporting { quiet, verbose, log_format }: Reporting,
    ) -> Self {
        if verbose {
            show_events(log_format);
        }
        let bar = ProgressBar::with_draw_target(
            None,
            if quiet || verbose || log_format == Format::Json {
                ProgressDrawTarget::hidden()
            } else {
                ProgressDrawTarget::stderr()
            },
        );
        monitor.on_notice({
            let bar = bar.clone();
            move |message| bar.suspend(|| notice(log_format, message))
        });
        let (stop, stopped) = mpsc::channel();
        let monitor = monitor.clone();
        let thread = (!quiet).then(|| {
            std::thread::spawn(move || match log_format {
                Format::Text => show(&monitor, &bar, &stopped),
                Format::Json => log_progress(&monitor, &stopped),
            })
        });
        Self { stop: Some(stop), thread }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.stop = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Writes the `tracing` events of adab's own crates to standard error. Those of libraries may hold credentials.
pub(super) fn show_events(format: Format) {
    let own = Targets::new().with_target("adab", Level::DEBUG);
    let lines = tracing_subscriber::fmt::layer().with_target(false).with_writer(io::stderr);
    let lines = match format {
        Format::Text => lines.boxed(),
        Format::Json => lines.json().flatten_event(true).boxed(),
    };
    // A program that embeds the command may have set its own.
    _ = tracing_subscriber::registry().with(lines.with_filter(own)).try_init();
}

fn log_progress(monitor: &Monitor, stopped: &mpsc::Receiver<()>) {
    while stopped.recv_timeout(LOG_EVERY) == Err(RecvTimeoutError::Timeout) {
        let Progress { tally, hosts, in_flight, hosts_waiting, cut_off, queue, .. } =
            monitor.progress();
        log_event(
            "progress",
            json!({
                "requests": tally.requests, "bytes": tally.bytes, "outcomes": tally.outcomes,
                "hosts": hosts, "in_flight": in_flight, "hosts_waiting": hosts_waiting, "cut_off": cut_off,
                "queued": queue.map(|queue| queue.queued), "seconds_left": queue.map(|queue| queue.seconds_left),
            }),
        );
    }
}

fn show(monitor: &Monitor, bar: &ProgressBar, stopped: &mpsc::Receiver<()>) {
    let style = |template| {
        ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
    };
    let crawling = style("{spinner:.green} {elapsed_precise}  {msg}");
    let downloading = style(
        "{wide_msg}\n[{wide_bar:.green}] {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left",
    );
    let on_terminal = io::stderr().is_terminal();
    let mut history = VecDeque::from([(Instant::now(), 0)]);
    while stopped.recv_timeout(if on_terminal { REDRAW } else { LOG_EVERY })
        == Err(RecvTimeoutError::Timeout)
    {
        let progress = monitor.progress();
        let text = describe(&progress, &mut history);
        match progress.transfer.as_ref().and_then(|transfer| Some((transfer, transfer.total?))) {
            _ if !on_terminal => _ = writeln!(io::stderr(), "{}", text.replace("\n  ", "; ")),
            Some((transfer, total)) => {
                bar.set_style(downloading.clone());
                if bar.message() != transfer.url {
                    bar.set_length(total);
                    bar.set_position(transfer.done);
                    bar.reset_eta();
                }
                bar.set_message(transfer.url.clone());
                bar.set_position(transfer.done);
            }
            None => {
                bar.set_style(crawling.clone());
                bar.set_message(text);
                bar.tick();
            }
        }
    }
    bar.finish_and_clear();
}

fn describe(progress: &Progress, history: &mut VecDeque<(Instant, u64)>) -> String {
    let tally = &progress.tally;
    if let Some(transfer) = &progress.transfer {
        return format!("{}: {}", transfer.url, byte_size(transfer.done));
    }
    while history.get(1).is_some_and(|(time, _)| time.elapsed() > RATE_WINDOW) {
        history.pop_front();
    }
    let rate = history.front().map_or(0.0, |(since, requests)| {
        (tally.requests - requests) as f64 / since.elapsed().as_secs_f64()
    });
    history.push_back((Instant::now(), tally.requests));

    let decided: u64 = tally.decisions.values().flat_map(|rules| rules.values()).sum();
    let mut text = format!(
        "pages {}, kept {}, hosts {}, {rate:.1} requests/s, {}",
        thousands(decided),
        thousands(tally.count(Outcome::Stored)),
        thousands(progress.hosts as u64),
        byte_size(tally.bytes),
    );
    if let Some(queue) = &progress.queue {
        text += &format!(". {}", Status::what_is_left(queue).en);
    }
    for host in &progress.waiting {
        text += &format!("\n  {} waits {} s: {}", host.host, host.left.as_secs() + 1, host.reason);
    }
    if progress.hosts_waiting > progress.waiting.len() {
        text += &format!(
            "\n  and {} more hosts wait",
            thousands((progress.hosts_waiting - progress.waiting.len()) as u64)
        );
    }
    text
}
