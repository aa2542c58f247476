//! `adab logs`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use adab_traffic::{Analysis, DnsCheck, LogFormat, Options, RobotsHistory};
use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use url::{Host, Url};

use super::bots::{dns, ranges};
use super::page_args::PageArgs;
use crate::exit::{BadInput, Done, Ending, Failure};
use crate::output::{PageFormat, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// Access logs, gzipped or not; - is standard input
    ///
    /// The combined format of Apache and nginx, the JSON of Caddy, Traefik, Cloudflare and Google Cloud,
    /// W3C (IIS), CloudFront, ALB, S3 and Nginx Proxy Manager are told apart by their content.
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// For any other layout, the string of nginx's log_format, in single quotes
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// The site's robots.txt; repeatable, with the date or time (UTC) at which each version went live
    #[arg(long, value_name = "[DATE=]FILE")]
    robots: Vec<PathBuf>,
    /// Leave out requests for other hosts, where the log names them
    #[arg(long, value_parser = host)]
    host: Option<String>,
    #[command(flatten)]
    ranges: ranges::Args,
    /// Check crawlers by reverse DNS too, which sends their addresses to the system's DNS server
    #[arg(long)]
    verify_dns: bool,
    /// As --verify-dns, with this server
    #[arg(long, value_name = "ADDRESS[:PORT]", value_parser = adab_crawl::parse_dns_server)]
    dns: Option<SocketAddr>,
    /// Take each visitor's address from the last entry of X-Forwarded-For
    #[arg(long)]
    behind_proxy: bool,
    /// How many of each crawler's requests that broke robots.txt to show
    #[arg(long, value_name = "N", default_value_t = Options::default().examples)]
    examples: usize,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
    #[command(flatten)]
    page: PageArgs,
}

pub fn run(args: Args) -> Ending {
    args.page.check()?;
    let mut analysis = Analysis::new(Options {
        robots: history(&args.robots).bad_input()?,
        ranges: args.ranges.load(None).bad_input()?,
        dns: (args.verify_dns || args.dns.is_some()).then(|| dns_check(args.dns)).transpose()?,
        host: args.host,
        behind_proxy: args.behind_proxy,
        examples: args.examples,
        log_format: args.log_format,
    });
    // A mistyped name should not come to light only after an hour's reading.
    let size = args.files.iter().map(|path| size(path)).sum::<Result<u64>>().bad_input()?;
    let style = ProgressStyle::with_template("Reading {wide_bar} {decimal_bytes}")?;
    let progress = ProgressBar::new(size).with_style(style);
    for path in &args.files {
        let name = path.display().to_string();
        let read = open(path).and_then(|source| analysis.read(&name, progress.wrap_read(source)));
        read.with_context(|| format!("cannot read {name}")).bad_input()?;
    }
    let report = analysis.finish();
    progress.finish_and_clear();

    let mut out = BufWriter::new(io::stdout().lock());
    if !args.page.write(args.format, |language| report.to_page(language))? {
        match args.format {
            PageFormat::Json => json_line(&mut out, &report)?,
            _ => out.write_all(report.to_text(args.page.language).as_bytes())?,
        }
    }
    out.flush()?;
    let nothing_read = report.files.iter().all(|file| file.requests == 0);
    if nothing_read && report.files.iter().any(|file| file.unreadable > 0 || file.error.is_some()) {
        return Err(Failure::Input(anyhow!(
            "no line is in a format that adab reads: give yours with --log-format"
        )));
    }
    Ok(Done::Clean)
}

fn size(path: &Path) -> Result<u64> {
    if path == "-" {
        return Ok(0);
    }
    let name = path.display();
    let metadata = path.metadata().with_context(|| format!("cannot read {name}"))?;
    anyhow::ensure!(
        !metadata.is_dir(),
        "{name} is a folder: name the logs in it, as in {}",
        path.join("*").display()
    );
    Ok(metadata.len())
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == "-" { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) })
}

fn dns_check(server: Option<SocketAddr>) -> Result<DnsCheck> {
    let resolver = dns::resolver(server)?;
    Ok(Box::new(move |claims| resolver.check(claims)))
}

fn history(versions: &[PathBuf]) -> Result<RobotsHistory> {
    let mut history = RobotsHistory::default();
    for version in versions {
        let (from, path) = match super::bots::labelled(version) {
            Some((date, path)) => (Some(start(date)?), path),
            None => (None, version.as_path()),
        };
        let name = path.display().to_string();
        anyhow::ensure!(
            !name.contains("://"),
            "--robots takes a file, not a URL: save {name} first"
        );
        let mut bytes = Vec::new();
        // Enough for the part that crawlers read, in any encoding.
        let limit = 4 * adab_robots::MAX_BYTES as u64;
        let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {name}"))?;
        history.add(&name, from, &bytes)?;
    }
    Ok(history)
}

fn start(date: &str) -> Result<Timestamp> {
    let in_utc = |_| TimeZone::UTC.to_timestamp(date.parse::<DateTime>()?);
    let time = date.parse().or_else(in_utc).ok();
    time.with_context(|| {
        format!("{date} is not a date such as 2026-05-01 or 2026-05-01T14:30+03:00")
    })
}

/// Logs hold host names in ASCII. A pasted URL gives its host.
fn host(text: &str) -> Result<String, url::ParseError> {
    let of_url = Url::parse(text).ok().and_then(|url| url.host().map(|host| host.to_owned()));
    Ok(of_url.map_or_else(|| Host::parse(text), Ok)?.to_string().trim_end_matches('.').into())
}
