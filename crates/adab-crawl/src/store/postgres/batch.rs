//! Changes as the JSON rows that the schema's functions take, so that a commit is one round trip.

use std::collections::BTreeMap;

use adab_folder::Checkpoint;
use adab_policy::fingerprint;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::store::change::to_json;
use crate::store::{Change, Task, TaskRow, Updates};

/// The most bytes of found URLs in one statement. PostgreSQL hangs up on a message of 1 GB, which a few hundred
/// sitemaps that arrive together can reach.
pub(super) const MOST_BYTES: usize = 64 << 20;
/// What a row takes beside its URL.
const ROW_BYTES: usize = 160;

/// The arguments of `commit_changes`.
pub(super) struct Batch {
    pub(super) checkpoint: Option<String>,
    pub(super) updates: Option<String>,
    pub(super) has_lines: bool,
    /// The hosts touched, their states, the settled and the found URLs, the seeds, and the notes.
    pub(super) tables: [String; 6],
}

#[derive(Serialize)]
struct Named<'a> {
    id: i64,
    name: &'a str,
}

#[derive(Serialize)]
struct State {
    id: i64,
    troubled_in: Option<u32>,
    state: String,
}

#[derive(Serialize)]
struct Seeds<'a> {
    host: i64,
    urls: &'a str,
}

#[derive(Serialize)]
struct RecordRow<'a> {
    key: &'a str,
    json: &'a str,
    hex: String,
}

impl Batch {
    /// One batch, unless the found URLs are too many. Those then go ahead, with the roots that they need: a URL that
    /// is queued early does no harm, even if the rest is never committed.
    pub(super) fn of(changes: &[Change], most_bytes: usize) -> Vec<Self> {
        let found: Vec<&Task> = changes.iter().flat_map(|change| &change.found).collect();
        let mut roots: Vec<i64> =
            changes.iter().flat_map(|change| change.roots.iter().copied()).collect();
        let (mut batches, mut start, mut bytes) = (Vec::new(), 0, 0);
        for (index, task) in found.iter().enumerate() {
            if bytes >= most_bytes {
                batches.push(Self::with(&[], &found[start..index], std::mem::take(&mut roots)));
                (start, bytes) = (index, 0);
            }
            let urls = task.route.redirects.iter().chain([&task.url]);
            bytes += urls.map(|url| url.as_str().len() + ROW_BYTES).sum::<usize>();
        }
        batches.push(Self::with(changes, &found[start..], roots));
        batches
    }

    fn with(changes: &[Change], found: &[&Task], roots: Vec<i64>) -> Self {
        let all = || changes.iter();
        let (settled, found, seeds) = (
            || all().flat_map(|change| &change.settled),
            || found.iter().copied(),
            || all().flat_map(|change| &change.seeds),
        );
        let states: HashMap<&str, _> =
            all().flat_map(|change| &change.hosts).map(|host| (&*host.name, host)).collect();
        let of_tasks = settled().map(|settled| &settled.task).chain(found()).map(Task::host);
        let names: HashSet<&str> = states
            .keys()
            .copied()
            .chain(of_tasks)
            .chain(seeds().map(|chunk| &*chunk.host))
            .collect();
        let mut state_records: BTreeMap<&str, _> = all()
            .flat_map(|change| &change.state_records)
            .map(|(key, record)| (key.as_str(), record))
            .collect();
        let updates = Updates { roots, takedowns: Vec::new() };
        Self {
            checkpoint: state_records.remove(Checkpoint::KEY).map(|record| record.json.clone()),
            updates: (!updates.roots.is_empty()).then(|| to_json(&updates)),
            has_lines: all().any(|change| !change.lines.is_empty()),
            tables: [
                table(names.into_iter().map(|name| Named { id: fingerprint(name), name })),
                table(states.into_iter().map(|(name, host)| {
                    let state = host.state.lock();
                    State {
                        id: fingerprint(name),
                        troubled_in: state.troubled_in(),
                        state: to_json(&*state),
                    }
                })),
                table(settled().map(|settled| settled.row())),
                to_json(&task_rows(found())),
                table(
                    seeds()
                        .map(|chunk| Seeds { host: fingerprint(&chunk.host), urls: &chunk.urls }),
                ),
                table(state_records.into_iter().map(|(key, record)| RecordRow {
                    key,
                    json: &record.json,
                    hex: const_hex::encode(&record.bytes),
                })),
            ],
        }
    }
}

fn table(rows: impl Iterator<Item = impl Serialize>) -> String {
    to_json(&rows.collect::<Vec<_>>())
}

/// One statement may change a row only once, so repeats of a URL are merged here, as the statement would.
pub(super) fn task_rows<'a>(tasks: impl Iterator<Item = &'a Task>) -> Vec<TaskRow<'a>> {
    let (mut rows, mut places) = (Vec::<TaskRow<'_>>::new(), HashMap::default());
    for row in tasks.map(Task::row) {
        let place = *places.entry((row.host, row.key)).or_insert(rows.len());
        let Some(first) = rows.get_mut(place) else {
            rows.push(row);
            continue;
        };
        if row.depth < first.depth || row.found_by < first.found_by {
            first.depth = first.depth.min(row.depth);
            first.rank = first.rank.min(row.rank);
        }
        (first.found_by, first.lastmod) =
            (first.found_by.min(row.found_by), row.lastmod.or(first.lastmod));
        first.no_image_ai |= row.no_image_ai;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{FoundBy, RecordKey};

    #[test]
    fn urls_past_the_limit_go_ahead_with_their_roots_and_the_mark_goes_last() {
        let task =
            |page| Task::new(format!("http://a.example/{page}").parse().unwrap(), FoundBy::Link, 1);
        let change = Change {
            found: (0..5).map(task).collect(),
            roots: vec![7],
            ..Change::recording(RecordKey::checkpoint(), &1)
        };

        let batches = Batch::of(&[change], 2 * ROW_BYTES);

        let shape = |batch: &Batch| {
            assert!(batch.tables[0].contains("a.example"));
            (
                batch.tables[3].matches("a.example").count(),
                batch.updates.is_some(),
                batch.checkpoint.is_some(),
            )
        };
        assert_eq!(
            batches.iter().map(shape).collect::<Vec<_>>(),
            [(2, true, false), (2, false, false), (1, false, true)]
        );
    }
}
