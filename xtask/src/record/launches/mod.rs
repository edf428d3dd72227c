//! What becomes of random launches in the real libraries: on PoCL, in NVIDIA's Python packers, and under NVRTC.

mod runner;

use std::process::Command;

use anyhow::{Result, ensure};
use argscope_testkit::launches::{self, LIBRARIES, Launch, MANIFEST};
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
