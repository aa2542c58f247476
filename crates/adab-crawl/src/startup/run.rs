//! Whose crawl a store holds, and which run it is in.

use std::path::Path;

use adab_folder::{Bounds, NamedList, Settings};
use adab_policy::{Policy, Purpose};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::options::key_of;
use crate::store::{Change, RecordKey, Requeue, Store};
use crate::{Error, Monitor, Options};

const BLOCKLIST: &str = "--blocklist";
const SCOPE: &str = "depth, scope or rendering";

/// What the store knows of the crawl as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    token: String,
    purpose: Purpose,
    pub(super) number: u32,
    /// See [`Settings::fleet_id`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) fleet_id: Option<String>,
    /// Whether it was begun by `--refresh` and has not ended, so that the same command resumes it.
    pub(crate) refreshing: bool,
    /// Whether its URLs have been queued again.
    queued: bool,
    #[serde(rename = "reach")]
    scope_key: i64,
    /// A key of the options that URLs are set aside by.
    bounds: i64,
    /// What all workers of a fleet must agree on, for a site to see one crawler: each option's name and a key of it.
    agreed: Vec<(String, i64)>,
    /// In a fleet, the latest worker's exclusions and block lists, which another's folder may not remember.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    exclusions: Option<Bounds>,
}

impl Run {
    /// A run that was worked out from a folder's settings has none, and takes those of the next start.
    fn knows_options(&self) -> bool {
        !self.agreed.is_empty()
    }

    fn first(options: &Options, policy: &Policy) -> Self {
        let scope_key = options.scope_key();
        let blocklists: Vec<_> =
            options.bounds().blocklists.into_iter().map(|list| list.sha256).collect();
        let agreed = [
            ("--delay", key_of(&policy.pace.delay)),
            (
                "--bulk-host or --own-host",
                key_of(&(&policy.pace.bulk_hosts, &policy.pace.own_hosts)),
            ),
            (
                "--contact or --user-agent",
                key_of(&(policy.identity.contact(), &options.user_agent)),
            ),
            (
                "--fallback-token or --ai-crawler",
                key_of(&(&policy.fallback_tokens, &policy.ai_crawlers)),
            ),
            (BLOCKLIST, key_of(&blocklists)),
            (SCOPE, scope_key),
        ];
        Self {
            token: options.token.clone(),
            purpose: options.purpose,
            number: 1,
            fleet_id: options.frontier.as_ref().map(|_| format!("{:016x}", fastrand::u64(..))),
            refreshing: false,
            queued: true,
            scope_key,
            bounds: key_of(&(
                scope_key,
                options.network.key(),
                &options.limits,
                blocklists,
                options.exhaustive,
            )),
            exclusions: options.frontier.as_ref().map(|_| options.bounds()),
            agreed: agreed.map(|(name, key)| (name.to_owned(), key)).into(),
        }
    }
}

/// Moves a state that is new, or older than the folder's last start, on to the run of that start.
pub(super) fn catch_up(store: &mut dyn Store, last: &Settings) -> Result<(), Error> {
    let stored =
        store.record(&RecordKey::run())?.map(|record| record.value::<Run>()).transpose()?;
    if stored.is_some_and(|stored| stored.number >= last.run) {
        return Ok(());
    }
    let run = Run {
        token: last.policy.identity.token().to_owned(),
        purpose: last.policy.purpose,
        number: last.run,
        fleet_id: last.fleet_id.clone(),
        refreshing: false,
        queued: false,
        scope_key: 0,
        bounds: 0,
        agreed: Vec::new(),
        exclusions: None,
    };
    store.commit(&[Change::recording(RecordKey::run(), &run)], 0)
}

/// Refuses to widen a crawl from a folder that does not remember its options: a new worker's, or one of release 0.1.
/// The state has only a key of each, which tells that the crawl had some where this process has none.
pub(super) fn refuse_forgotten_bounds(
    store: &mut dyn Store,
    options: &Options,
    policy: &Policy,
) -> Result<(), Error> {
    let Some(earlier) = store.record(&RecordKey::run())? else { return Ok(()) };
    let (earlier, own) = (earlier.value::<Run>()?, Run::first(options, policy));
    let defaults = Run::first(&Options::default(), policy);
    let mut bounds =
        own.agreed.iter().filter(|(name, _)| [BLOCKLIST, SCOPE].contains(&name.as_str()));
    let was_other =
        |(name, key): &(String, i64)| earlier.agreed.iter().any(|it| it.0 == *name && it.1 != *key);
    match bounds.find(|bound| defaults.agreed.contains(bound) && was_other(bound)) {
        Some((option, _)) if options.overrides.reset.is_empty() => Err(Error::Input(format!(
            "this crawl's {option} was set by options that this folder does not remember; give them again, or drop them with --reset NAME"
        ))),
        _ => Ok(()),
    }
}

