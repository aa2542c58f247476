//! `--allow` and `--block`.

use adab_lint::{Intent, Purpose};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::exit::{BadInput, Failure};

#[derive(clap::Args)]
pub struct IntentArgs {
    /// A use of the site that you want; repeatable
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true, value_parser = purpose())]
    allow: Vec<Purpose>,
    /// A use of the site that you refuse; repeatable
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true, value_parser = purpose())]
    block: Vec<Purpose>,
}

fn purpose() -> impl TypedValueParser<Value = Purpose> {
    let described = |purpose: Purpose| {
        PossibleValue::new(purpose.as_str()).help(match purpose {
            Purpose::Training => {
                "Training of AI models: GPTBot, ClaudeBot, Google-Extended and others"
            }
            Purpose::Search => "Search engines: Googlebot, Bingbot and others",
            Purpose::AiSearch => {
                "AI answers that link to you: OAI-SearchBot, PerplexityBot and others"
            }
            Purpose::UserFetch => {
                "Pages that a person asks an assistant for: ChatGPT-User and others"
            }
        })
    };
    PossibleValuesParser::new(Purpose::ALL.map(described)).try_map(|name| name.parse::<Purpose>())
}

impl IntentArgs {
    pub fn intent(&self) -> Result<Intent, Failure> {
        Intent::new(self.allow.iter().copied(), self.block.iter().copied()).bad_input()
    }
}
