//! Editing the groups that name a crawler, and adding new ones.

use adab_robots::{Agent, Dialect, Field, Line};
use foldhash::{HashMap, HashSet};

use super::edit::Edits;
use super::goal::{self, Aim, Goal, particular, rule_lines, setting_lines};
use crate::File;
use crate::policy::is_blanket;

/// Deals with crawlers that are named but follow the wrong rules.
///
/// A group is edited in place where all its crawlers have the same aim and no other group.
/// Otherwise those crawlers leave it, and [`append`] gives them a group if they need one.
pub(super) fn edit_named(file: &File<'_>, goals: &[Goal]) -> Option<Vec<u8>> {
    let reading = &file.rfc;
    let unmet = goal::unmet(file, goals);
    let aims: HashMap<String, Aim> =
        unmet.iter().map(|goal| (goal.token.to_ascii_lowercase(), goal.aim)).collect();
    let mut edits = Edits::new(file);
    for group in 0..reading.groups.len() {
        let agents: Vec<_> = reading.agents_of(group).collect();
        let leaving: Vec<(&Line, &str, Aim)> = (agents.iter())
            .filter_map(|&(line, agent)| match agent {
                Agent::Token(token) => Some((line, token, *aims.get(&token.to_ascii_lowercase())?)),
                _ => None,
            })
            .collect();
        let Some(&(_, _, aim)) = leaving.first() else { continue };
        let alike = leaving
            .iter()
            .all(|&(_, token, other)| other == aim && reading.groups_naming(token).len() == 1);
        if leaving.len() < agents.len() {
            leaving.iter().for_each(|(line, ..)| edits.remove(line));
        } else if !alike {
            let dissolved = |line: &&Line| line.field.is_known() && line.field != Field::Sitemap;
            reading.lines_of(group).iter().filter(dissolved).for_each(|line| edits.remove(line));
        } else if aim == Aim::Block {
            block(file, group, &mut edits);
        } else {
            admit(file, group, &mut edits);
        }
    }
    edits.apply().map(|(bytes, _)| bytes)
}

pub(super) fn block(file: &File<'_>, group: usize, edits: &mut Edits<'_>) {
    let lines = file.rfc.lines_of(group);
    let opening = |line: &&Line| {
        line.field == Field::Allow || (line.field == Field::Disallow && line.value.is_empty())
    };
    let mut opening = lines.iter().filter(opening);
    // Where Google misses the rule that is there, it needs another.
    let is_shut = [Dialect::Rfc, Dialect::Google].into_iter().all(|dialect| {
        let reading = file.reading(dialect);
        let mut same_lines =
            lines.iter().filter_map(|line| reading.lines.get(line.number as usize - 1));
        same_lines
            .any(|line| line.field == Field::Disallow && is_blanket(reading.text(&line.value)))
    });
    if !is_shut {
        match opening.next() {
            Some(line) => edits.replace(
                line.key.start..line.value.end.min(content_end(file, line)),
                "Disallow: /",
            ),
            None => edits.insert_after(last_directive(file, group), b"Disallow: /\n"),
        }
    }
    opening.for_each(|line| edits.remove(line));
}

fn admit(file: &File<'_>, group: usize, edits: &mut Edits<'_>) {
    let (own, star) = (file.rfc.policy(&[group]), file.star());
    let had: HashSet<_> = own.rule_set();
    let mut carried = rule_lines(
        particular(&star).filter(|rule| !had.contains(&(rule.is_allow(), rule.pattern()))),
    );
    for ((field, own), (_, star)) in own.settings().into_iter().zip(star.settings()) {
        if own.is_empty() {
            carried.extend(setting_lines(field, &star));
        }
    }
    let blankets = own.rules.iter().filter(|rule| !rule.is_allow() && is_blanket(rule.written()));
    let mut blankets = blankets.map(|rule| file.rfc.line(rule.line()));
    if let Some(line) = blankets.next() {
        // `Allow: /` is the shortest of rules, so it overrides none of the others.
        edits.replace(line.key.start..line.value.end, "Allow: /");
        if !carried.is_empty() {
            edits.insert_after(line, &carried);
        }
    }
    blankets.for_each(|line| edits.remove(line));
}

/// Where a line ends, without its comment and the blanks before that.
fn content_end(file: &File<'_>, line: &Line) -> usize {
    line.span.start + file.rfc.text(&(line.span.start..line.value.end)).trim_ascii_end().len()
}

/// The last `User-agent` line or rule of a group.
fn last_directive<'f>(file: &'f File<'_>, group: usize) -> &'f Line {
    let lines = file.rfc.lines_of(group);
    lines
        .iter()
        .rfind(|line| line.field.is_rule() || line.field == Field::UserAgent)
        .unwrap_or(&lines[0])
}

/// Adds a group at the end for each set of crawlers that need the same rules.
pub(super) fn append(file: &File<'_>, unmet: &[&Goal]) -> Option<Vec<u8>> {
    // Those that only fall back to one of the others may be put right by its new group.
    let lends = |goal: &Goal| {
        let fallbacks =
            adab_bots::registry().get(goal.token).map_or(&[][..], |crawler| crawler.fallbacks());
        goal.aim == Aim::Keep
            && unmet
                .iter()
                .any(|other| other.aim != Aim::Keep && fallbacks.iter().any(|it| it == other.token))
    };
    let mut groups = Vec::<(Vec<u8>, Vec<u8>)>::new();
    let mut places = HashMap::default();
    for goal in unmet.iter().filter(|goal| goal.token != "*" && !lends(goal)) {
        let place = *places.entry(goal.body_key()).or_insert_with(|| {
            let body = goal.body();
            groups.iter().position(|(_, other)| *other == body).unwrap_or_else(|| {
                groups.push((Vec::new(), body));
                groups.len() - 1
            })
        });
        groups[place].0.extend(format!("User-agent: {}\n", goal.token).bytes());
    }
    let groups: Vec<Vec<u8>> =
        groups.into_iter().map(|(agents, body)| [agents, body].concat()).collect();
    let mut edits = Edits::new(file);
    if !groups.is_empty() {
        add_groups(file, &mut edits, &groups.join(&b'\n'));
    }
    edits.apply().map(|(bytes, _)| bytes)
}

/// Adds groups at the end, after a blank line.
pub(super) fn add_groups(file: &File<'_>, edits: &mut Edits<'_>, groups: &[u8]) {
    // A last group with no rule would otherwise run on into the new one.
    if [Dialect::Rfc, Dialect::Google]
        .into_iter()
        .any(|it| file.reading(it).groups.last().is_some_and(|last| !last.has_rule))
    {
        edits.append(b"Disallow:\n\n");
    } else if file
        .rfc
        .lines
        .last()
        .is_some_and(|line| !file.rfc.text(&line.span).trim_ascii().is_empty())
    {
        edits.append(b"\n");
    }
    edits.append(groups);
}
