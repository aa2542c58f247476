//! What can go wrong.

use std::io;
use std::path::PathBuf;

/// Why there is no browser.
#[derive(Debug, thiserror::Error)]
pub enum BrowserError {
    /// None was named, and none is on `PATH`.
    #[error("rendering needs Chromium, and none is on PATH: install it, or name it with --browser")]
    NotFound,
    /// The one that was named, or found, did not come up.
    #[error("{} did not start as a browser ({cause}): name a working Chromium with --browser", .executable.display())]
    DidNotStart {
        /// The program.
        executable: PathBuf,
        /// The last thing that it said, or what is wrong with the file.
        cause: String,
    },
    /// Its folder or its process could not be made.
    #[error("cannot start the browser: {0}")]
    Io(#[from] io::Error),
}

/// Why a page was not rendered. Only [`RenderError::Browser`] concerns other pages too.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The browser had died, and could not be started again.
    #[error(transparent)]
    Browser(#[from] BrowserError),
    /// The page's process or the whole browser died, often for lack of memory.
    #[error("the page crashed in the browser")]
    Crashed,
    /// The page's scripts used up its time.
    #[error("the page's scripts did not finish in time")]
    TimedOut {
        /// The DOM as the scripts left it, if it could be read. It may hold signals that they added.
        html: Option<String>,
    },
    /// The page is past [`MAX_RESOURCE_BYTES`](crate::MAX_RESOURCE_BYTES) as it was served, or past
    /// [`MAX_MESSAGE_BYTES`](crate::MAX_MESSAGE_BYTES) as it was rendered.
    #[error("the page is too large for the browser")]
    TooLarge,
    /// The page gave way to one that needs no request, such as `about:blank`.
    #[error("the page's scripts replaced it with another document")]
    Replaced,
    /// The browser refused a command or the document.
    #[error("the browser refused the page: {0}")]
    Refused(String),
}
