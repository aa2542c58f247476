//! Reads a response's body into memory, decodes it and scans it, within the limits and the memory budget.

use adab_folder::Kind;
use adab_policy::Limit;
use adab_policy::signals::content_type;
use adab_scan::{Page, Wall};
use adab_warc::coding::{self, DecodeError};
use bytes::Bytes;

use super::Engine;
use crate::gate::{Exchange, Failure, Payload, Share, UpTo};

/// No real tdmrep.json, policy or licence comes near this. Parsing one takes ten times its size.
const MAX_DOCUMENT_BYTES: usize = 8 << 20;
/// A body is decoded this far before it has a share of the memory, and then in steps of eight times as far.
const FIRST_DECODING: usize = 2 << 20;
/// What a link takes on its way into the frontier, apart from the URL that it is relative to.
const LINK_BYTES: usize = 500;
/// A larger share leaves room for ordinary pages.
const LARGE_SHARE: usize = 4 << 20;

/// A body, read.
#[derive(Default)]
pub(crate) struct Content {
    /// As it came.
    pub(crate) payload: Bytes,
    /// With its content coding undone.
    pub(crate) body: Bytes,
    /// Whether `body` is only the start, as it may be of robots.txt.
    pub(crate) is_cut: bool,
    pub(crate) page: Option<Page>,
    pub(crate) wall: Option<Wall>,
    /// Covers this and all that is made of it. It is to be held until that is written.
    pub(crate) memory: Option<Share>,
}

impl Content {
    /// About the most memory that it takes until it is written, with its records and its links.
    fn weight(&self, kind: Kind, url_length: usize) -> usize {
        let is_gzip = self.body.starts_with(b"\x1f\x8b");
        let may_be_sitemap = kind == Kind::Sitemap || self.body.starts_with(b"<?xml");
        let made_of_it = match &self.page {
            Some(page) => {
                let base = url_length + page.base.as_ref().map_or(0, String::len);
                self.body.len() + page.links.len() * (LINK_BYTES + base)
            }
            // The entries are not counted yet. An ordinary one takes 60 bytes of XML, or 3 of gzip.
            None if is_gzip && kind != Kind::File => self.body.len() * (LINK_BYTES / 3),
            None if may_be_sitemap => self.body.len() * (LINK_BYTES / 60),
            None if kind.document().is_some() => self.body.len() * 3,
            None => 0,
        };
        self.payload.len() * 2 + self.body.len() + made_of_it
    }
}

impl Engine {
    /// Reads a response's body within its kind's limit.
    pub(crate) async fn read(&self, exchange: &mut Exchange<'_>, kind: Kind) -> Content {
        let (limit, name) = self.size_limit(kind);
        let payload = if kind == Kind::Robots {
            // A coded body can be a little longer than what it holds.
            exchange.read(limit + (64 << 10)).await
        } else if exchange.declared_length().is_some_and(|length| length > limit as u64) {
            exchange.fail(Failure::Limit(name));
            Payload { bytes: Bytes::new(), is_whole: false }
        } else {
            exchange.read(limit).await
        };

        // A small payload can hold a huge page. So nothing waits for memory with a decoded body in hand: where there
        // is no room for it, it is dropped and decoded again later.
        let mut share = Share::of(&self.gate.memory.working);
        let up_to = |bytes| if bytes > LARGE_SHARE { UpTo::ThreeQuarters } else { UpTo::All };
        let mut so_far = if kind == Kind::Robots { limit } else { FIRST_DECODING.min(limit) };
        // A body that says it is longer gets its share first, and so is decoded only once.
        if exchange.head().is_some_and(|(_, headers)| coding::is_coded(headers))
            && let Some(stated) = coding::stated_length(&payload.bytes)
            && (so_far + 1..=limit).contains(&stated)
        {
            so_far = stated;
            let needed = payload.bytes.len() + stated;
            share.resize(needed, up_to(needed)).await;
        }
        loop {
            let (content, failure) = self.decode(exchange, &payload, kind, so_far);
            let is_too_large = matches!(failure, Some(Failure::Limit(passed)) if passed == name);
            let needed = if is_too_large && payload.is_whole && so_far < limit {
                so_far = so_far.saturating_mul(8).max(payload.bytes.len()).min(limit);
                payload.bytes.len() + so_far
            } else {
                let needed = content.weight(kind, exchange.url().as_str().len());
                if share.try_resize(needed, up_to(needed)) {
                    failure.into_iter().for_each(|failure| exchange.fail(failure));
                    return Content { memory: Some(share), ..content };
                }
                needed
            };
            drop(content);
            // Whoever waits holds nothing of this pool, or all of it could be held by those who wait.
            share = Share::of(&self.gate.memory.working);
            share.resize(needed, up_to(needed)).await;
        }
    }

    fn size_limit(&self, kind: Kind) -> (usize, Limit) {
        let page_size = self.policy().limits.max_page_size;
        match kind {
            Kind::Robots => (self.policy().robots_size(), Limit::PageSize),
            Kind::Sitemap => (adab_scan::MAX_SITEMAP_BYTES, Limit::SitemapSize),
            Kind::Tdmrep | Kind::Policy => (page_size.min(MAX_DOCUMENT_BYTES), Limit::PageSize),
            _ => (page_size, Limit::PageSize),
        }
    }

    /// Decodes and scans a payload, and looks for a wall. What goes wrong is recorded in the exchange.
    pub(crate) fn inspect(
        &self,
        exchange: &mut Exchange<'_>,
        payload: Payload,
        kind: Kind,
    ) -> Content {
        let (content, failure) = self.decode(exchange, &payload, kind, self.size_limit(kind).0);
        failure.into_iter().for_each(|failure| exchange.fail(failure));
        content
    }

    fn decode(
        &self,
        exchange: &Exchange<'_>,
        payload: &Payload,
        kind: Kind,
        limit: usize,
    ) -> (Content, Option<Failure>) {
        let Some((status, headers)) = exchange.head() else { return Default::default() };
        let decoded = match kind {
            Kind::Robots => {
                coding::decode_start(headers, &payload.bytes, limit).map_err(DecodeError::from)
            }
            _ if payload.is_whole => coding::decode(headers, &payload.bytes, limit),
            _ => Err(DecodeError::TooLarge),
        };
        let (body, mut failure) = match decoded {
            Ok(body) => (body, None),
            Err(DecodeError::TooLarge) => {
                (Bytes::new(), Some(Failure::Limit(self.size_limit(kind).1)))
            }
            Err(broken) => (Bytes::new(), Some(Failure::response(broken))),
        };
        let label = content_type(headers);
        let scan = adab_scan::is_html(label, &body)
            .then(|| adab_scan::scan(&body, label, self.policy().limits.max_links));
        if let Some(Err(limit)) = scan.as_ref().filter(|_| kind.document().is_none()) {
            failure.get_or_insert(Failure::Limit(Limit::Content(*limit)));
        }
        let mut page = scan.and_then(Result::ok);
        if let Some(page) = &mut page {
            page.links.add_refresh_header(headers);
        }
        let content = Content {
            is_cut: kind == Kind::Robots && body.len() == limit,
            wall: adab_scan::recognise_wall(status, headers, &body, page.as_ref()),
            payload: payload.bytes.clone(),
            body,
            page,
            memory: None,
        };
        (content, failure)
    }
}
