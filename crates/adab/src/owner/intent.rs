//! `--allow` and `--block`.

use adab_audit::{Intent, Purpose};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::{BadInput, Failure};

#[derive(clap::Args)]
pub struct IntentArguments {
    /// A use of the site that you want; repeatable
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true, value_parser = purpose())]
    allow: Vec<Purpose>,
    /// A use of the site that you refuse; repeatable
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true, value_parser = purpose())]
    block: Vec<Purpose>,
}

fn purpose() -> impl TypedValueParser<Value = Purpose> {
    PossibleValuesParser::new(Purpose::ALL.map(Purpose::as_str))
        .try_map(|name| name.parse::<Purpose>())
}

impl IntentArguments {
    pub fn intent(&self) -> Result<Intent, Failure> {
        Intent::new(self.allow.iter().copied(), self.block.iter().copied()).bad_input()
    }
}
