//! The documents that signals name: TDM policies (U6) and RSL licences.

use adab_signals::tdm::{SOURCES, policies};
use url::Url;

use super::{Signal, Source, name, rsl, tdm};

/// The most documents that are read for one URL. Any others count as unreadable.
const MOST_DOCUMENTS: usize = 8;

/// A document to read before the URL is judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// Where it is.
    pub url: Url,
    terms: &'static str,
}

/// The next document that the signals name and whose terms are not yet among them.
pub fn next_document(signals: &[Signal]) -> Option<Wanted> {
    let read = || signals.iter().filter(|signal| signal.source == Source::Policy);
    if read().count() >= MOST_DOCUMENTS {
        return None;
    }
    let licences = signals
        .iter()
        .filter(|signal| signal.name == name::RSL)
        .map(|link| (&*link.value, name::RSL_TERMS));
    let policies = SOURCES
        .into_iter()
        .flat_map(|source| policies(signals, source))
        .map(|url| (url, name::TDM_TERMS));
    licences
        .chain(policies)
        .filter(|&(url, terms)| {
            !read().any(|signal| signal.name == terms && signal.url.as_deref() == Some(url))
        })
        .find_map(|(url, terms)| Some(Wanted { url: Url::parse(url).ok()?, terms }))
}

/// Whether a signal only says that tdmrep.json, a policy or a licence could not be read.
pub fn is_unread(signal: &Signal) -> bool {
    match signal.source {
        Source::Tdmrep => signal.name == name::UNAVAILABLE,
        Source::Policy => signal.value == tdm::UNREADABLE || signal.value.contains(rsl::UNREADABLE),
        _ => false,
    }
}

impl Wanted {
    /// The document's terms for `page`, given its body where it could be read. Add this to the signals.
    pub fn read(&self, body: Option<&[u8]>, page: &Url) -> Signal {
        let value = if self.terms == name::RSL_TERMS {
            rsl::terms(body, page)
        } else {
            tdm::terms(body, page).to_owned()
        };
        Signal { url: Some(self.url.to_string()), ..Signal::new(Source::Policy, self.terms, value) }
    }
}
