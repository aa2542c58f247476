//! Everything that the page shows, from everything that was typed. `web/types.d.ts` has the same shapes.

use adab_lint::{
    File, Finding, FixOptions, Intent, Refusal, Role, Row, as_meant, fix, lint, matrix, matrix_row,
    unified_diff,
};
use jiff::civil::Date;
use serde::de::Error;
use serde::{Deserialize, Serialize};

/// More of these than a person can take in would only slow the page down.
const MOST_URLS: usize = 50;
const MOST_FINDINGS: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    robots: String,
    /// One a line.
    urls: String,
    /// Which of them the matrix is for.
    selected: usize,
    /// A further token to show.
    agent: String,
    allow: Vec<Role>,
    block: Vec<Role>,
    signal: bool,
    unsafe_fixes: bool,
    /// WebAssembly has no clock of its own.
    today: Date,
}

#[derive(Serialize)]
struct Answer<'a> {
    urls: Vec<&'a str>,
    url_count: usize,
    selected: usize,
    rows: Vec<Row>,
    findings: Vec<Finding>,
    finding_count: usize,
    fix: Fix,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
enum Fix {
    Unchanged { withheld: usize },
    Changed { diff: String, text: String, withheld: usize },
    Refused { reason: &'static str },
}

/// Answers the page's question. Both are JSON.
pub fn answer(question: &[u8]) -> serde_json::Result<String> {
    let question: Question = serde_json::from_slice(question)?;
    let intent = Intent::new(question.allow, question.block).map_err(serde_json::Error::custom)?;
    let file = File::read(question.robots.as_bytes());

    let mut urls: Vec<&str> =
        question.urls.lines().map(str::trim).filter(|url| !url.is_empty()).collect();
    if urls.is_empty() {
        urls.push("/");
    }
    let url_count = urls.len();
    urls.truncate(MOST_URLS);
    let selected = question.selected.min(urls.len() - 1);
    let url = as_meant(urls[selected]);
    let mut rows = matrix(&file, &url, question.today);
    if !question.agent.trim().is_empty() {
        let row = matrix_row(&file, question.agent.trim(), &url, question.today);
        rows.retain(|other| other.token != row.token);
        rows.insert(0, row);
    }

    let mut findings = lint(&file, &intent);
    let finding_count = findings.len();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings.truncate(MOST_FINDINGS);
    let fix = propose(
        &file,
        &intent,
        FixOptions { signal: question.signal, unsafe_fixes: question.unsafe_fixes },
    );
    serde_json::to_string(&Answer { urls, url_count, selected, rows, findings, finding_count, fix })
}

fn propose(file: &File<'_>, intent: &Intent, options: FixOptions) -> Fix {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    match fix(file, intent, options) {
        Ok(fixed) if fixed.bytes == file.bytes() => Fix::Unchanged { withheld: fixed.withheld },
        Ok(fixed) => {
            let diff = text(&unified_diff("robots.txt", file.bytes(), &fixed.bytes));
            Fix::Changed { diff, text: text(&fixed.bytes), withheld: fixed.withheld }
        }
        Err(Refusal::Markup | Refusal::Utf16 | Refusal::Nul) => Fix::Refused { reason: "notText" },
        Err(Refusal::TooLarge) => Fix::Refused { reason: "tooLarge" },
        Err(Refusal::Unverified(_)) => Fix::Refused { reason: "unverified" },
    }
}
