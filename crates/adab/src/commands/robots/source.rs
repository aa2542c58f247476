//! Getting the robots.txt that FILE_OR_URL stands for.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use adab_crawl::{NetworkOptions, fetch_robots};
use adab_policy::{Document, parse_url};
use anyhow::{Context, anyhow};

use crate::exit::{self, BadInput, Failure};

/// Crawlers stop at 500 KiB. More is read, to show what they miss.
const MOST_BYTES: u64 = 2 * adab_robots::MAX_BYTES as u64;

pub struct Source {
    /// What reports call it.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Where it can be written back.
    pub path: Option<PathBuf>,
    /// The page that was named in place of its site's robots.txt.
    pub page: Option<String>,
}

/// Reads a file, standard input for `-`, or the robots.txt of a URL's site.
pub fn load(file_or_url: &Path, network: &NetworkOptions) -> Result<Source, Failure> {
    let name = file_or_url.to_string_lossy().into_owned();
    if name.contains("://") {
        return fetch(&name, network);
    }
    let mut bytes = Vec::new();
    if name == "-" {
        io::stdin().take(MOST_BYTES).read_to_end(&mut bytes)?;
        return Ok(Source { name: "robots.txt".into(), bytes, path: None, page: None });
    }
    let read =
        File::open(file_or_url).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    let hint = || if file_or_url.exists() { "" } else { " (for a site, start with https://)" };
    read.with_context(|| format!("cannot read {name}{}", hint())).bad_input()?;
    Ok(Source { name, bytes, path: Some(file_or_url.to_owned()), page: None })
}

fn fetch(typed: &str, network: &NetworkOptions) -> Result<Source, Failure> {
    let url = parse_url(typed).bad_input()?;
    let name = Document::robots_url(&url).to_string();
    let answer = fetch_robots(&url, network.clone()).map_err(exit::crawl_failure)?;
    let unread =
        |meaning: &str| Failure::Work(anyhow!("cannot read {name}: {}{meaning}", answer.summary()));
    let bytes = match (answer.body(), answer.status) {
        (Some(body), _) => body.to_vec(),
        (None, Some(401..=403)) => {
            return Err(unread(
                ". Some crawlers then stay away, while Google takes it for no rules",
            ));
        }
        (None, Some(429 | 500..)) => {
            return Err(unread(". While that lasts, crawlers take the whole site as disallowed"));
        }
        (None, Some(status @ 400..)) => {
            eprintln!("Note: {name} answers {status}, which crawlers take for an empty file.");
            Vec::new()
        }
        (None, _) => return Err(unread("")),
    };
    let page = (url.path() != Document::ROBOTS_PATH).then(|| url.into());
    Ok(Source { name, bytes, path: None, page })
}
