//! Collects a URL's signals from responses and documents. `adab-signals` says what they mean.
//!
//! A URL's signals are those of its [`RobotsFile`](crate::RobotsFile) and [`TdmFile`](crate::TdmFile), those
//! [`in_headers`] and [`in_body`], and the terms of each document that [`next_document`] asks for.

mod collect;
pub(crate) mod rsl;
pub(crate) mod tdm;
mod tdmrep_json;
mod terms;

pub use adab_signals::{Directives, Signal, Source, name};
use url::Url;

pub use self::collect::{
    content_type, fit, from_embedded, image_mark, in_body, in_feed_item, in_file, in_headers,
    in_response, scan_if_html,
};
pub use self::terms::{Wanted, is_unread, next_document};
use crate::normalise;

/// A signal whose value is a document's URL: resolved, and without user information (I2).
pub(crate) fn link(source: Source, name: &'static str, href: &str, base: &Url) -> Signal {
    let url = base.join(adab_signals::unquoted(href)).ok().and_then(normalise);
    let value = url.map_or_else(|| "not an http or https URL".to_owned(), String::from);
    Signal::new(source, name, value)
}
