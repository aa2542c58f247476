//! The store that a fleet shares. `schema.sql` holds its invariants.

mod batch;
mod connection;
mod database;
mod lease;

use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use adab_folder::{FORMAT, Target};
use adab_policy::fingerprint;
use foldhash::HashSet;
use jiff::Timestamp;
use postgres::Row;

use self::batch::Batch;
use self::connection::{Connection, Values};
pub use self::database::Database;
use self::lease::LEASE;
pub(crate) use self::lease::Lease;
use super::change::{from_json, to_json};
use super::{Change, HostState, News, Note, Requeue, SeedChunk, Store, Task, TaskRow};
use crate::ledger::Mark;
use crate::{Error, Monitor, NetworkOptions, Trouble};

const REAP_EVERY: Duration = Duration::from_secs(1);

pub(crate) struct Postgres {
    db: Connection,
    monitor: Monitor,
    worker: String,
    session: i64,
    commits: i64,
    pub(crate) lease: Arc<Lease>,
    _heartbeat: mpsc::Sender<()>,
    visiting: HashSet<String>,
    may_have_ready: bool,
    last_news: i64,
    last_reaped: Option<Instant>,
    tidy: bool,
}

/// The right to send to a host, and what is stored of it.
pub(crate) struct Claim {
    pub(crate) state: HostState,
    /// Whether another worker sent to it last, whose clock and last moments this one cannot vouch for.
    pub(crate) was_elsewhere: bool,
}

/// How a worker joins.
pub(crate) struct Joining<'a> {
    pub(crate) worker: &'a str,
    /// Whether its folder has been part of this crawl before.
    pub(crate) returns: bool,
    pub(crate) uploads: bool,
}

/// Connects, and takes the lock under which a crawl is created or joined. The lock goes with the connection.
fn connect(
    database: &Database,
    tls: rustls::ClientConfig,
    create: bool,
) -> Result<Connection, Error> {
    let (mut db, schema) = (Connection::new(database, tls)?, database.schema());
    let (client, _) = db.client()?;
    client.execute("SELECT pg_advisory_lock($1)", &[&fingerprint(&schema)])?;
    if !client.query_one("SELECT to_regclass('format') IS NOT NULL", &[])?.try_get::<_, bool>(0)? {
        if !create {
            return Err(Error::Input(format!("--frontier: the schema {schema} holds no crawl")));
        }
        let tables = include_str!("schema.sql");
        client.batch_execute(&format!(
            "CREATE SCHEMA IF NOT EXISTS {schema}; {tables} INSERT INTO format VALUES ({FORMAT});"
        ))?;
    }
    match client.query_one("SELECT version FROM format", &[])?.try_get::<_, i32>(0)? as u32 {
        FORMAT => Ok(db),
        found => Err(Error::Input(format!(
            "the frontier is in format {found}, from a newer adab; this one reads format {FORMAT}"
        ))),
    }
}

/// Tells a fleet's workers, running or not, never to fetch these again (U12). It blocks.
pub fn share_takedowns(
    database: &Database,
    network: &NetworkOptions,
    takedowns: Vec<Target>,
) -> Result<(), Error> {
    database.check()?;
    let news = to_json(&News { roots: Vec::new(), takedowns });
    Ok(connect(database, database.tls(network)?, false)?
        .attempt("SELECT announce($1)", &[&news])
        .map(drop)?)
}

