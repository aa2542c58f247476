//! For each thing that the owner asked for: what is met, what it costs, and what else it needs.

use std::collections::BTreeMap;

use adab_bots::{Crawler, Role, registry};
use adab_i18n::{Text, joined, listed, text};
use serde::Serialize;

use crate::{Answer, Cell, Column, Intent, Purpose, Row, noun};

/// How one wish stands with the major crawlers.
#[derive(Clone, Debug, Serialize)]
pub struct Wish {
    /// What it is about.
    pub purpose: Role,
    /// Whether it is to allow that, or to block it.
    pub allow: bool,
    /// Whether it holds for every one of them.
    pub is_met: bool,
    /// The wish and its state, in a few words.
    pub heading: Text,
    /// What is met, then what that costs, then what else is needed.
    pub points: Vec<Point>,
}

/// One statement about a wish.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// A sentence or two.
    pub text: Text,
    /// Ways to do what it says, of which the owner needs one.
    pub snippets: Vec<Snippet>,
}

/// Configuration or markup that is ready to paste.
#[derive(Clone, Debug, Serialize)]
pub struct Snippet {
    /// Where it goes.
    pub place: Text,
    /// Its lines.
    pub code: String,
}

impl From<Text> for Point {
    fn from(text: Text) -> Self {
        Self { text, snippets: Vec::new() }
    }
}

/// A crawler that makes the use in question, and its row.
struct Party<'a> {
    crawler: &'static Crawler,
    row: &'a Row,
    cell: &'a Cell,
}

/// Each wish of the intent, held against the matrix of a page.
pub fn wishes(intent: &Intent, rows: &[Row]) -> Vec<Wish> {
    let wish = |role: Role| {
        let allow = intent.allows(role)?;
        let parties = rows.iter().filter_map(|row| {
            let crawler = registry().get(&row.token).filter(|it| it.purposes.contains(&role))?;
            Some(Party { crawler, row, cell: row.cell(Column::Use(role.purpose())) })
        });
        let wanted = if allow { Answer::Yes } else { Answer::No };
        let (met, unmet): (Vec<Party>, Vec<Party>) =
            parties.partition(|it| it.cell.answer == wanted);
        let mut points = Vec::new();
        if !met.is_empty() {
            points.push(
                text!("Met for {tokens}.", "تحقق ذلك مع {tokens}.", tokens = tokens(&met)).into(),
            );
        }
        if allow {
            points.extend(obstacles(role, intent, &unmet));
        } else {
            points.extend(costs(role, intent, &met));
            points.extend(needs(role, intent, &unmet));
        }
        let heading = heading(role, allow, !met.is_empty(), unmet.is_empty());
        Some(Wish { purpose: role, allow, is_met: unmet.is_empty(), heading, points })
    };
    Role::ALL.into_iter().filter_map(wish).collect()
}

fn tokens<'a>(parties: impl IntoIterator<Item = &'a Party<'a>>) -> Text {
    joined(&parties.into_iter().map(|it| &it.crawler.token).collect::<Vec<_>>())
}

fn name(role: Role) -> Text {
    match role {
        Role::Training => Text::new("training", "التدريب"),
        Role::Search => Text::new("search", "البحث"),
        Role::AiSearch => Text::new("AI search", "البحث بالذكاء الاصطناعي"),
        Role::UserFetch => Text::new("fetches for a user", "الجلب بطلب مستخدم"),
    }
}

fn heading(role: Role, allow: bool, is_any_met: bool, is_all_met: bool) -> Text {
    let state = match (is_all_met, is_any_met) {
        (true, _) => Text::new("met", "تحقق"),
        (false, true) => Text::new("partly met", "تحقق جزئيًا"),
        (false, false) => Text::new("not met", "لم يتحقق"),
    };
    let name = name(role);
    match allow {
        true => text!("Allow {name}: {state}", "إتاحة {name}: {state}", name, state),
        false => text!("Block {name}: {state}", "منع {name}: {state}", name, state),
    }
}

