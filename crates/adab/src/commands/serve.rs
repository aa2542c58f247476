//! `adab serve`

use std::io::{self, Write};

use adab_report::serve::Server;
use adab_search::web;
use anyhow::Context;
use jiff::Timestamp;

use crate::exit::{BadInput, Done, Ending};
use crate::index_location::{ClicksFile, Location, failure};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    clicks: ClicksFile,
    /// The port on 127.0.0.1 [default: 9310, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

impl Args {
    pub fn run(self) -> Ending {
        let (index, clicks) = (self.location.index()?, self.clicks.read()?);
        let server = match self.port {
            Some(port) => {
                Server::bind(port).with_context(|| format!("cannot listen on port {port}"))?
            }
            None => Server::bind(9310).or_else(|_| Server::bind(0))?,
        };
        let crawl = self.location.crawl().bad_input()?;
        index.prepare(&crawl, Timestamp::now()).map_err(failure)?;
        writeln!(io::stdout(), "{}", server.url())?;
        eprintln!(
            "Open that address in a browser, or ask /api/search?q=WORDS. Ctrl-C stops the server."
        );
        server.run(move |request| {
            web::answer(
                &request,
                &index,
                clicks.as_ref(),
                &|| self.location.crawl(),
                Timestamp::now(),
            )
        })?;
        Ok(Done::Clean)
    }
}
