use proptest::prelude::*;

use crate::{file, urls};

proptest! {
    #![proptest_config(adab_testkit::seeded(300))]

    #[test]
    fn any_text_is_read_to_its_end_and_filtered_as_it_is_read(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "url", "id", "a.test", "https://b.test/", ",", ";", "\t", "\"", "\n", "\r", "{", "}", "[", "]", ":",
            "#", " ", "\\", "sep=", "\u{200F}", "\u{FEFF}", "ع",
        ]), 0..30)
    ) {
        let (folder, path) = file("t", pieces.concat());
        prop_assert!(adab_table::read_rows(&path).map_or(0, Iterator::count) <= pieces.len() + 1);
        let items = adab_table::read_urls(&path, None).into_iter().flatten();
        let rows = items.filter(|item| item.as_ref().err().is_none_or(|error| error.is_bad_line())).count();
        let mut asked = 0;
        let _ = adab_table::filter_rows(&path, &folder.path().join("out"), None, || { asked += 1; true });
        prop_assert_eq!(rows, asked);
    }

    #[test]
    fn whatever_other_cells_hold_the_urls_come_back(
        notes in prop::collection::vec("[a-c,;|\t\"\n #{]{0,12}", 1..8),
        separator in "[,;|\t]",
    ) {
        let row = |note: &String| format!("\"{}\"{separator}a.test\n", note.replace('"', "\"\""));
        let text = format!("note{separator}url\n{}", notes.iter().map(row).collect::<String>());
        prop_assert_eq!(urls(text), vec!["a.test"; notes.len()]);
    }
}
