//! What becomes of random launches in the real libraries: on PoCL, in NVIDIA's Python packers, and under NVRTC.

mod runner;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use argscope_testkit::launches::{self, LIBRARIES, Launch, MANIFEST, Project};
use argscope_testkit::{drawn, facts};

use super::job::Job;
use crate::process;
use runner::{Arrival, Runner};

const USUAL_COUNT: usize = 2400;

pub fn record(job: &mut Job) -> Result<()> {
    let runner = runner(job)?;
    for group in groups(job) {
        let arrivals = runner.run(&group)?;
        ensure!(arrivals.contains(&Arrival::Right), "no launch through {:?} works", group[0].library);
        for (launch, arrival) in group.iter().zip(arrivals) {
            ensure!(arrival != Arrival::NotCompiled, "this launch does not compile:\n{}", launch.host);
            add(job, launch, facts([("arrival", spell(arrival))]));
        }
    }
    Ok(())
}

/// What becomes of the same launches after `check --fix`. Here argscope supplies the input, and never the answer.
pub fn fixes(job: &mut Job) -> Result<()> {
    let runner = runner(job)?;
    for group in groups(job) {
        let mut fixed = Vec::new();
        for launches in group.chunks(Project::USUAL_SIZE) {
            fixed.extend(fix(job, launches)?);
        }
        for (launch, arrival) in fixed.iter().zip(runner.run(&fixed)?) {
            add(job, launch, facts([("arrival", spell(arrival))]));
        }
    }
    Ok(())
}

/// Those that `--fix` changes, as it leaves them.
fn fix(job: &mut Job, launches: &[Launch]) -> Result<Vec<Launch>> {
    let library = launches[0].library;
    let folder = job.scratch(&format!("{library:?}"));
    let folder = Path::new(&folder);
    runner::write(folder, &Project::new(launches))?;
    let output = process::output(Command::new(job.cli()?).args(["check", "--fix"]).current_dir(folder), "")?;
    ensure!(
        matches!(output.status.code(), Some(0 | 1)),
        "`check --fix` failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(launches::edited(launches, &fs::read_to_string(folder.join(library.host_file()))?))
}

/// The launches of each library.
fn groups(job: &Job) -> Vec<Vec<Launch>> {
    let all: Vec<Launch> =
        (0..job.count(USUAL_COUNT)).map(|number| launches::launch(job.seed, number)).collect();
    let group =
        |(library, _)| all.iter().filter(|launch| launch.library == library).cloned().collect::<Vec<_>>();
    LIBRARIES.into_iter().map(group).filter(|group| !group.is_empty()).collect()
}

fn spell(arrival: Arrival) -> String {
    format!("{arrival:?}").to_lowercase()
}

fn add(job: &mut Job, launch: &Launch, answer: argscope_testkit::Facts) {
    job.add(
        &format!("{:?}", launch.library),
        "",
        &drawn::setting(job.seed, launch.number, &launch.text()),
        answer,
    );
}

fn runner(job: &mut Job) -> Result<Runner> {
    let runner = Runner::new()?;
    for tool in ["gcc", "rustc"] {
        job.tool(tool)?;
    }
    let mut platform = runner.python.command("python -c");
    platform.arg("import pyopencl; print(pyopencl.get_platforms()[0].version)");
    job.note_version("OpenCL", process::read(&mut platform, "")?.trim());
    let binding = process::read(Command::new("dpkg-query").args(["--show", "opencl-clhpp-headers"]), "")?;
    job.note_version("opencl.hpp", &binding.trim().replace('\t', " "));
    let pinned = include_str!("requirements.txt").lines().chain(MANIFEST.lines());
    for (name, version) in pinned.filter_map(|line| line.split_once("==").or(line.split_once(" = \"="))) {
        job.note_version(name, version.trim_end_matches('"'));
    }
    Ok(runner)
}
