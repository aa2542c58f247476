//! Reads lines that the state does not know into it: each host's waits and stop, the documents in force, and what is
//! saved of downloads. None of that depends on the options, and all of it must be known before the first request.

use std::sync::Arc;
use std::time::Duration;

use adab_folder::{Archive, Checkpoint, Folder, Kind, Line, Outcome};
use adab_policy::{DOCUMENT_LIFE, Decision, Document, Reply, Rule, Stop, is_public, react};
use foldhash::HashMap;
use http::header;
use jiff::Timestamp;
use url::Url;

use super::run;
use crate::Error;
use crate::store::{
    Change, FileState, HostState, Record, RecordKey, Requeue, SharedState, Store, StoredAnswer,
};

/// How many hosts are held in memory before they are stored.
const MOST_HOSTS: usize = 10_000;
/// How long a running worker is given to hand a host over. It hears of the wish within a second.
const HANDOVER: Duration = Duration::from_secs(3);

/// Acts on what recovery has noted in the checkpoint, and returns how many lines it read. It can be repeated.
pub(super) fn all_but_the_frontier(
    store: &mut dyn Store,
    checkpoint: &mut Checkpoint,
    source: &Folder,
    now: Timestamp,
) -> Result<u64, Error> {
    if let Some(lost_from) = checkpoint.redo_from.take() {
        store.requeue(Requeue::LoggedFrom(lost_from))?;
    }
    let settings = source.settings()?;
    if let Some(last) = settings.last() {
        run::catch_up(store, last)?;
    }
    let Some(from) = checkpoint.unread_from.take() else { return Ok(0) };
    let runs: HashMap<&str, u32> = settings.iter().map(|it| (&*it.id, it.run)).collect();
    let mut reader = Reader {
        store,
        archive: source.archive(),
        logged_at: from,
        hosts: HashMap::default(),
        listed_as: HashMap::default(),
    };
    let (mut log, mut lines) = (source.log()?, 0);
    log.skip_to(from)?;
    while let Some(raw) = log.next_raw()? {
        lines += 1;
        // `verify` and `release` report a line that cannot be read.
        let Ok(line) = raw.parse::<Line>() else { continue };
        let Ok(url) = Url::parse(&line.url) else { continue };
        reader.note_host(&line, &url, runs.get(&*line.settings).copied().unwrap_or(0))?;
        match line.kind.document() {
            Some(document) if now < line.time + DOCUMENT_LIFE => {
                reader.note_document(document, &line, &url)?
            }
            None if line.kind == Kind::File => reader.note_file(line, url)?,
            _ => {}
        }
    }
    reader.store_hosts()?;
    tracing::info!(lines, "took up lines that the state did not know");
    Ok(lines)
}

struct Reader<'a> {
    store: &'a mut dyn Store,
    archive: Archive,
    logged_at: u64,
    hosts: HashMap<String, HostState>,
    /// The listed URL of each download whose redirect is being followed, by the redirect's target.
    listed_as: HashMap<Url, Url>,
}

