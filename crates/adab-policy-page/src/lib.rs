//! A crawler's public policy: `crawler.json`, its schema, a page in English and in Arabic, a feed of its changes,
//! and its key directory.

mod arabic;
mod changelog;
mod changes;
mod feed;
mod keys;
mod opt_outs;
mod page;
mod terms;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use adab_crawl::Options;
use adab_signing::KeyDirectory;
use encoding_rs_io::DecodeReaderBytes;
use ipnet::IpNet;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use self::changes::Version;
use self::terms::Terms;

/// The version of the form of `crawler.json`.
const FORMAT: u32 = 1;
const JSON: &str = "crawler.json";
const SCHEMA: &str = "crawler.schema.json";
const ENGLISH: &str = "index.html";
const ARABIC: &str = "index.ar.html";
const FEED: &str = "changes.atom";

/// What only the operator can say. None of it changes how the crawler behaves.
#[derive(Clone, Debug, Default)]
pub struct Operator {
    /// Who runs the crawler.
    pub name: Option<String>,
    /// The addresses that its requests come from.
    pub address_ranges: Vec<IpNet>,
    /// The domain that their reverse DNS names end in.
    pub reverse_dns: Option<String>,
    /// Their own description of the crawl.
    pub about: Option<String>,
    /// The same in Arabic.
    pub about_ar: Option<String>,
    /// The repository of the crawler's code.
    pub source_url: Option<Url>,
    /// The table of promises and tests, if it is not where GitHub would show it in that repository.
    pub trace_url: Option<Url>,
    /// The licence of the policy's text. By default, adab's own.
    pub license: Option<String>,
    /// The ids of earlier keys that leave the key directory.
    pub retired_keys: Vec<String>,
}

