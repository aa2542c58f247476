//! A request, and the proof that it may be sent.

use std::sync::Arc;

use adab_folder::{Kind, Line, Listing, Settings};
use adab_policy::{Candidate, Checks, Known, Need, Objection, Signal, admit};
use http::HeaderMap;
use jiff::Timestamp;
use url::Url;

use super::Host;

/// What someone wants of the network.
#[derive(Clone, Debug)]
pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) kind: Kind,
    pub(crate) listing: Option<&'a Listing>,
    /// A reason to skip that the way to the URL gives. Reasons that rank higher are still logged first.
    pub(crate) objection: Option<Objection>,
    /// Whether a redirect led here.
    pub(crate) redirected: bool,
    /// Signals from the page or redirect that led here.
    pub(crate) inherited: Vec<Signal>,
    /// Whether usage signals apply to the answer.
    pub(crate) judged: bool,
    /// `If-None-Match`, `If-Modified-Since`, `Range` and `If-Range`.
    pub(crate) conditions: HeaderMap,
    pub(crate) head_only: bool,
    /// Whether a page that has already arrived waits for this, so that it is sent even while the crawl ends.
    pub(crate) follow_up: bool,
    /// An audit's User-Agent with another crawler's token added (I7).
    pub(crate) probe_agent: Option<&'a str>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(url: &'a Url, kind: Kind) -> Self {
        Self {
            url,
            kind,
            listing: None,
            objection: None,
            redirected: false,
            inherited: Vec::new(),
            judged: kind.is_content(),
            conditions: HeaderMap::new(),
            head_only: false,
            follow_up: false,
            probe_agent: None,
        }
    }

    pub(crate) fn candidate(&self) -> Candidate<'_> {
        let checks = match self.kind {
            Kind::Robots => Checks::Host,
            _ if self.judged => Checks::Usage,
            _ => Checks::Access,
        };
        Candidate {
            url: self.url,
            checks,
            listed: self.listing.is_some(),
            redirected: self.redirected,
            objection: self.objection.as_ref(),
            signals: &self.inherited,
        }
    }
}

/// What the checks before a request came to.
pub(crate) enum Checked<'a> {
    Cleared(Clearance<'a>),
    Refused(Refusal),
}

/// A URL that is decided without a request.
pub(crate) struct Refusal {
    pub(crate) line: Line,
    pub(crate) host: Arc<Host>,
}

/// Proof that a request passed every check that can be made before it is sent.
pub(crate) struct Clearance<'a> {
    request: &'a Request<'a>,
    line: Line,
    host: Arc<Host>,
    expires: Timestamp,
}

impl<'a> Clearance<'a> {
    /// The only way to make one: by running the checks on the request itself. `expires` is when the first of the
    /// documents in `known` grows too old.
    pub(crate) fn check(
        request: &'a Request<'a>,
        host: &Arc<Host>,
        known: &Known<'_>,
        expires: Timestamp,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Checked<'a>, Need> {
        let policy = &settings.policy;
        let mut admission = admit(&request.candidate(), known, policy, now)?;
        let may_request = admission.may_request(policy);
        // The decision waits for the response's own signals. If no page comes, the site's verdicts are its uses.
        let of_site = if may_request { admission.verdicts.take() } else { None };
        let mut line = Line::new(request.url, request.kind, now, settings);
        if let Some(listing) = request.listing {
            line.list(listing);
        }
        line.admit(admission, policy.purpose);
        if let Some(verdicts) = of_site {
            line.uses = verdicts.uses();
        }
        let host = host.clone();
        Ok(if may_request {
            Checked::Cleared(Self { request, line, host, expires })
        } else {
            Checked::Refused(Refusal { line, host })
        })
    }

    /// The only request that the gate sends with it.
    pub(super) fn request(&self) -> &'a Request<'a> {
        self.request
    }

    /// The line so far: the rule that let the request pass, and the site's signals.
    pub(crate) fn line(&self) -> &Line {
        &self.line
    }

    pub(crate) fn host(&self) -> &Arc<Host> {
        &self.host
    }

    /// When the documents that it rests on grow too old.
    pub(crate) fn expires(&self) -> Timestamp {
        self.expires
    }
}
