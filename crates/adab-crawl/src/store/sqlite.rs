//! The embedded store.

use std::collections::VecDeque;
use std::path::Path;

use adab_folder::{FORMAT, Folder, FolderError};
use adab_policy::fingerprint;
use foldhash::HashSet;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::change::{from_json, to_json};
use super::queries::{queue_size, read_roots};
use super::unread;
use super::{
    Change, HostState, Mark, QueueSize, Record, RecordKey, Requeue, SeedChunk, Settled, Store,
    Task, TaskKey, TaskRow, Updates,
};
use crate::{Error, HostProblem};

pub(crate) struct Sqlite {
    db: Connection,
    /// Hosts with work that are not leased, in the order that they got it.
    ready: VecDeque<String>,
    /// The ids of the hosts that are ready or leased.
    pending: HashSet<i64>,
    last_roots: i64,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let advice = if is_corruption(&error) { "; run `adab rebuild` on the folder" } else { "" };
        Self::State(format!("{error}{advice}"))
    }
}

fn is_corruption(error: &rusqlite::Error) -> bool {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    matches!(error.sqlite_error_code(), Some(NotADatabase | DatabaseCorrupt))
}

impl Sqlite {
    /// Opens the file, or a store that lasts only as long as the process.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self, Error> {
        let folder = Folder::at(path.and_then(Path::parent).unwrap_or(Path::new("")));
        // The empty name gives a private file, which is made only if the cache overflows.
        let path = &path.map(adab_folder::sqlite_name).unwrap_or_default();
        let damaged = |error: rusqlite::Error| match is_corruption(&error) {
            true => folder.bad_state(format_args!("is damaged: {error}")).into(),
            false => Error::from(error),
        };
        let db = Connection::open(path).map_err(damaged)?;
        // Each fetched page changes a row in a few scattered pages of the file, so small ones cost less.
        // The folder's lock already makes this the only process, and a commit survives a kill without a sync.
        db.execute_batch(
            "PRAGMA page_size = 2048; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA wal_autocheckpoint = 24000; PRAGMA journal_size_limit = 100000000; PRAGMA cache_size = -32768;",
        )
        .map_err(damaged)?;
        db.set_prepared_statement_cache_capacity(32);
        match db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => db.execute_batch(&format!(
                "BEGIN; {} PRAGMA user_version = {FORMAT}; COMMIT;",
                include_str!("sqlite.sql")
            ))?,
            found => {
                adab_io::check_format(path.display(), found, FORMAT).map_err(FolderError::from)?
            }
        }
        let mut store =
            Self { db, ready: VecDeque::new(), pending: HashSet::default(), last_roots: 0 };
        store.load_pending().map_err(damaged)?;
        Ok(store)
    }

    /// Reads the whole file, and returns whether it is sound.
    pub(crate) fn is_sound(&self) -> bool {
        let verdict =
            self.db.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
        verdict.is_ok_and(|verdict| verdict == "ok")
    }

    fn load_pending(&mut self) -> rusqlite::Result<()> {
        let mut select = self.db.prepare("SELECT id, name FROM hosts WHERE pending")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            if self.pending.insert(row.get(0)?) {
                self.ready.push_back(row.get(1)?);
            }
        }
        Ok(())
    }

    fn run(&self, sql: &str, values: impl rusqlite::Params) -> rusqlite::Result<usize> {
        self.db.prepare_cached(sql)?.execute(values)
    }

    /// A failure ends the writer, and closing the connection then rolls back.
    fn in_transaction<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.run("BEGIN", [])?;
        let value = work(self)?;
        self.run("COMMIT", [])?;
        Ok(value)
    }

    fn wake(&mut self, id: i64, name: &str) -> rusqlite::Result<()> {
        if self.pending.insert(id) {
            self.run("INSERT INTO hosts (id, name, pending) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET pending = 1", params![id, name])?;
            self.ready.push_back(name.to_owned());
        }
        Ok(())
    }

    fn add(&mut self, task: &Task) -> rusqlite::Result<()> {
        let row = task.row();
        let changed = self.run(
            "INSERT INTO urls (host, key, rank, way, depth, no_image_ai, lastmod, url, route) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT (host, key) DO UPDATE SET
                 fate = iif((fate = 2 AND excluded.depth < depth) OR (fate = 3 AND excluded.no_image_ai > no_image_ai), 0, fate),
                 rank = iif(fate = 0 AND (excluded.depth < depth OR excluded.way < way), min(rank, excluded.rank), rank),
                 way = min(way, excluded.way),
                 depth = min(depth, excluded.depth),
                 no_image_ai = max(no_image_ai, excluded.no_image_ai),
                 lastmod = coalesce(excluded.lastmod, lastmod)
             WHERE excluded.depth < depth OR excluded.way < way OR excluded.no_image_ai > no_image_ai
                 OR (fate = 0 AND excluded.lastmod IS NOT NULL)",
            params![row.host, row.key, row.rank, row.found_by, row.depth, row.no_image_ai, row.lastmod, row.url, row.route])?;
        if changed > 0 { self.wake(row.host, task.host()) } else { Ok(()) }
    }

    fn settle(&self, settled: &Settled, logged_at: i64) -> rusqlite::Result<usize> {
        let row = settled.row();
        self.run(
            "UPDATE urls SET fate = iif(?3 = 3 AND no_image_ai > ?4, 0, ?3), due = ?5, rank = coalesce(?6, rank),
                 logged_at = ?7, previous = ?8, lastmod = NULL
             WHERE host = ?1 AND key = ?2",
            params![row.host, row.key, row.fate, row.no_image_ai, row.due, row.rank, logged_at, row.previous])
    }

    fn apply(&mut self, change: &Change, logged_at: i64) -> rusqlite::Result<()> {
        for host in &change.hosts {
            let (troubled_in, state) = {
                let state = host.state.lock();
                (state.troubled_in(), to_json(&*state))
            };
            self.run(
                "INSERT INTO hosts (id, name, troubled_in, state) VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET troubled_in = ?3, state = ?4",
                params![fingerprint(&host.name), host.name, troubled_in, state],
            )?;
        }
        for settled in &change.settled {
            self.settle(settled, logged_at)?;
        }
        change.found.iter().try_for_each(|task| self.add(task))?;
        for chunk in &change.seeds {
            let host = fingerprint(&chunk.host);
            self.run("INSERT INTO seeds (host, urls) VALUES (?, ?)", params![host, chunk.urls])?;
            self.wake(host, &chunk.host)?;
        }
        if !change.roots.is_empty() {
            self.run(
                "INSERT INTO roots (roots) VALUES (?)",
                [change.roots.iter().flat_map(|root| root.to_le_bytes()).collect::<Vec<u8>>()],
            )?;
            // This process made them, so it has them already.
            self.last_roots = self.db.last_insert_rowid();
        }
        for (key, record) in &change.state_records {
            self.run(
                "INSERT INTO notes VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET logged_at = ?2, json = ?3, bytes = ?4",
                params![key.as_str(), logged_at, record.json, record.bytes],
            )?;
        }
        Ok(())
    }

    /// The first of a host's queue, and the rank of the last of them.
    fn queued(&self, host: i64, most: usize) -> Result<(Vec<Task>, i64), Error> {
        let mut select = self.db.prepare_cached(
            "SELECT rank, url, key, way, depth, no_image_ai, lastmod, route, previous FROM urls
             WHERE host = ? AND fate = 0 ORDER BY rank, id LIMIT ?",
        )?;
        let mut rows = select.query([host, most as i64])?;
        let (mut tasks, mut rank) = (Vec::new(), 0);
        while let Some(row) = rows.next()? {
            rank = row.get(0)?;
            tasks.push(read_task(host, row)?);
        }
        Ok((tasks, rank))
    }

    /// Moves about `most` of a host's seeds into its queue, and returns whether there were any.
    fn queue_seeds(&mut self, host: i64, most: usize) -> Result<bool, Error> {
        let (mut tasks, mut last) = (Vec::new(), None);
        {
            let mut select =
                self.db.prepare_cached("SELECT id, urls FROM seeds WHERE host = ? ORDER BY id")?;
            let mut rows = select.query([host])?;
            while tasks.len() < most
                && let Some(row) = rows.next()?
            {
                last = Some(row.get::<_, i64>(0)?);
                tasks.extend(SeedChunk::tasks(&row.get::<_, String>(1)?));
            }
        }
        let Some(last) = last else { return Ok(false) };
        self.in_transaction(|store| {
            store.run("DELETE FROM seeds WHERE host = ? AND id <= ?", [host, last])?;
            tasks.iter().try_for_each(|task| store.add(task))?;
            Ok(true)
        })
    }
}

