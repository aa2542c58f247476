//! `--allow` and `--block`.

use adab_lint::{Intent, Role};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::exit::{BadInput, Failure};

#[derive(clap::Args)]
pub struct IntentArgs {
    /// A use of the site that you want; repeatable
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true, value_parser = purpose())]
    allow: Vec<Role>,
    /// A use of the site that you refuse; repeatable
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true, value_parser = purpose())]
    block: Vec<Role>,
}

fn purpose() -> impl TypedValueParser<Value = Role> {
    let described = |purpose: Role| {
        PossibleValue::new(purpose.as_str()).help(match purpose {
            Role::Training => {
                "Training of AI models: GPTBot, ClaudeBot, Google-Extended and others"
            }
            Role::Search => "Search engines: Googlebot, Bingbot and others",
            Role::AiSearch => {
                "AI answers that link to you: OAI-SearchBot, PerplexityBot and others"
            }
            Role::UserFetch => "Pages that a person asks an assistant for: ChatGPT-User and others",
        })
    };
    PossibleValuesParser::new(Role::ALL.map(described)).try_map(|name| name.parse::<Role>())
}

impl IntentArgs {
    pub fn intent(&self) -> Result<Intent, Failure> {
        Intent::new(self.allow.iter().copied(), self.block.iter().copied()).bad_input()
    }
}
