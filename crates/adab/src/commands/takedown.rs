//! `adab takedown`.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use adab_bucket::{Bucket, TakedownLock};
use adab_crawl::{Database, NetworkOptions, forget_pages, share_takedowns};
use adab_dataset::{Erased, Request, Takedown};
use adab_folder::{Folder, Line, Output};
use adab_report::thousands;
use adab_search::Index;
use adab_verify::similar_urls;
use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use url::{Position, Url};

use crate::arguments::name_argument;
use crate::exit::{BadInput, Done, Ending, Failure, crawl_failure, dataset_failure};
use crate::locations::{Locations, Part};
use crate::output::{Format, json_line, notice, write_urls};

#[derive(clap::Args)]
pub struct Args {
    /// A crawl's folder, a folder of its workers' folders, or an s3:// location
    #[arg(value_name = "DIR")]
    crawl: PathBuf,
    /// A URL, a folder such as example.org/2026/*, a record id, or a domain with its subdomains; with none, earlier takedowns are finished
    #[arg(value_name = "URL_OR_ID")]
    requests: Vec<String>,
    /// A list of them, or a table with a URL or id column; - is standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// A fleet's database, through which running workers learn of the takedown
    #[arg(long, value_name = "URL")]
    frontier: Option<Database>,
    /// Say what would be erased, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    erased: Erased,
    /// Records that stay, although a request may have meant them.
    similar: Vec<String>,
}

impl Args {
    pub fn run(self) -> Ending {
        let _only_one = if self.dry_run { None } else { Some(lock_storage(&self.crawl)?) };
        let crawl = Locations::reach(std::slice::from_ref(&self.crawl), Part::Everything)?;
        let requests =
            self.requests(&crawl.open()?).context("nothing was taken down").bad_input()?;
        let urls: Vec<Url> = requests.iter().flat_map(Request::urls).cloned().collect();
        let erased = if self.dry_run {
            Takedown::preview(&crawl.open()?, &requests).map_err(dataset_failure)?
        } else {
            let erased = take_down(&crawl.paths()[0], requests, self.frontier.as_ref())?;
            crawl.store_changes()?;
            erased
        };
        let mut similar = similar_urls(&crawl.open()?, &urls, Line::is_record)?;
        let named: HashSet<&String> = erased.urls.iter().chain(&erased.copies).collect();
        similar.retain(|url| !named.contains(url));
        let report = Report { erased, similar };

        let mut out = io::stdout().lock();
        let written = match self.format {
            Format::Json => json_line(&mut out, &report),
            Format::Text => write_report(&mut out, &report, self.dry_run),
        };
        if !report.erased.failures.is_empty() {
            let failures = report.erased.failures.join("\n  ");
            let advice = "put that right, and run the takedown again";
            return Err(anyhow!("some content could not be erased; {advice}:\n  {failures}").into());
        }
        written?;
        Ok(Done::found_if(!report.erased.not_found.is_empty()))
    }

    /// All of them or an error, since a removal that was passed over would look done.
    fn requests(&self, crawl: &Output) -> anyhow::Result<Vec<Request>> {
        let only_site = LazyCell::new(|| only_site(crawl));
        let read = |text: &str| {
            let is_folder = text.starts_with('/') && text.ends_with("/*") && text != "/*";
            if is_folder && let Some(site) = &*only_site {
                return format!("{site}{text}").parse::<Request>();
            }
            text.parse()
        };
        let mut requests = Vec::new();
        for (index, text) in self.requests.iter().enumerate() {
            ensure!(!Path::new(text).is_file(), "{text} is a file; give a list with --input");
            let name = || match Path::new(text).is_dir() {
                true => format!("{text} is a folder, and only one crawl can be given"),
                false => name_argument("request", index, text),
            };
            requests.push(read(text).with_context(name)?);
        }
        if let Some(path) = &self.input {
            for cell in adab_table::read_lines(path)? {
                let cell = cell?;
                let place = || format!("{}, line {}", path.display(), cell.line);
                requests.push(read(&cell.text).with_context(place)?);
            }
            ensure!(requests.len() > self.requests.len(), "{} lists nothing", path.display());
        }
        Ok(requests)
    }
}

/// The host and port of all the crawl's pages, if they have but one, so that a folder needs none.
fn only_site(crawl: &Output) -> Option<String> {
    let mut sites = HashSet::new();
    for entry in crawl.lines().ok()? {
        let entry = entry.ok()?;
        if entry.line.is_record() {
            let url = crawl.url_of(&entry).ok()?;
            let site = &url[Position::BeforeHost..Position::BeforePath];
            sites.insert(site.strip_prefix("www.").unwrap_or(site).to_owned());
        }
        if sites.len() > 1 {
            return None;
        }
    }
    sites.into_iter().next()
}

