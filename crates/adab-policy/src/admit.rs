//! The checks that a URL must pass, in the order in which their rules take precedence.
//!
//! A crawl, a recheck and `verify` all call [`admit`]. It reads nothing itself: where it lacks a fact it names it, and
//! the caller finds that out and asks again. So a document is fetched only if the decision depends on it.

use jiff::Timestamp;
use url::Url;

use crate::signals::{fit, next_document};
use crate::{
    AsUrl, Decision, Limit, Policy, RobotsFile, Rule, Signal, TdmFile, Verdicts, judge,
    leads_to_login,
};

/// A URL that someone wants, and what the way to it says.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// The URL.
    pub url: &'a dyn AsUrl,
    /// How far the checks go.
    pub checks: Checks,
    /// Whether it is a listed file or a registered feed (B1, B4).
    pub listed: bool,
    /// Whether a redirect led to it, which may not lead to a login page any more than a link may (S8).
    pub redirected: bool,
    /// The caller's own reason to skip it.
    pub objection: Option<&'a Objection>,
    /// Signals from elsewhere than its site's files: from the page that led to it, or from a response that is in hand.
    pub signals: &'a [Signal],
}

/// How far the checks go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checks {
    /// Only those on the host, for robots.txt itself (R7).
    Host,
    /// Also robots.txt, for what is not content, such as a sitemap or a script.
    Access,
    /// Also the usage signals, for content.
    Usage,
}

/// A caller's reason to skip a URL. Reasons that rank higher are still logged first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    /// The operator has ruled it out.
    Excluded,
    /// It is a link to a login page (S8).
    Login,
    /// It is past a limit.
    Limit(Limit),
    /// Its response was past the limit of this name, so that its signals are unknown.
    LoggedLimit(String),
    /// It is not expected to bring anything new.
    Redundant,
}

/// Gives the body of the policy or licence at a URL, `Ok(None)` where it could not be read, or else the [`Need`].
pub type Policies<'a> = &'a dyn Fn(&Url) -> Result<Option<&'a [u8]>, Need>;

/// What the caller knows of a URL's host and origin.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// The rule that has stopped the host.
    pub stop: Option<Rule>,
    /// Whether a takedown covers the URL (U12).
    pub taken_down: bool,
    /// Whether a block list covers it.
    pub blocked: bool,
    /// Whether the host has an address that may be contacted (I6), once it has been looked up.
    pub may_contact: Option<bool>,
    /// The origin's robots.txt, once it has been read.
    pub robots: Option<&'a RobotsFile>,
    /// The origin's TDMRep file, once it has been read.
    pub tdm: Option<&'a TdmFile>,
    /// The policies and licences that have been read.
    pub policies: Policies<'a>,
}

/// What must be found out before a URL can be decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// The host's address.
    Address,
    /// The origin's robots.txt.
    Robots,
    /// The origin's TDMRep file.
    Tdm,
    /// The policy or licence at this URL (U6).
    Policy(Url),
}

/// What the checks came to, with their evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Admission {
    /// `allowed` or `listed_file`, or else the first rule that keeps the URL from being asked for at all.
    pub rule: Rule,
    /// The limit's name, for `skip.limit`.
    pub limit: Option<String>,
    /// The hash of the robots.txt that was applied.
    pub robots_sha256: Option<String>,
    /// Every signal seen.
    pub signals: Vec<Signal>,
    /// The verdicts on those signals, where the checks got that far.
    pub verdicts: Option<Verdicts>,
}

impl Admission {
    fn of(rule: Rule) -> Self {
        Self { rule, limit: None, robots_sha256: None, signals: Vec::new(), verdicts: None }
    }

    /// Whether the URL got past every check but those on usage signals.
    pub fn has_access(&self) -> bool {
        matches!(self.rule, Rule::Allowed | Rule::ListedFile)
    }

    /// The decision for the policy's purpose.
    pub fn decision(&self, policy: &Policy) -> Decision {
        self.verdicts.unwrap_or_else(|| Verdicts::of(self.rule)).get(policy.purpose).decision
    }

    /// Whether a request may be sent. What is only to be indexed is still requested, for its title, hash and links.
    pub fn may_request(&self, policy: &Policy) -> bool {
        self.has_access() && (self.decision(policy) < Decision::Skip || policy.sees_every_answer())
    }

