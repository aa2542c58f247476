//! `adab completions` and `adab man`, made from the same definitions as the help text.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::exit::{Done, Ending};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the manual page, or write one for each command
    Man {
        /// A folder for all the pages, such as ~/.local/share/man/man1
        #[arg(long, short, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

impl Command {
    pub fn run(self) -> Ending {
        // Both generators panic on a closed pipe, so they write to memory.
        let mut text = Vec::new();
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Cli::command(), "adab", &mut text)
            }
            Self::Man { out: None } => clap_mangen::Man::new(Cli::command()).render(&mut text)?,
            Self::Man { out: Some(folder) } => {
                std::fs::create_dir_all(&folder)?;
                clap_mangen::generate_to(Cli::command(), folder)?;
            }
        }
        io::stdout().write_all(&text)?;
        Ok(Done::Clean)
    }
}