impl Reader<'_> {
    fn note_host(&mut self, line: &Line, url: &Url, run: u32) -> Result<(), Error> {
        if line.done_at.is_none() && line.decision != Decision::Stopped {
            return Ok(());
        }
        if self.hosts.len() >= MOST_HOSTS {
            self.store_hosts()?;
        }
        let state = self.hosts.entry(line.host.clone()).or_default();
        state.enter_run(run);
        state.has_kept_page |= line.is_kept();
        state.has_unread_pages |= line.fingerprints.as_ref().is_some_and(|it| it.is_omitted());
        if line.decision == Decision::Stopped {
            let evidence = line.detail.clone().unwrap_or_default();
            state.stop.get_or_insert(Stop { rule: line.rule, url: line.url.clone(), evidence });
        }
        let Some(done_at) = line.done_at else { return Ok(()) };
        state.pace.ended(done_at);
        state.linked_pages = state.linked_pages.max(line.linked_pages.unwrap_or(0));
        if let Some(address) = line.address {
            state.pace.set_non_public(!is_public(address));
        }
        if let Some(status) = line.status {
            // The wait that was logged stands in for the header that asked for it.
            let headers =
                line.wait.map(|wait| (header::RETRY_AFTER, wait.into())).into_iter().collect();
            let asked_for = line.kind.into();
            let reply = Reply { url, status, headers: &headers, wall: None, asked_for, done_at };
            react(&reply, &mut state.pace);
        }
        Ok(())
    }

    /// A host that another worker keeps is left to it: that worker has the newer state.
    fn store_hosts(&mut self) -> Result<(), Error> {
        let mut held_elsewhere = Vec::new();
        for (name, state) in std::mem::take(&mut self.hosts) {
            if !self.store_host(&name, &state)? {
                held_elsewhere.push((name, state));
            }
        }
        if !held_elsewhere.is_empty() {
            std::thread::sleep(HANDOVER);
        }
        held_elsewhere.iter().try_for_each(|(name, state)| self.store_host(name, state).map(drop))
    }

    fn store_host(&mut self, name: &str, logged: &HostState) -> Result<bool, Error> {
        if self.store.take_send_lock(name)?.is_none() {
            return Ok(false);
        }
        let (mut state, mut logged) = (self.store.host(name)?.unwrap_or_default(), logged.clone());
        let run = state.run.max(logged.run);
        state.enter_run(run);
        logged.enter_run(run);
        state.merge(logged);
        let shared = Arc::new(SharedState { name: name.to_owned(), state: state.clone().into() });
        self.store
            .commit(&[Change { hosts: vec![shared], ..Change::default() }], self.logged_at)?;
        self.store.release_send_lock(name, Some(&state));
        Ok(true)
    }

    fn note_document(&mut self, document: Document, line: &Line, url: &Url) -> Result<(), Error> {
        // An attempt that reached no server has not used up the day (R4).
        if line.address.is_none() || line.outcome == Outcome::Retry {
            return Ok(());
        }
        let kept = match line.warc.as_ref().map(|place| self.archive.content(place)) {
            None => Vec::new(),
            Some(Ok(Some(content))) => content.body.into(),
            // Without its text, it is asked for again.
            Some(_) => return Ok(()),
        };
        let (key, answer) = (RecordKey::document(document, url), line.answer(kept.clone()));
        let known =
            self.store.record(&key)?.map(|record| record.value::<StoredAnswer>()).transpose()?;
        if known.is_some_and(|known| known.answer.at > answer.at) {
            return Ok(());
        }
        self.record(key, Record::new(&StoredAnswer { answer }, kept))
    }

    fn note_file(&mut self, line: Line, url: Url) -> Result<(), Error> {
        if line.outcome == Outcome::Retry {
            return Ok(());
        }
        let listed = self.listed_as.remove(&url).unwrap_or(url);
        let state = match (&line.file, &line.location) {
            (_, Some(target)) if line.outcome == Outcome::Redirect => {
                self.listed_as.insert(target.clone(), listed);
                return Ok(());
            }
            (Some(path), _) => {
                self.record(RecordKey::path(path), Record::new(&listed, Vec::new()))?;
                if line.outcome != Outcome::Stored {
                    return Ok(());
                }
                FileState { saved: Some(line), ..FileState::default() }
            }
            _ if line.rule.is_usage_signal() || line.rule == Rule::Takedown => FileState::default(),
            _ => return Ok(()),
        };
        self.record(RecordKey::file(&listed), Record::new(&state, Vec::new()))
    }

    fn record(&mut self, key: RecordKey, record: Record) -> Result<(), Error> {
        let change = Change { state_records: vec![(key, record)], ..Change::default() };
        self.store.commit(&[change], self.logged_at)
    }
}