fn read_task(host: i64, row: &Row<'_>) -> Result<Task, Error> {
    let stored = TaskRow {
        host,
        rank: row.get(0)?,
        url: row.get_ref(1)?.as_str().map_err(Error::state)?,
        key: row.get(2)?,
        found_by: row.get(3)?,
        depth: row.get(4)?,
        no_image_ai: row.get(5)?,
        lastmod: row.get(6)?,
        route: row.get(7)?,
    };
    stored.into_task(row.get_ref(8)?.as_str_or_null().map_err(Error::state)?)
}

impl Store for Sqlite {
    fn commit(&mut self, changes: &[Change], logged_at: u64) -> Result<(), Error> {
        self.in_transaction(|store| {
            Ok(changes.iter().try_for_each(|change| store.apply(change, logged_at as i64))?)
        })
    }

    fn sync(&mut self) -> Result<(), Error> {
        Ok(self.db.execute_batch("PRAGMA wal_checkpoint")?)
    }

    fn forget_documents(&mut self, before: Timestamp) -> Result<(), Error> {
        let sql = "DELETE FROM notes WHERE unixepoch(json ->> '$.answer.at') < ?";
        Ok(self.run(sql, [before.as_second()]).map(drop)?)
    }

    fn record(&mut self, key: &RecordKey) -> Result<Option<Record>, Error> {
        let mut select = self.db.prepare_cached("SELECT json, bytes FROM notes WHERE key = ?")?;
        let read = |row: &Row<'_>| Ok(Record { json: row.get(0)?, bytes: row.get(1)? });
        Ok(select.query_row([key.as_str()], read).optional()?)
    }

