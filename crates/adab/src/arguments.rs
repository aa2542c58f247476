//! The arguments that several commands share.

use std::path::Path;

use adab_crawl::{NetworkOptions, Options};
use adab_policy::parse_url;
use anyhow::{Context, anyhow};
use clap::Arg;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use crate::config::ConfigFile;
use crate::exit::{BadInput, Failure, crawl_failure};
use crate::output::{Format, notice};

/// What every command takes that sends requests under the operator's name.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct CrawlArgs {
    #[command(flatten)]
    config: ConfigFile,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub options: Options,
}

impl CrawlArgs {
    /// The options, with those that an output folder remembers. It fills in the command's own too.
    pub fn recall<T>(&self, own: &mut T, out: &Path) -> Result<Options, Failure>
    where
        T: Serialize + DeserializeOwned + Default,
    {
        let (options, remembered) =
            self.options.clone().recall_with(own, out).map_err(crawl_failure)?;
        remembered.inspect(|message| notice(self.reporting.log_format, message));
        Ok(options)
    }
}

/// Lets `--contact` be left out, for a command whose output folder may remember it.
pub fn optional_contact(contact: Arg) -> Arg {
    contact.required(false).default_value("").hide_default_value(true)
}

/// What goes to standard error while requests are sent.
#[derive(Clone, Copy, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Reporting {
    /// Show no progress
    #[arg(long, short)]
    pub quiet: bool,
    /// Also show each request and decision as it is logged
    #[arg(long, short)]
    pub verbose: bool,
    /// The form of progress and notices on standard error
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    pub log_format: Format,
}

/// Hides the crawl options that mean nothing to a command that follows no link, and `others` too. They are still
/// accepted, so that one `--config` file serves every command.
pub fn hide_idle(option: Arg, others: &[&str]) -> Arg {
    const OF_LINKS: [&str; 11] = [
        "depth",
        "scope",
        "no_sitemaps",
        "images",
        "exhaustive",
        "max_domain_hosts",
        "max_links",
        "max_segment_repeats",
        "max_host_pages",
        "max_sitemap_nesting",
        "max_url_length",
    ];
    let id = option.get_id().as_str();
    let is_idle = matches!(option.get_help_heading(), Some("Fleet" | "Rendering"))
        || OF_LINKS.contains(&id)
        || id == "fingerprint_all"
        || others.contains(&id);
    if is_idle { option.hide(true) } else { option }
}

/// Reads URLs from the command line, each of which opens the address that it spells out (I6).
pub fn typed_urls(texts: &[String], network: &mut NetworkOptions) -> Result<Vec<Url>, Failure> {
    let read = |(index, text): (usize, &String)| {
        // `urls.txt` would pass for a domain.
        if Path::new(text).is_file() {
            return Err(anyhow!("{text:?} is a file; give a file of URLs with --input"));
        }
        parse_url(text).with_context(|| name_argument("URL", index, text))
    };
    let urls = texts.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>().bad_input()?;
    urls.iter().for_each(|url| network.allow_typed(url));
    Ok(urls)
}

/// Names an argument in a message, without repeating a password that it may hold (I2).
pub fn name_argument(kind: &str, index: usize, text: &str) -> String {
    if text.contains('@') { format!("{kind} number {}", index + 1) } else { format!("{text:?}") }
}
