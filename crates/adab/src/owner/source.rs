//! Getting the robots.txt that FILE_OR_URL stands for.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::exit::{BadInput, Failure};

/// Crawlers stop at 500 KiB. A little more is read, to show what they miss.
const MOST_BYTES: u64 = 2 * adab_robots::MAX_BYTES as u64;

pub struct Source {
    /// What reports call it.
    pub name: String,
    pub bytes: Vec<u8>,
    /// Where it can be written back.
    pub path: Option<PathBuf>,
}

/// Reads a file, or standard input for `-`.
pub fn load(file_or_url: &Path) -> Result<Source, Failure> {
    let name = file_or_url.to_string_lossy().into_owned();
    let mut bytes = Vec::new();
    if name == "-" {
        io::stdin().take(MOST_BYTES).read_to_end(&mut bytes)?;
        return Ok(Source { name: "robots.txt".into(), bytes, path: None });
    }
    let read =
        File::open(file_or_url).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {name}")).bad_input()?;
    Ok(Source { name, bytes, path: Some(file_or_url.to_owned()) })
}
