//! Renders pages in a Chromium that has no network of its own.
//!
//! The caller hands over a document that it has fetched, and answers the requests that the page
//! then makes. Two independent layers keep it so (V1). Every request of the page is intercepted
//! over the DevTools protocol. Whatever cannot be intercepted, such as a WebSocket, is sent to a
//! proxy that has no address, by a browser that can resolve no name. Needs a Unix system.
//!
//! ```no_run
//! # async fn example(document: adab_browser::Document) -> Result<(), Box<dyn std::error::Error>> {
//! use adab_browser::{Browser, BrowserOptions, ResourceRequest};
//!
//! let browser = Browser::launch(BrowserOptions::default()).await?;
//! let (requests, mut asked) = tokio::sync::mpsc::channel::<ResourceRequest>(16);
//! tokio::spawn(async move {
//!     while let Some(request) = asked.recv().await {
//!         let _ = request.reply.send(None);
//!     }
//! });
//! let html = browser.render(document, requests).await?.html;
//! # Ok(()) }
//! ```

mod browser;
mod devtools;
mod error;
mod intercept;
mod process;
mod render;
mod resource;
mod tab;

pub use browser::{Browser, BrowserOptions, PAGE_TIME_LIMIT, Viewport};
pub use devtools::MAX_MESSAGE_BYTES;
pub use error::{BrowserError, RenderError};
pub use intercept::{MAX_REPEATS, MAX_REQUESTS};
pub use render::Rendered;
pub use resource::{Document, MAX_RESOURCE_BYTES, Resource, ResourceKind, ResourceRequest};
