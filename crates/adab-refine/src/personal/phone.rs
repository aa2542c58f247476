//! Phone numbers. They have no check digit, so their shape tells them, or the words before them.

use std::ops::Range;

use super::number::{Gap, Number, is_bidi_mark, is_space};

/// Words that announce a phone number. Those in Arabic script also count inside a word, since they take prefixes.
const CUES: &str = "tel tél tele telephone téléphone telefon telefono teléfono telefone phone ph fax mobile mob cell \
    call text whatsapp hotline helpline тел телефон هاتف هواتف جوال موبايل محمول تلفون تليفون فاكس واتس اتصل اتصال \
    تواصل استفسار تلفن تماس فکس موبایل";

/// Words that announce some other number.
const OTHER_CUES: &str = "isbn issn ean upc gtin sku asin mpn doi pmid id order serial part model item version \
    patent invoice ردمك شابک";

/// The number with its plus sign or bracket, if it is a phone number. `last` is where the last of them ended.
pub(super) fn range_of(number: &Number<'_>, last: Option<usize>) -> Option<Range<usize>> {
    let mut range = number.range();
    let (digits, text) = (number.digits, number.text);
    if digits.len() > 15 || is_quantity(number) || starts_with_date(number) {
        return None;
    }
    let before = number.before();
    let sign = before.trim_end_matches(|c| c == '(' || is_space(c) || is_bidi_mark(c));
    // With a space on both sides, a plus is more likely a sum.
    let has_plus = sign.strip_suffix('+').is_some_and(|rest| {
        !rest.trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit() && last.is_none())
            && !rest.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '+')
            && (number.groups.len() > 2 || !before.ends_with(' '))
    });
    // Right-to-left text is often typed with the plus last, so that it shows first.
    let ends_in_plus = number.after().starts_with('+') && !before.is_ascii() && digits.len() >= 11;
    let follows_phone = last.and_then(|end| text.get(end..range.start)).is_some_and(|between| {
        between.len() < 8
            && ["/", ",", "،", "-", "–", "|", "or", "أو", "و"].contains(&between.trim())
    });
    let is_phone = match cue(before) {
        _ if has_plus => digits.len() >= 9 && digits[0] != 0,
        Some(Cue::Other) => false,
        Some(Cue::Phone) => !is_years(number),
        None if follows_phone && digits.len() >= 8 => !is_years(number),
        None => ends_in_plus || is_north_american(number) || starts_with_trunk_prefix(number),
    };
    if !is_phone {
        return None;
    }
    if has_plus {
        range.start = text[..range.start].rfind('+')?;
    } else if ends_in_plus {
        range.end += text[range.end..].find('+')? + 1;
    }
    let inside = &text[range.clone()];
    if text[..range.start].ends_with('(')
        && inside.matches(')').count() > inside.matches('(').count()
    {
        range.start -= 1;
    }
    Some(range)
}

enum Cue {
    Phone,
    Other,
}

/// What the last three words before a number say of it, unless another number or a sentence's end comes between.
fn cue(before: &str) -> Option<Cue> {
    let clause =
        before.rsplit(|c: char| c.is_numeric() || "=;\"!?".contains(c)).next()?.to_lowercase();
    let words = clause.rsplit(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.take(3).find_map(|word| {
        let is_it = |cue: &str| cue == word || (cue >= "\u{600}" && word.contains(cue));
        if CUES.split_whitespace().any(is_it) {
            Some(Cue::Phone)
        } else {
            OTHER_CUES.split_whitespace().any(is_it).then_some(Cue::Other)
        }
    })
}

/// A decimal, an IP address, or an amount in groups of thousands.
fn is_quantity(number: &Number<'_>) -> bool {
    let dots = number.gaps().filter(|&gap| gap == Gap::Dot).count();
    let is_short = |most: usize| number.groups.iter().all(|group| group.digits <= most);
    let is_round = number.groups.len() > 1
        && number.groups[1..].iter().all(|group| group.digits == 3)
        && number.digits.ends_with(&[0, 0, 0])
        && number.digits[0] != 0;
    let is_international =
        number.before().ends_with('+') && number.groups[0].digits <= 3 && number.digits.len() > 10;
    (dots == 1 && !is_international)
        || (dots == 3 && number.groups.len() == 4 && is_short(3) && !is_international)
        || (dots > 0 && dots + 2 < number.groups.len())
        || (is_round && !is_international)
}

fn starts_with_date(number: &Number<'_>) -> bool {
    let is_year = |at: usize| matches!(number.digits[at..], [1, 9, ..] | [2, 0, ..]);
    match number.groups {
        [year, month, day, ..] if (year.digits, month.digits, day.digits) == (4, 2, 2) => {
            is_year(0)
        }
        [day, month, year, ..] if day.digits <= 2 && month.digits <= 2 && year.digits == 4 => {
            is_year(day.digits + month.digits)
                && day.gap == month.gap
                && day.gap != Some(Gap::Space)
        }
        _ => false,
    }
}

fn is_years(number: &Number<'_>) -> bool {
    number.groups.iter().all(|group| group.digits == 4)
        && number.digits.chunks(4).all(|year| matches!(year, [1, ..] | [2, 0, ..]))
}

/// As `(202) 555-0143` or `1-800-555-0143`. Three numbers with only spaces between are as likely a table's.
fn is_north_american(number: &Number<'_>) -> bool {
    let national = match number.digits {
        [1, rest @ ..] if number.has_shape(&[1, 3, 3, 4]) => rest,
        all if number.has_shape(&[3, 3, 4]) => all,
        _ => return false,
    };
    national[0] >= 2 && number.gaps().any(|gap| gap != Gap::Space)
}

/// As `050 123 4567`, `01012345678` or `00966 50 123 4567`.
fn starts_with_trunk_prefix(number: &Number<'_>) -> bool {
    let digits = number.digits;
    let is_unbroken = number.groups.len() == 1;
    let only_spaces = !is_unbroken && number.gaps().all(|gap| gap == Gap::Space);
    let has_length = match digits {
        [0, 0, 1..=9, ..] => {
            (12..=15).contains(&digits.len()) && (!is_unbroken || matches!(digits[2], 2..=4 | 9))
        }
        // Unbroken digits are taken only where they have the form of a mobile number.
        [0, 5..=7 | 9, ..] if is_unbroken => (10..=11).contains(&digits.len()),
        [0, 1 | 3 | 8, ..] if is_unbroken => digits.len() == 11,
        [0, 1..=9, ..] if only_spaces && number.groups.len() > 3 => {
            (9..=11).contains(&digits.len())
        }
        [0, 1..=9, ..] => !is_unbroken && (9..=13).contains(&digits.len()),
        _ => false,
    };
    // Pairs that only rise are days, pages or lottery numbers.
    let is_series =
        number.groups.iter().all(|group| group.digits == 2) && digits.chunks(2).is_sorted();
    has_length
        && number.groups.iter().skip(usize::from(digits[1] == 0) * 2).all(|group| group.digits >= 2)
        && !is_series
        && !(only_spaces && number.is_in_a_row())
}