/// The other uses that end with the ban, which the owner did not ask to block.
fn costs(role: Role, intent: &Intent, banned: &[Party<'_>]) -> Vec<Point> {
    let cost = |other: Purpose| {
        let is_lost = |it: &&Party| {
            it.crawler.main_purpose() == Some(role)
                && it.row.cell(Column::Use(other)).answer == Answer::No
        };
        let lost: Vec<&Party> = banned.iter().filter(is_lost).collect();
        let point = text!(
            "Cost: it also ends {other} by {tokens}, since one token governs both.",
            "الثمن: يتوقف معه {other} لدى {tokens}، لأن اسمًا واحدًا يحكم الاستخدامين.",
            other = match other {
                Purpose::AiInput =>
                    Text::new("AI answers", "استعمال الموقع في إجابات الذكاء الاصطناعي"),
                _ => noun(other),
            },
            tokens = tokens(lost.iter().copied())
        );
        (!lost.is_empty()).then(|| point.into())
    };
    let is_unasked =
        |other: &Purpose| *other != role.purpose() && intent.allows((*other).into()) != Some(false);
    Purpose::FOR_OWNERS.into_iter().filter(is_unasked).filter_map(cost).collect()
}

/// Why some crawlers cannot make a use that the owner allows.
fn obstacles(role: Role, intent: &Intent, unmet: &[Party<'_>]) -> Vec<Point> {
    let reason = |party: &Party<'_>| {
        let main = party.crawler.main_purpose().filter(|&main| main != role);
        match (main.filter(|&main| intent.allows(main) == Some(false)), &party.cell.by) {
            (Some(main), _) => text!(
                "you block {main}, and one token governs both, so you must choose",
                "أنت تمنع {main}، واسم واحد يحكم الاستخدامين، فلا بد من اختيار أحدهما",
                main = name(main)
            ),
            (None, Some(by)) => {
                text!("`{rule}` refuses it", "يمنعه السطر `{rule}`", rule = by.rule)
            }
            (None, None) if party.cell.answer == Answer::Unknown => Text::new(
                "its operator has not said whose rules it takes",
                "لم يبيّن مشغّله أي القواعد يتبع",
            ),
            (None, None) => Text::new(
                "the server, or the page's headers or tags, refuse it",
                "يمنعه الخادم أو ترويسات الصفحة أو وسومها",
            ),
        }
    };
    let point = |(reason, parties): (Text, Vec<&Party<'_>>)| {
        text!(
            "Not met for {tokens}: {reason}.",
            "لم يتحقق مع {tokens}: {reason}.",
            tokens = tokens(parties),
            reason
        )
        .into()
    };
    grouped(unmet, reason).into_iter().map(point).collect()
}

/// What, beyond robots.txt, refuses a use to a crawler.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    Tag(&'static str),
    Server,
    None,
}

fn needs(role: Role, intent: &Intent, unmet: &[Party<'_>]) -> Vec<Point> {
    let remedy = |party: &Party<'_>| match party.crawler.page_opt_outs.get(&role) {
        Some(tag) => Remedy::Tag(tag),
        None if party.crawler.crawls == Some(true)
            && party.crawler.main_purpose() == Some(role) =>
        {
            Remedy::Server
        }
        None => Remedy::None,
    };
    let point = |(remedy, parties): (Remedy, Vec<&Party<'_>>)| {
        let tokens = tokens(parties.iter().copied());
        match remedy {
            Remedy::Tag(tag) => Point {
                text: text!(
                    "Still open to {tokens}. To refuse it and stay in search, put `{tag}` on every page.{cost}",
                    "ما زال مفتوحًا أمام {tokens}. لمنعه مع البقاء في البحث ضع `{tag}` في كل صفحة.{cost}",
                    tokens,
                    cost = cost_of_tag(tag, intent)
                ),
                snippets: tag_snippets(tag),
            },
            Remedy::Server => Point {
                text: text!(
                    "The file refuses {tokens}, with no promise that it will be obeyed. Only the server can enforce it.",
                    "يمنع الملف {tokens}، ولا تعهّد من المشغّل بالالتزام. ولا يفرض المنع إلا الخادم.",
                    tokens
                ),
                snippets: server_snippets(&parties),
            },
            Remedy::None => text!(
                "Still open to {tokens}, which cannot be refused this alone.",
                "ما زال مفتوحًا أمام {tokens}، ولا سبيل إلى منع هذا الاستخدام وحده.",
                tokens
            )
            .into(),
        }
    };
    grouped(unmet, remedy).into_iter().map(point).collect()
}

