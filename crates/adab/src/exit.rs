//! How a command ends, and the exit status that says so.

use std::io;

/// A command that did its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Done {
    /// Status 0. Skips and stops are results, not errors.
    Clean,
    /// Status 1: a check found something.
    Found,
}

impl Done {
    pub fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Clean }
    }
}

/// A command that did not. `?` gives `Work`; [`BadInput::bad_input`] marks the user's own mistakes.
#[derive(Debug)]
pub enum Failure {
    /// Status 2: bad usage or input.
    Input(anyhow::Error),
    /// Status 3: the work could not be done.
    Work(anyhow::Error),
}

impl Failure {
    /// For the libraries' errors, each of which knows whether the user or the machine is at fault.
    pub fn new(is_bad_input: bool, error: impl Into<anyhow::Error>) -> Self {
        if is_bad_input { Self::Input(error.into()) } else { Self::Work(error.into()) }
    }
}

pub type Ending = Result<Done, Failure>;

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Work(error.into())
    }
}

pub trait BadInput<T> {
    fn bad_input(self) -> Result<T, Failure>;
}

impl<T, E: Into<anyhow::Error>> BadInput<T> for Result<T, E> {
    fn bad_input(self) -> Result<T, Failure> {
        self.map_err(|error| Failure::Input(error.into()))
    }
}

/// Tells the user's mistakes from the machine's in an error of the crawler.
pub fn crawl_failure(error: adab_crawl::Error) -> Failure {
    Failure::new(error.is_bad_input(), error)
}

/// Prints clap's help, version or complaint.
pub fn usage(error: &clap::Error) -> u8 {
    // There is nowhere left to report a failure to print.
    let _ = error.print();
    if error.use_stderr() { 2 } else { 0 }
}

pub fn status(ending: Ending) -> u8 {
    let (error, status) = match ending {
        Ok(Done::Clean) => return 0,
        Ok(Done::Found) => return 1,
        Err(Failure::Input(error)) => (error, 2),
        Err(Failure::Work(error)) => (error, 3),
    };
    if is_closed_pipe(&error) {
        return 0;
    }
    eprintln!("adab: {}", adab_report::printable_lines(&format!("{error:#}")));
    status
}

/// `adab … | head` is a normal ending.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// The failure for an error of a release or a takedown.
pub fn dataset_failure(error: adab_dataset::Error) -> Failure {
    Failure::new(error.is_bad_input(), error)
}

/// The failure for a folder that cannot be read.
pub fn folder_failure(error: adab_folder::FolderError) -> Failure {
    crawl_failure(error.into())
}
