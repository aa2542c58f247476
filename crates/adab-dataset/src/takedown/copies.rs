//! Finds the other pages that hold the text of those that are taken down (U17).

use std::collections::BTreeSet;
use std::num::NonZero;

use adab_folder::{
    Archive, Fingerprints, Holder, Output, PageText, RefusedText, Sample, StoredBody, StoredPage,
    Takedowns, Target, Windows, page_key, site_of,
};
use adab_policy::{fingerprint, host_of};
use foldhash::{HashMap, HashSet};
use url::Url;

use crate::Error;

/// How many pages are in hand at once.
const BATCH: usize = 4096;

/// What else must go with some pages, and what stays.
#[derive(Default)]
pub(super) struct Copies {
    /// The pages' fingerprints, their aliases, and the records that hold their text.
    pub(super) targets: Vec<Target>,
    /// The same site's copies, listings and feeds, which are erased.
    pub(super) erased: BTreeSet<Url>,
    /// Its other pages that quote the text, and downloads that hold it.
    pub(super) quoting: BTreeSet<Url>,
    /// The pages of other sites that hold it.
    pub(super) elsewhere: BTreeSet<Url>,
}

/// What is looked for.
#[derive(Default)]
struct Wanted {
    texts: Vec<PageText>,
    by_site: HashMap<String, RefusedText>,
    all: RefusedText,
    /// The site of each hash of a page's bytes.
    hashes: HashMap<String, String>,
    /// The keys of the pages that they name as their canonical URLs.
    canonicals: HashSet<String>,
}

#[derive(Clone, Copy)]
enum Relation {
    /// The same page under another URL.
    Alias,
    Copy,
    Quote,
    Elsewhere,
}

fn site(url: &Url) -> &str {
    site_of(host_of(url))
}

impl Copies {
    /// Reads the whole archive once for the text of the pages that `sought` covers. `all` covers those too.
    pub(super) fn find(
        output: &Output,
        sought: &Takedowns,
        all: &Takedowns,
    ) -> Result<Self, Error> {
        let wanted = Wanted::gather(output, sought, all)?;
        let mut copies = Self::default();
        copies.targets.extend(wanted.new_texts(all));
        if wanted.all.is_empty() && wanted.hashes.is_empty() {
            return Ok(copies);
        }
        let mut places = HashSet::default();
        let mut batch = Vec::new();
        for entry in output.lines()? {
            let entry = entry?;
            let line = &entry.line;
            let place = (line.warc.clone(), line.rendered.clone(), line.file.clone());
            if !line.is_kept() || all.covers(&output.url_of(&entry)?) || !places.insert(place) {
                continue;
            }
            // Rendered pages may share a shell.
            let same_bytes = line.sha256.as_ref().filter(|_| line.rendered.is_none());
            batch.push((
                output.stored_page(&entry)?,
                same_bytes.and_then(|it| wanted.hashes.get(it)),
            ));
            if batch.len() == BATCH {
                copies.add(output, &wanted, all, &std::mem::take(&mut batch));
            }
        }
        copies.add(output, &wanted, all, &batch);
        Ok(copies)
    }

    fn add(
        &mut self,
        output: &Output,
        wanted: &Wanted,
        all: &Takedowns,
        batch: &[(StoredPage, Option<&String>)],
    ) {
        let relations = on_every_core(output, batch, |(page, same_bytes), archive| {
            // `verify` reports a record that cannot be read.
            let body = page.load(archive).ok().flatten()?;
            wanted.relation(&body, all).or_else(|| match same_bytes {
                Some(other) if *other == site(&page.url) => Some(Relation::Copy),
                Some(_) => Some(Relation::Elsewhere),
                None => None,
            })
        });
        for ((page, _), relation) in batch.iter().zip(relations) {
            let url = page.url.clone();
            match (relation, &page.warc) {
                (None, _) => {}
                (Some(Relation::Alias), _) => self.targets.push(Target::Page(url)),
                (Some(Relation::Copy), Some(_)) => {
                    let places = page.warc.iter().chain(&page.rendered);
                    self.targets.extend(places.cloned().map(Target::Record));
                    self.erased.insert(url);
                }
                (Some(Relation::Copy | Relation::Quote), _) => _ = self.quoting.insert(url),
                (Some(Relation::Elsewhere), _) => _ = self.elsewhere.insert(url),
            }
        }
    }
}

