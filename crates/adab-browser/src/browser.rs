//! The browser as its users see it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc};

use crate::intercept::Interceptor;
use crate::process::{self, Process};
use crate::resource::fits;
use crate::tab::Tab;
use crate::{BrowserError, Document, RenderError, Rendered, ResourceRequest, render};

/// The time that a page gets by default, not counting its waits for resources.
pub const PAGE_TIME_LIMIT: Duration = Duration::from_secs(30);

/// How to run the browser.
#[derive(Clone, Debug, Default)]
pub struct BrowserOptions {
    /// The Chromium to run. By default it is looked for on `PATH`.
    pub executable: Option<PathBuf>,
    /// What scripts see as `navigator.userAgent`.
    pub user_agent: String,
    /// The screen that pages are laid out for.
    pub viewport: Viewport,
    /// Whether to ask for images, fonts, sound and video.
    pub load_media: bool,
}

/// The screen that pages are laid out for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Viewport {
    /// 1366 by 900 pixels.
    #[default]
    Desktop,
    /// 412 by 915 pixels, with touch.
    Mobile,
}

/// A running Chromium. It is started again if it dies, and ends with this value or this process.
pub struct Browser {
    executable: PathBuf,
    options: BrowserOptions,
    time_limit: Duration,
    process: Mutex<Arc<Process>>,
}

impl Browser {
    /// Starts Chromium with an empty profile in a temporary folder.
    pub async fn launch(options: BrowserOptions) -> Result<Self, BrowserError> {
        let executable = process::find(options.executable.as_deref())?;
        let process = Mutex::new(Arc::new(Process::start(&executable, &options.user_agent).await?));
        Ok(Self { executable, options, time_limit: PAGE_TIME_LIMIT, process })
    }

    /// Gives pages another time than [`PAGE_TIME_LIMIT`].
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// The temporary folder that holds all that the browser writes. No page's content is among it.
    pub async fn folder(&self) -> PathBuf {
        self.process.lock().await.folder.path().to_owned()
    }

    /// Runs a document's scripts until the page is quiet. Its requests arrive on `requests`, which
    /// must be answered while this runs. Dropping the future closes the page.
    ///
    /// Pages may be rendered at once. Each takes a process, so the caller bounds their number.
    pub async fn render(
        &self,
        document: Document,
        requests: mpsc::Sender<ResourceRequest>,
    ) -> Result<Rendered, RenderError> {
        if !fits(&document.headers, &document.body) {
            return Err(RenderError::TooLarge);
        }
        let (tab, events) = match Tab::open(self.running().await?).await {
            // The browser's death may show only now.
            Err(RenderError::Crashed) => Tab::open(self.running().await?).await?,
            opened => opened?,
        };
        let url = document.url.clone();
        let interceptor = Interceptor::new(&tab, document, requests, self.options.load_media);
        render::run(&tab, events, interceptor, &url, self.options.viewport, self.time_limit).await
    }

    async fn running(&self) -> Result<Arc<Process>, BrowserError> {
        let mut process = self.process.lock().await;
        if !process.connection.is_open() {
            *process = Arc::new(Process::start(&self.executable, &self.options.user_agent).await?);
        }
        Ok(Arc::clone(&process))
    }
}
