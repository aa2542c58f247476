//! The value is compared with the start of a URL's path as one string, and fails.

use adab_i18n::{Text, text};

use super::{Lint, malformed_line};
use crate::typed::split_origin;
use crate::visible::quoted;
use crate::{Check, Severity};

/// Folders in which servers commonly keep a site's files.
const DOCUMENT_ROOTS: [&str; 4] = ["/var/www/", "/public_html/", "/htdocs/", "/httpdocs/"];
const QUOTES: [char; 7] = ['"', '\'', '“', '”', '‘', '’', '`'];
/// Words that answer "disallow?" and name no folder.
const ANSWERS: [&str; 13] = [
    "all",
    "any",
    "everything",
    "none",
    "nothing",
    "yes",
    "no",
    "true",
    "false",
    "الكل",
    "الجميع",
    "نعم",
    "لا",
];

pub(super) fn check(lint: &mut Lint<'_>) {
    for line in lint.reading.rule_lines() {
        let value = lint.value(line);
        if value.is_empty() || malformed_line::second_field(value).is_some() {
            continue;
        }
        let (text, key) = (String::from_utf8_lossy(value), line.field.name());
        let Some(mistake) = diagnose(&text, key) else { continue };
        let finding = lint.report_value(Check::NotAPath, Some(line), mistake.problem);
        finding.severity(mistake.severity);
        match mistake.remedy {
            Remedy::Advice(advice) => _ = finding.help(advice),
            Remedy::Paths(paths) if str::from_utf8(value).is_ok() => {
                let first = quoted(format!("{key}: {}", paths[0]));
                finding.help(match paths.len() {
                    1 => text!("write {first}", "اكتب {first}"),
                    _ => text!(
                        "write {first}, and a line for each of the others",
                        "اكتب {first}، ثم سطرًا لكل مسار آخر"
                    ),
                });
                finding.repair(&line.value, paths.join(&format!("\n{key}: ")));
            }
            _ => {}
        }
    }
}

struct Mistake {
    problem: Text,
    severity: Severity,
    remedy: Remedy,
}

enum Remedy {
    /// The paths that were evidently meant. There is at least one.
    Paths(Vec<String>),
    /// Only the owner can tell what was meant.
    Advice(Text),
    Unknown,
}

fn diagnose(value: &str, key: &str) -> Option<Mistake> {
    let error = |problem, remedy| Some(Mistake { problem, severity: Severity::Error, remedy });
    let one_path =
        |path: Option<String>| path.map_or(Remedy::Unknown, |path| Remedy::Paths(vec![path]));
    let unquoted = value.trim_matches(QUOTES);
    if lists_paths(value.as_bytes()) {
        let problem = Text::new(
            "several paths on one line are read as a single path",
            "المسارات المتعددة في سطر واحد تُقرأ مسارًا واحدًا",
        );
        let items = value.split([' ', '\t', ',', ';', '|']).filter(|item| !item.is_empty());
        match items.map(path_in).collect() {
            Some(paths) => error(problem, Remedy::Paths(paths)),
            // With words among the paths, it may be one path with spaces in it.
            None if value.starts_with(['/', '*']) => {
                Some(Mistake { problem, severity: Severity::Warning, remedy: Remedy::Unknown })
            }
            None => error(problem, Remedy::Unknown),
        }
    } else if !split_origin(unquoted).0.is_empty() {
        let problem = Text::new(
            "a full URL is not a path, so this rule matches nothing",
            "الرابط الكامل ليس مسارًا، فلا تطابق هذه القاعدة شيئًا",
        );
        let whole_site = text!(
            "write only the path; `{key}: /` covers the whole of the host that serves this file",
            "اكتب المسار وحده؛ والقاعدة `{key}: /` تشمل كل المضيف الذي يقدّم هذا الملف"
        );
        error(
            problem,
            path_in(value).map_or(Remedy::Advice(whole_site), |path| Remedy::Paths(vec![path])),
        )
    } else if value.starts_with(['/', '*']) {
        site_in_path(value, key).or_else(|| not_in_any_url(value))
    } else if unquoted.starts_with(['/', '*']) {
        let problem = Text::new(
            "the quotes are read as part of the path, so this rule matches nothing",
            "تُقرأ علامات الاقتباس جزءًا من المسار، فلا تطابق هذه القاعدة شيئًا",
        );
        error(problem, one_path(path_in(value)))
    } else {
        let problem = Text::new(
            "this does not start with `/` or `*`, so the rule matches nothing",
            "لا تبدأ هذه القيمة بالرمز `/` ولا `*`، فلا تطابق القاعدة شيئًا",
        );
        if !ANSWERS.iter().any(|word| value.eq_ignore_ascii_case(word)) {
            return error(problem, one_path(rooted(value)));
        }
        let advice = text!(
            "write `{key}: /` for the whole site, or `{key}:` for no page at all",
            "اكتب `{key}: /` للموقع كله، أو `{key}:` إن لم تقصد أي صفحة"
        );
        error(problem, Remedy::Advice(advice))
    }
}

