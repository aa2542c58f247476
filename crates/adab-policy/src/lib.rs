//! The pure decisions behind adab's promises to site owners.
//!
//! Nothing here reads a clock, a file or a socket. Each function takes what was seen and returns its
//! verdict with the evidence, so a crawl, its replay and an audit all run the same code. Comments cite the
//! numbered statements of `docs/policy.md`.
//!
//! ```
//! use adab_policy::{Decision, Identity, Policy, Purpose, RobotsFile, Rule, judge, parse_url};
//!
//! let policy = Policy::new(Identity::new("adab", "team@example.org", None)?);
//! let robots = RobotsFile::read(b"User-agent: *\nContent-Signal: ai-train=no\n", &policy);
//! let url = parse_url("example.org/news")?;
//!
//! let verdicts = judge(&robots.signals(&url), &url, &policy, jiff::Timestamp::now());
//! assert_eq!(verdicts.get(Purpose::Train).rule, Rule::ContentSignalAiTrain);
//! assert_eq!(verdicts.get(Purpose::Search).decision, Decision::Fetch);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod admit;
mod audit;
mod blocklist;
mod document;
mod freshness;
mod identity;
mod judge;
mod limits;
mod login;
mod pace;
mod patterns;
mod policy;
mod redirect;
pub mod redundancy;
mod robots_file;
mod roots;
mod scope;
pub mod signals;
mod spelling;
mod stop;
mod unparsed;
mod urls;

pub use adab_signals::{Decision, Purpose, Rule, Signal, Source, Uses, Verdict, Verdicts};
pub use address::{address_opened_by, is_public};
pub use admit::{Admission, Candidate, Checks, Known, Need, Objection, Policies, admit};
pub use blocklist::{Blocklist, BlocklistError};
pub use document::{Answer, DOCUMENT_LIFE, Document, Kept, Step};
pub use freshness::Validators;
pub use identity::{Identity, IdentityError};
pub use judge::judge;
pub use limits::{Limit, Limits};
pub use login::{is_login_page, is_login_text, leads_to_login};
pub use pace::{BULK_DELAY, DEFAULT_DELAY, Pace, PaceSettings, WaitReason};
pub use patterns::UrlPatterns;
pub use policy::{AI_CRAWLERS, Policy};
pub use redirect::{MAX_REDIRECTS, Redirects, Trail, follow, redirect_target};
pub use robots_file::{Access, RobotsFile};
pub use roots::{Roots, domain_of, www_twin};
pub use scope::Scope;
pub use signals::tdm::TdmFile;
pub use spelling::{folders_of, page_key};
pub use stop::{AskedFor, BACK_OFF, LONGEST_WAIT, Reaction, Reply, Stop, react};
pub use unparsed::{AsUrl, Unparsed};
pub use urls::{
    UrlError, domains_of, duplicate_key, fingerprint, has_session_id, host_of, normalise,
    origin_of, parse_host, parse_url, record_id, sha256_hex,
};
