//! Listed files and registered feeds (part B): one at a time, of any size, resumably.

mod feed;
mod keep;
mod leftover;
mod naming;
mod partial;
mod range;
mod receive;
mod transfer;

use std::path::{Path, PathBuf};
use std::time::Duration;

use adab_folder::{Folder, Kind, Line, Listing, Outcome};
use adab_policy::{Decision, Objection, Redirects, Signal, judge, normalise};
use serde::Serialize;
use url::Url;

use self::partial::Partial;
use self::transfer::Transfer;
use crate::engine::Engine;
use crate::error::Halt;
use crate::frontier::Patterns;
use crate::gate::Request;
use crate::store::{Change, FileState, RecordKey};
use crate::{Error, Monitor, Options, Summary};

/// A download into an output folder's `files/`. Running it again fetches only what is missing.
pub struct Download {
    options: Options,
    out: PathBuf,
    listing: Listing,
    wanted: Vec<(Url, Option<String>)>,
    monitor: Monitor,
}

/// What became of one listed file.
#[derive(Clone, Debug, Serialize)]
pub struct ListedFile {
    /// The URL that was listed.
    pub url: String,
    /// Its path in the folder, if it is saved.
    pub file: Option<String>,
    /// Its SHA-256, if it is saved.
    pub sha256: Option<String>,
    /// Whether an earlier run saved it.
    pub already_saved: bool,
    /// Why it is not saved.
    pub reason: Option<String>,
}

/// Why a download cannot go on.
enum Ending {
    Halted,
    Failed(Error),
}

impl From<Halt> for Ending {
    fn from(Halt: Halt) -> Self {
        Self::Halted
    }
}

impl From<adab_folder::FolderError> for Ending {
    fn from(error: adab_folder::FolderError) -> Self {
        Self::Failed(error.into())
    }
}

impl Download {
    /// A download of files that a page offers, or of feeds that their owner registered.
    pub fn new(options: Options, out: impl AsRef<Path>, listing: Listing) -> Self {
        Self {
            options,
            out: out.as_ref().to_owned(),
            listing,
            wanted: Vec::new(),
            monitor: Monitor::default(),
        }
    }

    /// Adds a file, with the SHA-256 that it must have if that is known, or a registered feed.
    pub fn add(mut self, url: &Url, sha256: Option<&str>) -> Result<Self, Error> {
        let url =
            normalise(url.clone()).ok_or_else(|| Error::input(adab_policy::UrlError::Scheme))?;
        let sha256 =
            sha256.map(|hash| hash.trim().trim_start_matches("sha256:").to_ascii_lowercase());
        if sha256.as_ref().is_some_and(|hash| const_hex::decode_to_array::<_, 32>(hash).is_err()) {
            return Err(Error::input("a SHA-256 is 64 hexadecimal digits"));
        }
        self.wanted.push((url, sha256));
        Ok(self)
    }

    /// A handle for watching and interrupting the download.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Fetches the files in order, and says what became of each that it got to.
    pub async fn run(mut self) -> Result<(Summary, Vec<ListedFile>), Error> {
        if adab_bucket::Bucket::location_of(&self.out).is_some() {
            return Err(Error::input(
                "a download needs a local folder; s3:// output is for crawls",
            ));
        }
        let reset = &mut self.options.overrides.reset;
        let resets_sha256 = reset.extract_if(.., |name| name.ends_with("sha256")).count() > 0;
        self.options = crate::startup::recall(self.options, &self.out, &self.monitor)?;
        let mut policy = self.options.policy()?;
        policy.pace.all_bulk = true;
        let patterns = Patterns::new(&self.options)?;
        let listing = match self.listing {
            Listing::OfferedBy(page) => Listing::OfferedBy(
                normalise(page)
                    .ok_or_else(|| Error::input("the offering page needs an http or https URL"))?,
            ),
            Listing::RegisteredBy(who) if who.trim().is_empty() => {
                return Err(Error::input("a registered feed needs the name of who registered it"));
            }
            registered => registered,
        };
        let engine = Engine::start(self.options, policy, Some(&self.out), self.monitor)?;
        engine.gate.end_run_on_outage();
        let mut job = Job {
            engine: &engine,
            folder: Folder::at(self.out),
            listing: &listing,
            patterns,
            resets_sha256,
            files: Vec::new(),
            seen: foldhash::HashSet::default(),
        };
        let upkeep = async {
            loop {
                tokio::time::sleep(Duration::from_millis(500)).await;
                engine.gate.upkeep();
            }
        };
        let ended = tokio::select! {
            () = engine.monitor.out_of_grace() => Err(Ending::Halted),
            ended = async { engine.catch_up().await?; job.run(&self.wanted).await } => ended,
            () = upkeep => Err(Ending::Halted),
        };
        if ended.is_ok() {
            _ = engine.end_refresh().await;
        }
        let summary = engine.close(ended.is_ok(), ended.is_ok()).await;
        match ended {
            Err(Ending::Failed(error)) => Err(error),
            _ => Ok((summary?, job.files)),
        }
    }
}

struct Job<'a> {
    engine: &'a Engine,
    folder: Folder,
    listing: &'a Listing,
    patterns: Patterns,
    resets_sha256: bool,
    files: Vec<ListedFile>,
    seen: foldhash::HashSet<Url>,
}

