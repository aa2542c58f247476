//! The store that a fleet shares. `schema.sql` holds its invariants.

mod batch;
mod connection;
mod hosts;
mod lease;
mod queue;
mod tls;

use std::sync::{Arc, mpsc};
use std::time::Instant;

use adab_folder::{Checkpoint, FORMAT, Target};
use adab_policy::fingerprint;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use postgres::Row;

use self::batch::Batch;
use self::connection::{Connection, Values};
use self::hosts::{PendingRelease, ReleaseKind};
pub(crate) use self::lease::Lease;
use self::lease::{LEASE, RENEW_EVERY};
use super::change::{from_json, to_json};
use super::unread;
use super::{
    Change, HostState, Mark, QueueSize, Record, RecordKey, Requeue, SendLockGrant, Store, Task,
    TaskKey, Updates,
};
use crate::{Database, Error, HostProblem, Monitor, NetworkOptions};

pub(crate) struct Postgres {
    db: Connection,
    monitor: Monitor,
    worker: String,
    session: i64,
    commits: i64,
    lease: Arc<Lease>,
    _heartbeat: mpsc::Sender<()>,
    visiting: HashSet<String>,
    /// Rights that were taken with a visit, and that the gate has not yet asked for.
    claimed: HashMap<String, SendLockGrant>,
    pending_releases: Vec<PendingRelease>,
    /// The visited hosts that will soon need more of their seeds.
    running_low: HashSet<i64>,
    may_have_ready: bool,
    last_update: i64,
    last_reaped: Option<Instant>,
    tidy: bool,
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
        let server = client.query_one(
            "SELECT current_setting('server_encoding'), current_schema() IS NOT NULL",
            &[],
        )?;
        let (encoding, has_schema): (&str, bool) = (server.try_get(0)?, server.try_get(1)?);
        // Any other would refuse the first title in a script that it lacks.
        if !["UTF8", "SQL_ASCII"].contains(&encoding) {
            return Err(Error::Input(format!(
                "--frontier: the database's encoding is {encoding}; create one with ENCODING 'UTF8'"
            )));
        }
        // `IF NOT EXISTS` would need the right to create schemas even where this one is there.
        let made = if has_schema { String::new() } else { format!("CREATE SCHEMA \"{schema}\";") };
        let tables = include_str!("schema.sql");
        client.batch_execute(&format!("{made} {tables} INSERT INTO format VALUES ({FORMAT});"))?;
    }
    let found: i32 = client.query_one("SELECT version FROM format", &[])?.try_get(0)?;
    adab_io::check_format("the frontier", found as u32, FORMAT).map_err(Error::input)?;
    Ok(db)
}

/// Whether a process of this name is renewing its lease. One that was killed leaves a lease that only runs out.
fn is_running(db: &mut Connection, worker: &str) -> Result<bool, Error> {
    let sql = "SELECT expires_at::text FROM sessions WHERE worker = $1 AND expires_at > now()";
    let mut expiry = || {
        db.attempt(sql, &[&worker]).map(|mut rows| rows.pop().map(|row| row.get::<_, String>(0)))
    };
    let Some(first) = expiry()? else { return Ok(false) };
    let began = Instant::now();
    while began.elapsed() < RENEW_EVERY * 3 {
        std::thread::sleep(RENEW_EVERY / 10);
        match expiry()? {
            Some(now) if now == first => {}
            changed => return Ok(changed.is_some()),
        }
    }
    Ok(false)
}

/// Tells a fleet's workers, running or not, never to fetch these again (U12). It blocks.
pub fn share_takedowns(
    database: &Database,
    network: &NetworkOptions,
    takedowns: Vec<Target>,
) -> Result<(), Error> {
    database.check()?;
    let updates = to_json(&Updates { roots: Vec::new(), takedowns });
    Ok(connect(database, tls::config(database, network)?, false)?
        .attempt("SELECT announce($1)", &[&updates])
        .map(drop)?)
}

/// Makes a fleet's database forget what it knows of these pages, their titles included (U12). It blocks.
pub fn forget_pages(
    database: &Database,
    network: &NetworkOptions,
    urls: &[String],
) -> Result<(), Error> {
    let forget = "UPDATE urls SET previous = NULL WHERE url IN (SELECT unnest($1::text[]))";
    connect(database, tls::config(database, network)?, false)?.attempt(forget, &[&urls])?;
    Ok(())
}

