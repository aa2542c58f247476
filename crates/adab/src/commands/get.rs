//! `adab get`.

use std::io::{self, Write};

use adab_extract::TextFormat;
use adab_report::printable_lines;
use anyhow::anyhow;

use crate::arguments::typed_urls;
use crate::assistant::{Answer, Assistant, AssistantArgs, adjust_option};
use crate::exit::{Done, Ending};
use crate::output::json_line;

#[derive(clap::Args)]
#[command(
    mut_args(adjust_option),
    after_help = "Example: adab get example.org/about --contact you@example.org"
)]
pub struct Args {
    /// The page or document; a bare domain means https
    #[arg(value_name = "URL")]
    typed: String,
    /// The form of the answer; json holds the Markdown too
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    assistant: AssistantArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Markdown,
    Text,
    Json,
}

impl Args {
    pub fn run(mut self) -> Ending {
        let url = typed_urls(&[self.typed], &mut self.assistant.options.network)?.remove(0);
        let format =
            if self.format == Format::Text { TextFormat::Plain } else { TextFormat::Markdown };
        let assistant = Assistant::new(self.assistant)?;
        let answer = tokio::runtime::Runtime::new()?.block_on(assistant.get(&url, format))?;
        let mut out = io::stdout().lock();
        match &answer {
            Answer::Refusal(refusal) if refusal.is_failure() => {
                Err(anyhow!("{}", refusal.to_string().trim_end()))?
            }
            _ if self.format == Format::Json => json_line(&mut out, &answer)?,
            Answer::Refusal(refusal) => write!(out, "{refusal}")?,
            Answer::Page(page) => {
                // Tabs part a table's cells and indent code, and are the one control character that does no harm.
                let text = format!("{}\n{}", page.front_matter(), page.text.replace("\r\n", "\n"));
                writeln!(
                    out,
                    "{}",
                    text.split('\t').map(printable_lines).collect::<Vec<_>>().join("\t")
                )?;
            }
        }
        Ok(Done::found_if(matches!(answer, Answer::Refusal(_))))
    }
}