impl Postgres {
    /// Begins a session. Nobody else can join until [`Postgres::let_others_join`].
    pub(crate) fn join(
        database: &Database,
        network: &NetworkOptions,
        joining: &Joining<'_>,
        monitor: &Monitor,
    ) -> Result<Self, Error> {
        database.check()?;
        let (tls, worker) = (database.tls(network)?, joining.worker);
        let mut db = connect(database, tls.clone(), true)?;
        let known = db
            .attempt("SELECT commits, mark IS NOT NULL FROM workers WHERE name = $1", &[&worker])?
            .pop();
        let commits = match known.map(|row| (row.get::<_, i64>(0), row.get::<_, bool>(1))) {
            Some((_, true)) if !joining.returns => {
                return Err(Error::Input(format!(
                    "the worker {worker} has another folder; give that one, or another --worker"
                )));
            }
            known => known.map_or(0, |(commits, _)| commits),
        };
        let begun = db.attempt("SELECT begin_session($1, $2::text::interval, $3), extract(epoch FROM clock_timestamp())::float8", &[&worker, &LEASE, &joining.uploads])?;
        let (session, skew) = (
            begun[0].try_get(0)?,
            begun[0].try_get::<_, f64>(1)? - Timestamp::now().as_duration().as_secs_f64(),
        );
        if skew.abs() > 5.0 {
            db.attempt("SELECT end_session($1, true)", &[&session])?;
            return Err(Error::State(format!(
                "this machine's clock is {:.0} s from the database's, so shared waits would not hold; set both by NTP",
                skew.abs()
            )));
        }
        let (lease, _heartbeat) = Lease::start(Connection::new(database, tls)?, session, monitor)?;
        let (worker, monitor) = (worker.to_owned(), monitor.clone());
        Ok(Self {
            db,
            monitor,
            worker,
            session,
            commits,
            lease,
            _heartbeat,
            visiting: HashSet::default(),
            may_have_ready: false,
            last_news: 0,
            last_reaped: None,
            tidy: true,
        })
    }

    pub(crate) fn let_others_join(&mut self) -> Result<(), Error> {
        self.tidy = false;
        self.query("SELECT pg_advisory_unlock_all()", &[]).map(drop)
    }

    fn query(&mut self, sql: &'static str, values: Values<'_>) -> Result<Vec<Row>, Error> {
        self.db.query(sql, values, &self.monitor)
    }

    fn holds(&mut self, sql: &'static str, values: Values<'_>) -> Result<bool, Error> {
        Ok(self.query(sql, values)?.iter().any(|row| row.get(0)))
    }

    fn text(&mut self, sql: &'static str, values: Values<'_>) -> Result<Option<String>, Error> {
        Ok(self.query(sql, values)?.pop().and_then(|row| row.get(0)))
    }

    pub(crate) fn announce(&mut self, takedowns: Vec<Target>) -> Result<(), Error> {
        self.query("SELECT announce($1)", &[&to_json(&News { roots: Vec::new(), takedowns })])
            .map(drop)
    }

    pub(crate) fn has_company(&mut self) -> Result<bool, Error> {
        self.holds(
            "SELECT EXISTS (SELECT FROM sessions WHERE id <> $1 AND expires_at > now())",
            &[&self.session.clone()],
        )
    }

    /// Whether work may still come from others: from their hosts, their seeds, or pages that they could yet lose.
    pub(crate) fn may_get_work(&mut self) -> Result<bool, Error> {
        let sql = "SELECT EXISTS (SELECT FROM hosts WHERE pending) OR EXISTS (SELECT FROM sessions WHERE id <> $1
                       AND (planting OR (uploads AND EXISTS (SELECT FROM unsafe WHERE unsafe.worker = sessions.worker))))";
        self.holds(sql, &[&self.session.clone()])
    }

    /// Takes the right to send to a host, or returns `None` and asks its holder for it.
    pub(crate) fn claim(&mut self, host: &str) -> Result<Option<Claim>, Error> {
        let rows = self.query(
            "SELECT * FROM claim($1, $2, $3)",
            &[&self.session.clone(), &fingerprint(host), &host],
        )?;
        let Some(row) = rows.iter().find(|row| row.get(0)) else { return Ok(None) };
        Ok(Some(Claim {
            was_elsewhere: row.get(1),
            state: row.get::<_, Option<&str>>(2).map(from_json).transpose()?.unwrap_or_default(),
        }))
    }

    /// Gives that right up, with the host's state if this worker has used it.
    pub(crate) fn release(&mut self, host: &str, state: Option<&HostState>) -> Result<(), Error> {
        let trouble = state.and_then(HostState::troubled_in).map(|run| run as i32);
        self.query(
            "SELECT release($1, $2, $3, $4)",
            &[&self.session.clone(), &fingerprint(host), &trouble, &state.map(to_json)],
        )
        .map(drop)
    }

    fn end_visit(&mut self, host: &str, how: &str) -> Result<bool, Error> {
        let ended = self.holds(
            "SELECT end_visit($1, $2, $3)",
            &[&self.session.clone(), &fingerprint(host), &how],
        )?;
        if ended {
            self.visiting.remove(host);
        }
        Ok(ended)
    }

    fn share(&self) -> usize {
        // It is counted once a second, and must not hold up the first host of a crawl.
        self.lease.share.load(Ordering::Relaxed).max(1)
    }
}

