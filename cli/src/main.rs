//! The `argscope` command.

mod commands;
mod flags;
mod input;
mod messages;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// An analysis makes many small allocations, and the system's allocator costs it a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command could not give its answer.
pub enum Failure {
    Input(String),
    /// Wrong usage, or a file that cannot be read or written.
    Usage(String),
    /// The reader of the output has had enough.
    ClosedPipe,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Usage(format!("cannot write the output: {error}")),
        }
    }
}

fn main() -> ExitCode {
    let (message, status) = match commands::run(flags::Flags::parse()) {
        Ok(true) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Ok(false) => return ExitCode::FAILURE,
        Err(Failure::Input(message)) => (message, 1),
        Err(Failure::Usage(message)) => (message, 2),
    };
    messages::error(&message);
    ExitCode::from(status)
}
