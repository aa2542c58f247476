//! Commands.

use crate::exit::Ending;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Ending {
        match self {}
    }
}
