//! The value is compared with the start of a URL's path as one string, and fails.

use super::{Lint, malformed_line, starts_with};
use crate::visible::quoted;
use crate::{Check, Severity};

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in lint.reading.rule_lines() {
        let value = lint.value(line);
        let is_path = matches!(value.first(), None | Some(b'/' | b'*'));
        if (is_path && !lists_paths(value)) || malformed_line::second_field(value).is_some() {
            continue;
        }
        let text = String::from_utf8_lossy(value);
        let unquoted = text.trim_matches(['"', '\'', '“', '”', '‘', '’', '`']);
        let (problem, paths): (&str, Vec<String>) = if is_path {
            let paths = text.split([' ', '\t', ',']).filter(|path| !path.is_empty());
            (
                "several paths on one line are read as a single path",
                paths.map(str::to_owned).collect(),
            )
        } else if starts_with(value, "http://") || starts_with(value, "https://") {
            let path = text.splitn(4, '/').nth(3).filter(|path| !path.is_empty());
            (
                "a full URL is not a path, so this rule matches nothing",
                path.map(|path| format!("/{path}")).into_iter().collect(),
            )
        } else if unquoted.len() < text.len() && unquoted.starts_with(['/', '*']) {
            (
                "the quotes are read as part of the path, so this rule matches nothing",
                vec![unquoted.to_owned()],
            )
        } else {
            (
                "this does not start with `/` or `*`, so the rule matches nothing",
                rooted(&text).into_iter().collect(),
            )
        };
        // With words among the paths, it may be one path with spaces in it.
        let are_paths = paths.iter().all(|path| path.starts_with(['/', '*']) && path != "/");
        let finding = lint.report_value(Check::NotAPath, Some(line), problem);
        if is_path && !are_paths {
            finding.severity(Severity::Warning);
        } else if let Some(first) =
            paths.first().filter(|_| are_paths && str::from_utf8(value).is_ok())
        {
            let key = line.field.name();
            let rest = if paths.len() > 1 { ", and a line for each of the others" } else { "" };
            finding.help(format!("write {}{rest}", quoted(format!("{key}: {first}"))));
            finding.repair(&line.value, paths.join(&format!("\n{key}: ")));
        }
    }
}

pub(super) fn lists_paths(value: &[u8]) -> bool {
    let spaced =
        memchr::memchr2_iter(b' ', b'\t', value).any(|at| value.get(at + 1) == Some(&b'/'));
    spaced
        || (memchr::memchr_iter(b',', value)
            .any(|at| at > 1 && value[at - 1..].starts_with(b"/,/")))
}

/// The pattern that a value without its first slash was meant to be, where that is plain.
fn rooted(value: &str) -> Option<String> {
    match value.chars().next()? {
        _ if value.contains([' ', '\t', '\\', '^', '<', ':'])
            || value.starts_with("www.")
            || value.starts_with("./") =>
        {
            None
        }
        '?' | '&' | '.' => Some(format!("/*{value}")),
        first if first.is_alphanumeric() || first == '_' => Some(format!("/{value}")),
        _ => None,
    }
}
