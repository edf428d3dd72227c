//! Running other programs.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

/// Runs a command on the terminal. An error unless it succeeds.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start `{}`", describe(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", describe(command));
    Ok(())
}

/// Feeds `input` to a command and collects what it prints, whether or not it succeeds.
pub fn output(command: &mut Command, input: &str) -> Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start `{}`", describe(command)))?;
    let mut stdin = child.stdin.take().context("no pipe to the child")?;
    std::thread::scope(|scope| {
        // A child that stops reading early says why in its status.
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        Ok(child.wait_with_output()?)
    })
}

/// Feeds `input` to a command and returns its standard output. An error unless it succeeds.
pub fn read(command: &mut Command, input: &str) -> Result<String> {
    let Output { status, stdout, stderr } = output(command, input)?;
    ensure!(
        status.success(),
        "`{}` failed ({status})\n{}",
        describe(command),
        String::from_utf8_lossy(&stderr)
    );
    Ok(String::from_utf8(stdout)?)
}

/// Builds the command line in the `dev` or `release` profile and returns its path.
pub fn build_cli(profile: &str) -> Result<PathBuf> {
    run(Command::new("cargo").args(["build", "--quiet", "--package", "argscope", "--profile", profile]))?;
    let folder = if profile == "dev" { "debug" } else { profile };
    Ok(target_dir().join(folder).join(format!("argscope{}", std::env::consts::EXE_SUFFIX)))
}

/// Where cargo puts what it builds.
pub fn target_dir() -> PathBuf {
    argscope_testkit::repository().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn describe(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Announces a step.
pub fn say(step: &str) {
    eprintln!("==> {step}");
}