impl Wanted {
    fn gather(output: &Output, sought: &Takedowns, all: &Takedowns) -> Result<Self, Error> {
        let mut wanted = Self::default();
        wanted.texts.extend(all.texts().filter(|text| sought.covers(&text.url)).cloned());
        let mut pages = HashMap::default();
        for entry in output.lines()? {
            let entry = entry?;
            let line = &entry.line;
            if !line.is_kept() && line.fingerprints.is_none() {
                continue;
            }
            let url = output.url_of(&entry)?;
            if !sought.covers(&url) {
                continue;
            }
            if let Some(fingerprints) = &line.fingerprints {
                if !fingerprints.is_omitted() {
                    wanted.texts.push(PageText::new(url, fingerprints.clone()));
                }
            } else {
                wanted.hashes.extend(line.sha256.clone().map(|hash| (hash, site(&url).to_owned())));
                let version = (url, line.sha256.clone(), line.rendered.clone());
                pages.insert(version, output.stored_page(&entry)?);
            }
        }
        wanted.read(output, &Vec::from_iter(pages.into_values()));
        wanted.texts.sort_by(|a, b| a.url.cmp(&b.url));
        wanted.index(output, all)?;
        Ok(wanted)
    }

    fn read(&mut self, output: &Output, pages: &[StoredPage]) {
        let read = on_every_core(output, pages, |page, archive| {
            let body = page.load(archive).ok().flatten()?;
            let extract = body.source().read()?;
            Some((Fingerprints::of_page(&extract, &page.url)?, body.canonical(&extract)))
        });
        for (page, read) in pages.iter().zip(read) {
            let Some((fingerprints, canonical)) = read else { continue };
            self.canonicals.extend(canonical.as_ref().map(page_key));
            self.texts.push(PageText::new(page.url.clone(), fingerprints));
        }
    }

    /// Makes the texts ready to be looked for, without what their sites repeat on most pages.
    fn index(&mut self, output: &Output, all: &Takedowns) -> Result<(), Error> {
        let mut samples: HashMap<String, Sample> =
            self.texts.iter().map(|text| (site(&text.url).into(), Sample::default())).collect();
        let originals: HashSet<i64> =
            self.texts.iter().filter_map(|text| text.fingerprints.original()).collect();
        let mut staying = HashSet::default();
        for entry in output.latest()? {
            let entry = entry?;
            let url = output.url_of(&entry)?;
            if let Some(sample) = samples.get_mut(site(&url))
                && entry.line.is_kept()
                && !all.covers(&url)
            {
                sample.offer(output, &entry, &url)?;
                // A canonical URL that the text confirms goes too, so it is no page that stays.
                let key = page_key(&url);
                if originals.contains(&fingerprint(&key)) && !self.canonicals.contains(&key) {
                    staying.insert(fingerprint(&key));
                }
            }
        }
        self.texts
            .retain(|text| text.fingerprints.original().is_none_or(|it| !staying.contains(&it)));
        for PageText { url, fingerprints, .. } in &self.texts {
            self.by_site.entry(site(url).to_owned()).or_default().add(fingerprints, true);
        }
        let mut archive = output.archive();
        for (site, text) in &mut self.by_site {
            samples[site].spare_boilerplate(text, &mut archive);
            self.all.extend(text);
        }
        Ok(())
    }

    /// The texts that are not recorded yet, and that another page of their site may still come to show.
    fn new_texts(&self, all: &Takedowns) -> Vec<Target> {
        let recorded: HashSet<_> = all.texts().map(|it| (&it.url, &it.fingerprints)).collect();
        let is_needed = |text: &&PageText| {
            !recorded.contains(&(&text.url, &text.fingerprints))
                && !all.covers_site_of(host_of(&text.url))
        };
        let target = |text: &PageText| {
            let spared = self.by_site[site(&text.url)].spared_of(&text.fingerprints);
            Target::Text(Box::new(PageText { spared, ..text.clone() }))
        };
        self.texts.iter().filter(is_needed).map(target).collect()
    }

    fn relation(&self, body: &StoredBody<'_>, all: &Takedowns) -> Option<Relation> {
        let (url, source) = (body.url(), body.source());
        let windows = Windows::of_source(&source);
        let own = self.by_site.get(site(url));
        let is_alias = |page| {
            self.canonicals.contains(&page_key(url))
                || body.canonical(page).is_some_and(|canonical| all.covers(&canonical))
        };
        match &own.and_then(|text| text.holder(&source, url, &windows)) {
            Some(Holder::Copy(page)) if is_alias(page) => Some(Relation::Alias),
            Some(Holder::Copy(_) | Holder::Listing | Holder::File) => Some(Relation::Copy),
            Some(Holder::Quote) => Some(Relation::Quote),
            None => self.all.is_quoted_in(&windows).then_some(Relation::Elsewhere),
        }
    }
}

/// Maps the items in order, with a reader of the archive for each thread.
fn on_every_core<T: Sync, U: Send>(
    output: &Output,
    items: &[T],
    map: impl Fn(&T, &mut Archive) -> U + Sync,
) -> Vec<U> {
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
    let work = |chunk: &[T]| {
        let mut archive = output.archive();
        chunk.iter().map(|item| map(item, &mut archive)).collect::<Vec<U>>()
    };
    std::thread::scope(|scope| {
        let chunks = items.chunks(items.len().div_ceil(threads).max(1));
        let workers: Vec<_> = chunks.map(|chunk| scope.spawn(|| work(chunk))).collect();
        let done = workers.into_iter().map(|worker| worker.join());
        done.flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
