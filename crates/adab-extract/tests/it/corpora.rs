//! Real pages.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use crate::extract;

const HANDBOOK: &str = "/usr/share/doc/debian-handbook/html";

fn four_grams(text: &str) -> HashMap<Vec<&str>, usize> {
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let mut counts = HashMap::new();
    for gram in words.windows(words.len().clamp(1, 4)) {
        *counts.entry(gram.to_vec()).or_default() += 1;
    }
    counts
}

/// The share of one text's word 4-grams that the other has too.
fn share_in(text: &str, other: &str) -> f64 {
    let (grams, others) = (four_grams(text), four_grams(other));
    let common: usize =
        grams.iter().map(|(gram, count)| *count.min(others.get(gram).unwrap_or(&0))).sum();
    common as f64 / grams.values().sum::<usize>().max(1) as f64
}

#[test]
#[ignore = "needs ../shared"]
fn the_main_text_of_real_articles_scores_an_f1_of_095() {
    let folder = adab_testkit::shared_data("articles");
    let truth: HashMap<String, serde_json::Value> =
        serde_json::from_slice(&fs::read(folder.join("ground-truth.json")).unwrap()).unwrap();
    let (mut precision, mut recall) = (0.0, 0.0);
    for (name, article) in &truth {
        let text = extract(&fs::read_to_string(folder.join(format!("{name}.html"))).unwrap()).text;
        let body = article["articleBody"].as_str().unwrap();
        precision += share_in(&text, body) / truth.len() as f64;
        recall += share_in(body, &text) / truth.len() as f64;
    }
    assert_eq!(truth.len(), 181);
    assert!(
        2.0 * precision * recall / (precision + recall) >= 0.95,
        "precision {precision}, recall {recall}"
    );
}

#[test]
#[ignore = "needs debian-handbook"]
fn the_handbook_s_languages_follow_the_text_and_not_the_folder() {
    let read =
        |folder: &Path, name: &str| extract(&fs::read_to_string(folder.join(name)).unwrap()).text;
    let mut found = HashSet::new();
    for name in [
        "preface.html",
        "sect.who-is-this-book-for.html",
        "sect.why-gnu-linux.html",
        "sect.apt-cache.html",
        "sect.backup.html",
    ] {
        let english = read(&Path::new(HANDBOOK).join("en-US"), name);
        assert!(!english.contains("Download the ebook"));
        for folder in fs::read_dir(HANDBOOK).unwrap().map(|entry| entry.unwrap().path()) {
            let label = folder.file_name().unwrap().to_str().unwrap();
            let text = read(&folder, name);
            let language = adab_extract::language(&text, Some(label)).unwrap();
            let expected = match share_in(&text, &english) {
                ..0.2 => [&label[..2]; 2],
                0.9.. => ["en"; 2],
                _ => [&label[..2], "en"],
            };
            assert!(expected.contains(&language), "{label}/{name} is not {language}");
            found.insert(language);
        }
    }
    assert!(found.len() >= 20 && found.contains("ar") && found.contains("fa"), "{found:?}");
}
