//! What an operator can set. The field docs are also the command's help text.

mod database;
mod network;
mod remembered;

use std::path::PathBuf;
use std::time::Duration;

use adab_folder::{Overrides, Remembered};
use adab_policy::{BULK_DELAY, Identity, Limits, PaceSettings, Policy, Purpose, Scope, parse_host};
use adab_signing::SigningOptions;
use serde::{Deserialize, Serialize};

pub use self::database::Database;
pub use self::network::{NetworkOptions, Resolve, parse_dns_server};
use crate::{Clock, Error};

/// The settings of a crawl, a download or a client. The defaults are safe; only the contact must be given.
///
/// An output folder [remembers](Options::recall) every field that is serialised.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct Options {
    /// The remembered options that this run does not keep.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(skip)]
    pub overrides: Overrides,
    /// The options of the command itself, which the folder remembers with these: see [`Options::recall_with`].
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub of_command: Remembered,

    /// Where site owners can reach you: a URL or an e-mail address, sent with every request
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "URL_OR_EMAIL", help_heading = "Identity")
    )]
    pub contact: String,
    /// The name that robots.txt addresses this crawler by
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", default_value = Identity::DEFAULT_TOKEN, help_heading = "Identity"))]
    pub token: String,
    /// A User-Agent that contains the token, in place of "TOKEN/VERSION (+CONTACT)"
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", help_heading = "Identity"))]
    pub user_agent: Option<String>,
    /// A robots.txt group to obey where none names the token; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = "Identity"))]
    pub fallback_token: Vec<String>,
    /// What the content is for, which picks the opt-outs that decide
    #[cfg_attr(
        feature = "clap",
        arg(long, value_enum, default_value_t, help_heading = "Identity")
    )]
    pub purpose: Purpose,
    /// A crawler whose ban counts as a refusal of training, in place of the usual five; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = "Identity"))]
    pub ai_crawler: Vec<String>,

    /// The gap between requests to a host, 3 by default; less applies only to own hosts and non-public addresses
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", help_heading = "Pace"))]
    pub delay: Option<f64>,
    /// A bulk or API host, which gets a gap of 1 s; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "HOST", help_heading = "Pace"))]
    pub bulk_host: Vec<String>,
    /// A host of your own, where a shorter --delay takes effect; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "HOST", help_heading = "Pace"))]
    pub own_host: Vec<String>,
    /// The most hosts with a request in flight; sized to the machine by default
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Pace"))]
    pub concurrency: Option<usize>,
    /// The most requests in flight to names that share one address
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Options::PER_ADDRESS, help_heading = "Pace"))]
    pub per_address: usize,
    /// The memory to stay within, such as 500M or 4G; sites that send more are read more slowly
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZE", default_value_t = Options::MEMORY, value_parser = parse_size, help_heading = "Limits"))]
    pub memory: u64,

    /// Link steps from a seed; 0 fetches just the seeds and reads no sitemap
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Options::DEPTH, help_heading = "Scope"))]
    pub depth: u32,
    /// Where links and sitemap entries may lead
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = "Scope"))]
    pub scope: Scope,
    /// Follow only URLs that match; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGEX", help_heading = "Scope"))]
    pub include: Vec<String>,
    /// Never fetch pages whose URL matches; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGEX", help_heading = "Scope"))]
    pub exclude: Vec<String>,
    /// A file of domains and URLs that are never requested; repeatable
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = "Scope"))]
    #[serde(skip)]
    pub blocklist: Vec<PathBuf>,
    /// Don't read the sitemaps that robots.txt names
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Scope"))]
    pub no_sitemaps: bool,
    /// Also fetch the images that pages show, where they are in scope
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Scope"))]
    pub images: bool,
    /// Also follow links that edit, print or sort a page, and those like many that have brought nothing new
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Scope"))]
    pub exhaustive: bool,
    /// Fingerprint refused pages even on sites that seem to refuse everything, to release this folder with another
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Scope"))]
    pub fingerprint_all: bool,
    /// End after this many pages; each resume then takes as many more, until --reset max-pages
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Scope"))]
    pub max_pages: Option<usize>,
    /// Begin a new run over an existing folder, asking only for what has changed
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Scope"))]
    #[serde(skip)]
    pub refresh: bool,

    /// Render pages in Chromium, for text and links that scripts add
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Rendering"))]
    pub render: bool,
    /// The Chromium to use; found on PATH by default
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "PATH", requires = "render", help_heading = "Rendering")
    )]
    #[serde(skip)]
    pub browser: Option<PathBuf>,
    /// The screen that pages are laid out for
    #[cfg_attr(
        feature = "clap",
        arg(long, value_enum, default_value_t, help_heading = "Rendering")
    )]
    pub viewport: Viewport,
    /// Also load images, media and fonts, each of which costs a paced request
    #[cfg_attr(feature = "clap", arg(long, requires = "render", help_heading = "Rendering"))]
    pub render_media: bool,
    /// The time that a page's scripts may take, waits for the pace apart
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = Options::RENDER_TIMEOUT, help_heading = "Rendering"))]
    pub render_timeout: f64,

    /// The key that requests and the log are signed with.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub signing: SigningOptions,

    /// How servers are reached.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub network: NetworkOptions,

    /// The size at which a new WARC file is begun
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES", default_value_t = Options::WARC_SIZE, help_heading = "Output"))]
    pub warc_size: u64,
    /// This worker's name, in the log and in WARC file names; made up once for each folder by default
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = "Output"))]
    #[serde(skip)]
    pub worker: Option<String>,

    /// A PostgreSQL database through which workers share one crawl; the password may be in PGPASSWORD
    #[cfg_attr(feature = "clap", arg(long, value_name = "URL", help_heading = "Fleet"))]
    #[serde(skip)]
    pub frontier: Option<Database>,
    /// With --out s3://, where segments wait for their upload; under the user's data folder by default
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIR", help_heading = "Fleet"))]
    #[serde(skip)]
    pub spool: Option<PathBuf>,
    /// With --out s3://, the longest that a segment stays open
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", default_value_t = Options::UPLOAD_EVERY, help_heading = "Fleet"))]
    pub upload_every: f64,
    /// Whether the caller uploads the folder when it is done, and leaves its state behind.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub is_uploaded_later: bool,

    /// Size and trap limits.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
    /// The clock, which only tests replace. With a simulated one, no public address is contacted.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub clock: Clock,
}

