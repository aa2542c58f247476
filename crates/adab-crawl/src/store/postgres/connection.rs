//! A connection to PostgreSQL that waits out restarts and outages.

use std::str::FromStr;
use std::time::Duration;

use foldhash::HashMap;
use postgres::config::TargetSessionAttrs;
use postgres::error::SqlState;
use postgres::types::ToSql;
use postgres::{Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Database, Error, Monitor};

/// The code that the schema's `fence` raises.
const FENCED: &str = "AD001";
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// What adab relies on, whatever the server's or the role's defaults are.
const SETTINGS: &str = "
    -- Every query goes by key, but a table that was empty when it was analysed would be scanned for ever.
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    -- The schema's functions take a lock, and must then see what was committed while they waited.
    SET default_transaction_isolation = 'read committed';
    -- A claim that a crash could undo would let two workers send.
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    -- A refresh takes as long as the frontier is large, and others wait to join meanwhile.
    SET statement_timeout = 0; SET lock_timeout = 0;
    -- A machine that is lost while it joins would keep others out for two hours.
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;";

pub(super) type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

pub(super) struct Connection {
    config: Config,
    tls: MakeRustlsConnect,
    schema: String,
    client: Option<(Client, HashMap<&'static str, Statement>)>,
}

impl Connection {
    pub(super) fn new(database: &Database, tls: rustls::ClientConfig) -> Result<Self, Error> {
        let mut config = Config::from_str(&database.libpq_url())
            .map_err(|error| Error::Input(format!("--frontier: {}", describe(&error))))?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        // A connection that is cut without a word must fail soon, and not hang.
        let patience = Duration::from_secs(5);
        config
            .connect_timeout(patience)
            .tcp_user_timeout(patience * 2)
            .keepalives_idle(patience)
            .keepalives_interval(patience / 5)
            .keepalives_retries(5);
        config.application_name("adab").ssl_mode(super::tls::ssl_mode(database));
        // Of several hosts, the first that answers may be a standby.
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        Ok(Self {
            config,
            tls: MakeRustlsConnect::new(tls),
            schema: database.schema(),
            client: None,
        })
    }

    /// The open client. The schema's name has been checked to be a plain word, which SQL may have reserved.
    pub(super) fn client(
        &mut self,
    ) -> Result<&mut (Client, HashMap<&'static str, Statement>), postgres::Error> {
        let open = match self.client.take().filter(|(client, _)| !client.is_closed()) {
            Some(open) => open,
            None => {
                let mut client = self.config.connect(self.tls.clone())?;
                client
                    .batch_execute(&format!("SET search_path = \"{}\"; {SETTINGS}", self.schema))?;
                (client, HashMap::default())
            }
        };
        Ok(self.client.insert(open))
    }

    /// Runs a statement, again only if it was rolled back to end a deadlock.
    pub(super) fn attempt(
        &mut self,
        sql: &'static str,
        values: Values<'_>,
    ) -> Result<Vec<Row>, postgres::Error> {
        let (client, statements) = self.client()?;
        let statement = match statements.get(sql) {
            Some(statement) => Ok(statement.clone()),
            None => client
                .prepare(sql)
                .inspect(|statement| _ = statements.insert(sql, statement.clone())),
        };
        let rows = statement.and_then(|statement| {
            loop {
                match client.query(&statement, values) {
                    Err(error) if error.code() == Some(&SqlState::T_R_DEADLOCK_DETECTED) => {}
                    rows => break rows,
                }
            }
        });
        if rows.as_ref().is_err_and(is_outage) {
            self.client = None;
        }
        rows
    }

    /// Runs a statement, again and again while the database is away, until the crawl is interrupted. So the
    /// statement must be safe to repeat.
    pub(super) fn query(
        &mut self,
        sql: &'static str,
        values: Values<'_>,
        monitor: &Monitor,
    ) -> Result<Vec<Row>, Error> {
        self.persist(monitor, |connection, _| connection.attempt(sql, values))
    }

    /// As [`Connection::query`], for work that must know whether it is being repeated.
    pub(super) fn persist<T>(
        &mut self,
        monitor: &Monitor,
        mut work: impl FnMut(&mut Self, bool) -> Result<T, postgres::Error>,
    ) -> Result<T, Error> {
        let mut was_away = false;
        loop {
            match work(self, was_away) {
                Ok(value) => {
                    if was_away {
                        monitor.notify("the database is back");
                    }
                    return Ok(value);
                }
                Err(error) if is_outage(&error) && !monitor.is_interrupted() => {
                    if !std::mem::replace(&mut was_away, true) {
                        monitor.notify(&format!("waiting for the database: {}", describe(&error)));
                    }
                    std::thread::sleep(RETRY_AFTER);
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}

/// A lost connection, or a server that is starting, stopping, full of clients or no longer the primary.
fn is_outage(error: &postgres::Error) -> bool {
    match error.code() {
        Some(code) => {
            ["08", "57P", "53300", "25006"].iter().any(|class| code.code().starts_with(class))
        }
        None => {
            error.is_closed()
                || std::error::Error::source(error)
                    .is_some_and(|cause| cause.is::<std::io::Error>())
        }
    }
}

/// The driver's own text names only the kind of error. None of it repeats the URL, which may hold a password.
fn describe(error: &postgres::Error) -> String {
    std::error::Error::source(error)
        .map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}

impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        if error.code().is_some_and(|code| code.code() == FENCED) {
            Self::LeaseLost
        } else if is_outage(&error) {
            Self::Unreachable(describe(&error))
        } else {
            Self::State(describe(&error))
        }
    }
}
