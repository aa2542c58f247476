//! The commands that look at live sites: `audit` and `survey`.

mod audit;
mod audit_html;
mod audit_text;
mod survey;

use crate::arguments::hide_idle;
use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check your own site: its robots.txt, headers, tags, sitemaps and firewall
    Audit(Box<audit::Args>),
    /// Ask many hosts which crawlers they block and which signals they set
    #[command(
        mut_args(|option| hide_idle(option, &[])),
        mut_arg("max_pages", |it| it.help("End after this many hosts; the same command then goes on from there")),
        mut_arg("refresh", |it| it.help("Begin the table anew, and ask every host again"))
    )]
    Survey(Box<survey::Args>),
}

impl Command {
    pub fn run(self) -> Ending {
        match self {
            Self::Audit(args) => args.run(),
            Self::Survey(args) => args.run(),
        }
    }
}
