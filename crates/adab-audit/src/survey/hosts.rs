//! A survey's input, read to its end before the survey's folder is touched.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use adab_crawl::{Error, UrlList};
use adab_policy::{fingerprint, origin_of};
use foldhash::HashSet;
use url::Url;

/// The origins of some lists, each once. They wait in a temporary file, so a list of any size will do.
pub struct HostList {
    origins: File,
    pub(super) count: u64,
    pub(super) bad_lines: u64,
}

impl HostList {
    /// Fails if a list cannot be read, or if none names a host. `complain` gets each bad line.
    pub fn read(lists: Vec<UrlList>, mut complain: impl FnMut(&str)) -> Result<Self, Error> {
        let mut origins = BufWriter::new(tempfile::tempfile().map_err(spool_failure)?);
        let (mut seen, mut bad_lines) = (HashSet::default(), 0);
        for item in lists.into_iter().flatten() {
            match item? {
                Ok(url) if seen.insert(fingerprint(origin_of(&url))) => {
                    writeln!(origins, "{}", origin_of(&url)).map_err(spool_failure)?;
                }
                Ok(_) => {}
                Err(message) => {
                    bad_lines += 1;
                    complain(&message);
                }
            }
        }
        if seen.is_empty() {
            return Err(Error::Input("the input names no host".into()));
        }
        let mut origins =
            origins.into_inner().map_err(|error| spool_failure(error.into_error()))?;
        origins.rewind().map_err(spool_failure)?;
        Ok(Self { origins, count: seen.len() as u64, bad_lines })
    }

    pub(super) fn urls(&self) -> impl Iterator<Item = Result<Url, Error>> {
        let parse = |line: io::Result<String>| Url::parse(&line?).map_err(io::Error::other);
        BufReader::new(&self.origins).lines().map(move |line| parse(line).map_err(spool_failure))
    }
}

fn spool_failure(error: io::Error) -> Error {
    Error::State(format!("cannot keep the list of hosts in a temporary file: {error}"))
}
