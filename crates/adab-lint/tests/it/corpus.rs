//! 5,035 real files.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use adab_lint::{File, FixOptions, Intent, Refusal, findings_as_text, lint, unified_diff};
use adab_testkit::shared_data;

use crate::{checked_fix, intent};

fn corpus() -> impl Iterator<Item = (String, Vec<u8>)> {
    let mut paths: Vec<_> =
        fs::read_dir(shared_data("robots-corpus")).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    assert!(paths.len() >= 5035);
    paths.into_iter().map(|path| {
        (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read(path).unwrap())
    })
}

/// From the `first`, every `step`th file is fixed as promised, or is refused for what it is.
fn fix_all(wanted: &str, options: FixOptions, first: usize, step: usize) {
    let mut unverified = Vec::new();
    for (name, bytes) in corpus().skip(first).step_by(step) {
        println!("{name}");
        if let Err(Refusal::Unverified(token)) = checked_fix(&bytes, &intent(wanted), options) {
            unverified.push((name, token));
        }
    }
    assert_eq!(unverified, []);
}

/// The whole corpus, in parts that run side by side.
mod every_real_file_can_refuse_training_and_admit_ai_search {
    macro_rules! quarters {
        ($($name:ident $first:literal)*) => {$(
            #[test]
            #[ignore = "needs ../shared"]
            fn $name() {
                super::fix_all("-training +ai-search", Default::default(), $first, 4);
            }
        )*};
    }
    quarters!(first 0 second 1 third 2 fourth 3);
}

#[test]
#[ignore = "needs ../shared"]
fn real_files_take_other_intents_and_every_repair() {
    fix_all("-search +training", FixOptions::default(), 0, 11);
    fix_all(
        "+search -user-fetch -training",
        FixOptions { signal: true, unsafe_fixes: false },
        0,
        13,
    );
    fix_all("-training", FixOptions { signal: false, unsafe_fixes: true }, 0, 7);
}

#[test]
#[ignore = "needs ../shared"]
fn most_real_files_have_no_error_and_all_findings_can_be_printed() {
    let (mut files, mut faulty) = (0, 0);
    for (name, bytes) in corpus() {
        let findings = lint(&File::read(&bytes), &Intent::default());
        let text = findings_as_text(
            &name,
            &findings[..findings.len().min(5)],
            false,
            adab_i18n::Language::Arabic,
        );
        assert!(text.chars().all(|it| it == '\n' || !it.is_control()), "{name}");
        files += 1;
        faulty += usize::from(
            findings.iter().any(|finding| finding.severity == adab_lint::Severity::Error),
        );
    }
    assert!((files / 50..files / 4).contains(&faulty), "{faulty} of {files}");
}

#[test]
#[ignore = "needs ../shared and patch"]
fn patch_applies_the_diffs_of_real_files() {
    let folder = tempfile::tempdir().unwrap();
    let (mut patch, mut expected) = (Vec::new(), Vec::new());
    // The odd ones: carriage returns, other encodings, no last line ending.
    for (name, bytes) in corpus()
        .filter(|(_, bytes)| bytes.contains(&b'\r') || !bytes.is_ascii() || !bytes.ends_with(b"\n"))
        .step_by(3)
    {
        let Ok(fixed) = adab_lint::fix(
            &File::read(&bytes),
            &intent("-training +search"),
            FixOptions::default(),
        ) else {
            continue;
        };
        fs::write(folder.path().join(&name), &bytes).unwrap();
        patch.extend(unified_diff(&name, &bytes, &fixed.bytes));
        expected.push((name, fixed.bytes));
    }
    let mut child = Command::new("patch")
        .args(["-s", "-f", "-p0"])
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&patch).unwrap();
    assert!(child.wait().unwrap().success() && expected.len() > 100);
    for (name, bytes) in expected {
        assert!(fs::read(folder.path().join(&name)).unwrap() == bytes, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_new_wildcard_rule_is_compared_in_full_on_nearly_all_real_files() {
    let (mut files, mut incomplete) = (0, Vec::new());
    for (name, bytes) in corpus().step_by(5) {
        let longer = [&bytes[..], b"\nUser-agent: *\nAllow: /*/public/*.pdf$\n"].concat();
        files += 1;
        if adab_lint::diff(&File::read(&bytes), &File::read(&longer)).incomplete {
            incomplete.push(name);
        }
    }
    println!("{} of {files} are incomplete: {incomplete:?}", incomplete.len());
    assert!(incomplete.len() <= files / 100);
}
