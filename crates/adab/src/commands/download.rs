//! `adab download`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_crawl::{Download, Listing};
use adab_policy::parse_url;
use adab_report::printable;
use anyhow::{Context, anyhow};
use url::Url;

use crate::arguments::{CrawlArgs, hide_idle, typed_urls};
use crate::exit::{BadInput, Done, Ending, Failure, crawl_failure};
use crate::output::{Format, json_line, notice};
use crate::runtime::run_watched;
use crate::summary;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("evidence").required(true))]
#[command(mut_args(|option| hide_idle(option, &[])))]
pub struct Args {
    /// The files, or with --registered-by the feeds
    #[arg(value_name = "URL", required_unless_present = "input")]
    typed: Vec<String>,
    /// A list of URLs; - is standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The page on which the publisher offers these files; it is logged, and not fetched
    #[arg(long, value_name = "PAGE_URL", group = "evidence")]
    offered_by: Option<String>,
    /// Who registered these feeds with you; it is logged with each download
    #[arg(long, value_name = "WHO", group = "evidence")]
    registered_by: Option<String>,
    /// The SHA-256 that a file must have; give one for each URL, in order
    #[arg(long, value_name = "HEX", conflicts_with = "registered_by")]
    sha256: Vec<String>,
    /// The output folder; the same folder again fetches only what is missing
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    crawl: CrawlArgs,
}

impl Args {
    pub fn run(mut self) -> Ending {
        let (urls, bad_lines) = self.urls()?;
        if !self.sha256.is_empty() && self.sha256.len() != urls.len() {
            return Err(Failure::Input(anyhow!(
                "give one --sha256 for each URL: there are {} for {}",
                self.sha256.len(),
                urls.len()
            )));
        }
        let listing = match &self.offered_by {
            Some(page) => Listing::OfferedBy(parse_url(page).context("--offered-by").bad_input()?),
            None => Listing::RegisteredBy(self.registered_by.unwrap_or_default()),
        };
        let mut download = Download::new(self.crawl.options, &self.out, listing);
        for (index, url) in urls.iter().enumerate() {
            download = download
                .add(url, self.sha256.get(index).map(String::as_str))
                .map_err(crawl_failure)?;
        }
        let (summary, files) =
            run_watched(&download.monitor(), self.crawl.reporting, download.run())?;

        let mut out = io::stdout().lock();
        for file in &files {
            match (self.crawl.format, &file.file) {
                (Format::Json, _) => json_line(&mut out, file)?,
                (Format::Text, Some(path)) => {
                    let state = if file.already_saved { "already saved" } else { "saved" };
                    writeln!(
                        out,
                        "{state} {}\n  SHA-256 {}",
                        self.out.join(path).display(),
                        file.sha256.as_deref().unwrap_or_default()
                    )?;
                }
                (Format::Text, None) => writeln!(
                    out,
                    "not saved: {}\n  {}",
                    file.url,
                    printable(file.reason.as_deref().unwrap_or_default())
                )?,
            }
        }
        if self.crawl.format == Format::Text {
            if files.is_empty() && summary.finished {
                writeln!(out, "The feed has no enclosures.")?;
            }
            summary::write_troubles(&mut out, &summary.troubles)?;
            summary::write_unfinished(&mut out, &summary)?;
        }
        if let Some(cause) = summary.outage {
            return Err(crawl_failure(adab_crawl::Error::Outage(cause)));
        }
        Ok(Done::found_if(
            bad_lines || !summary.finished || files.iter().any(|file| file.file.is_none()),
        ))
    }

    /// The URLs, and whether the list had bad lines.
    fn urls(&mut self) -> Result<(Vec<Url>, bool), Failure> {
        let mut urls = typed_urls(&self.typed, &mut self.crawl.options.network)?;
        let mut bad_lines = false;
        if let Some(path) = &self.input {
            for url in adab_crawl::UrlList::open(path, None).map_err(crawl_failure)? {
                match url.map_err(crawl_failure)? {
                    Ok(url) => urls.push(url),
                    Err(bad_line) => {
                        bad_lines = true;
                        notice(self.crawl.reporting.log_format, &bad_line);
                    }
                }
            }
        }
        Ok((urls, bad_lines))
    }
}