    fn host(&mut self, name: &str) -> Result<Option<HostState>, Error> {
        let mut select = self.db.prepare_cached("SELECT state FROM hosts WHERE id = ?")?;
        let state: Option<String> =
            select.query_row([fingerprint(name)], |row| row.get(0)).optional()?.flatten();
        state.as_deref().map(from_json).transpose()
    }

    fn has_ready_hosts(&self) -> bool {
        !self.ready.is_empty()
    }

    fn lease(&mut self, most: usize) -> Result<Vec<String>, Error> {
        Ok(self.ready.drain(..most.min(self.ready.len())).collect())
    }

    fn next_tasks(&mut self, host: &str, most: usize) -> Result<Vec<Task>, Error> {
        let host = fingerprint(host);
        loop {
            let (tasks, last_rank) = self.queued(host, most)?;
            if (tasks.len() < most || last_rank > Task::SEED_RANK)
                && self.queue_seeds(host, most)?
            {
                continue;
            }
            if tasks.is_empty() {
                self.run("UPDATE hosts SET pending = 0 WHERE id = ?", [host])?;
                self.pending.remove(&host);
            }
            return Ok(tasks);
        }
    }

    fn queue_size(&mut self) -> Result<QueueSize, Error> {
        Ok(queue_size(&self.db)?)
    }

    fn has_work(&mut self) -> Result<bool, Error> {
        let sql = "SELECT EXISTS (SELECT 1 FROM seeds) OR EXISTS (SELECT 1 FROM urls INDEXED BY queue WHERE fate = 0)";
        Ok(self.db.query_row(sql, [], |row| row.get(0))?)
    }

    fn task(&mut self, host: &str, key: TaskKey) -> Result<Option<Task>, Error> {
        let host = fingerprint(host);
        let mut select = self.db.prepare_cached(
            "SELECT rank, url, key, way, depth, no_image_ai, lastmod, route, previous FROM urls
             WHERE host = ? AND key = ?",
        )?;
        select.query([host, key.0])?.next()?.map(|row| read_task(host, row)).transpose()
    }

    fn updates(&mut self) -> Result<Updates, Error> {
        let mut select =
            self.db.prepare_cached("SELECT id, roots FROM roots WHERE id > ? ORDER BY id")?;
        let mut rows = select.query([self.last_roots])?;
        let mut roots = Vec::new();
        while let Some(row) = rows.next()? {
            self.last_roots = row.get(0)?;
            roots.extend(read_roots(&row.get::<_, Vec<u8>>(1)?));
        }
        Ok(Updates { roots, takedowns: Vec::new() })
    }

