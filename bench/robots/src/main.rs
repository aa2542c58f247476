//! Prints a Markdown table of adab's robots.txt engine beside its peers, in thread CPU time.
//!
//! `cargo run --release [-- FOLDER]`, where the folder holds `robots-corpus.tar.xz` and `robots-suites.tar.xz`.

mod engines;
mod workload;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::{env, io};

use cpu_time::ThreadTime;
use engines::{ENGINES, Engine};
use malloc_info::info::{SystemType, TotalType};
use workload::Case;

/// Each timing is the best of this many passes, or of as many as fit in a second.
const PASSES: usize = 9;

fn seconds(mut pass: impl FnMut()) -> f64 {
    let (began, mut best) = (ThreadTime::now(), f64::MAX);
    for _ in 0..PASSES {
        let start = ThreadTime::now();
        pass();
        best = best.min(start.elapsed().as_secs_f64());
        if began.elapsed().as_secs() >= 1 {
            break;
        }
    }
    best
}

fn wrong_verdicts(engine: &Engine, cases: &[&Case]) -> f64 {
    let wrong = |case: &&Case| {
        let check = (engine.keep)(&case.bytes, &case.agent);
        case.paths.iter().filter(|(path, allowed)| check(path) != *allowed).count()
    };
    cases.iter().map(wrong).sum::<usize>() as f64
}

/// All files are held at once and visited in turn, as in a crawl of many hosts.
fn check(engine: &Engine, cases: &[&Case]) -> f64 {
    let checkers: Vec<_> =
        cases.iter().map(|case| (engine.keep)(&case.bytes, &case.agent)).collect();
    let pass = || {
        for (case, check) in cases.iter().zip(&checkers) {
            for (path, _) in &case.paths {
                black_box(check(black_box(path)));
            }
        }
    };
    pass();
    seconds(pass) / cases.iter().map(|case| case.paths.len()).sum::<usize>() as f64
}

fn parse_and_check(engine: &Engine, cases: &[&Case]) -> f64 {
    let pass = || {
        for case in cases {
            black_box((engine.once)(black_box(&case.bytes), &case.agent, &case.paths[0].0));
        }
    };
    seconds(pass) / cases.len() as f64
}

/// Heap bytes in use, allocator overhead included, once every file is held and has been checked.
fn bytes_held(engine: &Engine, cases: &[&Case]) -> f64 {
    let before = heap_in_use();
    let checkers: Vec<_> =
        cases.iter().map(|case| (engine.keep)(&case.bytes, &case.agent)).collect();
    for (case, check) in cases.iter().zip(&checkers) {
        for (path, _) in &case.paths {
            black_box(check(path));
        }
    }
    let borrowed: usize =
        cases.iter().filter(|_| engine.borrows_file).map(|case| case.bytes.len()).sum();
    (heap_in_use() - before + borrowed) as f64 / cases.len() as f64
}

/// Asking glibc, unlike counting in the allocator, slows no engine down.
fn heap_in_use() -> usize {
    let heap = malloc_info::malloc_info().expect("this benchmark needs glibc");
    let taken =
        heap.system.iter().find(|it| it.r#type == SystemType::Current).map_or(0, |it| it.size);
    heap.total.iter().fold(taken, |used, it| {
        if it.r#type == TotalType::Mmap { used + it.size } else { used - it.size }
    })
}

fn row(measure: &str, decimals: usize, of: impl Fn(&Engine) -> f64) {
    let figures: Vec<f64> = ENGINES.iter().map(of).collect();
    let best_peer = figures[1..].iter().copied().fold(f64::MAX, f64::min);
    let ratio =
        if figures[0] > 0.0 { format!("{:.1}x", best_peer / figures[0]) } else { String::new() };
    let cells: Vec<String> = figures.iter().map(|figure| format!("{figure:.decimals$}")).collect();
    println!("| {measure} | {} | {ratio} |", cells.join(" | "));
}

fn main() -> io::Result<()> {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let archives = env::args_os().nth(1).map_or_else(beside_checkout, PathBuf::from);
    let corpus = workload::corpus(&archives)?;
    let all: Vec<&Case> = corpus.iter().collect();
    let large: Vec<&Case> = corpus.iter().filter(|case| case.rules() > 1000).collect();
    let verdicts: usize = all.iter().map(|case| case.paths.len()).sum();
    println!(
        "{} pairs of file and agent, {} with over 1,000 rules; {verdicts} verdicts.\n",
        all.len(),
        large.len()
    );
    println!("| Measure | {} | Best peer ÷ adab |", ENGINES.map(|engine| engine.name).join(" | "));
    println!("|---|{}", "--:|".repeat(ENGINES.len() + 1));
    row("A check (ns)", 0, |engine| check(engine, &all) * 1e9);
    row("A check, over 1,000 rules (ns)", 0, |engine| check(engine, &large) * 1e9);
    row("Parse and check once (µs)", 2, |engine| parse_and_check(engine, &all) * 1e6);
    row("Wrong verdicts", 0, |engine| wrong_verdicts(engine, &all));
    row("Bytes held for a file", 0, |engine| bytes_held(engine, &all));
    for case in workload::slow_patterns(&archives)? {
        row(&format!("Slow patterns {}, parse and check (ms)", case.name), 1, |engine| {
            parse_and_check(engine, &[&case]) * 1e3
        });
    }
    Ok(())
}