/// `/example.com/private/` is a path, and archives have such folders. More often it is a URL that was given a slash.
fn site_in_path(value: &str, key: &str) -> Option<Mistake> {
    let (site, path) = split_origin(value.trim_start_matches(['/', '*', '.']));
    let is_plainly_site = site.contains("://")
        || site.starts_with("www.")
        || [".com", ".org", ".net"].iter().any(|it| site.ends_with(it));
    if !is_plainly_site || !site.contains('.') || !path.starts_with('/') {
        return None;
    }
    let (site, rule) = (quoted(site), quoted(format!("{key}: {path}")));
    Some(Mistake {
        problem: text!(
            "this matches only where {site} is a part of the path",
            "لا يطابق هذا إلا مسارًا يرد فيه {site}"
        ),
        severity: Severity::Note,
        remedy: Remedy::Advice(text!(
            "if that is your site's own name, write {rule}",
            "إن كان هذا اسم موقعك فاكتب {rule}"
        )),
    })
}

/// A path as it is on the server's disk, or one that browsers and crawlers rewrite before they ask for it.
fn not_in_any_url(value: &str) -> Option<Mistake> {
    let path = value.split('?').next()?;
    let (severity, problem) = if path.contains("/../") || path.contains("/./") {
        let problem = Text::new(
            "crawlers resolve `.` and `..` in a URL first, so this rule matches nothing",
            "تحذف الزواحف `.` و`..` من الرابط قبل المقارنة، فلا تطابق هذه القاعدة شيئًا",
        );
        (Severity::Warning, problem)
    } else if DOCUMENT_ROOTS.iter().any(|root| path.starts_with(root)) {
        let problem = Text::new(
            "this looks like a folder on the server's disk, which is no part of a URL",
            "يبدو هذا مجلدًا على قرص الخادم، وهو ليس جزءًا من الرابط",
        );
        (Severity::Note, problem)
    } else if path.ends_with("/,") || (path.ends_with("/;") && !path.contains('*') && path != "/;")
    {
        let problem = Text::new(
            "the punctuation at the end is read as part of the path, so the folder itself is not matched",
            "تُقرأ علامة الترقيم الأخيرة جزءًا من المسار، فلا تطابق القاعدة المجلد نفسه",
        );
        (Severity::Warning, problem)
    } else {
        return None;
    };
    let advice = Text::new(
        "write the path as it stands in the browser's address bar, after the site's name",
        "اكتب المسار كما يظهر في شريط عنوان المتصفح بعد اسم الموقع",
    );
    Some(Mistake { problem, severity, remedy: Remedy::Advice(advice) })
}

pub(super) fn lists_paths(value: &[u8]) -> bool {
    let starts_item = |at: usize| {
        let item = value[at..].split(|byte| b" \t,".contains(byte)).next().unwrap_or_default();
        str::from_utf8(item)
            .is_ok_and(|item| item.contains('/') && !split_origin(item).0.is_empty())
    };
    let spaced = memchr::memchr2_iter(b' ', b'\t', value)
        .any(|at| value.get(at + 1) == Some(&b'/') || starts_item(at + 1));
    let is_path = matches!(value.first(), Some(b'/' | b'*'));
    let parts_items = |at: usize| {
        let is_between_slashes =
            at > 1 && value[at - 1] == b'/' && value.get(at + 1) == Some(&b'/');
        is_between_slashes || (!is_path && starts_item(at + 1))
    };
    spaced || memchr::memchr3_iter(b',', b';', b'|', value).any(parts_items)
}

/// The pattern in a path or a URL. One that would close the whole site is left to the owner.
fn path_in(item: &str) -> Option<String> {
    let (_, path) = split_origin(item.trim_matches(QUOTES));
    (path.starts_with(['/', '*']) && path != "/" && !path.contains([' ', '\t']))
        .then(|| path.to_owned())
}

/// The pattern that a value without its first slash was meant to be, where that is plain.
fn rooted(value: &str) -> Option<String> {
    match value.chars().next()? {
        _ if value.contains([' ', '\t', '\\', '^', '<', ':', ',']) || value.contains("./") => None,
        '?' | '&' | '.' => Some(format!("/*{value}")),
        first if first.is_alphanumeric() || first == '_' => Some(format!("/{value}")),
        _ => None,
    }
}
