//! The options that a folder remembers, so that a resume which forgets one takes no more than before.

use std::path::{Path, PathBuf};

use adab_folder::{Bounds, Folder, NamedList, Remembered, Settings};
use adab_policy::{AI_CRAWLERS, sha256_hex};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{NetworkOptions, Options};
use crate::Error;

/// The lists that a later run adds to, where others are replaced.
const ADDING: [&str; 3] = ["exclude", "blocklist", "typed_addresses"];

#[derive(Default, Serialize, Deserialize)]
struct Both<T> {
    #[serde(flatten)]
    options: Options,
    #[serde(flatten)]
    own: T,
}

impl Options {
    /// These options, with those that they leave out taken from the last run in a folder. The notice says which.
    ///
    /// An option that has its default counts as left out, unless [`Options::overrides`] names it.
    pub fn recall(self, folder: &Path) -> Result<(Self, Option<String>), Error> {
        #[derive(Default, Serialize, Deserialize)]
        struct NoMore {}
        self.recall_with(&mut NoMore {}, folder)
    }

    /// As [`Options::recall`], and also fills in a command's own options, whose fields have their names.
    pub fn recall_with<T: Serialize + DeserializeOwned + Default>(
        self,
        of_command: &mut T,
        folder: &Path,
    ) -> Result<(Self, Option<String>), Error> {
        let last = Folder::at(folder).settings()?.pop();
        let earlier = match last.as_ref().map(|last| (&last.options, last)) {
            Some((Some(options), _)) => options.clone(),
            Some((None, last)) => Remembered::of(&Self::of_policy(last)).map_err(Error::input)?,
            None => Remembered::default(),
        };
        let given = Both { options: self.clone(), own: std::mem::take(of_command) };
        let (Both { mut options, own }, mut recalled) =
            earlier.recall(&given, &self.overrides, &ADDING).map_err(Error::input)?;
        options.of_command = Remembered::of(&own).map_err(Error::input)?;
        *of_command = own;
        options.signing.unsigned = self.signing.unsigned;
        let mut blocklist = Vec::new();
        if !self.overrides.resets("blocklist") {
            let lists = last.and_then(|last| last.bounds).map(|bounds| bounds.blocklists);
            blocklist = self.lists_left_out(&lists.unwrap_or_default())?;
        }
        blocklist.iter().for_each(|path| recalled.push("blocklist", name_of(path)));
        blocklist.extend(self.blocklist);
        recalled.remove("typed_addresses");
        let notice = (!recalled.is_empty())
            .then(|| format!("remembered from the last run: {recalled} (--reset NAME drops one)"));
        let Self { overrides, refresh, browser, worker, frontier, spool, clock, .. } = self;
        let options = Self {
            overrides,
            blocklist,
            refresh,
            browser,
            worker,
            frontier,
            spool,
            clock,
            ..options
        };
        Ok((options, notice))
    }

    /// What a later run recalls. Paths are absolute, since that run may start in another folder.
    pub(crate) fn remembered(&self, last: Option<&Settings>) -> Result<Remembered, Error> {
        let mut options = self.clone();
        options.network.ca_file =
            options.network.ca_file.iter().map(|path| absolute(path)).collect();
        options.signing.signing_key = options.signing.signing_key.as_deref().map(absolute);
        let mut remembered = Remembered::of(&options).map_err(Error::input)?;
        remembered.extend(options.of_command);
        Ok(remembered.without_passing(&self.overrides, last.and_then(|last| last.options.as_ref())))
    }

    /// The options that bound what is taken, as the settings record them.
    pub(crate) fn bounds(&self) -> Bounds {
        let named = |path: &PathBuf| NamedList { name: name_of(path), sha256: hash_of(path) };
        Bounds {
            scope: self.scope,
            depth: self.depth,
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            blocklists: self.blocklist.iter().map(named).collect(),
        }
    }

    /// The last run's block lists that are not given again, under the same name or with the same content.
    fn lists_left_out(&self, earlier: &[NamedList]) -> Result<Vec<PathBuf>, Error> {
        let given = self.bounds().blocklists;
        let is_given = |list: &&NamedList| given.iter().any(|it| it.is_same_as(list));
        let still_there = |list: &NamedList| match PathBuf::from(&list.name) {
            path if list.sha256.is_some() && path.is_file() => Ok(path),
            _ => Err(Error::Input(format!(
                "the last run used the block list {}, which cannot be read again; give it with --blocklist, or drop it with --reset blocklist",
                list.name
            ))),
        };
        earlier.iter().filter(|list| !is_given(list)).map(still_there).collect()
    }

    /// The options that a policy shows, for a folder of a release that stored only that.
    fn of_policy(settings: &Settings) -> Self {
        let (policy, identity) = (&settings.policy, &settings.policy.identity);
        let contact = identity.contact().unwrap_or_default();
        let usual_agent = format!("{}/{} (+{contact})", identity.token(), settings.version);
        Self {
            token: identity.token().to_owned(),
            user_agent: (identity.user_agent() != usual_agent)
                .then(|| identity.user_agent().to_owned()),
            fallback_token: policy.fallback_tokens.clone(),
            purpose: policy.purpose,
            ai_crawler: if policy.ai_crawlers == AI_CRAWLERS {
                Vec::new()
            } else {
                policy.ai_crawlers.clone()
            },
            delay: policy.pace.delay.map(|delay| delay.as_secs_f64()),
            bulk_host: policy.pace.bulk_hosts.iter().cloned().collect(),
            own_host: policy.pace.own_hosts.iter().cloned().collect(),
            network: NetworkOptions {
                allow_network: policy.allowed_networks.clone(),
                ..NetworkOptions::default()
            },
            limits: policy.limits.clone(),
            ..Self::new(contact)
        }
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn name_of(path: &Path) -> String {
    absolute(path).to_string_lossy().into_owned()
}

/// A pipe has none, since reading it here would leave nothing for the crawl.
fn hash_of(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| std::fs::read(path))?;
    Some(sha256_hex(&file.ok()?))
}
