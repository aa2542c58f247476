use adab_lint::{File, FixOptions, diff, findings_as_text, lint};
use adab_testkit::seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{checked_fix, intent};

const LINES: &[&str] = &[
    "User-agent: *",
    "User-agent: *",
    "User-agent: GPTBot",
    "User-agent: Googlebot",
    "user-agent:PerplexityBot # p",
    "User-agent: Google-Extended",
    "User-agent: Applebot",
    "User-agent: msnbot",
    "User-agent: MojeekBot",
    "User-agent: other",
    "Useragent: CCBot/2.0",
    "Disallow: /",
    "Disallow: /",
    "Disallow: /*",
    "Disallow: /a",
    "Disallow:",
    "Disallow:  # none",
    "Allow: /",
    "Allow: /a/b$",
    "Dissallow /c",
    "Crawl-delay: 5",
    "Content-Signal: ai-train=yes",
    "Sitemap: https://a.example/s",
    "",
    "# c",
];
const SCRAPS: &[&str] = &[
    "User-agent",
    "Disallow",
    "Allow",
    "Content-Signal",
    "Sitemap",
    "Crawl-delay",
    ":",
    ": ",
    " ",
    "*",
    "/",
    "$",
    "%",
    "%25",
    "#",
    ",",
    "\n",
    "\n",
    "\r",
    "\u{200F}",
    "\u{A0}",
    "\u{2013}",
    "ع",
    "<br>",
    "GPTBot",
    "ai-train",
    "=",
    "n",
    "http://",
    "\"",
    "\x1b",
    "\t",
    "?",
    "\nUser-agent: *\n",
    "\nDisallow: /",
    "\nAllow: /",
];
const INTENTS: &[&str] = &[
    "",
    "-training",
    "-training +ai-search",
    "+training",
    "-search",
    "+search -training -user-fetch",
];

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn any_arrangement_of_groups_is_fixed_as_promised(
        lines in vec(select(LINES), 0..12), wanted in select(INTENTS), signal: bool, ending in select(&["\n", "\r\n"][..]),
    ) {
        let fixed = checked_fix(lines.join(ending).as_bytes(), &intent(wanted), FixOptions { signal, unsafe_fixes: false });
        prop_assert!(fixed.is_ok(), "{:?}", fixed);
    }

    #[test]
    fn any_text_is_linted_printably_and_fixed_or_refused(
        scraps in vec(select(SCRAPS), 0..30), tail in vec(any::<u8>(), 0..3), wanted in select(INTENTS), unsafe_fixes: bool,
    ) {
        let bytes = [scraps.concat().as_bytes(), &tail].concat();
        let file = File::read(&bytes);
        let text = findings_as_text("robots.txt", &lint(&file, &intent(wanted)), false, adab_i18n::Language::Arabic);
        prop_assert!(text.chars().all(|it| it == '\n' || !it.is_control()));
        prop_assert!(diff(&file, &file).is_empty());
        let _ = checked_fix(&bytes, &intent(wanted), FixOptions { signal: false, unsafe_fixes });
    }
}
