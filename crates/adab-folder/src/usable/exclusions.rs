//! The operator's latest exclusions and block lists, which also cover what was fetched before they were given.

use std::collections::hash_map;
use std::fs;
use std::sync::Arc;

use adab_policy::{Blocklist, UrlPatterns};
use foldhash::HashMap;
use url::Url;

use crate::{Bounds, Entry, Folder, FolderError, Output, Settings};

/// What is ruled out for each folder's records. Crawls that are read together each keep their own.
pub(super) struct Exclusions(Vec<Option<Arc<Rules>>>);

struct Rules {
    patterns: UrlPatterns,
    blocklist: Blocklist,
}

impl Exclusions {
    pub(super) fn of(output: &Output) -> Result<Self, FolderError> {
        let folders = output.folders();
        let starts: Vec<Vec<Settings>> =
            folders.iter().map(Folder::settings).collect::<Result<_, _>>()?;
        let last_starts: Vec<(usize, &Settings)> =
            starts.iter().enumerate().filter_map(|(at, all)| Some((at, all.last()?))).collect();

        let mut by_folder = vec![None; folders.len()];
        let mut read = HashMap::default();
        for &(folder, own) in &last_starts {
            // A worker that never came back has older settings than the rest of its fleet.
            let (source, newest) = last_starts
                .iter()
                .copied()
                .filter(|(_, other)| is_of_same_fleet(own, other))
                .max_by_key(|(_, other)| other.started_at)
                .unwrap_or((folder, own));
            let Some(bounds) = &newest.bounds else { continue };
            if starts[folder].iter().all(|start| has_applied(start, bounds)) {
                continue;
            }
            if let hash_map::Entry::Vacant(unread) = read.entry(source) {
                unread.insert(Arc::new(Rules::read(&folders[source], bounds)?));
            }
            by_folder[folder] = read.get(&source).cloned();
        }
        Ok(Self(by_folder))
    }

    pub(super) fn cover(&self, entry: &Entry, url: &Url) -> bool {
        self.0[entry.folder].as_ref().is_some_and(|rules| {
            rules.patterns.matches(url)
                || rules.blocklist.blocks(url)
                || entry.line.address.is_some_and(|it| rules.blocklist.blocks_address(it))
        })
    }
}

fn is_of_same_fleet(own: &Settings, other: &Settings) -> bool {
    own.fleet && other.fleet && (own.fleet_id.is_none() || own.fleet_id == other.fleet_id)
}

/// Whether a process already kept out all that these bounds do. A list that was piped in may have held anything.
fn has_applied(start: &Settings, bounds: &Bounds) -> bool {
    let (exclude, lists) = match &start.bounds {
        Some(own) => (&own.exclude[..], &own.blocklists[..]),
        None => (&[][..], &[][..]),
    };
    let has_list = |hash: &String| lists.iter().any(|own| own.sha256.as_ref() == Some(hash));
    bounds.exclude.iter().all(|pattern| exclude.contains(pattern))
        && bounds.blocklists.iter().all(|list| list.sha256.as_ref().is_some_and(has_list))
}

impl Rules {
    fn read(folder: &Folder, bounds: &Bounds) -> Result<Self, FolderError> {
        let patterns = UrlPatterns::new(&bounds.exclude)
            .map_err(|error| FolderError::damaged(&folder.settings_path(), error))?;
        let mut blocklist = Blocklist::default();
        if !bounds.blocklists.is_empty() {
            let path = folder.blocklist_path();
            let entries = fs::read_to_string(&path).map_err(|error| {
                let cause = format!("{error}; the crawl's command writes it again");
                FolderError::damaged(&path, cause)
            })?;
            for entry in entries.lines() {
                blocklist.add(entry).map_err(|error| FolderError::damaged(&path, error))?;
            }
        }
        Ok(Self { patterns, blocklist })
    }
}
