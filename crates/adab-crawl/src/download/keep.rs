//! Judges a file that has arrived, and saves it.

use std::io::{self, Write};

use adab_folder::{Description, Fingerprints, Outcome};
use adab_policy::signals::{self, content_type};
use adab_policy::{Decision, Validators, sha256_hex};
use http::HeaderMap;
use url::Url;

use super::partial::Examined;
use super::receive::{Body, is_coded};
use super::transfer::Transfer;
use super::{Ending, FileState, naming};
use crate::engine::{Content, Received};
use crate::fingerprints::{self, Response};
use crate::store::{Change, RecordKey};

impl Transfer<'_> {
    /// Judges a file that has arrived whole, and saves it if it may be kept and is what was expected.
    pub(super) async fn keep(
        &mut self,
        received: &mut Received,
        body: Body,
        url: &Url,
        change: &mut Change,
    ) -> Result<(), Ending> {
        let engine = self.engine;
        received.line.signals.extend(signals::in_headers(&received.headers, url));
        let (mut in_memory, mut scanned, is_refused) =
            (None, None, matches!(body, Body::Refused { .. }));
        let (sha256, signals) = match body {
            Body::Refused { body, signals } => {
                in_memory = body;
                (in_memory.as_deref().map(sha256_hex), signals)
            }
            Body::Postponed(_) => return Ok(()),
            Body::InMemory(content) => {
                let Content { body, page, .. } = *content;
                let signals = signals::in_body(
                    &body,
                    page.as_ref(),
                    content_type(&received.headers),
                    url,
                    engine.policy(),
                );
                scanned = page;
                (Some(sha256_hex(in_memory.insert(body))), signals)
            }
            Body::OnDisk => match self.examine(&received.headers, url).await {
                Ok(examined) => {
                    let label = content_type(&received.headers);
                    let mut signals = signals::from_embedded(examined.embedded, url);
                    signals.extend(signals::image_mark(label, &examined.start));
                    (Some(examined.sha256), signals)
                }
                // The site's broken coding costs this file. Only the machine's own failure ends the download.
                Err(cause) if cause.raw_os_error().is_none() => {
                    received.line.fail(format_args!("it cannot be decoded: {cause}"));
                    return Ok(self.partial.discard()?);
                }
                Err(cause) => return Err(self.partial.failed(cause).into()),
            },
        };
        let line = &mut received.line;
        line.signals.extend(signals);
        engine.decide(line, url).await?;
        if line.decision <= Decision::IndexOnly
            && let Some(sha256) = sha256
        {
            line.keep(Description::of(sha256, &received.headers, scanned.as_ref()));
        }
        if line.decision != Decision::Fetch {
            // No crawl would ask for it again, so it is read whatever else its site refuses.
            if let Some(body) = &in_memory {
                let response = Response::new(url, &received.headers, body, None);
                line.fingerprints = response.read(engine, Fingerprints::of_source).await;
            }
            return Ok(());
        }
        fingerprints::note_open(engine, &received.host);
        if is_refused {
            line.fail("its terms changed while it was fetched");
            return Ok(());
        }
        if let Some(expected) =
            self.expected.filter(|&expected| line.sha256.as_deref() != Some(expected))
        {
            let found = line.sha256.take().unwrap_or_default();
            line.id = None;
            line.fail(format_args!("checksum mismatch: its SHA-256 is {found}, not {expected}"));
            return Ok(self.partial.discard()?);
        }
        if let Some(body) = in_memory {
            let mut file = self.partial.write_from(0)?;
            file.write_all(&body)
                .and_then(|()| file.flush())
                .and_then(|()| file.get_ref().sync_data())
                .map_err(|cause| self.partial.failed(cause))?;
        }
        let path = self.claim_path(change).await?;
        self.partial.save_as(&self.folder.path().join(&path))?;
        (line.file, line.outcome) = (Some(path), Outcome::Stored);
        self.state = FileState {
            validators: Some(Validators::read(&received.headers, line.time)),
            length: None,
            saved: Some(line.clone()),
        };
        Ok(())
    }

    async fn examine(&self, headers: &HeaderMap, url: &Url) -> io::Result<Examined> {
        let (partial, coded) =
            (self.partial.clone(), is_coded(headers, url).then(|| headers.clone()));
        let _busy = self.engine.clock().busy();
        let examine = move || {
            coded.map_or(Ok(()), |headers| partial.decode(&headers))?;
            partial.examine()
        };
        tokio::task::spawn_blocking(examine).await?
    }

    /// The plain path, unless another URL has it, in any letter case.
    async fn claim_path(&self, change: &mut Change) -> Result<String, Ending> {
        let [plain, unique] = naming::paths(self.listed);
        let key = RecordKey::path(&plain);
        if self
            .engine
            .writer
            .record::<Url>(&key)
            .await?
            .is_some_and(|(owner, _)| owner != *self.listed)
        {
            return Ok(unique);
        }
        change.state_records.extend(Change::recording(key, self.listed).state_records);
        Ok(plain)
    }

    /// Works the verdict out again for a file that has not changed (U11).
    pub(super) async fn confirm(
        &mut self,
        received: &mut Received,
        url: &Url,
    ) -> Result<(), Ending> {
        let (line, Some(saved)) = (&mut received.line, &self.state.saved) else { return Ok(()) };
        line.signals
            .extend(saved.signals.iter().filter(|signal| signal.is_from_response()).cloned());
        line.signals.extend(signals::in_headers(&received.headers, url));
        self.engine.decide(line, url).await?;
        if line.decision <= Decision::IndexOnly {
            line.keep_unchanged(saved.description(), saved.sent_at);
            line.file = saved.file.clone().filter(|_| line.decision == Decision::Fetch);
        }
        Ok(())
    }
}
