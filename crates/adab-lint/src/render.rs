//! Findings for people and for code-scanning tools.

use adab_i18n::{Language, in_letters};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Check, Finding, Severity, visible};

/// Compiler-style messages for the file called `name`, each followed by an empty line.
pub fn findings_as_text(
    name: &str,
    findings: &[Finding],
    colour: bool,
    language: Language,
) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let name = visible(name.as_bytes());
    let render = |finding: &Finding| {
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let level = level.with_name(Some(finding.severity.name().get(language).to_owned()));
        let help = Level::HELP.with_name(Some(language.pick("help", "الحل")));
        let group = Group::with_title(
            level.primary_title(finding.message.get(language)).id(finding.check.id()),
        );
        let group = match (&finding.excerpt, finding.line) {
            (Some(excerpt), Some(line)) => group.element(
                Snippet::source(&excerpt.text)
                    .path(&name)
                    .line_start(line as usize)
                    .annotation(AnnotationKind::Primary.span(excerpt.focus.clone())),
            ),
            _ => group.element(Origin::path(finding.url.as_ref().map_or(name.clone(), |url| {
                visible(in_letters(url).as_ref().unwrap_or(url).as_bytes())
            }))),
        };
        renderer.render(&[group.element(help.message(finding.help.get(language)))]) + "\n\n"
    };
    findings.iter().map(render).collect()
}

/// A SARIF 2.1.0 log of the findings in some files, each given by its path or URL.
pub fn findings_as_sarif<'a>(files: impl IntoIterator<Item = (&'a str, &'a [Finding])>) -> Value {
    const ENCODED: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'\\');
    let rule = |check: &Check| {
        json!({
            "id": check.id(),
            "shortDescription": { "text": check.summary() },
            "help": { "text": check.advice() },
            "defaultConfiguration": { "level": check.severity() },
        })
    };
    let result = |name: &str, finding: &Finding| {
        let uri = match &finding.url {
            Some(url) if finding.line.is_none() => url,
            _ => name,
        };
        let mut place =
            json!({ "artifactLocation": { "uri": utf8_percent_encode(uri, ENCODED).to_string() } });
        if let Some(line) = finding.line {
            place["region"] = json!({ "startLine": line });
        }
        json!({
            "ruleId": finding.check,
            "ruleIndex": finding.check as usize,
            "level": finding.severity,
            "message": { "text": format!("{}\nHelp: {}", finding.message.en, finding.help.en) },
            "locations": [{ "physicalLocation": place }],
        })
    };
    let results: Vec<Value> = files
        .into_iter()
        .flat_map(|(name, all)| all.iter().map(move |it| result(name, it)))
        .collect();
    let rules: Vec<Value> = Check::ALL.iter().map(rule).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "adab", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": results,
        }],
    })
}
