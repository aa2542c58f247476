//! The commands, each in the module of its name.

mod audit;
mod bots;
mod cdxj;
mod crawl;
mod demo;
mod download;
mod explain;
mod get;
mod index;
mod key;
mod logs;
mod manual;
mod mcp;
mod page_args;
mod policy;
mod rebuild;
mod recheck;
pub mod release;
mod robots;
mod search;
mod serve;
mod status;
mod survey;
mod takedown;
mod tester;
mod verify;

use crate::arguments::{hide_idle, optional_contact};
use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Crawl a few small sites on this machine, and show each decision
    Demo(demo::Args),
    /// Crawl from some URLs, following their links
    #[command(mut_arg("contact", optional_contact))]
    Crawl(Box<crawl::Args>),
    /// Fetch just the given URLs: crawl --depth 0
    #[command(mut_arg("depth", |depth| depth.default_value("0").hide(true)))]
    #[command(mut_arg("contact", optional_contact))]
    Fetch(Box<crawl::Args>),
    /// Download files that their publisher offers, or a registered feed's enclosures
    #[command(mut_arg("contact", optional_contact))]
    Download(Box<download::Args>),
    /// Print one page or document as Markdown, if its site allows that
    Get(Box<get::Args>),
    /// Serve get, its verdicts and search to an AI assistant, by the Model Context Protocol
    Mcp(Box<mcp::Args>),
    /// Write a crawl as a dataset that may be published and trained on
    #[command(mut_arg("signature_agent", |it| it.hide(true)))]
    Release(Box<release::Args>),
    /// Erase pages from a crawl, and keep them out of it and of its releases
    Takedown(takedown::Args),
    /// Make a crawl's missing, damaged or older state again, from its log and archive
    Rebuild(rebuild::Args),
    /// Index a crawl's archive, so that pywb replays it
    Cdxj(cdxj::Args),
    /// Apply today's opt-outs to an existing dataset, without fetching its pages
    Recheck(Box<recheck::Args>),
    /// Sum up a crawl, also while it runs
    Status(status::Args),
    /// Say why a URL got its decision
    Explain(explain::Args),
    /// Replay a crawl's evidence offline, or check a release: were all promises kept?
    Verify(verify::Args),
    /// Make a key that signs requests, logs and releases
    Key(key::Args),
    /// Write crawler.json and the public policy page, in English and Arabic
    Policy(Box<policy::Args>),
    /// Build a crawl's search index, or bring it up to date
    Index(index::Args),
    /// Search a crawl, within its pages' opt-outs
    Search(search::Args),
    /// Serve a search page and a JSON search API on this machine
    Serve(serve::Args),
    /// Test, lint, fix or compare robots.txt files
    #[command(subcommand)]
    Robots(Box<robots::Command>),
    /// Try a robots.txt in the browser, as you type
    Tester(tester::Args),
    /// Check your own site: its robots.txt, headers, tags, sitemaps and firewall
    Audit(Box<audit::Args>),
    /// Ask many hosts which crawlers they block and which signals they set
    #[command(
        mut_args(|option| hide_idle(option, &[])),
        mut_arg("max_pages", |it| it.help("End after this many hosts; the same command then goes on from there")),
        mut_arg("refresh", |it| it.help("Begin the table anew, and ask every host again"))
    )]
    Survey(Box<survey::Args>),
    /// List known crawlers, and check that a visitor is the one it claims to be
    #[command(subcommand)]
    Bots(bots::Command),
    /// Find in access logs which crawlers visit, and how they behave
    Logs(logs::Args),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Demo(args) => args.run(),
            Self::Crawl(args) | Self::Fetch(args) => args.run(),
            Self::Download(args) => args.run(),
            Self::Get(args) => args.run(),
            Self::Mcp(args) => args.run(),
            Self::Release(args) => args.run(),
            Self::Takedown(args) => args.run(),
            Self::Rebuild(args) => args.run(),
            Self::Cdxj(args) => args.run(),
            Self::Recheck(args) => args.run(),
            Self::Status(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Key(args) => args.run(),
            Self::Policy(args) => args.run(),
            Self::Index(args) => args.run(),
            Self::Search(args) => args.run(),
            Self::Serve(args) => args.run(),
            Self::Robots(command) => command.run(),
            Self::Tester(args) => args.run(),
            Self::Audit(args) => args.run(),
            Self::Survey(args) => args.run(),
            Self::Bots(command) => command.run(),
            Self::Logs(args) => logs::run(args),
            Self::Manual(command) => command.run(),
        }
    }
}
