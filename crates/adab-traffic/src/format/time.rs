//! The ways in which logs write a time, read to whole seconds since 1970.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;

use super::{number, whole_part};

const MONTHS: [&[u8; 3]; 12] = [
    b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec",
];
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
/// The start of the year 3000. Later times are mistakes, and this leaves room for sums.
const LATEST: i64 = 32_503_680_000;

/// `10/Oct/2026:13:55:36 -0700`, RFC 3339, a date and time in UTC, or Unix time in any unit.
pub fn parse(text: &[u8]) -> Option<i64> {
    let seconds = common_log(text).or_else(|| unix(text)).or_else(|| iso(text))?;
    (0..LATEST).contains(&seconds).then_some(seconds)
}

/// Read by position, since it is on most lines of most logs.
fn common_log(text: &[u8]) -> Option<i64> {
    let (civil, rest) = text.split_first_chunk::<20>()?;
    if [civil[2], civil[6], civil[11]] != *b"//:" {
        return None;
    }
    let two = |at: usize| Some(number(&civil[at..at + 2])? as i8);
    let name = [civil[3], civil[4], civil[5]].map(|letter| letter.to_ascii_lowercase());
    let month = MONTHS.iter().position(|&month| *month == name)? as i8 + 1;
    let year = number(&civil[7..11])? as i16;
    let civil =
        DateTime::new(year, month, two(0)?, two(12)?, two(15)?, two(18)?.min(59), 0).ok()?;
    let offset = match rest {
        [.., sign @ (b'+' | b'-'), h1, h2, m1, m2]
        | [.., sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] => {
            let seconds = (number(&[*h1, *h2])? * 3600 + number(&[*m1, *m2])? * 60) as i64;
            if *sign == b'-' { -seconds } else { seconds }
        }
        [] => 0,
        _ => return None,
    };
    Some(civil.duration_since(EPOCH).as_secs() - offset)
}

fn unix(text: &[u8]) -> Option<i64> {
    // Nanoseconds, microseconds and milliseconds tell themselves apart by size.
    let mut seconds = i64::try_from(whole_part(text)?).ok()?;
    while seconds >= LATEST {
        seconds /= 1000;
    }
    // A small number in brackets is a process id.
    (seconds >= 100_000_000).then_some(seconds)
}

fn iso(text: &[u8]) -> Option<i64> {
    static PARSER: DateTimeParser = DateTimeParser::new();
    let with_offset = PARSER.parse_timestamp(text).map(Timestamp::as_second);
    with_offset
        .or_else(|_| PARSER.parse_datetime(text).map(|it| it.duration_since(EPOCH).as_secs()))
        .ok()
}