/// Refuses a worker that lacks an exclusion or a block list that another worker has added.
fn refuse_dropped_exclusions(
    earlier: &Bounds,
    own: &Bounds,
    options: &Options,
) -> Result<(), Error> {
    let has_list = |list: &&NamedList| own.blocklists.iter().any(|own| own.is_same_as(list));
    let pattern = earlier.exclude.iter().find(|pattern| !own.exclude.contains(pattern));
    let list = earlier.blocklists.iter().find(|list| !has_list(list)).map(|list| &list.name);
    for (option, lacking) in [("exclude", pattern), ("blocklist", list)] {
        if let Some(value) = lacking
            && !options.overrides.resets(option)
        {
            return Err(Error::Input(format!(
                "this crawl has --{option} {value}, which this worker lacks; give it, or drop it with --reset {option}"
            )));
        }
    }
    Ok(())
}

/// Returns the run, and whether it was under way already.
pub(super) fn enter(
    store: &mut dyn Store,
    options: &Options,
    policy: &Policy,
    monitor: &Monitor,
    out: &Path,
) -> Result<(Run, bool), Error> {
    let mut run = Run::first(options, policy);
    let mut resumed = false;
    if let Some(earlier) =
        store.record(&RecordKey::run())?.map(|record| record.value::<Run>()).transpose()?
    {
        let is_same_crawler =
            earlier.token.eq_ignore_ascii_case(&run.token) && earlier.purpose == run.purpose;
        if !is_same_crawler && !shares_folder(options) {
            let place = if options.frontier.is_some() {
                "the frontier".to_owned()
            } else {
                out.display().to_string()
            };
            let (token, purpose) = (earlier.token, earlier.purpose);
            return Err(Error::Input(format!(
                "{place} holds a crawl with --token {token} --purpose {purpose}; use those, or crawl elsewhere"
            )));
        }
        resumed = !options.refresh || earlier.refreshing;
        if options.frontier.is_some() {
            // The pace holds for the whole run. The rest can be changed while no other worker is at it.
            let has_others = store.has_other_workers()?;
            let mut binding = run.agreed.iter().take(if has_others { usize::MAX } else { 1 });
            if let Some((option, _)) = binding.find(|setting| {
                resumed && earlier.knows_options() && !earlier.agreed.contains(setting)
            }) {
                return Err(Error::Input(format!(
                    "this worker's {option} differs from the crawl's; all workers of a run need the same, and --refresh begins a new run"
                )));
            }
            if !resumed && has_others {
                return Err(Error::input(
                    "other workers are still in the last run; end them before --refresh begins a new one",
                ));
            }
        }
        if let (Some(earlier), Some(own)) = (&earlier.exclusions, &run.exclusions) {
            refuse_dropped_exclusions(earlier, own, options)?;
        }
        (run.number, run.refreshing, run.queued) = if resumed {
            (earlier.number, earlier.refreshing, earlier.queued)
        } else {
            (earlier.number + 1, true, false)
        };
        if earlier.fleet_id.is_some() {
            run.fleet_id.clone_from(&earlier.fleet_id);
        }
        if resumed && earlier.knows_options() && earlier.scope_key != run.scope_key {
            monitor.notify("the depth or scope has changed; add --refresh to follow the links of pages that are already fetched");
        }
        store.requeue(Requeue::Due(if earlier.bounds == run.bounds {
            options.clock.now()
        } else {
            Timestamp::MAX
        }))?;
    }
    store.commit(&[Change::recording(RecordKey::run(), &run)], 0)?;
    if !run.queued {
        store.requeue(Requeue::Everything)?;
        store.commit(
            &[Change::recording(RecordKey::run(), &Run { queued: true, ..run.clone() })],
            0,
        )?;
    }
    Ok((run, resumed))
}

/// Whether the folder is one that clients take turns with, so that a purpose holds for one start alone.
pub(super) fn shares_folder(options: &Options) -> bool {
    options.overrides.passing.iter().any(|name| name == "purpose")
}
