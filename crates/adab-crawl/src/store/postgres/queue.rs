//! A visited host's queue, and the seeds that join it when their turn comes.

use adab_policy::fingerprint;
use postgres::Row;
use serde::Serialize;

use super::hosts::{HOSTS_AT_ONCE, ReleaseKind};
use super::{Postgres, batch};
use crate::Error;
use crate::store::change::to_json;
use crate::store::{QueueSize, SeedChunk, Task, TaskRow};

/// About how many bytes of a host's seeds are queued at a time.
const PLANTED_BYTES: i64 = 4096;

#[derive(Serialize)]
struct SeedImport<'a> {
    host: i64,
    chunks: Vec<i64>,
    tasks: Vec<TaskRow<'a>>,
}

impl Postgres {
    /// A host's next tasks. None ends its visit.
    pub(super) fn queued(&mut self, host: &str, most: usize) -> Result<Vec<Task>, Error> {
        if self.visiting.len() > self.share() {
            self.end_visit(host, ReleaseKind::Yield);
            return Ok(Vec::new());
        }
        let id = fingerprint(host);
        loop {
            let sql = "SELECT rank, url, key, way::bigint, depth, no_image_ai, lastmod, route, previous FROM urls
                       WHERE host = $1 AND fate = 0 ORDER BY rank, seq LIMIT $2";
            let mut rows = self.query(sql, &[&id, &(most as i64 + 1)])?;
            let before_seeds = rows.partition_point(|row| row.get::<_, i64>(0) <= Task::SEED_RANK);
            if before_seeds <= most && self.has_seeds(id)? {
                self.running_low.insert(id);
                if before_seeds == 0 {
                    let others = self.running_low.iter().copied().filter(|&other| other != id);
                    self.queue_seeds(others.take(HOSTS_AT_ONCE).chain([id]).collect())?;
                    continue;
                }
                rows.truncate(before_seeds);
            }
            if rows.is_empty() {
                self.end_visit(host, ReleaseKind::Finish);
            }
            return rows.iter().take(most).map(|row| read_task(id, row)).collect();
        }
    }

    /// Every worker asks, and the queue may hold billions, so counting stops at a million rows.
    pub(super) fn count_queue(&mut self) -> Result<QueueSize, Error> {
        let sql = "WITH links AS (SELECT host, count(*) AS urls FROM (SELECT host FROM urls WHERE fate = 0 LIMIT 1000000) AS some_urls GROUP BY host),
                   chunks AS (SELECT host, length(urls) - length(replace(urls, chr(10), '')) AS urls FROM seeds LIMIT 10000),
                   queues AS (SELECT host, sum(urls)::bigint AS urls FROM (TABLE links UNION ALL TABLE chunks) AS parts GROUP BY host)
                   SELECT (SELECT sum(urls)::bigint FROM queues), name, urls,
                       (SELECT coalesce(sum(urls), 0) FROM links) = 1000000 OR (SELECT count(*) FROM chunks) = 10000
                   FROM (SELECT * FROM queues ORDER BY urls DESC LIMIT 1) AS longest JOIN hosts ON id = host";
        let rows = self.query(sql, &[])?;
        Ok(rows.first().map_or_else(QueueSize::default, |row| QueueSize {
            urls: row.get::<_, i64>(0) as u64,
            longest: Some((row.get(1), row.get::<_, i64>(2) as u64)),
            is_lower_bound: row.get(3),
        }))
    }

    fn has_seeds(&mut self, host: i64) -> Result<bool, Error> {
        self.holds("SELECT EXISTS (SELECT FROM seeds WHERE host = $1)", &[&host])
    }

    /// Moves the next seeds of these hosts into their queues, in one commit.
    pub(super) fn queue_seeds(&mut self, hosts: Vec<i64>) -> Result<(), Error> {
        let sql = "SELECT wanted.host, chunk.id, chunk.urls FROM unnest($1::bigint[]) AS wanted (host), LATERAL (
                       SELECT id, urls, sum(octet_length(urls)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS bytes
                       FROM seeds WHERE host = wanted.host ORDER BY id LIMIT 32
                   ) AS chunk WHERE bytes - octet_length(urls) < $2 ORDER BY 1, 2";
        let chunks = self.query(sql, &[&hosts, &PLANTED_BYTES])?;
        hosts.iter().for_each(|host| _ = self.running_low.remove(host));
        if chunks.is_empty() {
            return Ok(());
        }
        let by_host = || chunks.chunk_by(|a, b| a.get::<_, i64>(0) == b.get::<_, i64>(0));
        let tasks: Vec<Vec<Task>> = by_host()
            .map(|chunks| chunks.iter().flat_map(|chunk| SeedChunk::tasks(chunk.get(2))).collect())
            .collect();
        let imports: Vec<SeedImport<'_>> = by_host()
            .zip(&tasks)
            .map(|(chunks, tasks)| SeedImport {
                host: chunks[0].get(0),
                chunks: chunks.iter().map(|chunk| chunk.get(1)).collect(),
                tasks: batch::task_rows(tasks.iter()),
            })
            .collect();
        let sql = "SELECT plant_seeds($1, host, chunks, tasks)
                   FROM json_to_recordset($2::text::json) AS (host bigint, chunks bigint[], tasks json)";
        self.query(sql, &[&self.session.clone(), &to_json(&imports)]).map(drop)
    }
}

pub(super) fn read_task(host: i64, row: &Row) -> Result<Task, Error> {
    let stored = TaskRow {
        host,
        rank: row.get(0),
        url: row.get(1),
        key: row.get(2),
        found_by: row.get(3),
        depth: row.get(4),
        no_image_ai: row.get(5),
        lastmod: row.get(6),
        route: row.get(7),
    };
    stored.into_task(row.get(8))
}