/// The screen that rendered pages are laid out for. The User-Agent is the same for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Viewport {
    /// A laptop's
    #[default]
    Desktop,
    /// A phone's
    Mobile,
}

impl Default for Options {
    fn default() -> Self {
        Self::new("")
    }
}

impl Options {
    /// The default depth. It is a trap limit, so what lies just beyond it is logged as `skip.limit`.
    pub const DEPTH: u32 = 100;
    const PER_ADDRESS: usize = 4;
    const MEMORY: u64 = 1_000_000_000;
    const RENDER_TIMEOUT: f64 = adab_browser::PAGE_TIME_LIMIT.as_secs_f64();
    const UPLOAD_EVERY: f64 = 300.0;
    const WARC_SIZE: u64 = 1_000_000_000;

    /// The defaults, with this contact.
    pub fn new(contact: impl Into<String>) -> Self {
        Self {
            overrides: Overrides::default(),
            of_command: Remembered::default(),
            contact: contact.into(),
            token: Identity::DEFAULT_TOKEN.to_owned(),
            user_agent: None,
            fallback_token: Vec::new(),
            purpose: Purpose::default(),
            ai_crawler: Vec::new(),
            delay: None,
            bulk_host: Vec::new(),
            own_host: Vec::new(),
            concurrency: None,
            per_address: Self::PER_ADDRESS,
            memory: Self::MEMORY,
            depth: Self::DEPTH,
            scope: Scope::default(),
            include: Vec::new(),
            exclude: Vec::new(),
            blocklist: Vec::new(),
            no_sitemaps: false,
            images: false,
            exhaustive: false,
            fingerprint_all: false,
            max_pages: None,
            refresh: false,
            render: false,
            browser: None,
            viewport: Viewport::default(),
            render_media: false,
            render_timeout: Self::RENDER_TIMEOUT,
            signing: SigningOptions::default(),
            network: NetworkOptions::default(),
            warc_size: Self::WARC_SIZE,
            worker: None,
            frontier: None,
            spool: None,
            upload_every: Self::UPLOAD_EVERY,
            is_uploaded_later: false,
            limits: Limits::default(),
            clock: Clock::default(),
        }
    }

