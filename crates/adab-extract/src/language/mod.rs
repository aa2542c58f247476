//! Tells the language of a text, or says that it cannot.
//!
//! A classifier names one of its own languages for any text, so Albanian comes out as French. Here a language
//! needs two witnesses among its commonest words, `whatlang`'s trigrams and the page's own claim, unless the words
//! or the script leave no doubt.

mod relatives;
mod sample;
mod words;

use sample::{Piece, Script};
use words::{Evidence, Tally};

/// `whatlang`'s ISO 639-3 codes, each followed by its BCP 47 tag.
const TAGS: &str = "afr af aka ak amh am ara ar aze az bel be ben bn bul bg cat ca ces cs cmn zh cym cy dan da deu de \
    ell el eng en epo eo est et fin fi fra fr guj gu heb he hin hi hrv hr hun hu hye hy ind id ita it jav jv jpn ja \
    kan kn kat ka khm km kor ko lat la lav lv lit lt mal ml mar mr mkd mk mya my nep ne nld nl nob nb ori or pan pa \
    pes fa pol pl por pt ron ro rus ru sin si slk sk slv sl sna sn spa es srp sr swe sv tam ta tel te tgl tl tha th \
    tuk tk tur tr ukr uk urd ur uzb uz vie vi yid yi zul zu";

/// The languages in Latin letters that a page may claim.
const LATIN: &str = "af ak an ast ay az bm br bs ca co cs cy da de ee en eo es et eu ff fi fj fo fr fur fy ga gd gl gn gv ha \
    haw hr ht hu ia id ig is it jv kab kl ku kw la lb lg li ln lt lv mg mi ms mt nb nds nl nn nso ny oc om pl pt qu rm rn ro \
    rw sc se sk sl sm sn so sq sr st su sv sw tk tl tn to tr ts uz ve vi wa wo xh yo zu";
const CYRILLIC: &str = "ab ba be bg ce cv kk ky mk mn os ru sah sr tg tt uk uz";

/// Languages that the text cannot tell from the first one named. There the page's word is taken.
const NEIGHBOURS: [&str; 11] = [
    "tr crh gag",
    "de nds",
    "id ms",
    "hr bs sr",
    "zu xh",
    "bn as",
    "am ti",
    "hi mai bho ne mr sa",
    "ne mai",
    "mr sa kok",
    "he yi",
];

/// Languages in Arabic script, each with letters that those after it lack.
const ARABIC_LETTERS: [(&str, &str); 5] =
    [("sd", "ڄڃٻڀٽڏڌڪٿڻ"), ("ps", "ټډړږښګڼۍځڅ"), ("ug", "ۇۈۋڭ"), ("ckb", "ڕڵێۆ"), ("ur", "ٹڈڑںےہ")];

/// The same for Cyrillic. Their words have so many endings that few are common.
const CYRILLIC_LETTERS: [(&str, &str); 3] = [("tg", "ӣӯҷ"), ("kk", "ұ"), ("ba", "ҙҫҡ")];

/// The language of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    /// A BCP 47 tag without a region, such as `ar` or `pt`.
    pub tag: &'static str,
    /// The share of the text that is in this language, from 0 to 1. That of a long text is from a sample.
    pub score: f32,
}

/// The language that most of a text is in, as a BCP 47 tag without a region, such as `ar` or `pt`.
///
/// `declared` is the page's own claim, such as `ar-MA`. It decides only where the text cannot: between close
/// relatives, for a few words, or for a language that is not known. `None` means that there is no telling.
pub fn language(text: &str, declared: Option<&str>) -> Option<&'static str> {
    detect_language(text, declared).map(|language| language.tag)
}

