//! Pasted block lists cost citations, listings and previews, although training has tokens of its own.

use adab_bots::{Crawler, Kind, Purpose as Role, registry};

use super::Lint;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    let refuses_training = match lint.intent.allows(Role::Training) {
        Some(allowed) => !allowed,
        None => {
            registry().for_purpose(Role::Training).any(|crawler| lint.ban_on(crawler).is_some())
        }
    };
    for crawler in registry().all().iter().filter(|crawler| !crawler.retired) {
        let Some(loss) = loss(crawler) else { continue };
        let wanted = lint.intent.admits(crawler);
        let Some(line) = lint.ban_on(crawler).filter(|_| wanted.unwrap_or(refuses_training)) else {
            continue;
        };
        let stated = wanted.is_some() || lint.intent.allows(Role::Training).is_some();
        let message = format!(
            "blocking {} costs {loss}, and is not needed to refuse training",
            crawler.token
        );
        let finding = lint.report_value(Check::SearchBlockedForTraining, Some(line), message);
        if !stated {
            finding
                .severity(Severity::Note)
                .help("nothing needs to change if that is what you want");
        }
    }
}

fn loss(crawler: &Crawler) -> Option<&'static str> {
    match crawler.kind {
        Kind::AiSearch => Some("citations in its answers"),
        Kind::Preview => Some("previews of shared links"),
        Kind::Search if crawler.control_tokens.contains_key(&Role::Training) => {
            Some("its search listings")
        }
        _ => None,
    }
}
