//! The `argscope` command.
//!
//! It reads flags and files, asks `argscope_core`, and prints. It does no ABI arithmetic.

mod bounds;
mod commands;
mod compile_line;
mod flags;
mod input;
mod messages;
mod output;
mod tree;
mod walk;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// An analysis makes many small allocations, and the system's allocator costs it a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why a command could not give its answer.
pub enum Failure {
    /// The input is wrong or too large.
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
    let flags = flags::Flags::parse_from(compile_line::with_long_flags(std::env::args_os()));
    match commands::run(flags) {
        Ok(true) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(Failure::Input(message)) => {
            messages::error(&message);
            ExitCode::FAILURE
        }
        Err(Failure::Usage(message)) => {
            messages::error(&message);
            ExitCode::from(2)
        }
    }
}
