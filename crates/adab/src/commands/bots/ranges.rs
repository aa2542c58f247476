//! Where the operators' address lists come from: `--ranges`, or what `bots update` stored.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use adab_bots::{Crawler, MAX_LIST_BYTES, RangeFile, RangeList, Ranges};
use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
#[group(id = "range_options")]
pub struct Args {
    /// Address lists to use in place of those from `bots update`: a file or a folder; repeatable
    ///
    /// A file is an operator's JSON or a range a line. Its name tells whose it is (gptbot.json,
    /// common-crawlers.json); otherwise put the crawler's token before it.
    #[arg(long, value_name = "[TOKEN=]PATH")]
    ranges: Vec<PathBuf>,
}

/// The file that `bots update` writes.
pub fn store() -> Option<PathBuf> {
    let chosen = std::env::var_os("ADAB_RANGES").filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::data_local_dir()?.join("adab/ranges.json")))
}

impl Args {
    /// A file that nothing shows the owner of is taken to be the `claimed` crawler's.
    pub fn load(&self, claimed: Option<&Crawler>) -> Result<Ranges> {
        let mut lists = Vec::new();
        if self.ranges.is_empty()
            && let Some(store) = store().filter(|store| store.exists())
        {
            lists = read(&store, None)?;
        }
        for path in &self.ranges {
            lists.extend(match super::labelled(path) {
                Some((token, path)) => read(path, Some(&super::known(token)?.list_sources()[0]))?,
                None if path.is_dir() => read_folder(path)?,
                None => {
                    read(path, named_source(path).or(claimed.map(|it| &*it.list_sources()[0])))?
                }
            });
        }
        Ok(Ranges::new(lists))
    }
}

fn named_source(path: &Path) -> Option<&'static str> {
    RangeFile::source_named(path.file_stem()?.to_str()?)
}

/// The lists in a file. `source` says whose it is, unless the file does.
pub fn read(path: &Path, source: Option<&str>) -> Result<Vec<RangeList>> {
    let name = path.display();
    match parse(path).with_context(|| format!("cannot read {name}"))? {
        RangeFile::Named(lists) => Ok(lists),
        RangeFile::Unnamed { date, networks } => {
            let source = source.with_context(|| {
                format!("whose list is {name}? Give it as --ranges TOKEN={name}")
            })?;
            Ok(vec![RangeList { source: source.into(), date, networks }])
        }
    }
}

fn parse(path: &Path) -> Result<RangeFile> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_LIST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(RangeFile::parse(&bytes)?)
}

/// A folder may hold other things too, so only a file that is named after a list has to be one.
fn read_folder(folder: &Path) -> Result<Vec<RangeList>> {
    let mut lists = Vec::new();
    let mut paths: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    for path in paths.iter().filter(|path| path.is_file()) {
        if named_source(path).is_some() || parse(path).is_ok() {
            lists.extend(read(path, named_source(path))?);
        }
    }
    ensure!(!lists.is_empty(), "{} holds no address lists", folder.display());
    Ok(lists)
}
