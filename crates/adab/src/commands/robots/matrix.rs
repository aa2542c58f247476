//! The table of crawlers by uses.

use std::collections::BTreeMap;

use adab_lint::{Answer, Column, Row};
use adab_report::{Cell, Table, Tone};

const MEANINGS: [(Answer, &str); 4] = [
    (Answer::Asked, "refused, but the operator has not promised to obey"),
    (Answer::Ignored, "refused, but the crawler is known to ignore robots.txt"),
    (Answer::Unknown, "the operator has not said"),
    (Answer::NotApplicable, "not known to make this use"),
];

fn word(answer: Answer) -> (&'static str, Tone) {
    match answer {
        Answer::Yes => ("yes", Tone::Good),
        Answer::No => ("no", Tone::Bad),
        Answer::Asked => ("asked not to", Tone::Warning),
        Answer::Ignored => ("ignores no", Tone::Warning),
        Answer::Unknown => ("unknown", Tone::Warning),
        Answer::NotApplicable => ("-", Tone::Muted),
    }
}

/// Each answer with the number of the line that decides it.
pub fn as_table(rows: &[Row]) -> Table {
    let mut table =
        Table::new(["Crawler", "Group"].into_iter().chain(Column::ALL.map(Column::title)));
    for row in rows {
        let answers = Column::ALL.map(|column| {
            let cell = row.cell(column);
            let (word, tone) = word(cell.answer);
            Cell::from(
                cell.by.as_ref().map_or(word.to_owned(), |by| format!("{word} ({})", by.line)),
            )
            .tone(tone)
        });
        table.row(
            [row.token.as_str(), row.group.as_deref().unwrap_or("none")]
                .map(Cell::from)
                .into_iter()
                .chain(answers),
        );
    }
    table
}

/// The table, the lines that it cites, and what its words mean.
pub fn as_text(rows: &[Row]) -> String {
    let legend: String = legend(rows).into_iter().map(|line| line + "\n").collect();
    format!("{}\n{legend}", as_table(rows))
}

/// The lines that the table cites, and what its words mean.
pub fn legend(rows: &[Row]) -> Vec<String> {
    let cells = || rows.iter().flat_map(|row| Column::ALL.map(|column| row.cell(column)));
    let cited: BTreeMap<u32, &str> =
        cells().filter_map(|cell| cell.by.as_ref()).map(|by| (by.line, by.rule.as_str())).collect();
    let lines = cited.iter().map(|(line, rule)| format!("({line}) is line {line}, {rule}"));
    let used = MEANINGS.iter().filter(|(answer, _)| cells().any(|cell| cell.answer == *answer));
    let meanings = used.map(|&(answer, meaning)| format!("\"{}\": {meaning}", word(answer).0));
    lines.chain(meanings).collect()
}
