//! Times the libraries' entry points on a small input, a usual one and one ten times the usual size.
//!
//! ```sh
//! cargo bench -p adab --bench library [-- NAME]
//! ```
//!
//! Each measurement is a process of its own, so that its CPU time and memory hold neither the site that this
//! process serves nor an earlier measurement. Both are read from Linux's `/proc`.

mod cases;
mod inputs;

use std::process::{Command, Stdio};
use std::{env, fs};

use adab_report::thousands;
use adab_testweb::{Reply, Web};
use anyhow::{Context, Result, ensure};

use cases::{CASES, Case};

/// The kernel counts CPU time in hundredths of a second, so work is repeated until it has taken this many.
const LEAST_TICKS: u64 = 30;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).filter(|it| it != "--bench").collect();
    match &arguments[..] {
        [case, size, site] => measure(&CASES[case.parse::<usize>()?], size.parse()?, site),
        only => print_table(only.first().map_or("", String::as_str)),
    }
}

fn print_table(only: &str) -> Result<()> {
    let site = Web::new().site("127.0.0.1");
    let page = inputs::page(30);
    site.robots(inputs::robots(100)).on("/.well-known/tdmrep.json", Reply::status(404));
    site.handle("*", move |seen| Reply::html(format!("{page}<p>{}", seen.path)));

    println!("| Entry point | Input | Small, ms | Usual | Ten times | Growth | Peak MB |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for (number, case) in CASES.iter().enumerate().filter(|(_, case)| case.name.contains(only)) {
        let [small, usual, large] = case.sizes.map(|size| in_child(number, size, &site.url("")));
        let ((small, _), (usual, _), (large, megabytes)) = (small?, usual?, large?);
        let sizes = case.sizes.map(|size| thousands(size as u64)).join(" / ");
        let times = [small, usual, large].map(two_digits).join(" | ");
        let Case { name, unit, .. } = case;
        println!(
            "| `{name}` | {sizes} {unit} | {times} | {:.1}x | {megabytes:.0} |",
            large / usual
        );
    }
    Ok(())
}

/// With two significant digits at least.
fn two_digits(value: f64) -> String {
    match 1.0 - value.log10().floor() {
        places @ 1.0.. => format!("{value:.*}", places as usize),
        _ => thousands(value.round() as u64),
    }
}

/// The milliseconds of CPU and the peak megabytes of one case at one size.
fn in_child(case: usize, size: usize, site: &str) -> Result<(f64, f64)> {
    let child = Command::new(env::current_exe()?)
        .args([&case.to_string(), &size.to_string(), site])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(child.status.success(), "{} failed at the size {size}", CASES[case].name);
    Ok(serde_json::from_slice(&child.stdout)?)
}

fn measure(case: &Case, size: usize, site: &str) -> Result<()> {
    let work = (case.prepare)(size, site)?;
    let (began, mut rounds) = (cpu_ticks()?, 0_u32);
    while cpu_ticks()? - began < LEAST_TICKS {
        // Doubling keeps the reading of the clock out of the figure.
        for _ in 0..rounds.max(1) {
            ensure!(work()?, "the work was not done");
            rounds += 1;
        }
    }
    let milliseconds = (cpu_ticks()? - began) as f64 * 10.0 / f64::from(rounds);
    println!("[{milliseconds}, {}]", peak_kilobytes()? / 1000.0);
    Ok(())
}

/// User and system time of all threads, ended ones too.
fn cpu_ticks() -> Result<u64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, after_name) = stat.rsplit_once(") ").context("no name in /proc/self/stat")?;
    after_name.split(' ').skip(11).take(2).map(|ticks| Ok(ticks.parse::<u64>()?)).sum()
}

fn peak_kilobytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let mut words = status.split_whitespace().skip_while(|&word| word != "VmHWM:");
    Ok(words.nth(1).context("no peak in /proc/self/status")?.parse()?)
}