    fn skip_at(&mut self, limit: &str) {
        self.rule = Rule::Limit;
        self.limit = Some(limit.to_owned());
    }
}

/// Decides a URL by all that can be known without asking for it, or says what must be found out first.
pub fn admit(
    candidate: &Candidate<'_>,
    known: &Known<'_>,
    policy: &Policy,
    now: Timestamp,
) -> Result<Admission, Need> {
    let url = candidate.url;
    if let Some(rule) = refusal_by_host(candidate, known)? {
        return Ok(Admission::of(rule));
    }
    if candidate.checks == Checks::Host {
        return Ok(Admission::of(Rule::Allowed));
    }

    let robots = known.robots.ok_or(Need::Robots)?;
    let access = robots.access(url, candidate.listed);
    let mut admission = Admission::of(access.rule);
    admission.robots_sha256 = robots.sha256().map(str::to_owned);
    admission.signals.extend(access.evidence);
    if admission.has_access() {
        apply_objection(candidate, policy, &mut admission);
    }
    if !admission.has_access() || candidate.checks == Checks::Access {
        return Ok(admission);
    }

    let tdm = known.tdm.ok_or(Need::Tdm)?;
    let signals = &mut admission.signals;
    let evidence = signals.len();
    signals.extend(robots.signals(url));
    signals.extend(tdm.signals(url));
    if let Err(limit) = fit(signals) {
        signals.truncate(evidence);
        admission.skip_at(limit.name());
        return Ok(admission);
    }
    signals.extend_from_slice(candidate.signals);
    while let Some(wanted) = next_document(signals) {
        signals.push(wanted.read((known.policies)(&wanted.url)?, url.parsed()));
    }
    admission.verdicts = Some(judge(signals, url, policy, now));
    Ok(admission)
}

fn refusal_by_host(candidate: &Candidate<'_>, known: &Known<'_>) -> Result<Option<Rule>, Need> {
    Ok(if known.stop.is_some() {
        known.stop
    } else if known.taken_down {
        Some(Rule::Takedown)
    } else if known.blocked || candidate.objection == Some(&Objection::Excluded) {
        Some(Rule::Excluded)
    } else if !known.may_contact.ok_or(Need::Address)? {
        Some(Rule::Address)
    } else {
        None
    })
}

/// Applies the reasons that rank below robots.txt.
fn apply_objection(candidate: &Candidate<'_>, policy: &Policy, admission: &mut Admission) {
    match candidate.objection {
        Some(Objection::Login) => admission.rule = Rule::LoginLink,
        _ if candidate.redirected && leads_to_login(candidate.url.parsed()) => {
            admission.rule = Rule::LoginLink;
        }
        Some(Objection::Limit(limit)) => admission.skip_at(limit.name()),
        _ if candidate.url.as_str().len() > policy.limits.max_url_length => {
            admission.skip_at(Limit::UrlLength.name());
        }
        Some(Objection::LoggedLimit(name)) => admission.skip_at(name),
        Some(Objection::Redundant) => admission.rule = Rule::Redundant,
        Some(Objection::Excluded) | None => {}
    }
}

impl<'a> Candidate<'a> {
    /// A page that nothing objects to.
    pub fn page(url: &'a dyn AsUrl) -> Self {
        Self {
            url,
            checks: Checks::Usage,
            listed: false,
            redirected: false,
            objection: None,
            signals: &[],
        }
    }
}

impl<'a> Known<'a> {
    /// A host that nothing has been asked of.
    pub const NOTHING: Self = Self {
        stop: None,
        taken_down: false,
        blocked: false,
        may_contact: None,
        robots: None,
        tdm: None,
        policies: &|url| Err(Need::Policy(url.clone())),
    };

    /// A host that may be asked, with these files. A policy or licence that they name counts as unreadable.
    pub fn site(robots: &'a RobotsFile, tdm: &'a TdmFile) -> Self {
        Self {
            may_contact: Some(true),
            robots: Some(robots),
            tdm: Some(tdm),
            policies: &|_| Ok(None),
            ..Self::NOTHING
        }
    }
}
