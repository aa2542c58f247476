//! The table of crawlers by uses.

use std::collections::BTreeMap;

use adab_i18n::{Language, Text, text};
use adab_lint::{Answer, Column, Row};
use adab_report::{Cell, Table, Tone};

const MEANINGS: [(Answer, Text); 4] = [
    (
        Answer::Asked,
        Text::new(
            "refused, but the operator has not promised to obey",
            "ممنوع، لكن المشغّل لم يتعهد بالالتزام",
        ),
    ),
    (
        Answer::Ignored,
        Text::new(
            "refused, but the crawler is known to ignore robots.txt",
            "ممنوع، لكن الزاحف معروف بتجاهل robots.txt",
        ),
    ),
    (Answer::Unknown, Text::new("the operator has not said", "لم يصرّح المشغّل بشيء")),
    (Answer::NotApplicable, Text::new("not known to make this use", "لا يُعرف عنه هذا الاستخدام")),
];

fn word(answer: Answer, language: Language) -> (&'static str, Tone) {
    match answer {
        Answer::Yes => (language.pick("yes", "نعم"), Tone::Good),
        Answer::No => (language.pick("no", "لا"), Tone::Bad),
        Answer::Asked => (language.pick("asked not to", "طُلب الامتناع"), Tone::Warning),
        Answer::Ignored => (language.pick("ignores no", "يتجاهل المنع"), Tone::Warning),
        Answer::Unknown => (language.pick("unknown", "غير معروف"), Tone::Warning),
        Answer::NotApplicable => ("-", Tone::Muted),
    }
}

/// Each answer with the number of the line that decides it.
pub fn as_table(rows: &[Row], language: Language) -> Table {
    let first = [Text::new("Crawler", "الزاحف"), Text::new("Group", "المجموعة")];
    let headings: Vec<Text> = first.into_iter().chain(Column::ALL.map(Column::title)).collect();
    let mut table = Table::new(headings.iter().map(|heading| heading.get(language)));
    for row in rows {
        let answers = Column::ALL.map(|column| {
            let cell = row.cell(column);
            let (word, tone) = word(cell.answer, language);
            Cell::from(
                cell.by.as_ref().map_or(word.to_owned(), |by| format!("{word} ({})", by.line)),
            )
            .tone(tone)
        });
        let group = row.group.as_deref().unwrap_or(language.pick("none", "لا مجموعة"));
        table.row([row.token.as_str(), group].map(Cell::from).into_iter().chain(answers));
    }
    table
}

/// The table, the lines that it cites, and what its words mean.
pub fn as_text(rows: &[Row], language: Language) -> String {
    let legend: String = legend(rows, language).into_iter().map(|line| line + "\n").collect();
    format!("{}\n{legend}", as_table(rows, language))
}

/// The lines that the table cites, and what its words mean.
pub fn legend(rows: &[Row], language: Language) -> Vec<String> {
    let cells = || rows.iter().flat_map(|row| Column::ALL.map(|column| row.cell(column)));
    let cited: BTreeMap<u32, &str> =
        cells().filter_map(|cell| cell.by.as_ref()).map(|by| (by.line, by.rule.as_str())).collect();
    let lines = cited.iter().map(|(line, rule)| {
        text!("({line}) is line {line}, `{rule}`", "({line}) هو السطر {line}: `{rule}`")
    });
    let used =
        MEANINGS.into_iter().filter(|(answer, _)| cells().any(|cell| cell.answer == *answer));
    let meanings = used.map(|(answer, meaning)| {
        text!(
            "\"{word}\": {meaning}",
            "«{word}»: {meaning}",
            word = word(answer, language).0,
            meaning
        )
    });
    lines.chain(meanings).map(|line| line.get(language).to_owned()).collect()
}
