//! Example paths, with which rules are compared by their effect.

use adab_robots::Rule;

fn text(rule: Rule<'_>) -> String {
    str::from_utf8(rule.written())
        .map_or_else(|_| rule.pattern().as_str().to_owned(), str::to_owned)
}

fn rooted(path: String) -> String {
    if path.starts_with('/') { path } else { format!("/{path}") }
}

/// A typical path that the rule matches.
pub(crate) fn sample(rule: Rule<'_>) -> String {
    let pattern = text(rule);
    rooted(pattern.strip_suffix('$').unwrap_or(pattern.trim_end_matches('*')).replace('*', "x"))
}

/// That path, and a longer one where the rule allows it.
pub(crate) fn samples(rule: Rule<'_>) -> impl Iterator<Item = String> {
    let path = sample(rule);
    let longer = (!rule.written().ends_with(b"$")).then(|| format!("{path}x"));
    std::iter::once(path).chain(longer)
}

/// A path under `prefix` that `wildcard` matches too, such as `/old/x.html` for `/old/` and `/*.html`.
pub(crate) fn overlap(prefix: Rule<'_>, wildcard: Rule<'_>) -> Option<String> {
    let star = wildcard.written().iter().position(|&byte| byte == b'*')?;
    if !prefix.written().starts_with(&wildcard.written()[..star])
        || prefix.written().ends_with(b"$")
    {
        return None;
    }
    let pattern = text(wildcard);
    let tail = pattern.split_once('*')?.1.trim_end_matches(['$', '*']);
    (!tail.is_empty()).then(|| format!("{}x{}", sample(prefix), tail.replace('*', "x")))
}
