//! Asks for the rest of a file, and checks that an answer is that rest (RFC 9110 14).

use adab_policy::Validators;
use http::{HeaderMap, HeaderValue, header};

use super::FileState;

/// Where a response's body belongs.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) start: u64,
    /// The whole file's length, where it is known.
    pub(super) length: Option<u64>,
}

impl FileState {
    /// A range with `If-Range`, so that two versions are never joined; or the conditions of a refresh.
    pub(super) fn conditions(&self, have: u64) -> HeaderMap {
        let Some(validators) = &self.validators else { return HeaderMap::new() };
        if self.saved.is_some() {
            return validators.conditions();
        }
        let Some(version) = validators.if_range().filter(|_| have > 0) else {
            return HeaderMap::new();
        };
        // A file that is all here is asked for its last byte, which brings its headers and proves its version.
        let range = format!("bytes={}-", have - u64::from(self.length == Some(have)));
        [(header::RANGE, &*range), (header::IF_RANGE, version)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, HeaderValue::from_str(value).ok()?)))
            .collect()
    }

    /// Where the body of a 2xx answer goes in a file of which `have` bytes are here. `None` where it cannot be trusted.
    pub(super) fn placement(
        &self,
        status: u16,
        headers: &HeaderMap,
        declared: Option<u64>,
        have: u64,
    ) -> Option<Placement> {
        let Some(range) = headers.get(header::CONTENT_RANGE) else {
            return (status != 206).then_some(Placement { start: 0, length: declared });
        };
        let (span, total) = range.to_str().ok()?.trim().strip_prefix("bytes")?.split_once('/')?;
        let (first, last) = span.trim_start_matches([' ', '=']).split_once('-')?;
        let (start, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
        let length = total.parse().ok().or(self.length);
        let fits = if status == 206 {
            // Some servers honour the range and ignore its condition.
            let then = self.validators.as_ref()?;
            let now = Validators::read(headers, then.checked_at);
            now.if_range().is_none_or(|version| Some(version) == then.if_range())
                && self.length.is_none_or(|known| Some(known) == length)
                && start <= have
        } else {
            // A 200 is the whole file or it is nothing.
            start == 0 && length == last.checked_add(1)
        };
        fits.then_some(Placement { start, length })
    }
}
