//! `adab audit`

mod html;
mod text;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use adab_audit::{Audit, Request};
use adab_crawl::{NetworkOptions, Options};
use adab_lint::{FixOptions, Severity};
use adab_policy::parse_url;
use anyhow::{Context, anyhow};
use indicatif::ProgressBar;

use crate::commands::page_args::PageArgs;
use crate::commands::robots::intent::IntentArgs;
use crate::commands::robots::source;
use crate::exit::{BadInput, Done, Ending, crawl_failure};
use crate::output::{PageFormat, json_line};

#[derive(clap::Args)]
#[command(
    after_help = "It sends a few dozen requests, 1 s apart. Some add another crawler's token to adab's User-Agent, so run it on your own site only. Exits 1 if there is an error."
)]
pub struct Args {
    /// Your site, or one of its pages; a bare domain means https
    url: String,
    #[command(flatten)]
    intent: IntentArgs,
    /// Your own copy of robots.txt, to compare with the live one; the diff then applies to it
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Write the diff to this file too, for `patch`
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// In the diff, also state --allow and --block in a Content-Signal line
    #[arg(long, alias = "content-signal")]
    signal: bool,
    /// In the diff, also correct mistakes where that changes what crawlers do
    #[arg(long)]
    unsafe_fixes: bool,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: PageFormat,
    #[command(flatten)]
    page: PageArgs,
    /// The gap between requests, 1 by default; less applies only to non-public addresses
    #[arg(long, value_name = "SECONDS")]
    delay: Option<f64>,
    /// Leave out the requests that the site's pace would put later than this
    #[arg(long, value_name = "SECONDS", default_value_t = Audit::MAX_TIME.as_secs())]
    max_time: u64,
    #[command(flatten)]
    network: NetworkOptions,
}

impl Args {
    pub fn run(mut self) -> Ending {
        // `robots.txt` would pass for a domain.
        if Path::new(&self.url).is_file() {
            let advice = "an audit is of a live site, and `adab robots lint` checks a file";
            return Err(anyhow!("{:?} is a file; {advice}", self.url)).bad_input();
        }
        self.page.check()?;
        let url = parse_url(&self.url).context("the site to audit").bad_input()?;
        self.network.allow_typed(&url);
        let source = self.source.map(|path| source::load(&path, &self.network)).transpose()?;
        let audit = Audit {
            url,
            options: Options { network: self.network, delay: self.delay, ..Options::default() },
            intent: self.intent.intent()?,
            source: source.map(|it| it.bytes),
            fix: FixOptions { signal: self.signal, unsafe_fixes: self.unsafe_fixes },
            max_time: Duration::from_secs(self.max_time),
        };

        let progress = ProgressBar::new_spinner();
        progress.enable_steady_tick(Duration::from_millis(200));
        let watch = {
            let progress = progress.clone();
            move |request: &Request| {
                progress.set_message(format!("{}: {}", request.url, request.answer.en))
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let report = runtime.block_on(audit.run(watch));
        progress.finish_and_clear();
        let report = report.map_err(crawl_failure)?;

        if let Some(path) = &self.diff {
            fs::write(path, &report.patch)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let mut out = BufWriter::new(io::stdout().lock());
        if !self.page.write(self.format, |language| html::page(&report, language))? {
            match self.format {
                PageFormat::Json => json_line(&mut out, &report)?,
                _ => text::write(&mut out, &report, self.page.language)?,
            }
        }
        out.flush()?;
        let bar = if self.strict { Severity::Warning } else { Severity::Error };
        Ok(Done::found_if(report.findings.iter().any(|finding| finding.severity >= bar)))
    }
}
