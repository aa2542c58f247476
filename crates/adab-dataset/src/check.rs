//! Checks a release against its crawl as that is today: for refused rows, refused passages and feeds (U11, U12, U17).

use std::fs;
use std::path::{Path, PathBuf};

use adab_folder::{Archive, Output, Usable, is_feed, loose_text};
use adab_policy::{Purpose, fingerprint, host_of};
use adab_table::Row;
use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::Value;
use url::Url;

use crate::error::At;
use crate::{Error, Manifest};

/// A larger file is not searched for refused text.
const LARGEST_FILE: u64 = 64 << 20;

/// Something that a release holds and may not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leak {
    /// The shard that has the row.
    pub file: PathBuf,
    /// The row's URL.
    pub url: String,
    /// What is wrong with it.
    pub message: &'static str,
}

struct Checker<'a> {
    release: &'a Path,
    usable: Usable<'a>,
    archive: Archive,
    /// Whether each URL that may have a row may have content too, by its hash.
    listed: HashMap<i64, bool>,
}

/// Everything in a release that a new release of the crawl could not hold.
pub fn check_release(output: &Output, release: &Path, now: Timestamp) -> Result<Vec<Leak>, Error> {
    let Some(manifest) = Manifest::read(release)? else {
        return Err(Error::Input(format!(
            "{} is not a release: it has no manifest",
            release.display()
        )));
    };
    let usable = output.usable(Purpose::Train, now)?;
    let mut listed = HashMap::default();
    for record in usable.records()? {
        let record = record?;
        if record.verdict.is_ok() {
            listed.insert(fingerprint(record.url.as_str()), record.is_allowed());
        }
    }
    let mut checker = Checker { release, usable, archive: output.archive(), listed };
    let mut leaks = Vec::new();
    for shard in manifest.files.iter().filter(|file| file.path.starts_with("data/")) {
        let file = release.join(&shard.path);
        for row in adab_table::read_rows(&file).map_err(Error::input)? {
            let row = row.map_err(Error::input)?;
            if let Some(message) = checker.fault(&row)? {
                leaks.push(Leak { file: file.clone(), url: row.url.unwrap_or_default(), message });
            }
        }
    }
    Ok(leaks)
}

impl Checker<'_> {
    fn fault(&mut self, row: &Row) -> Result<Option<&'static str>, Error> {
        let Some(url) = row.url.as_deref().and_then(|url| Url::parse(url).ok()) else {
            return Ok(Some("its row has no valid URL"));
        };
        let text_of = |column: &str| row.get(column).and_then(Value::as_str);
        let has_content = ["text", "description", "file"].iter().any(|it| text_of(it).is_some());
        match self.listed.get(&fingerprint(url.as_str())) {
            None => return Ok(Some("it has a row, but it is refused, gone or taken down")),
            Some(false) if has_content => {
                return Ok(Some("its content is there, but it refuses training"));
            }
            Some(_) => {}
        }
        let refused = self.usable.refused_text(host_of(&url), &mut self.archive);
        let is_refused = |text: &str| refused.is_some_and(|refused| refused.find(text).words > 0);
        if ["text", "description"].into_iter().filter_map(text_of).any(is_refused) {
            return Ok(Some("it holds a passage of a page that is refused or taken down"));
        }
        let Some(path) = text_of("file").map(|name| self.release.join(name)) else {
            return Ok(None);
        };
        if path.metadata().at(&path)?.len() > LARGEST_FILE {
            return Ok(None);
        }
        let (body, label) = (fs::read(&path).at(&path)?, text_of("content_type"));
        Ok(if is_feed(label, &body) {
            Some("its file is a feed")
        } else if refused.is_some()
            && loose_text(label, &body).is_some_and(|text| is_refused(&text))
        {
            Some("its file holds a passage of a page that is refused or taken down")
        } else {
            None
        })
    }
}
