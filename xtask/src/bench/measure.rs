//! The time and memory of a whole process, and the table that they are printed in.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

const LEAST_RUNS: usize = 3;
const LEAST_TIME: Duration = Duration::from_secs(1);

fn run_quietly(command: &mut Command, expected_status: i32) -> Result<()> {
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.code() == Some(expected_status), "{command:?} ended with {status}");
    Ok(())
}

/// The median wall time.
pub fn milliseconds(command: &mut Command) -> Result<f64> {
    milliseconds_to_status(command, 0)
}

/// The same, for a workload that is meant to end in errors or mismatches.
pub fn milliseconds_to_status(command: &mut Command, expected_status: i32) -> Result<f64> {
    let start = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < LEAST_RUNS || start.elapsed() < LEAST_TIME {
        let begun = Instant::now();
        run_quietly(command, expected_status)?;
        runs.push(begun.elapsed());
    }
    runs.sort();
    Ok(runs[runs.len() / 2].as_secs_f64() * 1e3)
}

/// The peak resident memory, by GNU time.
pub fn mebibytes(command: &Command) -> Result<f64> {
    let record = NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "-o"]).arg(record.path()).arg(command.get_program()).args(command.get_args());
    run_quietly(&mut timed, 0).context("GNU time is needed")?;
    Ok(fs::read_to_string(record.path())?.trim().parse::<f64>()? / 1024.0)
}

/// A bound on the other figure divided by ours.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

pub struct Row<'a> {
    pub work: &'a str,
    pub unit: &'a str,
    pub ours: f64,
    pub other: f64,
    /// What the other figure is of.
    pub other_is: &'a str,
    pub goal: Goal,
}

impl Row<'_> {
    pub const HEADING: &'static str = "| Work | argscope | Other | Ratio | Goal |\n|---|--:|--:|--:|---|";

    pub fn print(&self) {
        let Self { work, unit, ours, other, other_is, goal } = self;
        let ratio = other / ours;
        let (goal, is_met) = match *goal {
            Goal::AtLeast(floor) => (floor.to_string(), ratio >= floor),
            Goal::AtMost(ceiling) => (format!("{ceiling} at most"), ratio <= ceiling),
        };
        let mark = if is_met { "" } else { ", **missed**" };
        println!(
            "| {work} | {ours:.1} {unit} | {other:.1} {unit} ({other_is}) | {ratio:.1} | {goal}{mark} |"
        );
    }
}