impl Drop for Postgres {
    /// Leaves the fleet. If that fails, the lease runs out and another worker does the same.
    fn drop(&mut self) {
        _ = self.lease.renew(&mut self.db, self.session);
        _ = self.db.attempt("SELECT end_session($1, $2)", &[&self.session, &self.tidy]);
    }
}

impl Store for Postgres {
    fn commit(&mut self, changes: &[Change], logged_at: u64) -> Result<(), Error> {
        let Batch { mark, news, has_lines, tables: [hosts, states, settled, found, seeds, notes] } =
            Batch::of(changes);
        self.commits += 1;
        let sql = "SELECT commit_changes($1, $2, $3, $4, $5, $6::text::json, $7::text::json, $8::text::json, $9::text::json, $10::text::json, $11::text::json)";
        let (session, number, first_byte) =
            (self.session, self.commits, has_lines.then_some(logged_at as i64));
        if self.holds(
            sql,
            &[
                &session,
                &number,
                &first_byte,
                &mark,
                &news,
                &hosts,
                &states,
                &settled,
                &found,
                &seeds,
                &notes,
            ],
        )? {
            self.may_have_ready = true;
            if self.visiting.is_empty() {
                _ = self.lease.renew(&mut self.db, session);
            }
        }
        Ok(())
    }

    fn note(&mut self, key: &str) -> Result<Option<Note>, Error> {
        let rows = match key {
            Mark::KEY => self.query(
                "SELECT mark, ''::bytea FROM workers WHERE name = $1 AND mark IS NOT NULL",
                &[&self.worker.clone()],
            )?,
            _ => self.query("SELECT json, bytes FROM notes WHERE id = note_id($1)", &[&key])?,
        };
        Ok(rows.first().map(|row| Note { json: row.get(0), bytes: row.get(1) }))
    }

    fn host(&mut self, name: &str) -> Result<Option<HostState>, Error> {
        self.text("SELECT state FROM hosts WHERE id = $1", &[&fingerprint(name)])?
            .as_deref()
            .map(from_json)
            .transpose()
    }

    fn has_ready_hosts(&self) -> bool {
        self.may_have_ready
    }

    fn lease(&mut self, most: usize) -> Result<Vec<String>, Error> {
        if self.last_reaped.is_none_or(|last| last.elapsed() >= REAP_EVERY) {
            self.query("SELECT reap($1::text::interval)", &[&LEASE])?;
            self.last_reaped = Some(Instant::now());
        }
        self.may_have_ready = false;
        let (session, most) =
            (self.session, most.min(self.share().saturating_sub(self.visiting.len())) as i64);
        let rows = self.db.persist(&self.monitor, |db, repeated| {
            db.attempt("SELECT lease_hosts($1, $2, $3)", &[&session, &most, &repeated])
        })?;
        Ok(rows
            .iter()
            .map(|row| row.get::<_, String>(0))
            .filter(|host| self.visiting.insert(host.clone()))
            .collect())
    }

