//! Everything that the page shows, from everything that was typed. `web/types.d.ts` has the same shapes.

use adab_i18n::{Language, Text, shortened, text};
use adab_lint::{
    Check, File, FixOptions, Intent, Role, Row, Severity, fix, lint, matrix, matrix_row,
    path_meant, token_meant, unified_diff, visible, wishes,
};
use jiff::civil::Date;
use serde::de::Error;
use serde::{Deserialize, Serialize};

/// More of these than a person can take in would only slow the page down.
const MOST_URLS: usize = 50;
const MOST_FINDINGS: usize = 100;
const LONGEST_LABEL: usize = 70;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    robots: String,
    /// One a line.
    urls: String,
    /// Which of them the matrix is for.
    selected: usize,
    /// A further crawler to show.
    agent: String,
    allow: Vec<Role>,
    block: Vec<Role>,
    signal: bool,
    unsafe_fixes: bool,
    language: Language,
    /// WebAssembly has no clock of its own.
    today: Date,
}

#[derive(Serialize)]
struct Answer {
    /// A label for each.
    urls: Vec<String>,
    url_count: usize,
    selected: usize,
    /// The path that the rows are about.
    path: String,
    rows: Vec<Row>,
    findings: Vec<Finding>,
    finding_count: usize,
    fix: Fix,
}

#[derive(Serialize)]
struct Finding {
    id: Check,
    severity: Severity,
    line: Option<u32>,
    message: String,
    help: String,
}

#[derive(Serialize)]
struct Fix {
    #[serde(flatten)]
    change: Change,
    summary: Vec<String>,
    withheld: usize,
    wishes: Vec<Wish>,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
enum Change {
    Unchanged,
    Changed { diff: String, text: String },
    Refused,
}

#[derive(Serialize)]
struct Wish {
    heading: String,
    is_met: bool,
    points: Vec<Point>,
}

#[derive(Serialize)]
struct Point {
    text: String,
    snippets: Vec<Snippet>,
}

#[derive(Serialize)]
struct Snippet {
    place: String,
    code: String,
}

/// Answers the page's question. Both are JSON.
pub fn answer(question: &[u8]) -> serde_json::Result<String> {
    let question: Question = serde_json::from_slice(question)?;
    let intent = Intent::new(question.allow.clone(), question.block.clone())
        .map_err(serde_json::Error::custom)?;
    let file = File::read(question.robots.as_bytes());

    let typed = question.urls.lines().filter(|url| !url.trim().is_empty());
    let mut paths: Vec<String> = typed.clone().take(MOST_URLS).map(path_meant).collect();
    if paths.is_empty() {
        paths.push("/".into());
    }
    let selected = question.selected.min(paths.len() - 1);
    let path = &paths[selected];
    let mut rows = matrix(&file, path, question.today);
    let token = token_meant(&question.agent);
    if !token.is_empty() {
        let row = matrix_row(&file, &token, path, question.today);
        rows.retain(|other| other.token != row.token);
        rows.insert(0, row);
    }

    let mut findings = lint(&file, &intent);
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let shown = findings.iter().take(MOST_FINDINGS).map(|found| Finding {
        id: found.check,
        severity: found.severity,
        line: found.line,
        message: question.say(&found.message),
        help: question.say(&found.help),
    });
    serde_json::to_string(&Answer {
        urls: labels(&paths),
        url_count: typed.count().max(1),
        selected,
        path: visible(path.as_bytes()),
        rows,
        findings: shown.collect(),
        finding_count: findings.len(),
        fix: question.propose(&file, &intent),
    })
}

/// Long paths are shortened, unless that would make two of them look alike.
fn labels(paths: &[String]) -> Vec<String> {
    let short: Vec<_> = paths.iter().map(|path| shortened(path, LONGEST_LABEL)).collect();
    let label = |(path, label): (&String, &std::borrow::Cow<'_, str>)| {
        let is_ambiguous =
            paths.iter().zip(&short).any(|(other, its_label)| other != path && its_label == label);
        visible(if is_ambiguous { path.as_bytes() } else { label.as_bytes() })
    };
    paths.iter().zip(&short).map(label).collect()
}

impl Question {
    fn say(&self, text: &Text) -> String {
        text.get(self.language).to_owned()
    }

    fn propose(&self, file: &File<'_>, intent: &Intent) -> Fix {
        let fixed = match fix(
            file,
            intent,
            FixOptions { signal: self.signal, unsafe_fixes: self.unsafe_fixes },
        ) {
            Ok(fixed) => fixed,
            Err(refusal) => {
                let why = text!(
                    "The file cannot be fixed: {why}.",
                    "تعذّر الإصلاح: {why}.",
                    why = refusal.reason()
                );
                return Fix {
                    change: Change::Refused,
                    summary: vec![self.say(&why)],
                    withheld: 0,
                    wishes: Vec::new(),
                };
            }
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let change = match fixed.bytes == file.bytes() {
            true => Change::Unchanged,
            false => Change::Changed {
                diff: text(&unified_diff("robots.txt", file.bytes(), &fixed.bytes)),
                text: text(&fixed.bytes),
            },
        };
        let wishes = wishes(intent, &matrix(&File::read(&fixed.bytes), "/", self.today));
        Fix {
            change,
            summary: fixed
                .remaining(file, intent, &wishes, 0)
                .iter()
                .map(|it| self.say(it))
                .collect(),
            withheld: fixed.withheld,
            wishes: wishes.into_iter().map(|wish| self.wish(wish)).collect(),
        }
    }

    fn wish(&self, wish: adab_lint::Wish) -> Wish {
        let snippet =
            |it: adab_lint::Snippet| Snippet { place: self.say(&it.place), code: it.code };
        let point = |it: adab_lint::Point| Point {
            text: self.say(&it.text),
            snippets: it.snippets.into_iter().map(snippet).collect(),
        };
        Wish {
            heading: self.say(&wish.heading),
            is_met: wish.is_met,
            points: wish.points.into_iter().map(point).collect(),
        }
    }
}
