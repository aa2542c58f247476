//! IBANs and card numbers, which their check digits tell from other numbers.

use std::ops::Range;

use super::number::{Gap, Number, is_bidi_mark, is_space};
use crate::chars::digit;

/// The countries whose IBANs have each length.
const IBAN_LENGTHS: [(usize, &str); 18] = [
    (15, "NO"),
    (16, "BE"),
    (18, "DK FI FK FO GL NL SD"),
    (19, "MK SI"),
    (20, "AT BA EE KZ LT LU MN XK"),
    (21, "CH HR LI LV"),
    (22, "BG BH CR DE GB GE IE ME RS VA"),
    (23, "AE GI IL IQ OM SO TL"),
    (24, "AD CZ ES MD PK RO SA SE SK TN VG"),
    (25, "LY PT ST"),
    (26, "DZ IR IS TR"),
    (27, "BI DJ FR GR IT MC MR SM"),
    (28, "AL AZ BY CY DO GT HN HU LB MA NI PL SV"),
    (29, "BR EG PS QA UA"),
    (30, "JO KW MU YE"),
    (31, "MT SC"),
    (32, "LC"),
    (33, "RU"),
];

/// The IBAN whose check digits start here.
pub(super) fn iban_around(text: &str, check: usize) -> Option<Range<usize>> {
    let before = text[..check].strip_suffix(' ').unwrap_or(&text[..check]);
    let start = before.len().checked_sub(2)?;
    let country = before.get(start..).filter(|it| it.bytes().all(|b| b.is_ascii_alphabetic()))?;
    if text[..start].ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let is_listed = |countries: &str| {
        countries.as_bytes().chunks(3).any(|it| it[..2].eq_ignore_ascii_case(country.as_bytes()))
    };
    let &(length, _) = IBAN_LENGTHS.iter().find(|(_, countries)| is_listed(countries))?;
    let (mut values, mut end) = (Vec::new(), start);
    for (at, c) in text[start..].char_indices().take(2 * length) {
        if values.len() == length {
            break;
        } else if !is_space(c) && !is_bidi_mark(c) && c != '-' {
            values.push(digit(c).map(u32::from).or(c.to_digit(36))?);
            end = start + at + c.len_utf8();
        }
    }
    // Prose after a number such as `at 10` would pass the check once in 97 times.
    let has_digits = values.iter().filter(|&&value| value < 10).count() * 2 > length;
    if values.len() < length
        || !has_digits
        || text[end..].starts_with(|c: char| c.is_ascii_alphanumeric())
    {
        return None;
    }
    values.rotate_left(4);
    let rest = values
        .iter()
        .fold(0, |rest, value| (rest * if *value < 10 { 10 } else { 100 } + value) % 97);
    (rest == 1).then_some(start..end)
}

pub(super) fn is_card(number: &Number<'_>) -> bool {
    let shapes: &[&[usize]] = match number.digits {
        [3, 4 | 7, ..] => &[&[15], &[4, 6, 5], &[4, 4, 4, 3]],
        [3, 0 | 6 | 8, ..] => &[&[14], &[4, 6, 4]],
        [4..=6, ..] | [2, 2..=7, ..] | [3, 5, ..] | [9, 6, 8, ..] => &[&[16], &[4, 4, 4, 4]],
        _ => return false,
    };
    let luhn = number.digits.iter().rev().enumerate().map(|(index, &value)| match index % 2 {
        0 => usize::from(value),
        _ => usize::from(value * 2 % 10 + value / 5),
    });
    shapes.iter().any(|shape| number.has_shape(shape))
        && number.gaps().all(|gap| matches!(gap, Gap::Space | Gap::Dash))
        && (number.groups.len() == 1 || !number.is_in_a_row() || names_card(number))
        && luhn.sum::<usize>() % 10 == 0
}

fn names_card(number: &Number<'_>) -> bool {
    let before = number.before().to_lowercase();
    ["card", "visa", "بطاق", "کارت"].iter().any(|word| before.contains(word))
}
