//! A parsed file: its groups, and the choice among them.

use std::borrow::Cow;
use std::ops::Range;

use crate::list::RuleList;
use crate::rules::Extras;
use crate::{Agent, Dialect, Entry, Field, Group, Lines, Rules, parse_delay, text};

/// A parsed robots.txt. It borrows the bytes; the [`Rules`] taken from it do not.
#[derive(Clone, Debug)]
pub struct Robots<'a> {
    text: Cow<'a, [u8]>,
    dialect: Dialect,
    /// The lines that mean something, in order.
    records: Vec<Record>,
    /// Where in `records` each group starts. It ends where the next one starts.
    groups: Vec<u32>,
    /// Most files have no `License` line, and need no search for one.
    has_licenses: bool,
}

#[derive(Clone, Debug)]
struct Record {
    value: Range<u32>,
    line: u32,
    field: Field,
}

impl<'a> Robots<'a> {
    /// Reads a file as RFC 9309 says, forgiving common slips, up to [`crate::MAX_BYTES`].
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self::parse_as(bytes, Dialect::Rfc)
    }

    /// Reads a file in the given dialect.
    pub fn parse_as(bytes: &'a [u8], dialect: Dialect) -> Self {
        let text = text::readable(bytes, dialect);
        let mut records = Vec::with_capacity(text.len() / 20 + 2);
        let mut groups = Vec::with_capacity(16);
        let mut listing_agents = false;
        let mut has_licenses = false;
        for line in Lines::for_matching(&text, dialect) {
            match line.field {
                Field::Allow | Field::Disallow => listing_agents = false,
                Field::UserAgent if !listing_agents => {
                    groups.push(records.len() as u32);
                    listing_agents = true;
                }
                Field::License => has_licenses = true,
                field if !field.is_known() => continue,
                _ => {}
            }
            let value = line.value.start as u32..line.value.end as u32;
            records.push(Record { value, line: line.number, field: line.field });
        }
        Self { text, dialect, records, groups, has_licenses }
    }

    /// A copy that no longer borrows the bytes.
    pub fn into_owned(self) -> Robots<'static> {
        let Self { text, dialect, records, groups, has_licenses } = self;
        Robots { text: Cow::Owned(text.into_owned()), dialect, records, groups, has_licenses }
    }

    /// The text that was read: decoded, without a byte order mark, and within the size limit.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// How each line of [`Robots::text`] was read.
    pub fn lines(&self) -> Lines<'_> {
        Lines::new(&self.text, self.dialect)
    }

    /// Whether some group names this token.
    pub fn names(&self, token: &str) -> bool {
        self.groups_for(|value| Agent::names(value, token, self.dialect)).next().is_some()
    }

    /// The merged groups of the first token that is named; failing that those for `*`; failing that, none.
    pub fn rules_for(&self, tokens: &[&str]) -> Rules {
        let named =
            tokens.iter().enumerate().find_map(|(index, token)| self.rules_naming(token, index));
        let is_star = |value: &[u8]| {
            value.starts_with(b"*") && Agent::of_value(value, self.dialect) == Agent::Star
        };
        named
            .or_else(|| self.merged(self.groups_for(is_star), Group::Star))
            .unwrap_or_else(|| self.ungrouped_rules())
    }

    /// The merged groups that name this token, and never those for `*`.
    pub fn named_rules(&self, token: &str) -> Option<Rules> {
        self.rules_naming(token, 0)
    }

    /// The merged rules of these groups, counted from 0 in the file's order, for tools that choose groups themselves.
    /// Their [`Rules::group`] is `Named(0)`. With no group, they are the lines before the first `User-agent`.
    pub fn rules_of_groups(&self, groups: &[usize]) -> Rules {
        let groups = groups
            .iter()
            .filter(|&&index| index < self.groups.len())
            .map(|&index| self.group(index));
        self.merged(groups, Group::Named(0)).unwrap_or_else(|| self.ungrouped_rules())
    }

    fn ungrouped_rules(&self) -> Rules {
        Rules::new(RuleList::default(), Group::None, self.extras(std::iter::empty()))
    }

    /// The `Sitemap` lines that have a value, wherever they stand.
    pub fn sitemaps(&self) -> Vec<Entry> {
        let sitemaps = self
            .records
            .iter()
            .filter(|record| record.field == Field::Sitemap && !record.value.is_empty());
        sitemaps.map(|record| self.entry(record)).collect()
    }

    fn rules_naming(&self, token: &str, index: usize) -> Option<Rules> {
        self.merged(
            self.groups_for(|value| Agent::names(value, token, self.dialect)),
            Group::Named(index),
        )
    }

    fn groups_for(&self, addressed: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = &[Record]> {
        let groups = (0..self.groups.len()).map(|index| self.group(index));
        groups.filter(move |records| {
            let mut heading = records.iter().take_while(|record| !record.field.is_rule());
            heading.any(|record| record.field == Field::UserAgent && addressed(self.value(record)))
        })
    }

    #[inline]
    fn group(&self, index: usize) -> &[Record] {
        let end = self.groups.get(index + 1).map_or(self.records.len(), |&end| end as usize);
        &self.records[self.groups[index] as usize..end]
    }

    fn merged<'r>(
        &self,
        groups: impl Iterator<Item = &'r [Record]>,
        group: Group,
    ) -> Option<Rules> {
        let groups: Vec<&[Record]> = groups.collect();
        if groups.is_empty() {
            return None;
        }
        let records = || groups.iter().copied().flatten();
        // Sums without branches: this runs for every rule, and the list must not be larger than it needs.
        let (count, bytes, others) = records().fold((0, 0, 0), |(count, bytes, others), record| {
            let is_rule = usize::from(record.field.is_rule());
            let is_other =
                usize::from(!matches!(record.field, Field::UserAgent | Field::Sitemap)) - is_rule;
            (count + is_rule, bytes + is_rule * record.value.len(), others + is_other)
        });
        let mut list = RuleList::with_capacity(count, bytes, self.dialect);
        let rules = records().filter(|record| record.field.is_rule());
        rules.for_each(|record| {
            list.push(self.value(record), record.line, record.field == Field::Allow)
        });
        Some(Rules::new(
            list,
            group,
            self.extras(groups.iter().copied().filter(|_| others > 0).flatten()),
        ))
    }

    fn extras<'r>(&self, grouped: impl Iterator<Item = &'r Record>) -> Option<Box<Extras>> {
        let ungrouped = &self.records
            [..self.groups.first().map_or(self.records.len(), |&start| start as usize)];
        let mut extras: Option<Box<Extras>> = None;
        let mut add = |record: &Record| match record.field {
            _ if record.value.is_empty() => {}
            Field::ContentSignal => {
                extras.get_or_insert_default().content_signals.push(self.entry(record))
            }
            Field::ContentUsage => {
                extras.get_or_insert_default().content_usages.push(self.entry(record))
            }
            Field::License => extras.get_or_insert_default().licenses.push(self.entry(record)),
            Field::CrawlDelay => {
                if let Some(delay) = parse_delay(&String::from_utf8_lossy(self.value(record))) {
                    let longest = &mut extras.get_or_insert_default().crawl_delay;
                    *longest =
                        longest.filter(|&(other, _)| other >= delay).or(Some((delay, record.line)));
                }
            }
            _ => {}
        };
        ungrouped.iter().filter(|record| record.field != Field::CrawlDelay).for_each(&mut add);
        grouped.filter(|record| !record.field.is_rule()).for_each(&mut add);
        // RSL: a group's licences replace those for everyone.
        if let (Some(extras), Some(last)) = (&mut extras, ungrouped.last())
            && extras.licenses.last().is_some_and(|license| license.line > last.line)
        {
            extras.licenses.retain(|license| license.line > last.line);
        }
        for record in self.stray_licenses() {
            let licenses = &mut extras.get_or_insert_default().licenses;
            if let Err(place) = licenses.binary_search_by_key(&record.line, |license| license.line)
            {
                licenses.insert(place, self.entry(record));
            }
        }
        extras
    }

    /// The `License` lines that follow a group's last rule, at the file's end or set apart from that rule.
    /// Publishers write them there for everyone.
    fn stray_licenses(&self) -> impl Iterator<Item = &Record> {
        let groups = if self.has_licenses { self.groups.len() } else { 0 };
        (0..groups).flat_map(move |index| {
            let records = self.group(index);
            let last_rule = records.iter().rposition(|record| record.field.is_rule());
            let tail = last_rule.map_or(&[][..], |at| &records[at..]);
            tail.iter().enumerate().filter_map(move |(distance, record)| {
                let is_apart = (record.line - tail[0].line) as usize > distance;
                let is_licence = record.field == Field::License && !record.value.is_empty();
                (is_licence && (is_apart || index + 1 == groups)).then_some(record)
            })
        })
    }

    #[inline]
    fn value(&self, record: &Record) -> &[u8] {
        &self.text[record.value.start as usize..record.value.end as usize]
    }

    fn entry(&self, record: &Record) -> Entry {
        Entry { line: record.line, value: String::from_utf8_lossy(self.value(record)).into_owned() }
    }
}
