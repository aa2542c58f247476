//! Stating the intent with the tokens that address every crawler.

use adab_robots::{Agent, Field, Line};
use adab_signals::shared_tokens;

use super::edit::Edits;
use super::groups::{add_groups, block};
use crate::policy::is_blanket;
use crate::{File, Intent};

/// Closes the site to the token of each purpose that is blocked, and opens it to that of each that is allowed.
pub(super) fn state(file: &File<'_>, intent: &Intent) -> Option<Vec<u8>> {
    let mut edited: Option<Vec<u8>> = None;
    for (token, purpose) in shared_tokens() {
        let Some(allows) = intent.allows(purpose.into()) else { continue };
        // A new group is added only once the old ones are gone, since it must see how the file then ends.
        for step in [edit_groups, add_group] {
            let reread = edited.as_deref().map(File::read);
            let changed = step(reread.as_ref().unwrap_or(file), token, allows);
            drop(reread);
            edited = changed.or(edited);
        }
    }
    edited
}

fn edit_groups(file: &File<'_>, token: &str, allows: bool) -> Option<Vec<u8>> {
    let reading = &file.rfc;
    let groups = reading.groups_naming(token);
    let policy = reading.policy(groups);
    let is_met = if allows { policy.shut_out_by.is_none() } else { policy.is_closed() };
    if is_met {
        return None;
    }
    let mut edits = Edits::new(file);
    for &group in groups {
        if !reading.is_shared_group(group) {
            // The rules are a crawler's too, and must stay.
            for (line, agent) in reading.agents_of(group) {
                if matches!(agent, Agent::Token(it) if it.eq_ignore_ascii_case(token)) {
                    edits.remove(line);
                }
            }
        } else if allows {
            let closes = |line: &&Line| {
                line.field == Field::Disallow && is_blanket(reading.text(&line.value))
            };
            for line in reading.lines_of(group).iter().filter(closes) {
                edits.replace(line.key.start..line.value.end, "Allow: /");
            }
        } else {
            block(file, group, &mut edits);
        }
    }
    edits.apply().map(|(bytes, _)| bytes)
}

fn add_group(file: &File<'_>, token: &str, allows: bool) -> Option<Vec<u8>> {
    if allows || !file.rfc.groups_naming(token).is_empty() {
        return None;
    }
    let mut edits = Edits::new(file);
    add_groups(file, &mut edits, format!("User-agent: {token}\nDisallow: /\n").as_bytes());
    edits.apply().map(|(bytes, _)| bytes)
}