/// Why a policy cannot be published. What was published before stays whole.
#[derive(Debug, thiserror::Error)]
pub enum PolicyPageError {
    /// No crawl would accept the options.
    #[error(transparent)]
    Options(#[from] adab_crawl::Error),
    /// The key, or the key directory that is there, cannot be used.
    #[error(transparent)]
    Keys(#[from] adab_signing::Error),
    /// The policy that is there cannot be continued.
    #[error("{} cannot be continued: {cause}; restore it, or remove it to begin again at version 1", path.display())]
    Earlier {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file that the policy would replace is someone else's.
    #[error("{} is not a policy page, and would be replaced; give a folder of its own with --out", .0.display())]
    Foreign(PathBuf),
    /// The policy that is there names keys, and none is given.
    #[error(
        "the policy there names signing keys; give --signing-key and --key-directory, or --unsigned to drop them"
    )]
    ForgottenKey,
    /// The system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

/// A crawler's policy, as its settings enforce it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(title = "crawler.json")]
pub struct PolicyPage {
    #[serde(rename = "$schema")]
    schema: &'static str,
    /// The version of this file's form.
    format: u32,
    /// The policy's version, which rises with each change.
    version: u32,
    #[serde(flatten)]
    terms: Terms,
    /// Every version, the latest first.
    changelog: Vec<Version>,
}

/// What is needed of a policy that was published before.
#[derive(Deserialize)]
struct Earlier {
    #[serde(rename = "$schema", default)]
    _schema: serde::de::IgnoredAny,
    format: u32,
    version: u32,
    changelog: Vec<Version>,
    #[serde(flatten)]
    terms: Value,
}

/// What [`publish`] did.
#[derive(Clone, Debug, Serialize)]
pub struct Published {
    /// The policy's version.
    pub version: u32,
    /// Whether that version is new.
    pub is_new: bool,
    /// The settings that differ from the version before, where it is new.
    pub changed: Vec<String>,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// The day on which the signed headers of the key directory expire, if there is one.
    pub key_headers_expire: Option<Date>,
}

impl PolicyPage {
    /// The first version of the policy for these options.
    pub fn new(
        options: &Options,
        operator: &Operator,
        today: Date,
    ) -> Result<Self, adab_crawl::Error> {
        Ok(Self {
            schema: SCHEMA,
            format: FORMAT,
            version: 1,
            terms: Terms::of(options, &options.policy()?, operator),
            changelog: vec![Version { version: 1, date: today, changes: Vec::new() }],
        })
    }

    /// Takes up an earlier policy's changelog, and returns whether the terms have changed since.
    fn continue_from(&mut self, earlier: Earlier) -> bool {
        let terms = serde_json::to_value(&self.terms).expect("terms have only string keys");
        let changes = changes::between(&earlier.terms, &terms);
        let is_new = !changes.is_empty();
        self.version = earlier.version.saturating_add(u32::from(is_new));
        let first = self.changelog.pop().filter(|_| is_new);
        let latest = first.map(|first| Version { version: self.version, changes, ..first });
        self.changelog = latest.into_iter().chain(earlier.changelog).collect();
        is_new
    }

    /// The text of `crawler.json`.
    pub fn to_json(&self) -> String {
        pretty(self)
    }

    /// The JSON Schema of `crawler.json`.
    pub fn schema() -> String {
        pretty(&schemars::schema_for!(Self))
    }
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a policy has only string keys") + "\n"
}

/// Writes the policy for these options into a folder. It is a new version if it differs from the one there.
pub fn publish(
    options: &Options,
    operator: &Operator,
    today: Date,
    out: &Path,
) -> Result<Published, PolicyPageError> {
    let mut policy = PolicyPage::new(options, operator, today)?;
    let mut texts = Vec::new();
    let mut key_headers_expire = None;
    if let Some(signer) = options.signing.signer()? {
        let directory = keys::directory(out, &signer, &operator.retired_keys)?;
        let origin = &signer.identity().directory;
        policy.terms.key_directory = Some(format!("{origin}/{}", KeyDirectory::PATH));
        policy.terms.key_ids = directory.keys().iter().map(|key| key.id()).collect();
        let (nginx, last_day) = keys::nginx_lines(&directory, &signer, today);
        texts.extend([(KeyDirectory::PATH, directory.to_json()), (keys::NGINX, nginx)]);
        key_headers_expire = Some(last_day);
    }
    let earlier = read_earlier(&out.join(JSON))?;
    let had_keys =
        earlier.as_ref().is_some_and(|earlier| earlier.terms["key_directory"].is_string());
    if had_keys && policy.terms.key_directory.is_none() && !options.signing.unsigned {
        return Err(PolicyPageError::ForgottenKey);
    }
    let is_new = earlier.is_none_or(|earlier| policy.continue_from(earlier));
    // crawler.json comes last: until it is there, the same command issues the same version again.
    texts.extend([
        (ENGLISH, policy.to_english()),
        (ARABIC, policy.to_arabic()),
        (FEED, policy.to_feed()),
        (SCHEMA, PolicyPage::schema()),
        (JSON, policy.to_json()),
    ]);
    if let Some(path) =
        [ENGLISH, ARABIC, FEED].map(|name| out.join(name)).into_iter().find(|path| is_foreign(path))
    {
        return Err(PolicyPageError::Foreign(path));
    }
    let mut files = Vec::new();
    for (name, text) in texts {
        let path = out.join(name);
        let folder = path.parent().unwrap_or(out);
        fs::create_dir_all(folder).map_err(failure_at(folder))?;
        adab_io::replace_file(&path, |file| file.write_all(text.as_bytes()))
            .map_err(failure_at(&path))?;
        files.push(path);
    }
    let changes = policy.changelog.iter().take(usize::from(is_new)).flat_map(|it| &it.changes);
    let changed = changes.map(|change| change.setting.clone()).collect();
    Ok(Published { version: policy.version, is_new, changed, files, key_headers_expire })
}

/// Whether a file is there that no policy wrote. The pages and the feed all link to the Arabic page.
fn is_foreign(path: &Path) -> bool {
    let is_own = |text: Vec<u8>| String::from_utf8_lossy(&text).contains(ARABIC);
    path.exists() && !fs::read(path).is_ok_and(is_own)
}

fn read_earlier(path: &Path) -> Result<Option<Earlier>, PolicyPageError> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file.map_err(failure_at(path))?,
    };
    let unusable = |cause: String| PolicyPageError::Earlier { path: path.to_owned(), cause };
    let text = io::read_to_string(DecodeReaderBytes::new(file))
        .map_err(|error| unusable(error.to_string()))?;
    let earlier: Earlier =
        serde_json::from_str(&text).map_err(|error| unusable(error.to_string()))?;
    adab_io::check_format("it", earlier.format, FORMAT)
        .map_err(|error| unusable(error.to_string()))?;
    Ok(Some(earlier))
}

fn failure_at(path: &Path) -> impl Fn(io::Error) -> PolicyPageError {
    move |cause| PolicyPageError::Io { path: path.to_owned(), cause }
}
