//! Renders pages in Chromium, and answers their requests through the gate (part V).

use adab_browser::{
    Browser, BrowserOptions, Document, RenderError, Rendered, Resource, ResourceKind,
    ResourceRequest,
};
use adab_folder::{Kind, Missing, Outcome};
use adab_policy::signals::Directives;
use adab_policy::{
    DOCUMENT_LIFE, Decision, Objection, Policy, Signal, Source, leads_to_login, normalise, signals,
};
use adab_scan::{Link, Page};
use jiff::Timestamp;
use quick_cache::sync::Cache;
use tokio::sync::{Semaphore, mpsc};
use url::Url;

use crate::engine::Engine;
use crate::engine::Received;
use crate::error::Halt;
use crate::gate::{Request, Share, UpTo};
use crate::store::{Change, RecordKey};
use crate::{Error, Options, Viewport};

pub(crate) const RENDERED_TYPE: &str = "text/html; charset=utf-8";
/// The part of the memory budget that the cache of scripts and styles may take.
const CACHE_PART: u64 = 8;
/// A page mostly waits for its paced resources, so several share a core.
const PAGES_A_CORE: usize = 4;

pub(crate) struct Renderer {
    browser: Browser,
    pages: Semaphore,
    /// Scripts, styles and refusals, by URL and by whether usage signals applied. They never reach the disk.
    cache: Cache<(String, bool), Loaded, BySize>,
}

/// A page after its scripts have run.
pub(crate) struct Rendering {
    pub(crate) html: String,
    pub(crate) page: Page,
    /// Whether it asked for nothing that can change its text or its signals.
    pub(crate) stands_alone: bool,
}

/// What came of asking for a resource.
#[derive(Clone)]
struct Loaded {
    /// The answer, or why the page does without it.
    answer: Result<Resource, String>,
    /// The refusals and limits that come with its content.
    terms: Vec<Signal>,
    at: Timestamp,
}

#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<(String, bool), Loaded> for BySize {
    fn weight(&self, (url, _): &(String, bool), loaded: &Loaded) -> u64 {
        (1024 + url.len() + loaded.answer.as_ref().map_or(0, |resource| resource.body.len())) as u64
    }
}

