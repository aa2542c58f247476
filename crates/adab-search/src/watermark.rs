//! Tells, at the cost of reading one line of each log, whether an index is still true to its crawl.

use adab_folder::{Output, Takedowns};
use adab_policy::sha256_hex;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;

/// The state of the crawl that an index was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watermark {
    folders: Vec<Seen>,
    /// The first `unavailable_after` among the indexed pages.
    pub expires: Option<Timestamp>,
    /// See [`Updated::awaits_fingerprints`](crate::Updated::awaits_fingerprints).
    pub awaits_fingerprints: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Seen {
    last_line_at: u64,
    /// A line ends in a link of the hash chain, so its hash stands for the whole log.
    last_line: Option<String>,
    takedowns: usize,
    /// A start with a new block list withdraws pages, and may log nothing.
    starts: usize,
}

impl Watermark {
    /// The crawl's watermark, and exactly the takedowns that it counts.
    pub fn of(crawl: &Output) -> Result<(Self, Takedowns)> {
        let (mut folders, mut takedowns) = (Vec::new(), Takedowns::default());
        for (index, folder) in crawl.folders().iter().enumerate() {
            let (mut log, mut last, mut last_line_at, mut end) =
                (crawl.log(index)?, Vec::new(), 0, 0);
            while let Some(line) = log.next_raw()? {
                line.bytes.clone_into(&mut last);
                (last_line_at, end) = (end, end + line.bytes.len() as u64 + 1);
            }
            let listed = folder.takedowns()?;
            for takedown in &listed {
                takedowns.add(&takedown.target);
            }
            let last_line = (end > 0).then(|| sha256_hex(&last));
            let starts = folder.settings()?.len();
            folders.push(Seen { last_line_at, last_line, takedowns: listed.len(), starts });
        }
        Ok((Self { folders, expires: None, awaits_fingerprints: false }, takedowns))
    }

    /// Whether the crawl has not changed since, and no page has expired.
    pub fn holds(&self, crawl: &Output, now: Timestamp) -> Result<bool> {
        if self.expires.is_some_and(|time| time <= now)
            || self.folders.len() != crawl.folders().len()
        {
            return Ok(false);
        }
        for (index, (seen, folder)) in self.folders.iter().zip(crawl.folders()).enumerate() {
            let mut log = crawl.log(index)?;
            log.skip_to(seen.last_line_at)?;
            if log.next_raw()?.map(|line| sha256_hex(line.bytes)) != seen.last_line
                || log.next_raw()?.is_some()
                || folder.takedowns()?.len() != seen.takedowns
                || folder.settings()?.len() != seen.starts
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
