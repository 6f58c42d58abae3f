use std::process::ExitCode;

fn main() -> ExitCode {
    doorplate::cli::run()
}