    fn next_tasks(&mut self, host: &str, most: usize) -> Result<Vec<Task>, Error> {
        if self.visiting.len() > self.share() {
            return self.end_visit(host, "yield").map(|_| Vec::new());
        }
        let (id, limit) = (fingerprint(host), most as i64);
        loop {
            let sql = "SELECT rank, url, key, way::bigint, depth, no_image_ai, lastmod, route, previous FROM urls
                       WHERE host = $1 AND fate = 0 ORDER BY rank, seq LIMIT $2";
            let rows = self.query(sql, &[&id, &limit])?;
            if rows.len() < most
                || rows.last().is_some_and(|last| last.get::<_, i64>(0) > Task::SEED_RANK)
            {
                let chunks = self.query(
                    "SELECT id, urls FROM seeds WHERE host = $1 ORDER BY id LIMIT 32",
                    &[&id],
                )?;
                if !chunks.is_empty() {
                    let ids: Vec<i64> = chunks.iter().map(|chunk| chunk.get(0)).collect();
                    let tasks: Vec<Task> =
                        chunks.iter().flat_map(|chunk| SeedChunk::tasks(chunk.get(1))).collect();
                    self.query(
                        "SELECT plant_seeds($1, $2, $3, $4::text::json)",
                        &[&self.session.clone(), &id, &ids, &batch::tasks(tasks.iter())],
                    )?;
                    continue;
                }
            }
            if !rows.is_empty() || self.end_visit(host, "finish")? {
                return rows.iter().map(|row| read_task(id, row)).collect();
            }
        }
    }

    fn park(&mut self, host: &str) -> Result<(), Error> {
        self.end_visit(host, "park").map(drop)
    }

    fn has_work(&mut self) -> Result<bool, Error> {
        self.holds(
            "SELECT EXISTS (SELECT FROM seeds) OR EXISTS (SELECT FROM urls WHERE fate = 0)",
            &[],
        )
    }

    fn url_of(&mut self, host: &str, key: i64) -> Result<Option<String>, Error> {
        self.text("SELECT url FROM urls WHERE host = $1 AND key = $2", &[&fingerprint(host), &key])
    }

    fn news(&mut self) -> Result<News, Error> {
        let mut all = News::default();
        for row in self.query(
            "SELECT id, json FROM news WHERE id > $1 ORDER BY id",
            &[&self.last_news.clone()],
        )? {
            let news: News = from_json(row.get(1))?;
            all.roots.extend(news.roots);
            all.takedowns.extend(news.takedowns);
            self.last_news = row.get(0);
        }
        Ok(all)
    }

    fn requeue(&mut self, which: Requeue) -> Result<(), Error> {
        let (session, worker) = (self.session, self.worker.clone());
        match which {
            Requeue::Due(now) => {
                self.query("SELECT requeue($1, $2)", &[&session, &now.as_microsecond()])
            }
            Requeue::Everything => self.query("SELECT requeue($1, NULL)", &[&session]),
            Requeue::LoggedFrom(byte) => {
                self.query("SELECT redo($1, $2)", &[&worker, &(byte as i64)])
            }
        }
        .map(drop)
    }

    fn troubles(&mut self, run: u32) -> Result<Vec<Trouble>, Error> {
        let rows = self.query(
            "SELECT name, state FROM hosts WHERE troubled_in = $1 ORDER BY name",
            &[&(run as i32)],
        )?;
        rows.iter()
            .filter_map(|row| {
                from_json::<HostState>(row.get(1))
                    .map(|state| state.into_trouble(row.get(0)))
                    .transpose()
            })
            .collect()
    }

    fn ended_tidily(&mut self) {
        self.tidy = true;
    }

    fn fleet(&mut self) -> Option<&mut Postgres> {
        Some(self)
    }
}

fn read_task(host: i64, row: &Row) -> Result<Task, Error> {
    let stored = TaskRow {
        host,
        rank: row.get(0),
        url: row.get(1),
        key: row.get(2),
        way: row.get(3),
        depth: row.get(4),
        no_image_ai: row.get(5),
        lastmod: row.get(6),
        route: row.get(7),
    };
    stored.into_task(row.get(8))
}
