//! The `adab` binary.

fn main() -> std::process::ExitCode {
    adab::run(std::env::args_os()).into()
}
