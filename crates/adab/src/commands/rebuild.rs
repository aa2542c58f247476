//! `adab rebuild`.

use std::io::{self, Write};
use std::path::PathBuf;

use adab_bucket::Bucket;
use adab_crawl::{Database, Options, Rebuilt, rebuild};
use adab_report::thousands;

use crate::exit::{Done, Ending, Failure, crawl_failure};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// A crawl's folder, a folder of its workers' folders, or an s3:// location
    #[arg(value_name = "DIR")]
    crawl: PathBuf,
    /// Go on although the log or the archive has lost its end, and with it any opt-outs that were logged there
    #[arg(long)]
    accept_loss: bool,
    /// The fleet's database, restored or empty
    #[arg(long, value_name = "URL", help_heading = "Fleet")]
    frontier: Option<Database>,
    /// For an s3:// location, the worker's spool, as it is given to the crawl
    #[arg(long, value_name = "DIR", help_heading = "Fleet")]
    spool: Option<PathBuf>,
    /// For an s3:// location, the worker's name, as it is given to the crawl
    #[arg(long, value_name = "NAME", help_heading = "Fleet")]
    worker: Option<String>,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Ending {
        let folders = self.folders()?;
        let Self { frontier, spool, worker, .. } = self;
        let options = Options { frontier, spool, worker, ..Options::default() };
        let mut out = io::stdout().lock();
        for folder in folders {
            let rebuilt = rebuild(&folder, &options, self.accept_loss).map_err(crawl_failure)?;
            match self.format {
                Format::Json => json_line(&mut out, &rebuilt)?,
                Format::Text => writeln!(out, "{}: {}", folder.display(), describe(&rebuilt))?,
            }
        }
        Ok(Done::Clean)
    }

    fn folders(&self) -> Result<Vec<PathBuf>, Failure> {
        if Bucket::location_of(&self.crawl).is_some() {
            return Ok(vec![self.crawl.clone()]);
        }
        let output = Locations::reach(std::slice::from_ref(&self.crawl), Part::Logs)?.open()?;
        Ok(output.folders().iter().map(|folder| folder.path().to_owned()).collect())
    }
}

fn describe(rebuilt: &Rebuilt) -> String {
    let lines = thousands(rebuilt.lines);
    match (rebuilt.is_new, rebuilt.lines) {
        (true, _) => format!(
            "made a new state from the log (lines: {lines}). To go on, run the crawl's command again."
        ),
        (false, 0) => "the state is sound, and knows the whole log.".to_owned(),
        (false, _) => {
            format!("the state was behind the log, and has taken up the rest (lines: {lines}).")
        }
    }
}
