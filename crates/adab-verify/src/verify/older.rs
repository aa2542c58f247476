//! What a crawl by release 0.1.0 can be held to. Signals have been added since, and others are read more strictly.

use adab_policy::signals::name;
use adab_policy::{Signal, Source};

pub(super) const NOTE: &str = "an earlier adab collected some of its signals, so they were checked only as far as that one knew them; releases and the index read the archive again";

/// Whether that release logged this signal wherever today's would, and in the same words.
pub(super) fn was_collected_alike(signal: &Signal) -> bool {
    match signal.source {
        Source::Header => true,
        Source::Robots => {
            [name::CONTENT_SIGNAL, name::CONTENT_USAGE, name::USAGE_TOKEN, name::AI_CRAWLER]
                .contains(&&*signal.name)
        }
        Source::Markup => signal.name == name::PAYWALL,
        Source::Policy => signal.name == name::TDM_TERMS,
        _ => false,
    }
}

/// Whether that release took this signal to refuse all that today's does.
pub(super) fn was_read_alike(signal: &Signal) -> bool {
    match &*signal.name {
        name::CONTENT_SIGNAL | name::CONTENT_USAGE | name::DATA_MINING => false,
        // It took an unknown key for the name of another crawler.
        _ if signal.source == Source::Meta || signal.name == name::ROBOTS_TAG => {
            signal.name == name::TDM_POLICY || !signal.value.contains(':')
        }
        _ => true,
    }
}