    /// The policy that these options give, or what is wrong with them.
    pub fn policy(&self) -> Result<Policy, Error> {
        self.policy_of(
            Identity::new(&self.token, &self.contact, self.user_agent.as_deref())
                .map_err(Error::input)?,
        )
    }

    /// The policy of an owner's audit: no contact, and requests 1 s apart (I7).
    pub(crate) fn audit_policy(&self) -> Result<Policy, Error> {
        let mut policy = self.policy_of(Identity::for_audit())?;
        policy.audit = true;
        policy.pace = PaceSettings {
            all_bulk: true,
            delay: policy.pace.delay.or(Some(BULK_DELAY)),
            ..policy.pace
        };
        Ok(policy)
    }

    fn policy_of(&self, identity: Identity) -> Result<Policy, Error> {
        self.check_numbers()?;
        self.fallback_token
            .iter()
            .chain(&self.ai_crawler)
            .try_for_each(|token| Identity::check_token(token))
            .map_err(Error::input)?;
        let hosts = |hosts: &[String]| -> Result<_, Error> {
            hosts
                .iter()
                .map(|host| {
                    parse_host(host)
                        .map_err(|_| Error::Input(format!("{host:?} is not a host name")))
                })
                .collect()
        };
        let mut policy = Policy::new(identity);
        policy.fallback_tokens.clone_from(&self.fallback_token);
        if !self.ai_crawler.is_empty() {
            policy.ai_crawlers.clone_from(&self.ai_crawler);
        }
        policy.purpose = self.purpose;
        policy.pace.delay = self.delay.map(Duration::from_secs_f64);
        policy.pace.bulk_hosts = hosts(&self.bulk_host)?;
        policy.pace.own_hosts = hosts(&self.own_host)?;
        policy.allowed_networks = self.network.allowed_networks();
        policy.limits = self.limits.clone();
        let signer = self.signing.signer().map_err(Error::input)?;
        policy.signing_key_id = signer.map(|signer| signer.identity().key_id.clone());
        Ok(policy)
    }

    fn check_numbers(&self) -> Result<(), Error> {
        const YEAR: f64 = 365.0 * 86400.0;
        let limits = &self.limits;
        let is_time = |seconds: f64| seconds > 0.0 && seconds <= YEAR;
        let is_name = |name: &String| {
            (1..=64).contains(&name.len())
                && !name.starts_with('.')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let checks = [
            (
                self.delay.is_none_or(|delay| delay == 0.0 || is_time(delay)),
                "--delay must be a number of seconds, from 0 to a year",
            ),
            (
                [
                    limits.connect_timeout,
                    limits.idle_timeout,
                    limits.page_timeout,
                    self.render_timeout,
                    self.upload_every,
                ]
                .into_iter()
                .all(is_time),
                "a time-out must be a number of seconds, above 0 and up to a year",
            ),
            (self.concurrency != Some(0), "--concurrency must be at least 1"),
            (
                (1..=1 << 20).contains(&self.per_address),
                "--per-address must be from 1 to a million",
            ),
            (self.memory >= 100_000_000, "--memory must be at least 100M"),
            (self.max_pages != Some(0), "--max-pages must be at least 1"),
            (
                (8192..=1 << 30).contains(&limits.max_header_size),
                "--max-header-size must be from 8 KiB to 1 GiB",
            ),
            (
                self.worker.as_ref().is_none_or(is_name),
                "--worker must be up to 64 letters, digits, dots, hyphens and underscores",
            ),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(Error::input(rule)))
    }

    /// A key that changes with the options that decide which of a page's links are followed.
    pub(crate) fn scope_key(&self) -> i64 {
        key_of(&(
            self.depth,
            self.scope,
            &self.include,
            &self.exclude,
            self.images,
            self.render.then(|| format!("{:?}", self.viewport)),
        ))
    }
}

pub(crate) fn key_of(value: &impl Serialize) -> i64 {
    adab_policy::fingerprint(&serde_json::to_string(value).unwrap_or_default())
}

/// Reads a number of bytes, with or without a unit such as `M`, `MB` or `MiB`.
#[cfg(feature = "clap")]
fn parse_size(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as 500M or 4G";
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let base: f64 = if unit.ends_with("ib") { 1024.0 } else { 1000.0 };
    let prefix = unit.trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|&it| it == prefix).ok_or(EXPECTED)?;
    let number: f64 = number.trim().parse().or(Err(EXPECTED))?;
    Ok((number * base.powi(power as i32)) as u64)
}