/// What [`language`] finds, with the share of the text that is in it.
pub fn detect_language(text: &str, declared: Option<&str>) -> Option<Language> {
    let declared = declared.and_then(|tag| tag.trim().split(['-', '_', ',', ' ']).next());
    let declared = match declared.unwrap_or_default().to_ascii_lowercase().as_str() {
        "no" => "nb".to_owned(),
        "fil" => "tl".to_owned(),
        tag => tag.to_owned(),
    };
    let mut pieces = sample::pieces(text);
    let script = sample::main_script(&pieces)?;
    let all = weight(&pieces);
    pieces.retain(|piece| piece.script == script);
    let tag = match script {
        Script::Latin => by_words(&mut pieces, listed(LATIN, &declared))?,
        Script::Cyrillic => {
            let declared = listed(CYRILLIC, &declared);
            let by_letters = by_own_letters(&pieces, &CYRILLIC_LETTERS)
                .filter(|&tag| declared.is_none_or(|it| it == "ru" || it == tag));
            by_letters.or_else(|| by_words(&mut pieces, declared))?
        }
        Script::Arabic => in_arabic_script(&mut pieces, &declared),
        Script::EastAsian | Script::Other => by_script(&pieces)?,
    };
    let mut neighbours = NEIGHBOURS.iter().filter(|group| group.split(' ').next() == Some(tag));
    let tag = match neighbours.find_map(|group| listed(group, &declared)) {
        Some(declared) => declared,
        None if relatives::is_told_apart(tag, &pieces) => tag,
        None => return None,
    };
    Some(Language { tag, score: weight(&pieces) as f32 / all as f32 })
}

fn weight(pieces: &[Piece<'_>]) -> usize {
    pieces.iter().map(|piece| piece.weight).sum()
}

fn listed(tags: &'static str, tag: &str) -> Option<&'static str> {
    tags.split_ascii_whitespace().find(|listed| *listed == tag)
}

/// Also drops the pieces that are plainly in another language.
fn by_words(pieces: &mut Vec<Piece<'_>>, declared: Option<&'static str>) -> Option<&'static str> {
    let tallies: Vec<Tally> = pieces.iter().map(|piece| Tally::of(piece.text)).collect();
    let mut tally = Tally::new();
    tallies.iter().for_each(|piece| tally.add(piece));
    let [leader, _] = tally.leaders();
    // A language's words are also those of its relatives, so only what is far from it counts as another.
    let is_foreign = |piece: &Tally| {
        let own = piece.like(leader).hits;
        piece.words >= 6 && own * 8 < piece.words && piece.leaders()[0].distinct >= 2 * own + 3
    };
    let mut own = Tally::new();
    let mut tallies = tallies.iter();
    pieces.retain(|_| {
        let piece = tallies.next().filter(|piece| !is_foreign(piece));
        piece.inspect(|piece| own.add(piece)).is_some()
    });
    decide(&own, declared, || trigram_verdict(pieces))
}

fn decide(
    tally: &Tally,
    declared: Option<&'static str>,
    trigrams: impl Fn() -> Option<whatlang::Info>,
) -> Option<&'static str> {
    let [leader, second] = tally.leaders();
    let is_frequent = |evidence: Evidence, one_in: u32| evidence.hits * one_in >= tally.words;
    let claimed = declared.and_then(|tag| tally.of_language(tag));
    if claimed.is_some_and(|claimed| {
        claimed.distinct >= 4 && claimed.distinct + 1 >= leader.distinct && is_frequent(claimed, 10)
    }) {
        return declared;
    }
    let is_unknown_claim = declared.is_some() && claimed.is_none();
    let is_beyond_doubt = leader.distinct >= 8
        && leader.distinct * 2 >= second.distinct * 3
        && is_frequent(leader, 8);
    if is_beyond_doubt && (leader.tag() == "en" || (!is_unknown_claim && leader.distinct >= 14)) {
        return Some(leader.tag());
    }
    let trigrams = trigrams();
    let guess = trigrams.as_ref().map(|info| tag_of(info.lang()));
    let is_sure = trigrams.is_some_and(|info| info.is_reliable());
    let is_known_to_whatlang = listed(TAGS, leader.tag()).is_some();
    let has_words = leader.distinct >= (tally.words / 25).clamp(3, 10) && is_frequent(leader, 12);
    let is_plain = leader.distinct >= second.distinct + 3 && is_frequent(leader, 6);
    let is_supported =
        guess == Some(leader.tag()) || (is_plain && (!is_known_to_whatlang || !is_sure));
    match () {
        _ if guess == declared && declared.is_some() && (is_sure || !is_plain) => declared,
        _ if has_words && is_supported && (!is_unknown_claim || leader.tag() == "en") => {
            Some(leader.tag())
        }
        // A list of English names and titles has few small words, and no other language looks like it.
        _ if guess == Some("en") && is_sure && leader.tag() == "en" && leader.distinct >= 2 => {
            guess
        }
        // Templates claim English for text in any language, so sentences without its words refute a claim.
        _ if claimed.is_some_and(|claimed| {
            claimed.distinct + 2 <= leader.distinct
                || (tally.words >= 20 && claimed.distinct * 15 < tally.words.min(60))
        }) =>
        {
            None
        }
        _ => declared,
    }
}

