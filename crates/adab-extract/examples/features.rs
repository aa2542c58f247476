//! Serves `bench/text/train.py`. Each line of input is a JSON array: a command, a file, its URL and a model's file.
//!
//! `lines` prints a line of JSON with the fields of `training::Lines`, and then the features as bytes.
//! `plain` and `markdown` print a line of JSON with what is extracted.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};

use adab_extract::training::{self, Model};
use adab_extract::{Options, TextFormat, WantedLinks};

fn main() -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut models: HashMap<String, Model> = HashMap::new();
    for job in io::stdin().lines() {
        let [command, path, url, model_path]: [String; 4] = serde_json::from_str(&job?)?;
        let bytes = fs::read(path)?;
        let html = String::from_utf8_lossy(&bytes);
        if command == "lines" {
            let lines = training::lines(&html, &url);
            writeln!(
                out,
                "{}",
                serde_json::json!([lines.columns, lines.texts, lines.rows, lines.groupings])
            )?;
            out.write_all(&lines.values)?;
            continue;
        }
        if !models.contains_key(&model_path) {
            let model = Model::parse(&fs::read_to_string(&model_path)?)
                .ok_or(io::ErrorKind::InvalidData)?;
            models.insert(model_path.clone(), model);
        }
        let model = &models[&model_path];
        let format = if command == "markdown" { TextFormat::Markdown } else { TextFormat::Plain };
        let page = training::extract(
            &html,
            &url,
            &Options { format, links: WantedLinks::None, ..Options::default() },
            model,
        );
        let row = serde_json::json!({
            "title": page.title,
            "author": page.author,
            "published": page.published,
            "page_type": page.page_type.name(),
            "language": adab_extract::language(&page.text, page.declared_language.as_deref()),
            "license": page.license.as_ref().map(adab_extract::License::as_str),
            "text": page.text,
        });
        writeln!(out, "{row}")?;
    }
    out.flush()
}
