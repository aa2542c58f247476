//! Questions about the embedded store's queue that change nothing.

use adab_policy::{fingerprint, host_of};
use rusqlite::{Connection, OptionalExtension, params};
use url::Url;

use super::{QueueSize, Sqlite, TaskKey};

/// Where a URL stands in a crawl's state.
pub(crate) struct Place {
    pub(crate) is_queued: bool,
    /// Of the scope.
    pub(crate) roots: Vec<i64>,
}

impl Sqlite {
    pub(crate) fn place_of(db: &Connection, url: &Url) -> rusqlite::Result<Place> {
        let sql = "SELECT EXISTS (SELECT 1 FROM urls WHERE host = ?1 AND key = ?2 AND fate = 0)
                       OR EXISTS (SELECT 1 FROM seeds WHERE host = ?1 AND instr(char(10) || urls, char(10) || ?3 || char(10)))";
        let values = params![fingerprint(host_of(url)), TaskKey::page(url).0, url.as_str()];
        let is_queued = db.query_row(sql, values, |row| row.get(0))?;
        let mut roots = Vec::new();
        for stored in
            db.prepare("SELECT roots FROM roots")?.query_map([], |row| row.get::<_, Vec<u8>>(0))?
        {
            roots.extend(read_roots(&stored?));
        }
        Ok(Place { is_queued, roots })
    }
}

pub(super) fn read_roots(stored: &[u8]) -> impl Iterator<Item = i64> {
    stored.as_chunks().0.iter().copied().map(i64::from_le_bytes)
}

pub(super) fn queue_size(db: &Connection) -> rusqlite::Result<QueueSize> {
    let sql = "WITH parts (host, urls) AS (
                   SELECT host, count(*) FROM urls INDEXED BY queue WHERE fate = 0 GROUP BY host
                   UNION ALL SELECT host, length(urls) - length(replace(urls, char(10), '')) FROM seeds
               ), queues AS MATERIALIZED (SELECT host, sum(urls) AS urls FROM parts GROUP BY host)
               SELECT (SELECT sum(urls) FROM queues), name, urls
               FROM (SELECT * FROM queues ORDER BY urls DESC LIMIT 1) JOIN hosts ON id = host";
    let size = db.query_row(sql, [], |row| {
        Ok(QueueSize {
            urls: row.get::<_, i64>(0)? as u64,
            longest: Some((row.get(1)?, row.get::<_, i64>(2)? as u64)),
            is_lower_bound: false,
        })
    });
    Ok(size.optional()?.unwrap_or_default())
}
