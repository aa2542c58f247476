//! Takes the fingerprints of a refused page before it is dropped, so that its text can be kept out of others (U17).

use adab_folder::{Fingerprints, Line, Role, Source};
use adab_policy::{Decision, Policy, judge, origin_of};
use url::Url;

use crate::gate::Host;

/// How many pages of a host are fingerprinted before it is taken to refuse everything, while none is kept.
const MOST_WITHOUT_A_KEPT_PAGE: u32 = 32;

/// The fingerprints for the line of a page that is not kept.
pub(crate) fn of_refused(
    source: &Source<'_>,
    url: &Url,
    line: &Line,
    host: &Host,
    policy: &Policy,
) -> Option<Fingerprints> {
    // Documents can take seconds to read, which would hold up other hosts' requests.
    let is_text = source.is_html() || source.content_type.is_some_and(|it| it.starts_with("text/"));
    if !is_text || Role::of_url(url) == Role::View {
        return None;
    }
    let (has_kept, taken) = {
        let state = host.state();
        (state.has_kept_page, state.fingerprinted_pages)
    };
    if !has_kept
        && (taken >= MOST_WITHOUT_A_KEPT_PAGE || front_page_is_refused(url, line, host, policy))
    {
        return Some(Fingerprints::omitted());
    }
    let fingerprints = Fingerprints::of_page(&source.read()?, url)?;
    host.state().fingerprinted_pages = taken.saturating_add(1);
    Some(fingerprints)
}

/// Whether the site's own files refuse its front page, as they do where they refuse everything.
fn front_page_is_refused(url: &Url, line: &Line, host: &Host, policy: &Policy) -> bool {
    let Ok(front) = url.join("/") else { return false };
    let mut signals = Vec::new();
    signals.extend(
        host.documents.robots(url, line.time).iter().flat_map(|it| it.value.signals(&front)),
    );
    signals.extend(
        host.documents
            .tdm
            .get(origin_of(url), line.time)
            .iter()
            .flat_map(|it| it.value.signals(&front)),
    );
    // The terms of a policy or a licence were read for this page, and may well spare others.
    signals.retain(|signal| signal.name != adab_policy::signals::name::RSL);
    judge(&signals, &front, policy, line.time).get(policy.purpose).decision != Decision::Fetch
}
