//! Shows how a file is read: `table urls|lines|rows|count FILE`, or `table halve FILE OUTPUT`.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let mut out = io::stdout().lock();
    match *arguments {
        ["urls", file] => {
            for cell in adab_table::read_urls(Path::new(file), None)? {
                writeln!(out, "{}", cell?.text)?;
            }
        }
        ["lines", file] => {
            for cell in adab_table::read_lines(Path::new(file))? {
                writeln!(out, "{}", cell?.text)?;
            }
        }
        ["rows", file] => {
            for row in adab_table::read_rows(Path::new(file))? {
                let row = row?;
                writeln!(out, "{}", serde_json::json!([row.url, row.id, row.fields]))?;
            }
        }
        ["count", file] => {
            writeln!(out, "{}", adab_table::read_urls(Path::new(file), None)?.flatten().count())?
        }
        ["halve", file, output] => {
            let mut keep = false;
            let every_other = || {
                keep = !keep;
                keep
            };
            writeln!(
                out,
                "{:?}",
                adab_table::filter_rows(Path::new(file), Path::new(output), None, every_other)?
            )?;
        }
        _ => {
            return Err(
                "usage: table urls|lines|rows|count FILE, or table halve FILE OUTPUT".into()
            );
        }
    }
    Ok(())
}
