use adab_refine::{Words, find_flaw, mask};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn personal_data_is_masked() {
    let cases = [
        ("Write to huda.k+news@mail.example.org.", "Write to [email]."),
        ("راسلونا:info@example.com،شكرا", "راسلونا:[email]،شكرا"),
        ("[me](mailto:a\\_b@example.co.za)", "[me](mailto:[email])"),
        ("huda [at] example [dot] org", "[email]"),
        ("on +966 50 123 4567 today", "on [phone] today"),
        ("+44 (0)20 7946 0958, +1.202.555.0143", "[phone], [phone]"),
        ("at (202) 555-0143 24 hours a day", "at [phone] 24 hours a day"),
        ("(+20) 100 123 4567", "[phone]"),
        ("1-800-555-0143.", "[phone]."),
        ("رقمي ٠٥٠١٢٣٤٥٦٧ فقط", "رقمي [phone] فقط"),
        ("شماره ۰۹۱۲ ۳۴۵ ۶۷۸۹", "شماره [phone]"),
        ("الرقم 966501234567+", "الرقم [phone]"),
        ("الرقم \u{202A}+971 4 123 4567\u{202C}", "الرقم \u{202A}[phone]\u{202C}"),
        ("للاتصال: 22345678 / 22345679", "للاتصال: [phone] / [phone]"),
        ("00966501234567 or 01012345678", "[phone] or [phone]"),
        ("au 01 42 68 53 00.", "au [phone]."),
        ("T 030/227-53218, Fulda 0661 - 480 488 151", "T [phone], Fulda [phone]"),
        ("pe\u{AD}ter@example.org", "[email]"),
        ("Tel/Fax: 555 0143", "Tel/Fax: [phone]"),
        ("IBAN SA03 8000 0000 6080 1016 7519 BIC", "IBAN [iban] BIC"),
        ("الآيبان SA٠٣٨٠٠٠٠٠٠٠٦٠٨٠١٠١٦٧٥١٩.", "الآيبان [iban]."),
        ("GB82WEST12345698765432", "[iban]"),
        ("4111 1111 1111 1111, 3782-822463-10005", "[card], [card]"),
        ("بطاقتي ٤١١١١١١١١١١١١١١١", "بطاقتي [card]"),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .filter(|(text, masked)| mask(text).text != *masked)
        .map(|(text, _)| mask(text).text)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn years_prices_isbns_versions_and_code_stay() {
    let cases = [
        "from 1990-2020, and in 2019 2020 2021 2022; عام ١٤٤٥-١٤٤٦",
        "call 2019-2020 a good year",
        "on 01.02.2020 10:30, 2024-05-31 12:00 and 01-02-2020 or 01/02/2020 10",
        "$1,234,567.89, 12 500 000 ريال, +1 000 000 000 and ١٢٥٠٠٠٠٠ دينار",
        "ISBN 978-0-306-40615-7, 0-306-40615-2, ISBN 0596520689, ردمك 9789953880000",
        "version 10.0.19041.1234 at 192.168.100.200, +33.8688197",
        "git clone git@github.com:a/b.git; npm i react@18.2.0 icon@2x.png",
        "$ ssh root@example.com\nhttps://user:pw@example.com/ and @huda@mastodon.social",
        "x = 4294967296 + 1234567890; 0x0123456789; 0.0123456789",
        "https://example.com/status/4111111111111111?id=0501234567",
        "01 02 03 04 05 and 100 200 3000 or 012 013 023 123",
        "4111 1111 1111 1112 and GB82WEST12345698765433",
    ];
    let wrong: Vec<_> =
        cases.iter().filter(|text| mask(text).text != **text).map(|text| mask(text).text).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read(text in "([0-9٠-٩]{1,5}|[-+ .()@\n\u{200F}é'…]|SA|tel|a\\.com|\\[at\\]|\\PC){0,40}") {
        let masked = mask(&text);
        prop_assert_eq!(masked.found.is_empty(), masked.text == text);
        prop_assert!(Words::of(&text).count() <= text.len() as u64);
        prop_assert!(find_flaw(&text[..text.floor_char_boundary(40)], None).is_some());
    }
}