    fn requeue(&mut self, which: Requeue) -> Result<(), Error> {
        let (chosen, also, value) = match which {
            Requeue::Due(now) => ("fate = 2 AND due <= ?1", "", now.as_microsecond()),
            Requeue::Everything => ("fate > ?1", "", 0),
            Requeue::LoggedFrom(byte) => ("logged_at >= ?1", ", previous = NULL", byte as i64),
        };
        let changed = self.in_transaction(|store| {
            if let Requeue::LoggedFrom(_) = which {
                store.run("DELETE FROM notes WHERE logged_at >= ? AND key GLOB '* *'", [value])?;
            }
            store.run(&format!("UPDATE hosts SET pending = 1 WHERE id IN (SELECT host FROM urls WHERE {chosen})"), [value])?;
            Ok(store.run(&format!("UPDATE urls SET fate = 0 {also} WHERE {chosen}"), [value])?)
        })?;
        if changed > 0 {
            self.load_pending()?;
        }
        Ok(())
    }

    fn marked_hosts(&mut self, mark: Mark, after: i64) -> Result<Vec<String>, Error> {
        let mut select = self.db.prepare_cached(unread::MARKED_HOSTS)?;
        let names = select.query_map(params![after, mark.pattern()], |row| row.get(0))?;
        Ok(names.collect::<Result<_, _>>()?)
    }

    fn mark_hosts(&mut self) -> Result<(), Error> {
        Ok(unread::MARK_HOSTS.iter().try_for_each(|sql| self.db.execute_batch(sql))?)
    }

    fn ask_again(&mut self, host: &str) -> Result<bool, Error> {
        self.in_transaction(|store| {
            let has_queued = store.run(unread::ASK_AGAIN_IN_SQLITE, [fingerprint(host)])? > 0;
            if has_queued {
                store.wake(fingerprint(host), host)?;
            }
            Ok(has_queued)
        })
    }

    fn troubles(&mut self, run: u32) -> Result<Vec<HostProblem>, Error> {
        let mut select =
            self.db.prepare("SELECT name, state FROM hosts WHERE troubled_in = ? ORDER BY name")?;
        let mut rows = select.query([run])?;
        let mut troubles = Vec::new();
        while let Some(row) = rows.next()? {
            troubles.extend(
                from_json::<HostState>(&row.get::<_, String>(1)?)?.into_problem(row.get(0)?),
            );
        }
        Ok(troubles)
    }
}

#[cfg(test)]
mod tests {
    use adab_policy::Answer;

    use super::*;

    #[test]
    fn only_documents_from_before_the_time_are_forgotten() {
        let at = |time: &str| time.parse::<Timestamp>().unwrap();
        let document = |time| serde_json::json!({"answer": Answer::none(at(time), "")});
        let mut store = Sqlite::open(None).unwrap();
        let changes = [
            Change::recording(RecordKey::path("old"), &document("2027-03-01T09:59:58.123456Z")),
            Change::recording(RecordKey::path("new"), &document("2027-03-01T10:00:00.5Z")),
            Change::recording(RecordKey::path("other"), &1),
        ];
        store.commit(&changes, 0).unwrap();

        store.forget_documents(at("2027-03-01T10:00:00.25Z")).unwrap();

        let kept = ["old", "new", "other"]
            .map(|key| store.record(&RecordKey::path(key)).unwrap().is_some());
        assert_eq!(kept, [false, true, true]);
    }

    #[test]
    fn what_is_synced_does_not_depend_on_the_write_ahead_log() {
        let folder = tempfile::tempdir().unwrap();
        let [path, copy] = ["state", "copy"].map(|name| folder.path().join(name));
        let mut store = Sqlite::open(Some(&path)).unwrap();
        store.commit(&[Change::recording(RecordKey::run(), &1)], 0).unwrap();

        store.sync().unwrap();

        std::fs::copy(path, &copy).unwrap();
        assert!(Sqlite::open(Some(&copy)).unwrap().record(&RecordKey::run()).unwrap().is_some());
    }
}