impl Renderer {
    /// Starts the browser, if the options ask for one.
    pub(crate) async fn launch(options: &Options, policy: &Policy) -> Result<Option<Self>, Error> {
        if !options.render {
            return Ok(None);
        }
        let browser = Browser::launch(BrowserOptions {
            executable: options.browser.clone(),
            user_agent: policy.identity.user_agent().to_owned(),
            viewport: match options.viewport {
                Viewport::Desktop => adab_browser::Viewport::Desktop,
                Viewport::Mobile => adab_browser::Viewport::Mobile,
            },
            load_media: options.render_media,
        });
        let browser = browser.await.map_err(|error| Error::Browser(error.to_string()))?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Some(Self {
            browser: browser
                .with_time_limit(std::time::Duration::from_secs_f64(options.render_timeout)),
            pages: Semaphore::new(cores * PAGES_A_CORE),
            cache: Cache::with_weighter(4096, options.memory / CACHE_PART, BySize),
        }))
    }

    /// Fetches a page together with the memory for it to wait for the browser in. Where there is none, the page is
    /// dropped, and asked for again once there is.
    pub(crate) async fn fetch(engine: &Engine, request: &Request<'_>) -> Result<Received, Halt> {
        let pool = &engine.gate.memory.waiting;
        let mut room = Share::of(pool);
        loop {
            let mut received = engine.fetch_page(request).await?;
            if !received.succeeded() || received.content.page.is_none() {
                return Ok(received);
            }
            let bytes = received.content.memory.as_ref().map_or(0, Share::bytes);
            if room.try_overdraw(bytes) {
                received.content.memory = Some(room);
                return Ok(received);
            }
            engine.drop_for_now(received, "the browser was free").await?;
            // Whoever waits holds nothing of the pool. The margin is for a page that grows between requests.
            room = Share::of(pool);
            room.resize(bytes * 2, UpTo::All).await;
        }
    }

    /// Renders a page that has arrived and is no wall, and adds to its line what the rendering showed (V2).
    /// A page that hangs stands as it was served, with the signals that its scripts had added. Where those cannot be
    /// read, it is skipped.
    pub(crate) async fn render(
        &self,
        engine: &Engine,
        url: &Url,
        received: &mut Received,
    ) -> Result<Option<Rendering>, Halt> {
        engine.set_aside(&mut received.content);
        let _place = self.pages.acquire().await;
        let Received { line, headers, content, .. } = received;
        let document = Document {
            url: url.to_string(),
            status: line.status.unwrap_or(200),
            headers: headers.clone(),
            // The title is kept even of a page whose text is refused, so it must not swallow that text.
            body: adab_scan::close_title(&content.body)
                .map_or_else(|| content.body.clone(), Into::into),
        };
        let (requests, mut asked) = mpsc::channel::<ResourceRequest>(16);
        let mut stands_alone = true;
        // One at a time and each to its end, so that every request that is sent is logged, whatever the page does.
        let answering = async {
            while let Some(request) = asked.recv().await {
                stands_alone &= !matches!(
                    request.kind,
                    ResourceKind::Script | ResourceKind::Data | ResourceKind::Frame
                );
                if request.reply.is_closed() {
                    continue;
                }
                let loaded = self.load(engine, &request).await?;
                for term in loaded.terms {
                    if !line
                        .signals
                        .iter()
                        .any(|known| (known.source, &known.value) == (term.source, &term.value))
                    {
                        line.signals.push(term);
                    }
                }
                if let Err(reason) = &loaded.answer {
                    line.missing.push(missing(&request.url, reason));
                }
                _ = request.reply.send(loaded.answer.ok());
            }
            Ok(())
        };
        let (rendered, ()) = tokio::try_join!(
            async { Ok(self.browser.render(document, requests).await) },
            answering
        )?;

        let (rendered, is_whole) = match rendered {
            Ok(rendered) => (rendered, true),
            Err(error) => {
                line.detail = Some(format!("not rendered: {error}"));
                match error {
                    RenderError::TimedOut { html: Some(html) }
                        if !marks_more(&html, &content.body) =>
                    {
                        (Rendered { html, ..Rendered::default() }, false)
                    }
                    _ => {
                        line.skip_at(adab_policy::Limit::Rendering);
                        return Ok(None);
                    }
                }
            }
        };
        line.missing.extend(rendered.refused.iter().map(|(url, reason)| missing(url, reason)));
        let mut page = match adab_scan::scan(
            rendered.html.as_bytes(),
            Some(RENDERED_TYPE),
            engine.policy().limits.max_links,
        ) {
            Ok(page) => page,
            Err(limit) => {
                // Its signals cannot be read, and might refuse anything.
                line.skip_at(adab_policy::Limit::Content(limit));
                return Ok(None);
            }
        };
        for signal in signals::in_body(
            rendered.html.as_bytes(),
            Some(&page),
            Some(RENDERED_TYPE),
            url,
            engine.policy(),
        ) {
            if !line.signals.iter().any(|known| {
                (known.source, &known.name, &known.value)
                    == (signal.source, &signal.name, &signal.value)
            }) {
                line.signals.push(signal);
            }
        }
        if !is_whole {
            return Ok(None);
        }
        // Queries in links are still encoded as the served page was.
        page.encoding = content.page.as_ref().map_or(page.encoding, |served| served.encoding);
        if let Some(target) = &rendered.navigated_to {
            page.links.push(Link::to_page(target));
        }
        Ok(Some(Rendering { html: rendered.html, page, stands_alone }))
    }

    async fn load(&self, engine: &Engine, asked: &ResourceRequest) -> Result<Loaded, Halt> {
        let now = engine.clock().now();
        let without =
            |reason: &str| Loaded { answer: Err(reason.to_owned()), terms: Vec::new(), at: now };
        let Some(url) = Url::parse(&asked.url).ok().and_then(normalise) else {
            return Ok(without("not an http or https URL"));
        };
        if adab_policy::Document::at(&url).is_some() {
            return Ok(without("the crawler's own document"));
        }
        // Data and frames bring text to the page, so their own opt-outs apply. Code does not.
        let judged = matches!(asked.kind, ResourceKind::Data | ResourceKind::Frame);
        let key = (url.to_string(), judged);
        if let Some(loaded) = self.cache.get(&key).filter(|loaded| now < loaded.at + DOCUMENT_LIFE)
        {
            return Ok(loaded);
        }
        let denial = RecordKey::denial(engine.settings.run, &url);
        if let Some((status, _)) = engine.writer.record::<u16>(&denial).await? {
            return Ok(without(&format!("status {status}")));
        }

        let objection = (judged && leads_to_login(&url)).then_some(Objection::Login);
        let request = Request {
            judged,
            objection,
            head_only: asked.head_only,
            follow_up: true,
            ..Request::new(&url, Kind::Resource)
        };
        let mut received = engine.fetch(&request).await?;
        let mut terms = Vec::new();
        if judged && received.succeeded() {
            engine.collect_signals(&mut received, &url);
            let verdicts = engine.decide(&mut received.line, &url).await?;
            if received.line.decision <= Decision::IndexOnly {
                let token = engine.policy().identity.token();
                let limits = Directives::read(&received.line.signals, token, now).limits();
                let carried = Signal::carrying(&verdicts).into_iter().chain(limits);
                terms.extend(carried.map(|signal| Signal {
                    source: Source::Resource,
                    url: Some(url.to_string()),
                    ..signal
                }));
            }
        }
        let Received { line, headers, content, .. } = &received;
        // A page's script can copy a frame's text, but an advert's frame must not restrict the page.
        let is_withheld =
            asked.kind == ResourceKind::Frame && !std::mem::take(&mut terms).is_empty();
        let answer = match (line.status, line.outcome) {
            _ if line.decision > Decision::IndexOnly => Err(line.rule.to_string()),
            _ if is_withheld => Err("a frame that restricts the use of its text".to_owned()),
            (Some(status @ (401 | 403)), _) => Err(format!("status {status}")),
            (Some(status), Outcome::Discarded | Outcome::Redirect | Outcome::HttpError) => {
                Ok(Resource { status, headers: headers.clone(), body: content.body.clone() })
            }
            _ => Err(line.detail.clone().unwrap_or_default()),
        };
        let loaded = Loaded { answer, terms, at: now };
        if !asked.head_only
            && line.outcome != Outcome::Failed
            && (!judged || loaded.answer.is_err())
        {
            self.cache.insert(key, loaded.clone());
        }
        // It is not asked for again in this run, resumes included (V3).
        let state_records = line
            .status
            .filter(|status| matches!(status, 401 | 403))
            .map(|status| Change::recording(denial, &status).state_records)
            .unwrap_or_default();
        engine.writer.commit(Change { state_records, ..received.into_change() }).await?;
        Ok(loaded)
    }
}

/// Whether scripts have marked text as `data-nosnippet`, which the page as it was served would not show.
fn marks_more(rendered: &str, served: &[u8]) -> bool {
    let marks = |html| memchr::memmem::find_iter(html, "data-nosnippet").count();
    marks(rendered.as_bytes()) > marks(served)
}

/// A script can put a page's text into a URL's query, and the page may be refused, so the query is left out.
fn missing(url: &str, reason: &str) -> Missing {
    let url = Url::parse(url)
        .ok()
        .and_then(normalise)
        .map(|url| url[..url::Position::AfterPath].to_owned());
    Missing { url: url.unwrap_or_default(), reason: reason.to_owned() }
}
