//! `adab policy`.

use std::io::{self, Write};
use std::net::IpAddr;
use std::path::PathBuf;

use adab_crawl::Options;
use adab_i18n::listed;
use adab_policy::{UrlError, parse_host, parse_url};
use adab_policy_page::{Operator, PolicyPageError, Published, publish};
use adab_report::printable;
use ipnet::IpNet;
use jiff::Timestamp;
use jiff::tz::Offset;
use url::Url;

use crate::config::ConfigFile;
use crate::exit::{Done, Ending, Failure};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to; a crawler.json that is there gives the version and the changelog
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Who runs the crawler
    #[arg(long, value_name = "NAME")]
    operator: Option<String>,
    /// A network that the crawler's requests come from; repeatable
    #[arg(long, value_name = "CIDR", value_parser = parse_range)]
    address_range: Vec<IpNet>,
    /// The domain that the reverse DNS names of its addresses end in
    #[arg(long, value_name = "DOMAIN", value_parser = parse_suffix)]
    reverse_dns: Option<String>,
    /// Your own description of the crawl
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    /// The same in Arabic
    #[arg(long, value_name = "TEXT")]
    about_ar: Option<String>,
    /// The repository of the code that you run
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    source_url: Option<Url>,
    /// The table of promises and tests; docs/trace.md in that repository by default
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    trace_url: Option<Url>,
    /// The licence of the pages and of crawler.json; adab's own by default
    #[arg(long, value_name = "SPDX")]
    policy_license: Option<String>,
    /// An earlier key to remove from the key directory; repeatable
    #[arg(long, value_name = "KEY_ID", allow_hyphen_values = true)]
    retire_key: Vec<String>,
    #[command(flatten)]
    config: ConfigFile,
    /// The form of the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    options: Options,
}

fn parse_range(text: &str) -> Result<IpNet, &'static str> {
    let range = text.parse().ok().or(text.parse::<IpAddr>().ok().map(IpNet::from));
    range.ok_or("expected a network such as 192.0.2.0/24, or one address")
}

fn parse_suffix(text: &str) -> Result<String, UrlError> {
    parse_host(text.trim().trim_start_matches(['*', '.']))
}

impl Args {
    pub fn run(self) -> Ending {
        let operator = Operator {
            name: self.operator,
            address_ranges: self.address_range,
            reverse_dns: self.reverse_dns,
            about: self.about,
            about_ar: self.about_ar,
            source_url: self.source_url,
            trace_url: self.trace_url,
            license: self.policy_license,
            retired_keys: self.retire_key,
        };
        let today = Offset::UTC.to_datetime(Timestamp::now()).date();
        let published =
            publish(&self.options, &operator, today, &self.out).map_err(|error| match error {
                PolicyPageError::Io { .. } => Failure::Work(error.into()),
                PolicyPageError::Options(_)
                | PolicyPageError::Keys(_)
                | PolicyPageError::Foreign(_)
                | PolicyPageError::ForgottenKey
                | PolicyPageError::Earlier { .. } => Failure::Input(error.into()),
            })?;
        let mut out = io::stdout().lock();
        match self.format {
            Format::Text => write_summary(&mut out, &published)?,
            Format::Json => json_line(&mut out, &published)?,
        }
        Ok(Done::Clean)
    }
}

fn write_summary(out: &mut impl Write, published: &Published) -> io::Result<()> {
    let news = match (published.is_new, &*published.changed) {
        (false, _) => "is unchanged".to_owned(),
        (true, []) => "is the first".to_owned(),
        (true, changed) => format!("changes {}", listed(changed).en),
    };
    writeln!(out, "Policy version {} {}.", published.version, printable(&news))?;
    for file in &published.files {
        writeln!(out, "  {}", printable(&file.to_string_lossy()))?;
    }
    let Some(last_day) = published.key_headers_expire else { return Ok(()) };
    writeln!(
        out,
        "Serve the key directory with the type and the signed headers in key-directory.nginx.conf.\n\
         They expire on {last_day}; this command renews them."
    )
}
