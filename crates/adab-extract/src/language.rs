//! Tells the language of a text.

use std::cell::LazyCell;

use whatlang::{Info, Lang};

/// Only this much of a long text is looked at, in pieces from all over it.
const PIECES: usize = 5;
const PIECE_BYTES: usize = 400;

/// `whatlang`'s ISO 639-3 codes, each followed by its BCP 47 tag.
const TAGS: &str = "afr af aka ak amh am ara ar aze az bel be ben bn bul bg cat ca ces cs cmn zh cym cy dan da deu de \
    ell el eng en epo eo est et fin fi fra fr guj gu heb he hin hi hrv hr hun hu hye hy ind id ita it jav jv jpn ja \
    kan kn kat ka khm km kor ko lat la lav lv lit lt mal ml mar mr mkd mk mya my nep ne nld nl nob nb ori or pan pa \
    pes fa pol pl por pt ron ro rus ru sin si slk sk slv sl sna sn spa es srp sr swe sv tam ta tel te tgl tl tha th \
    tuk tk tur tr ukr uk urd ur uzb uz vie vi yid yi zul zu";

/// Languages that `whatlang` lacks, or confuses with the one it names: there the page's word is taken.
const NEIGHBOURS: [(&str, &[&str]); 9] = [
    ("id", &["ms"]),
    ("nb", &["nn"]),
    ("hr", &["bs", "sr"]),
    ("es", &["gl", "ast"]),
    ("pt", &["gl"]),
    ("ca", &["oc"]),
    ("bn", &["as"]),
    ("am", &["ti"]),
    ("de", &["lb"]),
];
/// Languages that `whatlang` lacks and takes for anything. A page's word is taken where it is unsure.
const UNKNOWN_LATIN: [&str; 12] =
    ["sw", "so", "ha", "yo", "eu", "is", "ga", "mt", "sq", "ku", "mg", "br"];

/// Languages that share a script with larger ones, each with letters that those after it lack, and the
/// share of the text that these must have.
const OWN_LETTERS: [(&str, &str, f32); 11] = [
    ("sd", "ڄڃٻڀٽڏڌڪٿڻ", 0.006),
    ("ps", "ټډړږښګڼۍځڅ", 0.006),
    ("ug", "ۇۈۋڭ", 0.006),
    ("ckb", "ڕڵێۆ", 0.006),
    ("ur", "ٹڈڑںےہ", 0.006),
    ("tg", "ӣӯҷ", 0.002),
    ("kk", "ұ", 0.002),
    ("ba", "ҙҫҡ", 0.006),
    ("tt", "ә", 0.02),
    ("ky", "ң", 0.002),
    ("mn", "өү", 0.01),
];

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Latin,
    Arabic,
    /// Chinese characters, kana and hangul.
    EastAsian,
    Other,
}

struct Line<'a> {
    text: &'a str,
    script: Script,
    weight: usize,
}

/// The language of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    /// A BCP 47 tag without a region, such as `ar` or `pt`.
    pub tag: &'static str,
    /// The share of the text that is in this language, from 0 to 1.
    pub score: f32,
}

/// What [`language`] finds, with the share of the text that is in it.
pub fn detect_language(text: &str, declared: Option<&str>) -> Option<Language> {
    let tag = language(text, declared)?;
    let lines = telling_lines(text);
    let script = main_script(&lines)?;
    let own: usize =
        lines.iter().filter(|line| line.script == script).map(|line| line.weight).sum();
    let all: usize = lines.iter().map(|line| line.weight).sum();
    Some(Language { tag, score: own as f32 / all as f32 })
}

/// The language that most of a text is in, as a BCP 47 tag without a region, such as `ar` or `pt`.
///
/// `declared` is the page's own claim, such as `ar-MA`. It decides only where the text cannot: between
/// close relatives, or for a few words. `None` means that there are no letters, or too few to tell.
pub fn language(text: &str, declared: Option<&str>) -> Option<&'static str> {
    let declared = declared
        .and_then(|tag| tag.trim().split(['-', '_', ',', ' ']).next())
        .map(str::to_ascii_lowercase);
    let declared = declared.as_deref().map(|tag| if tag == "no" { "nb" } else { tag });
    let lines = telling_lines(text);
    let script = main_script(&lines)?;
    let pieces = pieces(&lines, script);
    let sample = pieces.concat();
    let length = sample.chars().count() as f32;
    let counts = LazyCell::new(|| counts_of(&sample));
    let share = |letters: &str| {
        letters.chars().map(|c| u32::from(counts[c as usize])).sum::<u32>() as f32 / length
    };
    if script != Script::Latin
        && let Some((tag, ..)) =
            OWN_LETTERS.iter().find(|(_, letters, least)| share(letters) > *least)
    {
        return Some(tag);
    }
    if script == Script::Arabic {
        // Persian is often typed with Arabic's yeh and kaf, so those say less than the article does.
        let articles = sample.matches(" ال").count() as f32 / length;
        let (persian, arabic) = (share("پچژگکی\u{200C}"), share("ةإأى") + articles);
        return Some(if persian > arabic || (persian == arabic && declared == Some("fa")) {
            "fa"
        } else {
            "ar"
        });
    }
    let (tag, is_sure) = vote(&pieces)?;
    let among = |tags: &[&'static str]| tags.iter().copied().find(|&tag| Some(tag) == declared);
    let neighbour =
        NEIGHBOURS.iter().filter(|(known, _)| *known == tag).find_map(|(_, tags)| among(tags));
    if is_sure {
        return neighbour.or(Some(tag));
    }
    let unknown = among(&UNKNOWN_LATIN).filter(|_| script == Script::Latin && tag != "en");
    neighbour.or(unknown).or_else(|| unsure(&sample, tag, declared))
}

