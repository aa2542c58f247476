//! `adab index`

use std::io::{self, Write};

use adab_report::{printable, thousands};
use adab_search::Updated;
use jiff::Timestamp;

use crate::exit::{BadInput, Done, Ending};
use crate::index_location::{Location, failure};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    /// The form of the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Ending {
        let index = self.location.index()?;
        let crawl = self.location.crawl().bad_input()?;
        let updated = index.update(&crawl, Timestamp::now()).map_err(failure)?;
        for cause in &updated.unreadable {
            eprintln!("adab: indexed without its text: {}", printable(cause));
        }
        if updated.awaits_fingerprints {
            self.location.advise_on_unread_pages();
        }
        let mut out = io::stdout().lock();
        match self.format {
            Format::Json => json_line(&mut out, &updated)?,
            Format::Text => {
                let Updated { pages, title_only, added, changed, removed, .. } = updated;
                let [pages, title_only, added, changed, removed] =
                    [pages, title_only, added, changed, removed].map(thousands);
                let path = index.path().to_string_lossy();
                writeln!(
                    out,
                    "Pages in {}: {pages} ({title_only} by title and URL only)",
                    printable(&path)
                )?;
                writeln!(out, "{added} added, {changed} changed, {removed} removed")?;
            }
        }
        Ok(Done::found_if(!updated.unreadable.is_empty()))
    }
}
