//! Hands single pages to an assistant, with their rights checked. `adab get` and `adab mcp` are shells around it.

mod answer;
mod folder;

use std::path::PathBuf;

use adab_crawl::Options;
use adab_extract::TextFormat;
use adab_folder::Output;
use anyhow::Context;
use clap::Arg;
use url::Url;

pub use self::answer::{Answer, Page, Refusal, Verdicts};
use self::folder::SharedFolder;
use crate::arguments::{Reporting, hide_idle};
use crate::config::ConfigFile;
use crate::exit::{BadInput, Failure, crawl_failure, folder_failure};

/// The options that `get` and `mcp` share.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct AssistantArgs {
    /// The folder for the log, the pace and the day's robots.txt; under the user's data folder by default
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    config: ConfigFile,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    pub options: Options,
}

/// Fits the crawl's options to a command that reads single pages for an assistant.
pub fn adjust_option(option: Arg) -> Arg {
    match option.get_id().as_str() {
        "purpose" => option.default_value("ai-input"),
        _ if option.get_help_heading() == Some("Rendering") => option,
        _ => hide_idle(option, &["include", "max_pages", "reset", "concurrency", "exhaustive"]),
    }
}

/// Reads pages. Its calls may run at once, and share one pace with those of other processes.
pub struct Assistant {
    folder: SharedFolder,
}

impl Assistant {
    pub fn new(args: AssistantArgs) -> Result<Self, Failure> {
        args.options.policy().map_err(crawl_failure)?;
        let usual = || Some(dirs::data_local_dir()?.join("adab/get"));
        let path =
            args.out.or_else(usual).context("name a folder for the log with --out").bad_input()?;
        Ok(Self { folder: SharedFolder::new(path, args.options, args.reporting) })
    }

    /// A page's text, or why it is not handed over.
    pub async fn get(&self, url: &Url, format: TextFormat) -> Result<Answer, Failure> {
        let (fetched, policy) = self.folder.get(url).await.map_err(crawl_failure)?;
        match fetched.read(format) {
            Ok(extract) => Ok(Answer::Page(Box::new(Page::new(&fetched, extract)))),
            Err(no_text) => {
                let refusal = Refusal::new(&self.output()?, &fetched.line, &policy, no_text);
                Ok(Answer::Refusal(Box::new(refusal.map_err(folder_failure)?)))
            }
        }
    }

    /// The verdict for each purpose. The page is asked for where that is allowed, since its own tags count.
    pub async fn check(&self, url: &Url) -> Result<Verdicts, Failure> {
        let (fetched, policy) = self.folder.get(url).await.map_err(crawl_failure)?;
        Verdicts::new(&self.output()?, &fetched.line, &policy).map_err(folder_failure)
    }

    fn output(&self) -> Result<Output, Failure> {
        Output::open([self.folder.path()]).map_err(folder_failure)
    }
}
