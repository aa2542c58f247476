//! `adab search`

use std::ffi::OsString;
use std::io::{self, Write};

use adab_policy::Purpose;
use adab_report::{printable, printable_lines, readable_url};
use adab_search::{Hit, Language, Query, Region};
use jiff::Timestamp;

use crate::exit::{BadInput, Done, Ending};
use crate::index_location::{ClicksFile, Location, failure};
use crate::output::{Format, json_line};

// clap takes no option between a list and one last argument, so the list is the one that comes last.
#[derive(clap::Args)]
#[command(
    override_usage = "adab search [OPTIONS] <DIR>... <QUERY>",
    mut_arg("crawls", |first| first.index(1).num_args(1).action(clap::ArgAction::Set))
)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    /// The words to look for, as one argument; "a phrase", -word and site:HOST narrow the results
    #[arg(index = 2, value_name = "QUERY", required = true)]
    rest: Vec<OsString>,
    /// What the results are for: search, or ai-input for passages from pages that allow it
    #[arg(long = "for", value_name = "USE", default_value = "search", value_parser = parse_purpose)]
    purpose: Purpose,
    /// The most results to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// How many of the best results to pass over
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// The searcher's language, such as ar, which lifts pages in it
    #[arg(long, value_name = "CODE")]
    language: Option<Language>,
    /// The searcher's country, such as EG, which lifts pages from it
    #[arg(long, value_name = "CODE")]
    region: Option<Region>,
    #[command(flatten)]
    clicks: ClicksFile,
    /// Show each factor's share of the score
    #[arg(long)]
    explain: bool,
    /// The form of the results; json is one line a hit
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn parse_purpose(name: &str) -> Result<Purpose, &'static str> {
    match name.parse() {
        Ok(Purpose::Train) | Err(_) => Err("results are for search or for ai-input"),
        Ok(purpose) => Ok(purpose),
    }
}

impl Args {
    pub fn run(mut self) -> Ending {
        let words = self.rest.pop().unwrap_or_default();
        self.location.add(&self.rest);
        let Self { purpose, limit, offset, language, region, explain, .. } = self;
        let (index, clicks) = (self.location.index()?, self.clicks.read()?);
        let (text, clicks) = (&words.to_string_lossy(), clicks.as_ref());
        let query = Query { text, purpose, limit, offset, language, region, clicks, explain };
        let crawl = self.location.crawl().bad_input()?;
        let results = index.search(&crawl, &query, Timestamp::now()).map_err(failure)?;
        if results.awaits_fingerprints {
            self.location.advise_on_unread_pages();
        }
        if let Some(corrected) = &results.corrected {
            eprintln!("Showing results for: {}", printable(corrected));
        }
        if !results.unmatched.is_empty() {
            eprintln!("No page has: {}", printable(&results.unmatched.join(", ")));
        }
        let mut out = io::stdout().lock();
        for (hit, place) in results.hits.iter().zip(1..) {
            match self.format {
                Format::Json => json_line(&mut out, hit)?,
                Format::Text => write_hit(&mut out, offset + place, hit)?,
            }
        }
        if results.total == 0 && self.format == Format::Text {
            eprintln!("No page that may be used for this matches the query.");
        }
        Ok(Done::Clean)
    }
}

fn write_hit(out: &mut impl Write, place: usize, hit: &Hit) -> io::Result<()> {
    let title = hit.title.as_deref().unwrap_or("(no title)");
    let section = hit.section.as_ref().map(|section| format!(" › {section}")).unwrap_or_default();
    writeln!(out, "{place}. {}{}", printable(title), printable(&section))?;
    writeln!(
        out,
        "   {}  {}",
        readable_url(&hit.url),
        printable(hit.date.as_deref().unwrap_or_default())
    )?;
    if let Some(snippet) = &hit.snippet {
        let snippet = snippet.replace(['\t', '\r'], " ");
        printable_lines(&snippet).lines().try_for_each(|line| writeln!(out, "   {line}"))?;
    }
    if let Some(shares) = &hit.explain {
        let shares = shares.iter().filter(|(_, share)| **share > 0.0);
        let shares: Vec<_> =
            shares.map(|(factor, share)| format!("{factor} {:.1}%", share * 100.0)).collect();
        writeln!(out, "   score {:.3}: {}", hit.score, shares.join(", "))?;
    }
    writeln!(out)
}
