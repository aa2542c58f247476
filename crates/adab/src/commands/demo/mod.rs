//! `adab demo`: the real crawler on five small sites, with no network, and then a release and its proof.

mod sites;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use adab_crawl::{Crawl, Kind, Line, Options, Resolve};
use adab_dataset::{Release, verify_release};
use adab_folder::{Folder, Output};
use adab_report::{Table, printable, readable_url};
use adab_signing::{KeyDirectory, SigningKey};
use adab_testweb::Web;
use anyhow::anyhow;
use url::Url;

use super::{release, verify};
use crate::arguments::Reporting;
use crate::exit::{Done, Ending, Failure, crawl_failure, dataset_failure};
use crate::runtime::run_watched;
use crate::summary;

#[derive(clap::Args)]
pub struct Args {
    /// A new folder for the demo's output; one among the temporary files by default
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Ending {
        let folder = match self.out {
            Some(folder) if Folder::at(&folder).exists() => {
                return Err(Failure::Input(anyhow!(
                    "{} already holds a crawl; the demo needs a new folder",
                    folder.display()
                )));
            }
            Some(folder) => folder,
            None => tempfile::Builder::new().prefix("adab-demo-").tempdir()?.keep(),
        };
        let sites = sites::start(&Web::new());
        let mut options = Options::new("https://operator.example/crawler");
        // The key stays out of the output, and among the temporary files, where a later release finds it.
        let key_file =
            tempfile::Builder::new().prefix("adab-demo-key-").tempdir()?.keep().join("key.pem");
        let keys = KeyDirectory::of([SigningKey::create(&key_file)?.public_key()]);
        options.signing.signing_key = Some(key_file);
        options.signing.key_directory = Some("https://operator.example".into());
        let signed = Release { signing: options.signing.clone(), ..Release::default() };
        for site in &sites {
            let address = site.address().ip();
            options.bulk_host.push(site.host().to_owned());
            options.network.resolve.push(Resolve { host: site.host().to_owned(), address });
            options.network.allow_network = vec![address.into()];
        }
        let crawl = sites
            .iter()
            .try_fold(Crawl::new(options, &folder), |crawl, site| crawl.seed(site.url("/")))
            .map_err(crawl_failure)?;

        let mut out = io::stdout().lock();
        writeln!(
            out,
            "Crawling five small sites on this machine for a training dataset, one signed request a second to each.\n"
        )?;
        let started = Instant::now();
        let summary = run_watched(&crawl.monitor(), Reporting::default(), crawl.run())?;
        writeln!(out, "{}", decisions(&folder)?)?;
        summary::write(&mut out, &summary, &folder, started.elapsed())?;

        writeln!(out, "\nReleasing the crawl as a signed dataset.\n")?;
        let (output, release) = (Output::open([&folder])?, folder.join("release"));
        let manifest = signed.write(&output, &release).map_err(dataset_failure)?;
        release::write_summary(&mut out, &manifest, &release)?;

        let key_directory = folder.join("key-directory.json");
        std::fs::write(&key_directory, keys.to_json())?;
        writeln!(out, "\nVerifying the release by itself, as whoever downloads it can.\n")?;
        let check = verify_release(&release, Some(&keys)).map_err(dataset_failure)?;
        let check = check.ok_or_else(|| anyhow!("the release has gone"))?;
        verify::write_release_check(&mut out, &check)?;

        writeln!(
            out,
            "\nVerifying the crawl from its own evidence, with the public key in {}.\n",
            key_directory.display()
        )?;
        let verification = adab_verify::verify_against(&output, &[], Some(&keys))?;
        verify::write_verification(&mut out, &verification)?;
        Ok(Done::found_if(!verification.ok || !check.ok))
    }
}

fn decisions(folder: &Path) -> Result<Table, Failure> {
    let mut lines: Vec<Line> = Folder::at(folder).log()?.collect::<Result<_, _>>()?;
    lines.retain(|line| line.kind == Kind::Page);
    lines.sort_by(|a, b| a.host.cmp(&b.host));
    let mut table = Table::new(["Decision", "Rule", "Page"]);
    for line in lines {
        let url = Url::parse(&line.url)?;
        let page =
            format!("{}{}", url::quirks::domain_to_unicode(&line.host), readable_url(url.path()));
        table.row([
            line.decision.to_string(),
            line.rule.to_string(),
            printable(&page).into_owned(),
        ]);
    }
    Ok(table)
}