fn trigram_verdict(pieces: &[Piece<'_>]) -> Option<whatlang::Info> {
    const ENOUGH_BYTES: usize = 700;
    let mut longest: Vec<&Piece<'_>> = pieces.iter().collect();
    longest.sort_by_key(|piece| std::cmp::Reverse(piece.weight));
    let mut sample = String::new();
    for piece in longest {
        let text = &piece.text[..piece.text.floor_char_boundary(ENOUGH_BYTES)];
        sample.extend(
            text.chars()
                .filter(|&c| sample::script_of(c).is_none_or(|script| script == piece.script)),
        );
        sample.push(' ');
        if sample.len() >= ENOUGH_BYTES {
            break;
        }
    }
    whatlang::detect(&sample)
}

/// The first language whose own letters are frequent in the text.
fn by_own_letters(
    pieces: &[Piece<'_>],
    languages: &[(&'static str, &str)],
) -> Option<&'static str> {
    const FIRST: usize = 0x400;
    let mut counts = [0u16; 0xA00 - FIRST];
    for c in pieces.iter().flat_map(|piece| piece.text.chars()) {
        if let Some(count) = counts.get_mut((c as usize).wrapping_sub(FIRST)) {
            *count += 1;
        }
    }
    let count = |letters: &str| {
        letters.chars().map(|c| usize::from(counts[c as usize - FIRST])).sum::<usize>()
    };
    languages.iter().find(|(_, letters)| count(letters) * 200 > weight(pieces)).map(|(tag, _)| *tag)
}

/// Most other scripts have one large language. `whatlang` also names one for scripts that it does not know.
fn by_script(pieces: &[Piece<'_>]) -> Option<&'static str> {
    let tag = tag_of(trigram_verdict(pieces)?.lang());
    if tag == "bn" {
        return by_own_letters(pieces, &[("as", "ৰৱ")]).or(Some(tag));
    }
    let is_of_another_script =
        [LATIN, CYRILLIC, "ar fa ur"].iter().any(|tags| listed(tags, tag).is_some());
    (!is_of_another_script).then_some(tag)
}

/// Also drops the pieces that are plainly Persian in an Arabic text, or the reverse.
fn in_arabic_script(pieces: &mut Vec<Piece<'_>>, declared: &str) -> &'static str {
    if let Some(tag) = by_own_letters(pieces, &ARABIC_LETTERS) {
        return tag;
    }
    let mut leanings = Vec::with_capacity(pieces.len());
    for piece in pieces.iter() {
        let mut leaning = -(piece.text.matches(" ال").count() as i32);
        for c in piece.text.chars() {
            // Persian is often typed with Arabic's yeh and kaf, so those say nothing.
            leaning += match c {
                'پ' | 'چ' | 'ژ' | 'گ' | 'ک' | 'ی' | '\u{200C}' => 1,
                'ة' | 'إ' | 'أ' | 'ى' => -1,
                _ => 0,
            };
        }
        leanings.push(leaning);
    }
    let persian: i32 = leanings.iter().sum();
    let is_persian = persian > 0 || (persian == 0 && declared == "fa");
    let mut leanings = leanings.into_iter();
    pieces.retain(|_| {
        leanings.next().is_some_and(|leaning| if is_persian { leaning > -3 } else { leaning < 3 })
    });
    if is_persian { "fa" } else { "ar" }
}

fn tag_of(lang: whatlang::Lang) -> &'static str {
    TAGS.split(' ').skip_while(|&code| code != lang.code()).nth(1).unwrap_or(lang.code())
}
