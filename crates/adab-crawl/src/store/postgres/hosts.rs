//! Taking hosts and giving them up, many in one commit: the database waits for its disk at each.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use adab_policy::fingerprint;
use serde::Serialize;

use super::Postgres;
use super::lease::LEASE;
use crate::Error;
use crate::store::change::{from_json, to_json};
use crate::store::{HostState, SendLockGrant};

const REAP_EVERY: Duration = Duration::from_secs(1);
/// Few enough that the first hosts are at work while the next are taken.
pub(super) const HOSTS_AT_ONCE: usize = 256;

/// Something that this worker has given up, and that the database has yet to hear of. Others only wait meanwhile.
#[derive(Serialize)]
pub(super) struct PendingRelease {
    id: i64,
    how: ReleaseKind,
    #[serde(rename = "trouble")]
    problem: Option<u32>,
    state: Option<String>,
}

/// The right to send is released. The others end a visit: see the schema's `end_visit`.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum ReleaseKind {
    Release,
    Yield,
    Park,
    Finish,
}

impl Postgres {
    /// Begins visits to some hosts, with the right to send to them and their first seeds in the queue.
    pub(super) fn begin_visits(&mut self, most: usize) -> Result<Vec<String>, Error> {
        self.store_pending_releases()?;
        if self.last_reaped.is_none_or(|last| last.elapsed() >= REAP_EVERY) {
            self.query("SELECT reap($1::text::interval)", &[&LEASE])?;
            self.last_reaped = Some(Instant::now());
        }
        self.may_have_ready = false;
        let most = most.min(self.share().saturating_sub(self.visiting.len())).min(HOSTS_AT_ONCE);
        if most == 0 {
            return Ok(Vec::new());
        }
        let session = self.session;
        let rows = self.db.persist(&self.monitor, |db, repeated| {
            db.attempt("SELECT lease_hosts($1, $2, $3)", &[&session, &(most as i64), &repeated])
        })?;
        let names = rows.iter().map(|row| row.get::<_, String>(0));
        let hosts: Vec<String> = names.filter(|host| self.visiting.insert(host.clone())).collect();
        self.may_have_ready = hosts.len() >= HOSTS_AT_ONCE;
        if !hosts.is_empty() {
            self.claim_all(hosts.iter().map(String::as_str).collect())?;
            self.queue_seeds(hosts.iter().map(|host| fingerprint(host)).collect())?;
        }
        Ok(hosts)
    }

    pub(super) fn end_visit(&mut self, host: &str, how: ReleaseKind) {
        let id = fingerprint(host);
        self.visiting.remove(host);
        self.running_low.remove(&id);
        self.pending_releases.push(PendingRelease { id, how, problem: None, state: None });
    }

    pub(super) fn share(&self) -> usize {
        // It is counted once a second, and must not hold up the first host of a crawl.
        self.lease.share.load(Ordering::Relaxed).max(1)
    }

    /// Takes the right to send to a host, or returns `None` and asks its holder for it.
    pub(super) fn claim(&mut self, host: &str) -> Result<Option<SendLockGrant>, Error> {
        if !self.claimed.contains_key(host) {
            self.store_pending_releases()?;
            self.claim_all(vec![host])?;
        }
        Ok(self.claimed.remove(host))
    }

    fn claim_all(&mut self, mut names: Vec<&str>) -> Result<(), Error> {
        names.sort_by_cached_key(|name| fingerprint(name));
        let ids: Vec<i64> = names.iter().map(|name| fingerprint(name)).collect();
        let sql = "SELECT name, was_elsewhere, stored
                   FROM unnest($2::bigint[], $3::text[]) AS wanted (id, name), claim($1, id, name) WHERE granted";
        for row in self.query(sql, &[&self.session.clone(), &ids, &names])? {
            let state = row.get::<_, Option<&str>>(2).map(from_json).transpose()?;
            let claim =
                SendLockGrant { was_elsewhere: row.get(1), state: state.unwrap_or_default() };
            self.claimed.insert(row.get(0), claim);
        }
        Ok(())
    }

    /// Gives that right up, with the host's state if this worker has used it.
    pub(super) fn release(&mut self, host: &str, state: Option<&HostState>) {
        self.claimed.remove(host);
        self.pending_releases.push(PendingRelease {
            id: fingerprint(host),
            how: ReleaseKind::Release,
            problem: state.and_then(HostState::troubled_in),
            state: state.map(to_json),
        });
    }

    /// Comes before every commit, lease and claim. A finished host that has got work since is offered again.
    pub(super) fn store_pending_releases(&mut self) -> Result<(), Error> {
        if self.pending_releases.is_empty() {
            return Ok(());
        }
        let mut pending_releases = std::mem::take(&mut self.pending_releases);
        pending_releases.sort_by_key(|pending| pending.id);
        let sql = "SELECT CASE WHEN how = 'release' THEN release($1, id, trouble, state) IS NULL
                               WHEN end_visit($1, id, how) THEN false
                               ELSE end_visit($1, id, 'yield') END
                   FROM json_to_recordset($2::text::json) AS (id bigint, how text, trouble integer, state text)";
        self.may_have_ready |=
            self.holds(sql, &[&self.session.clone(), &to_json(&pending_releases)])?;
        Ok(())
    }
}