/// Waits for any other takedown of a crawl in S3. A folder has a lock of its own.
fn lock_storage(crawl: &Path) -> Result<Option<TakedownLock>, Failure> {
    let Some(location) = Bucket::location_of(crawl) else { return Ok(None) };
    let waiting = || notice(Format::Text, "waiting for another takedown to end");
    let lock = Bucket::open(location).and_then(|bucket| TakedownLock::take(bucket, waiting));
    lock.map(Some).map_err(|error| crawl_failure(error.into()))
}

/// Carries out some requests, and finishes all earlier ones, in a crawl's folder, its index and its database.
pub(super) fn take_down(
    crawl: &Path,
    requests: Vec<Request>,
    database: Option<&Database>,
) -> Result<Erased, Failure> {
    let takedown = Takedown::begin(crawl, requests).map_err(dataset_failure)?;
    let unshared = database.and_then(|database| share(database, takedown.output()).err());
    let in_search = erase_from_search(crawl, takedown.output());
    let mut erased = takedown.finish().map_err(dataset_failure)?;
    let in_data = adab_recheck::erase_from_data(&Output::open([crawl])?)?;
    erased.records += in_data.count;
    erased.failures.extend(in_data.failures.iter().map(ToString::to_string));
    if let Some(database) = database.filter(|_| unshared.is_none()) {
        let urls = [&erased.urls[..], &erased.copies].concat();
        let forgotten = forget_pages(database, &NetworkOptions::default(), &urls);
        erased.failures.extend(forgotten.err().map(|error| error.to_string()));
    }
    erased.failures.extend(in_search.into_iter().chain(unshared.map(|error| error.to_string())));
    Ok(erased)
}

fn share(database: &Database, output: &Output) -> anyhow::Result<()> {
    let recorded = output.folders().iter().map(Folder::takedowns).collect::<Result<Vec<_>, _>>()?;
    let targets = recorded.into_iter().flatten().map(|takedown| takedown.target);
    Ok(share_takedowns(database, &NetworkOptions::default(), targets.collect())?)
}

/// Erases from the index of the whole crawl and from each worker's. Returns the failures, which stop nothing else.
fn erase_from_search(crawl: &Path, output: &Output) -> Vec<String> {
    let workers = output.folders().iter().map(Folder::path).filter(|&folder| folder != crawl);
    let erase = |folder: &Path| -> anyhow::Result<()> {
        adab_search::erase(folder, output.takedowns())?;
        // The site's other pages are read again, without the text that is taken down.
        let index = Index::of(folder);
        if index.path().is_dir() {
            index.prepare(&Output::open([folder])?, jiff::Timestamp::now())?;
        }
        Ok(())
    };
    workers
        .chain([crawl])
        .filter_map(|folder| erase(folder).err())
        .map(|it| it.to_string())
        .collect()
}

fn write_report(out: &mut impl Write, report: &Report, is_dry_run: bool) -> io::Result<()> {
    let Report { erased, similar } = report;
    if is_dry_run {
        writeln!(out, "Nothing was changed. Without --dry-run, the report would be:\n")?;
    }
    let not_found = erased.not_found.iter().map(|missing| match &missing.redirects_to {
        Some(target) => {
            format!("{} redirects to {target}, which is not taken down", missing.request)
        }
        None => missing.request.clone(),
    });
    for (title, urls) in [
        ("Taken down:", &erased.urls),
        ("Not found in the crawl, and blocked from now on:", &not_found.collect()),
        ("Copies, listings and feeds that held the text, erased but not blocked:", &erased.copies),
        (
            "These quote the text and stay, but releases and search leave the passage out:",
            &erased.quoting,
        ),
        ("Other sites' copies, which stay until you take them down too:", &erased.elsewhere),
        ("These may be the same pages, and stay until you take them down too:", similar),
    ] {
        write_urls(out, title, urls)?;
    }
    writeln!(
        out,
        "Archive records erased: {}. Downloads deleted: {}.",
        thousands(erased.records),
        thousands(erased.files),
    )?;
    if erased.is_crawl_running {
        writeln!(
            out,
            "A crawl is running. It asks for none of them again, and clears its state when it ends."
        )?;
    }
    if !erased.urls.is_empty() {
        writeln!(out, "Earlier releases still hold them: make a new release, and replace those.")?;
    }
    Ok(())
}