impl Job<'_> {
    async fn run(&mut self, wanted: &[(Url, Option<String>)]) -> Result<(), Ending> {
        for partial in Partial::all(&self.folder)? {
            leftover::erase_if_refused(self.engine, partial).await?;
        }
        for (url, sha256) in wanted {
            match self.listing {
                Listing::OfferedBy(_) => self.file(url, sha256.as_deref(), None).await?,
                Listing::RegisteredBy(_) => {
                    for enclosure in self.enclosures(url).await? {
                        self.file(&enclosure.url, None, enclosure.terms).await?;
                    }
                }
            }
        }
        Ok(())
    }

    async fn enclosures(&mut self, feed: &Url) -> Result<Vec<feed::Enclosure>, Ending> {
        let mut entries = Vec::new();
        let line = self
            .follow(feed, Kind::Sitemap, None, async |request| {
                let line;
                (line, entries) = feed::read(self.engine, request).await?;
                Ok(line)
            })
            .await?;
        let was_read = matches!(line.outcome, Outcome::Discarded | Outcome::NotModified);
        if line.decision != Decision::Fetch || !was_read {
            self.files.push(ListedFile::of(feed, &line, false));
        }
        entries.retain(|enclosure| self.patterns.admit(&enclosure.url));
        Ok(entries)
    }

    async fn file(
        &mut self,
        listed: &Url,
        sha256: Option<&str>,
        item_terms: Option<Signal>,
    ) -> Result<(), Ending> {
        if !self.seen.insert(listed.clone()) {
            return Ok(());
        }
        let (engine, folder) = (self.engine, &self.folder);
        let mut state = engine
            .writer
            .record::<FileState>(&RecordKey::file(listed))
            .await?
            .map(|(state, _)| state)
            .unwrap_or_default();
        let is_good = |line: &mut Line| {
            line.file.as_ref().is_some_and(|file| folder.path().join(file).is_file())
                && sha256.is_none_or(|hash| line.sha256.as_deref() == Some(hash))
        };
        if state.saved.take_if(|line| !is_good(line)).is_some() {
            state.validators = None;
        }
        if let Some(saved) = state.saved.as_ref().filter(|_| !engine.options.refresh) {
            self.files.push(ListedFile::of(listed, saved, true));
            return Ok(());
        }
        // A refresh may bring a new version of a saved file, which an earlier checksum says nothing of.
        let sha256 = self.recall_sha256(listed, sha256, state.saved.is_some()).await?;
        let mut transfer = Transfer::new(engine, folder, listed, sha256.as_deref(), state);
        let line = self
            .follow(listed, Kind::File, item_terms, async |request| transfer.run(request).await)
            .await;
        engine.monitor.set_transfer(None);
        let line = line?;
        leftover::erase_if_refused(engine, transfer.partial).await?;
        self.files.push(ListedFile::of(listed, &line, line.outcome == Outcome::NotModified));
        Ok(())
    }

    /// The checksum that is given, or else the one that an earlier attempt at the file was given.
    async fn recall_sha256(
        &self,
        listed: &Url,
        given: Option<&str>,
        is_outdated: bool,
    ) -> Result<Option<String>, Halt> {
        let (engine, key) = (self.engine, RecordKey::checksum(listed));
        let earlier = engine.writer.record::<Option<String>>(&key).await?.and_then(|it| it.0);
        if given.is_none() && !is_outdated && !self.resets_sha256 {
            if let Some(hash) = &earlier {
                let notice =
                    format!("remembered for {listed}: --sha256 {hash} (--reset sha256 drops it)");
                engine.monitor.notify(&notice);
            }
            return Ok(earlier);
        }
        if given != earlier.as_deref() {
            engine.writer.commit(Change::recording(key, &given)).await?;
        }
        Ok(given.map(str::to_owned))
    }

    /// Fetches a listed URL and each of its redirect targets (B2), and returns the last line.
    async fn follow(
        &self,
        listed: &Url,
        kind: Kind,
        item_terms: Option<Signal>,
        mut fetch: impl AsyncFnMut(&Request<'_>) -> Result<Line, Ending>,
    ) -> Result<Line, Ending> {
        let engine = self.engine;
        let mut url = listed.clone();
        let mut redirects = Redirects::default();
        let mut inherited = Vec::from_iter(item_terms);
        loop {
            let line = fetch(&Request {
                listing: Some(self.listing),
                objection: self.patterns.excludes(&url).then_some(Objection::Excluded),
                redirected: !redirects.is_empty(),
                inherited,
                ..Request::new(&url, kind)
            })
            .await?;
            let Some(target) = line.location.clone().filter(|_| line.outcome == Outcome::Redirect)
            else {
                return Ok(line);
            };
            if !redirects.follow(&url, &target) {
                break;
            }
            // A publisher's refusal covers its file, whichever host stores the bytes.
            inherited = Signal::carrying(&judge(&line.signals, &url, engine.policy(), line.time))
                .into_iter()
                .collect();
            url = target;
        }
        let mut line = engine.line(listed, kind);
        line.list(self.listing);
        Ok(engine.give_up_redirects(line).await?)
    }
}

impl ListedFile {
    fn of(listed: &Url, line: &Line, already_saved: bool) -> Self {
        let reason = || {
            let detail = line.detail.clone().or_else(|| line.limit.clone());
            match (line.decision, detail) {
                (Decision::Fetch, Some(detail)) => detail,
                (Decision::Fetch, None) => format!("status {}", line.status.unwrap_or_default()),
                (_, detail) => format!(
                    "{} ({}){}",
                    line.rule.meaning(),
                    line.rule,
                    detail.map(|detail| format!(": {detail}")).unwrap_or_default()
                ),
            }
        };
        let (file, is_saved) = (line.file.clone(), line.file.is_some());
        Self {
            url: listed.to_string(),
            file,
            sha256: line.sha256.clone().filter(|_| is_saved),
            already_saved: already_saved && is_saved,
            reason: (!is_saved).then(reason),
        }
    }
}
