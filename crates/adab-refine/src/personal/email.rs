//! Email addresses, and what only looks like one.

use std::ops::Range;

const LONGEST_NAME: usize = 64;
const LONGEST_DOMAIN: usize = 253;

/// What people write to keep their address from harvesters.
const DISGUISED_AT: [&str; 4] = ["[at]", "(at)", "[AT]", "(AT)"];
const DISGUISED_DOT: [&str; 4] = ["[dot]", "(dot)", "[DOT]", "(DOT)"];

/// Commands whose argument is a login on a host.
const COMMANDS: [&str; 6] = ["ssh ", "scp ", "sftp ", "rsync ", "ssh-copy-id ", "mosh "];

pub(super) fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr3_iter(b'@', b'[', b'(', text.as_bytes()).filter_map(|at| {
        if text.as_bytes()[at] == b'@' {
            return around(text, at..at + 1);
        }
        let sign = DISGUISED_AT.iter().find(|sign| text[at..].starts_with(**sign))?;
        let end = at + sign.len();
        let start = at - usize::from(text[..at].ends_with(' '));
        around(text, start..end + usize::from(text[end..].starts_with(' ')))
    })
}

fn around(text: &str, sign: Range<usize>) -> Option<Range<usize>> {
    // Markdown puts a backslash before an underscore, and newspapers put soft hyphens into long words.
    let in_name = |c: char| (c.is_alphanumeric() && c < '\u{250}') || "._%+-\\\u{AD}".contains(c);
    let before = &text[..sign.start];
    let name = before.chars().rev().take(LONGEST_NAME).take_while(|&c| in_name(c));
    let name = &before[before.len() - name.map(char::len_utf8).sum::<usize>()..];
    let name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
    let start = sign.start - name.len();
    let end = sign.end + domain_length(&text[sign.end..])?;

    let line = &text[text.ceil_char_boundary(start.saturating_sub(80))..start];
    let line = line.rsplit('\n').next().unwrap_or(line);
    let word = line.rsplit(char::is_whitespace).next().unwrap_or(line);
    let is_in_url = word.contains("://") && !word.contains(['?', ')', '"', ',']);
    let is_login = name == "git"
        || [":/", ":~"].iter().any(|path| text[end..].starts_with(path))
        || COMMANDS.iter().any(|it| line.trim_start_matches(['$', '#', ' ']).starts_with(it));
    // A handle such as `@name@host.social` is a public name, and `a@b.dot(c)` is code.
    let is_other = word.ends_with('@') || (text[end..].starts_with('(') && name.len() < 3);
    (!name.is_empty() && !is_in_url && !is_login && !is_other).then_some(start..end)
}

/// The length of the domain that a text starts with, if it ends in a real top-level domain.
fn domain_length(text: &str) -> Option<usize> {
    let (mut at, mut labels, mut length) = (0, 0, None);
    while at < LONGEST_DOMAIN {
        let in_label = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
        let label = &text[at..at + text[at..].bytes().take(63).take_while(in_label).count()];
        if label.is_empty() {
            break;
        }
        at += label.len();
        labels += 1;
        let label = label.to_ascii_lowercase();
        let is_known = psl::suffix(label.as_bytes()).is_some_and(|suffix| suffix.is_known());
        // South Africa registers names only under its second-level domains.
        if labels > 1 && (is_known || ["za", "example", "test"].contains(&&*label)) {
            length = Some(at);
        }
        let rest = text[at..].strip_prefix(' ').unwrap_or(&text[at..]);
        let disguised = DISGUISED_DOT.iter().find_map(|dot| rest.strip_prefix(dot));
        let disguised = disguised.map(|rest| rest.strip_prefix(' ').unwrap_or(rest));
        let Some(rest) = text[at..].strip_prefix('.').or(disguised) else { break };
        at = text.len() - rest.len();
    }
    length
}