/// How often a sample has each character, up to the last of those that tell languages apart.
fn counts_of(sample: &str) -> Vec<u16> {
    let mut counts = vec![0; '\u{200C}' as usize + 1];
    for c in sample.chars() {
        if let Some(count) = counts.get_mut(c as usize) {
            *count += 1;
        }
    }
    counts
}

/// Where the text alone leaves doubt, it still chooses among the likely: the page's claim and English.
fn unsure(sample: &str, guess: &'static str, declared: Option<&str>) -> Option<&'static str> {
    const ENOUGH_BYTES: usize = 150;
    let mut likely = vec![Some("en"), declared];
    if sample.len() >= ENOUGH_BYTES {
        likely.push(Some(guess));
    } else if declared.is_none() {
        return (guess == "en").then_some(guess);
    }
    let likely =
        Lang::all().iter().copied().filter(|&lang| likely.contains(&Some(tag_of(lang)))).collect();
    whatlang::Detector::with_allowlist(likely).detect_lang(sample).map(tag_of).or(Some(guess))
}

/// The language of most pieces, and whether most are beyond doubt. Two languages read as one text may look
/// like a third.
fn vote(pieces: &[String]) -> Option<(&'static str, bool)> {
    let mut votes: Vec<Info> = Vec::new();
    for vote in pieces.iter().filter_map(|piece| whatlang::detect(piece)) {
        let lang = vote.lang();
        votes.push(vote);
        if votes.iter().filter(|vote| vote.lang() == lang && vote.is_reliable()).count() * 2
            > pieces.len()
        {
            return Some((tag_of(lang), true));
        }
    }
    let total = |lang: Lang| {
        votes
            .iter()
            .filter(|vote| vote.lang() == lang)
            .map(|vote| vote.confidence() + 0.1)
            .sum::<f64>()
    };
    let best =
        votes.iter().map(Info::lang).max_by(|&one, &other| total(one).total_cmp(&total(other)))?;
    Some((tag_of(best), false))
}

fn tag_of(lang: Lang) -> &'static str {
    TAGS.split(' ').skip_while(|&code| code != lang.code()).nth(1).unwrap_or(lang.code())
}

fn script_of(c: char) -> Option<Script> {
    match c {
        'a'..='z' | 'A'..='Z' | 'À'..='ɏ' | 'Ḁ'..='ỿ' => Some(Script::Latin),
        '\0'..='\u{36F}' => None,
        '\u{620}'..='\u{65F}'
        | '\u{66E}'..='\u{6D3}'
        | '\u{750}'..='\u{77F}'
        | '\u{FB50}'..='\u{FDFF}'
        | '\u{FE70}'..='\u{FEFC}' => Some(Script::Arabic),
        '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' => {
            Some(Script::EastAsian)
        }
        _ => c.is_alphabetic().then_some(Script::Other),
    }
}

/// Text in other scripts is strewn with Latin names, commands and URLs, so a line goes to another script as
/// soon as that has a fair part of it.
fn weigh(text: &str) -> Option<Line<'_>> {
    let mut weights =
        [(Script::Latin, 0), (Script::Arabic, 0), (Script::EastAsian, 0), (Script::Other, 0)];
    for script in text.chars().filter_map(script_of) {
        weights[script as usize].1 += if script == Script::EastAsian { 3 } else { 1 };
    }
    let total: usize = weights.iter().map(|(_, weight)| weight).sum();
    let (script, weight) = weights[1..].iter().max_by_key(|(_, weight)| weight)?;
    let script = if weight * 3 > total { *script } else { Script::Latin };
    (total > 0).then_some(Line { text, script, weight: total })
}

/// The lines that read as sentences, or all of them where those are few. Code and tables mislead.
fn telling_lines(text: &str) -> Vec<Line<'_>> {
    fn is_sentence(line: &str) -> bool {
        let symbols = line
            .bytes()
            .filter(|byte| byte.is_ascii_graphic() && !byte.is_ascii_alphabetic())
            .count();
        line.len() >= 80 && symbols * 8 < line.len() && !line.contains("  ")
    }
    let has_sentences = text.lines().any(is_sentence);
    text.lines().filter(|line| !has_sentences || is_sentence(line)).filter_map(weigh).collect()
}

fn main_script(lines: &[Line<'_>]) -> Option<Script> {
    let mut weights =
        [(Script::Latin, 0), (Script::Arabic, 0), (Script::EastAsian, 0), (Script::Other, 0)];
    for line in lines {
        weights[line.script as usize].1 += line.weight;
    }
    weights
        .into_iter()
        .filter(|&(_, weight)| weight > 0)
        .max_by_key(|&(_, weight)| weight)
        .map(|(script, _)| script)
}

/// Evenly spaced pieces of the text that is in this script.
fn pieces(lines: &[Line<'_>], script: Script) -> Vec<String> {
    let in_script = lines.iter().filter(|line| line.script == script);
    let joined = in_script.flat_map(|line| [" ", line.text]).collect::<Vec<_>>().concat();
    let count = (joined.len() / PIECE_BYTES).clamp(1, PIECES);
    let length = if count < PIECES { joined.len() / count } else { PIECE_BYTES };
    let piece = |at: usize| {
        let start = joined.len() / count * at;
        let piece =
            &joined[joined.floor_char_boundary(start)..joined.ceil_char_boundary(start + length)];
        piece.chars().filter(|&c| script_of(c).is_none_or(|found| found == script)).collect()
    };
    (0..count).map(piece).collect()
}