fn grouped<'a, Key: Ord>(
    parties: &'a [Party<'a>],
    key: impl Fn(&Party<'a>) -> Key,
) -> BTreeMap<Key, Vec<&'a Party<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    parties.iter().for_each(|party| groups.entry(key(party)).or_default().push(party));
    groups
}

/// What else a tag refuses, that the owner did not ask to block.
fn cost_of_tag(tag: &str, intent: &Intent) -> Text {
    let mut losses = Vec::new();
    if tag == "nosnippet" {
        losses.push(Text::new(
            "the text under your search results",
            "المقتطف الذي يظهر تحت نتائجك في البحث",
        ));
    }
    let overlaps =
        |other: &str| other.split(", ").any(|directive| tag.split(", ").any(|it| it == directive));
    for crawler in registry().major() {
        for (&other, _) in crawler
            .page_opt_outs
            .iter()
            .filter(|(other, its_tag)| intent.allows(**other) != Some(false) && overlaps(its_tag))
        {
            losses.push(text!(
                "{other} by {token}",
                "{other} لدى {token}",
                other = name(other),
                token = crawler.token
            ));
        }
    }
    match losses.is_empty() {
        true => Text::default(),
        false => text!(
            " That can also end {losses}.",
            " وقد يتوقف بذلك أيضًا {losses}.",
            losses = listed(&losses)
        ),
    }
}

fn tag_snippets(tag: &str) -> Vec<Snippet> {
    let nginx = Text::new(
        "nginx, in the server block, and in each location that has an add_header of its own",
        "في nginx، داخل كتلة `server`، وفي كل كتلة `location` فيها سطر `add_header` خاص بها",
    );
    let apache = Text::new("Apache, in .htaccess", "في Apache، داخل الملف `.htaccess`");
    let html =
        Text::new("HTML, in the head of each page", "في HTML، داخل العنصر `head` من كل صفحة");
    vec![
        Snippet { place: nginx, code: format!("add_header X-Robots-Tag \"{tag}\" always;") },
        Snippet { place: apache, code: format!("Header always add X-Robots-Tag \"{tag}\"") },
        Snippet { place: html, code: format!("<meta name=\"robots\" content=\"{tag}\">") },
    ]
}

/// robots.txt stays open to them, since a crawler that is refused the file never sees its ban.
fn server_snippets(parties: &[&Party<'_>]) -> Vec<Snippet> {
    let names = parties.iter().map(|it| it.crawler.token.as_str()).collect::<Vec<_>>().join("|");
    let nginx = [
        "set $refused 0;",
        &format!("if ($http_user_agent ~* \"{names}\") {{ set $refused 1; }}"),
        "if ($uri = /robots.txt) { set $refused 0; }",
        "if ($refused) { return 403; }",
    ];
    let apache = [
        "RewriteEngine On",
        &format!("RewriteCond %{{HTTP_USER_AGENT}} \"{names}\" [NC]"),
        r"RewriteRule !^/?robots\.txt$ - [F]",
    ];
    vec![
        Snippet {
            place: Text::new("nginx, in the server block", "في nginx، داخل كتلة `server`"),
            code: nginx.join("\n"),
        },
        Snippet {
            place: Text::new(
                "Apache, at the top of .htaccess",
                "في Apache، في أول الملف `.htaccess`",
            ),
            code: apache.join("\n"),
        },
    ]
}
