//! Takes the fingerprints of a refused page before it is dropped, so that its text can be kept out of others (U17).
//!
//! A site that refuses everything has no others, so its pages are only marked as unread. If it proves to allow
//! something, they are asked for again, and until then releases withhold its pages.

use adab_folder::{Fingerprints, Line, Source, loose_text, may_hold_passage, site_of};
use adab_policy::{Decision, Policy, fingerprint, judge, origin_of, signals};
use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use http::HeaderMap;
use tokio::sync::Semaphore;
use url::Url;

use crate::engine::{Engine, Received};
use crate::error::Halt;
use crate::gate::Host;
use crate::store::{Change, Mark, RecordKey};

/// How many pages of a host are fingerprinted before it is taken to refuse everything, while none is kept.
const MOST_WITHOUT_A_KEPT_PAGE: u32 = 32;
/// A shorter page has its words counted, since asking for it again would cost more.
const SHORT_BYTES: usize = 1024;
/// A longer one is read as a document is.
const LONG_BYTES: usize = 1 << 20;
/// Each document may unpack to 128 MiB.
static DOCUMENT_READERS: Semaphore = Semaphore::const_new(2);

/// A response that can be read on another thread.
#[derive(Clone)]
pub(crate) struct Response {
    pub(crate) url: Url,
    content_type: Option<String>,
    body: Bytes,
    rendered: Option<Bytes>,
}

impl Response {
    pub(crate) fn new(
        url: &Url,
        headers: &HeaderMap,
        body: &Bytes,
        rendered: Option<&str>,
    ) -> Self {
        Self {
            url: url.clone(),
            content_type: signals::content_type(headers).map(str::to_owned),
            body: body.clone(),
            rendered: rendered.map(|html| Bytes::copy_from_slice(html.as_bytes())),
        }
    }

    pub(crate) fn source(&self) -> Source<'_> {
        Source {
            url: self.url.as_str(),
            content_type: self.content_type.as_deref(),
            body: &self.body,
            rendered: self.rendered.as_deref(),
        }
    }

    /// A document can take seconds to read, which must not hold up other hosts' requests. One that makes its reader
    /// fail has no text.
    pub(crate) async fn read<T: Send + 'static>(
        self,
        engine: &Engine,
        read: impl FnOnce(&Source<'_>, &Url) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        if !self.source().is_document() && self.body.len() < LONG_BYTES {
            return read(&self.source(), &self.url);
        }
        let _turn = DOCUMENT_READERS.acquire().await.ok()?;
        let _busy = engine.clock().busy();
        tokio::task::spawn_blocking(move || read(&self.source(), &self.url)).await.ok()?
    }

    fn may_have_passage(&self) -> bool {
        let source = self.source();
        let page = source.rendered.unwrap_or(source.body);
        Fingerprints::may_be_in(&source, &self.url)
            && (page.len() >= SHORT_BYTES
                || source.is_document()
                || loose_text(source.content_type, page)
                    .is_some_and(|text| may_hold_passage(&text)))
    }
}

/// The fingerprints for the line of a page that is not kept.
pub(crate) async fn of_refused(
    engine: &Engine,
    response: Response,
    received: &Received,
) -> Option<Fingerprints> {
    let Received { line, host, .. } = received;
    let taken = host.state().fingerprinted_pages;
    let seems_closed = !is_site_open(engine, host)
        && (taken >= MOST_WITHOUT_A_KEPT_PAGE
            || front_page_is_refused(&response.url, line, host, engine.policy()));
    if seems_closed {
        let is_unread = response.may_have_passage();
        host.state().has_unread_pages |= is_unread;
        return is_unread.then(Fingerprints::omitted);
    }
    let fingerprints = response.read(engine, Fingerprints::of_source).await?;
    host.state().fingerprinted_pages = taken.saturating_add(1);
    Some(fingerprints)
}

/// Notes that the host's site allows something.
pub(crate) fn note_open(engine: &Engine, host: &Host) {
    if !std::mem::replace(&mut host.state().has_kept_page, true) {
        engine.open_sites.lock().insert(site_key(host.name()));
    }
}

/// Whether the host's site is known to allow something.
pub(crate) fn is_site_open(engine: &Engine, host: &Host) -> bool {
    engine.options.fingerprint_all
        || host.state().has_kept_page
        || engine.open_sites.lock().contains(&site_key(host.name()))
}

fn site_key(host: &str) -> i64 {
    fingerprint(site_of(host))
}

/// Queues the unread pages of every site that has a kept page, on whichever host. Returns whether there were any.
pub(crate) async fn ask_again(engine: &Engine) -> Result<bool, Halt> {
    // Release 0.1.0 marked no host.
    if engine.writer.record::<bool>(&RecordKey::hosts_marked()).await?.is_none() {
        engine.writer.ask(|store| store.mark_hosts()).await?;
        engine.writer.commit(Change::recording(RecordKey::hosts_marked(), &true)).await?;
    }
    let mut unread: HashMap<i64, Vec<String>> = HashMap::default();
    each_host(engine, Mark::UnreadPages, |host| {
        unread.entry(site_key(&host)).or_default().push(host)
    })
    .await?;
    if unread.is_empty() {
        return Ok(false);
    }
    let mut open = HashSet::default();
    each_host(engine, Mark::KeptPage, |host| {
        open.extend(unread.get_key_value(&site_key(&host)).map(|(&site, _)| site));
    })
    .await?;
    unread.retain(|site, _| engine.options.fingerprint_all || open.contains(site));
    let mut has_queued = false;
    for host in unread.into_values().flatten() {
        has_queued |= engine.writer.ask(move |store| store.ask_again(&host)).await?;
    }
    Ok(has_queued)
}

async fn each_host(engine: &Engine, mark: Mark, mut found: impl FnMut(String)) -> Result<(), Halt> {
    let mut after = i64::MIN;
    loop {
        let hosts = engine.writer.ask(move |store| store.marked_hosts(mark, after)).await?;
        let Some(last) = hosts.last() else { return Ok(()) };
        after = fingerprint(last);
        hosts.into_iter().for_each(&mut found);
    }
}

/// Whether the site's own files refuse its front page, as they do where they refuse everything.
fn front_page_is_refused(url: &Url, line: &Line, host: &Host, policy: &Policy) -> bool {
    let Ok(front) = url.join("/") else { return false };
    let mut signals = Vec::new();
    signals.extend(
        host.documents.robots(url, line.time).iter().flat_map(|it| it.value.signals(&front)),
    );
    signals.extend(
        host.documents
            .tdm
            .get(origin_of(url), line.time)
            .iter()
            .flat_map(|it| it.value.signals(&front)),
    );
    // The terms of a policy or a licence were read for this page, and may well spare others.
    signals.retain(|signal| signal.name != adab_policy::signals::name::RSL);
    judge(&signals, &front, policy, line.time).get(policy.purpose).decision != Decision::Fetch
}
