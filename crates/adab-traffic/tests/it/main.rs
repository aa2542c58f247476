//! Tests of the crate's public interface.

mod conduct;
mod files;
mod formats;
mod identity;
mod samples;

use adab_traffic::{Analysis, Options, Report};

fn analyse(options: Options, log: impl AsRef<[u8]>) -> Report {
    let mut analysis = Analysis::new(options);
    analysis.read("access.log", log.as_ref()).unwrap();
    analysis.finish()
}

fn with_robots(text: &str) -> Options {
    let mut options = Options::default();
    options.robots.add("robots.txt", None, text.as_bytes()).unwrap();
    options
}

/// A line in the combined format. The time is a day of May 2026 and a clock time: `01 10:00:00`.
fn line(address: &str, time: &str, path: &str, status: u16, agent: &str) -> String {
    let time = time.replace(' ', "/May/2026:");
    format!("{address} - - [{time} +0000] \"GET {path} HTTP/1.1\" {status} 100 \"-\" \"{agent}\"\n")
}
