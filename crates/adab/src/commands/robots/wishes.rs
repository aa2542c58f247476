//! How each wish stands, for the terminal and for a page.

use adab_lint::Wish;
use adab_report::{Language, Page, Tone};

/// Each wish after an empty line.
pub fn as_text(wishes: &[Wish], language: Language) -> String {
    let mut lines = Vec::new();
    for wish in wishes {
        lines.push(format!("\n{}", wish.heading.get(language)));
        for point in &wish.points {
            lines.push(format!("  {}", point.text.get(language)));
            for snippet in &point.snippets {
                lines.push(format!("    {}:", snippet.place.get(language)));
                lines.extend(snippet.code.lines().map(|line| format!("      {line}")));
            }
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn add_to(page: &mut Page, wishes: &[Wish], language: Language) {
    for wish in wishes {
        page.notice(
            wish.heading.get(language),
            if wish.is_met { Tone::Good } else { Tone::Warning },
        );
        for point in &wish.points {
            page.paragraph(point.text.get(language));
            for snippet in &point.snippets {
                page.notice(snippet.place.get(language), Tone::Muted).preformatted(&snippet.code);
            }
        }
    }
}
