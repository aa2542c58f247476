//! `adab bots update`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use adab_bots::{RangeFile, RangeList, registry};
use adab_crawl::{Client, Decision, NetworkOptions, Options, Purpose};
use adab_report::{Cell, Table};
use anyhow::{Context, Result, anyhow, bail};
use futures_util::future::join_all;
use jiff::Timestamp;
use serde_json::json;
use url::Url;

use super::ranges;
use crate::exit::{BadInput, Done, Ending};
use crate::output::{Format, json_line};

#[derive(clap::Args)]
pub struct Args {
    /// Where the operators can reach you: a URL or an e-mail address, sent with every request
    #[arg(long, value_name = "URL_OR_EMAIL")]
    contact: String,
    /// Fetch only this crawler's list, from this URL; repeatable
    #[arg(long, value_name = "TOKEN=URL", value_parser = source)]
    source: Vec<(&'static str, Url)>,
    /// The gap between requests to a host, 3 by default; less applies only to non-public addresses
    #[arg(long, value_name = "SECONDS")]
    delay: Option<f64>,
    /// JSON is a line for each list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    network: NetworkOptions,
}

fn source(text: &str) -> Result<(&'static str, Url)> {
    let (token, url) = text.split_once('=').context("expected a token, `=` and a URL")?;
    Ok((&super::known(token)?.list_sources()[0], url.parse()?))
}

pub fn run(args: Args) -> Ending {
    let store =
        ranges::store().context("there is no data folder: set ADAB_RANGES to a file's name")?;
    let mut stored =
        if store.exists() { ranges::read(&store, None).bad_input()? } else { Vec::new() };

    // The lists feed a look-up and no model, so a site's refusal of training is not about them.
    let mut options = Options {
        purpose: Purpose::Search,
        delay: args.delay,
        network: args.network,
        ..Options::new(args.contact)
    };
    args.source.iter().for_each(|(_, url)| options.network.allow_typed(url));
    options.policy().bad_input()?;
    let sources =
        if args.source.is_empty() { published()? } else { args.source.into_iter().collect() };

    eprintln!("Fetching address lists into {}", store.display());
    let fetched = tokio::runtime::Runtime::new()?.block_on(async {
        let client = Client::new(options)?;
        anyhow::Ok(join_all(sources.iter().map(|(source, url)| fetch(&client, source, url))).await)
    })?;
    for list in fetched.iter().flatten() {
        stored.retain(|old| old.source != list.source);
        stored.push(list.clone());
    }
    if fetched.iter().any(Result::is_ok) {
        save(&store, &stored).with_context(|| format!("cannot write {}", store.display()))?;
    }

    print(sources.values().zip(&fetched), args.format)?;
    match fetched.iter().filter(|list| list.is_err()).count() {
        0 => Ok(Done::Clean),
        failed => Err(anyhow!(
            "{failed} of {} lists were not updated; any old copies are kept",
            fetched.len()
        )
        .into()),
    }
}

fn published() -> Result<BTreeMap<&'static str, Url>> {
    let lists = registry().all().iter().flat_map(|crawler| &crawler.range_lists);
    lists.map(|url| Ok((url.as_str(), url.parse()?))).collect()
}

async fn fetch(client: &Client, source: &str, url: &Url) -> Result<RangeList> {
    let fetched = client.get(url).await?;
    let Some(body) = fetched.body else {
        let line = fetched.line;
        match (line.decision, line.status) {
            (Decision::Fetch, Some(status @ 300..)) => bail!("the server answered {status}"),
            (Decision::Fetch, _) => bail!("{}", line.detail.as_deref().unwrap_or("no answer")),
            _ => bail!("refused by the crawl policy ({})", line.rule),
        }
    };
    // One operator's answer must not replace another's list.
    let RangeFile::Unnamed { networks, .. } = RangeFile::parse(&body)? else {
        bail!("it is a collection of lists: save it, and give it with --ranges");
    };
    Ok(RangeList { source: source.into(), date: Some(Timestamp::now()), networks })
}

/// Written aside and renamed, so that `adab logs` never reads half of it.
fn save(store: &Path, lists: &[RangeList]) -> io::Result<()> {
    store.parent().map_or(Ok(()), fs::create_dir_all)?;
    let aside = store.with_added_extension(std::process::id().to_string());
    fs::write(&aside, RangeFile::store(lists))?;
    fs::rename(aside, store)
}

fn print<'a>(
    results: impl Iterator<Item = (&'a Url, &'a Result<RangeList>)>,
    format: Format,
) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut table = Table::new(["Ranges", "List", ""]);
    for (url, result) in results {
        let count = result.as_ref().ok().map(|list| list.networks.len());
        let error = result.as_ref().err().map(ToString::to_string);
        if format == Format::Json {
            json_line(&mut out, &json!({ "url": url, "ranges": count, "error": error }))?;
        }
        table.row([
            count.map_or("-".into(), Cell::from),
            url.as_str().into(),
            error.unwrap_or_default().into(),
        ]);
    }
    if format == Format::Text { write!(out, "{table}") } else { Ok(()) }
}
