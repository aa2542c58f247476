//! `spider-peer SEEDS_FILE DEPTH`: crawls each seed's site into a WARC file in the current folder.

use std::sync::Arc;

use spider::tokio::{self, sync::Semaphore, task::JoinSet};
use spider::utils::warc::WarcConfig;
use spider::website::Website;

/// With every site at once it takes gigabytes, and is no faster.
const SITES_AT_ONCE: usize = 8;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let seeds = std::fs::read_to_string(arguments.next().ok_or("no file of seeds")?)?;
    let depth: usize = arguments.next().ok_or("no depth")?.parse()?;
    let (places, mut sites) = (Arc::new(Semaphore::new(SITES_AT_ONCE)), JoinSet::new());
    for (number, seed) in seeds.lines().enumerate() {
        let place = places.clone().acquire_owned().await?;
        let mut site = Website::new(seed);
        site.with_respect_robots_txt(true)
            .with_delay(0)
            .with_depth(depth)
            .with_user_agent(Some("spider"));
        site.with_danger_accept_invalid_certs(true);
        site.configuration
            .with_warc(WarcConfig { path: format!("{number}.warc"), ..WarcConfig::default() });
        sites.spawn(async move {
            site.crawl().await;
            if let Some(writer) = site.get_warc_writer() {
                writer.flush().await.expect("the WARC file can be written");
            }
            drop(place);
        });
    }
    sites.join_all().await;
    Ok(())
}