impl Postgres {
    /// Begins a session. Nobody else can join until [`Store::started`].
    pub(crate) fn join(
        database: &Database,
        network: &NetworkOptions,
        joining: &Joining<'_>,
        monitor: &Monitor,
    ) -> Result<Self, Error> {
        database.check()?;
        let (tls, worker) = (tls::config(database, network)?, joining.worker);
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
        if is_running(&mut db, worker)? {
            return Err(Error::Input(format!(
                "the worker {worker} is running elsewhere, from another copy of this folder; each worker needs a folder of its own"
            )));
        }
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
            claimed: HashMap::default(),
            pending_releases: Vec::new(),
            running_low: HashSet::default(),
            may_have_ready: false,
            last_update: 0,
            last_reaped: None,
            tidy: true,
        })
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
        self.store_pending_releases()?;
        let session = self.session;
        for Batch { checkpoint, updates, has_lines, tables } in
            Batch::of(changes, batch::MOST_BYTES)
        {
            let [hosts, states, settled, found, seeds, state_records] = &tables;
            self.commits += 1;
            let sql = "SELECT commit_changes($1, $2, $3, $4, $5, $6::text::json, $7::text::json, $8::text::json, $9::text::json, $10::text::json, $11::text::json)";
            let (number, first_byte) = (self.commits, has_lines.then_some(logged_at as i64));
            if self.holds(
                sql,
                &[
                    &session,
                    &number,
                    &first_byte,
                    &checkpoint,
                    &updates,
                    hosts,
                    states,
                    settled,
                    found,
                    seeds,
                    state_records,
                ],
            )? {
                self.may_have_ready = true;
                if self.visiting.is_empty() {
                    _ = self.lease.renew(&mut self.db, session);
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, key: &RecordKey) -> Result<Option<Record>, Error> {
        let key = key.as_str();
        let rows = match key {
            Checkpoint::KEY => self.query(
                "SELECT mark, ''::bytea FROM workers WHERE name = $1 AND mark IS NOT NULL",
                &[&self.worker.clone()],
            )?,
            _ => self.query("SELECT json, bytes FROM notes WHERE id = note_id($1)", &[&key])?,
        };
        Ok(rows.first().map(|row| Record { json: row.get(0), bytes: row.get(1) }))
    }

    fn host(&mut self, name: &str) -> Result<Option<HostState>, Error> {
        if let Some(claim) = self.claimed.get(name) {
            return Ok(Some(claim.state.clone()));
        }
        self.text("SELECT state FROM hosts WHERE id = $1", &[&fingerprint(name)])?
            .as_deref()
            .map(from_json)
            .transpose()
    }

    fn has_ready_hosts(&self) -> bool {
        self.may_have_ready
    }

    fn lease(&mut self, most: usize) -> Result<Vec<String>, Error> {
        self.begin_visits(most)
    }

    fn next_tasks(&mut self, host: &str, most: usize) -> Result<Vec<Task>, Error> {
        self.queued(host, most)
    }

    fn park(&mut self, host: &str) -> Result<(), Error> {
        self.end_visit(host, ReleaseKind::Park);
        Ok(())
    }

    fn give_back(&mut self, host: &str) {
        self.end_visit(host, ReleaseKind::Yield);
    }

    fn queue_size(&mut self) -> Result<QueueSize, Error> {
        self.count_queue()
    }

    fn has_work(&mut self) -> Result<bool, Error> {
        self.holds(
            "SELECT EXISTS (SELECT FROM seeds) OR EXISTS (SELECT FROM urls WHERE fate = 0)",
            &[],
        )
    }

    fn task(&mut self, host: &str, key: TaskKey) -> Result<Option<Task>, Error> {
        let sql = "SELECT rank, url, key, way::bigint, depth, no_image_ai, lastmod, route, previous FROM urls
                   WHERE host = $1 AND key = $2";
        let host = fingerprint(host);
        self.query(sql, &[&host, &key.0])?
            .first()
            .map(|row| queue::read_task(host, row))
            .transpose()
    }

    fn updates(&mut self) -> Result<Updates, Error> {
        let mut all = Updates::default();
        for row in self.query(
            "SELECT id, json FROM news WHERE id > $1 ORDER BY id",
            &[&self.last_update.clone()],
        )? {
            let updates: Updates = from_json(row.get(1))?;
            all.roots.extend(updates.roots);
            all.takedowns.extend(updates.takedowns);
            self.last_update = row.get(0);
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

    fn marked_hosts(&mut self, mark: Mark, after: i64) -> Result<Vec<String>, Error> {
        self.store_pending_releases()?;
        let rows = self.query(unread::MARKED_HOSTS, &[&after, &mark.pattern()])?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    fn mark_hosts(&mut self) -> Result<(), Error> {
        unread::MARK_HOSTS.iter().try_for_each(|sql| self.query(sql, &[]).map(drop))
    }

    fn ask_again(&mut self, host: &str) -> Result<bool, Error> {
        let has_queued = self.holds(unread::ASK_AGAIN_IN_POSTGRES, &[&fingerprint(host)])?;
        self.may_have_ready |= has_queued;
        Ok(has_queued)
    }

    fn troubles(&mut self, run: u32) -> Result<Vec<HostProblem>, Error> {
        self.store_pending_releases()?;
        let rows = self.query(
            "SELECT name, state FROM hosts WHERE troubled_in = $1 ORDER BY name",
            &[&(run as i32)],
        )?;
        rows.iter()
            .filter_map(|row| {
                from_json::<HostState>(row.get(1))
                    .map(|state| state.into_problem(row.get(0)))
                    .transpose()
            })
            .collect()
    }

    fn ended_tidily(&mut self) {
        self.tidy = true;
    }

    fn lease_on_hosts(&self) -> Option<Arc<Lease>> {
        Some(self.lease.clone())
    }

    fn started(&mut self, takedowns: &[Target]) -> Result<(), Error> {
        if !takedowns.is_empty() {
            let updates = Updates { roots: Vec::new(), takedowns: takedowns.to_vec() };
            self.query("SELECT announce($1)", &[&to_json(&updates)])?;
        }
        self.tidy = false;
        self.query("SELECT pg_advisory_unlock_all()", &[]).map(drop)
    }

    fn has_other_workers(&mut self) -> Result<bool, Error> {
        self.holds(
            "SELECT EXISTS (SELECT FROM sessions WHERE id <> $1 AND expires_at > now())",
            &[&self.session.clone()],
        )
    }

    fn may_get_work(&mut self) -> Result<bool, Error> {
        let sql = "SELECT EXISTS (SELECT FROM hosts WHERE pending) OR EXISTS (SELECT FROM sessions WHERE id <> $1
                       AND (planting OR (uploads AND EXISTS (SELECT FROM unsafe WHERE unsafe.worker = sessions.worker))))";
        self.holds(sql, &[&self.session.clone()])
    }

    fn take_send_lock(&mut self, host: &str) -> Result<Option<SendLockGrant>, Error> {
        self.claim(host)
    }

    fn release_send_lock(&mut self, host: &str, state: Option<&HostState>) {
        self.release(host, state);
    }
}
