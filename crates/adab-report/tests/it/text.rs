use adab_report::{Cell, Table, byte_size, percent, spreadsheet_safe, thousands};

#[test]
fn columns_line_up_by_display_width_and_escapes_are_shown() {
    let mut table = Table::new(["Name", "Count"]);
    table.row([Cell::from("日本語"), 5u64.into()]).row([Cell::from("e\u{301}"), 12345u64.into()]);
    table.row(["\x1b"]);
    assert_eq!(
        table.to_string(),
        "Name     Count\n日本語       5\ne\u{301}       12,345\n\\u{1b}\n"
    );
}

#[test]
fn formulas_are_defused_and_numbers_are_left_alone() {
    for formula in ["=1+1", " @SUM(A1)", "-2+3", "\tx", "+cmd"] {
        assert_eq!(spreadsheet_safe(formula), format!("'{formula}"));
    }
    for plain in ["-1.5", "a=b", "", "مرحبا"] {
        assert_eq!(spreadsheet_safe(plain), plain);
    }
}

#[test]
fn rounding_hides_neither_a_few_nor_a_missing_few() {
    let shares = [(0, 0), (0, 9), (1, 999), (1, 2), (998, 999), (9, 9)].map(|(a, b)| percent(a, b));
    assert_eq!(shares, ["-", "0%", "<1%", "50%", ">99%", "100%"]);
    assert_eq!([999, 1000, 999_999].map(byte_size), ["999 B", "1.0 kB", "1.0 MB"]);
    assert_eq!(thousands(1_002_003), "1,002,003");
}
