//! The layouts of NumPy's dtypes and of ctypes' structures. `python_layouts.py` draws them and asks.

use anyhow::{Result, bail};
use argscope_testkit::facts;

use super::job::Job;
use crate::process;
use crate::python::Environment;

pub fn layouts(job: &mut Job) -> Result<()> {
    let environment = Environment::with_tools()?;
    let mut ask_versions = environment.command("python -c");
    ask_versions.arg("import numpy, platform; print('CPython', platform.python_version(), 'with NumPy', numpy.__version__)");
    job.note_version("python", process::read(&mut ask_versions, "")?.trim());

    let line = format!("python xtask/src/record/python_layouts.py {} {}", job.seed, job.count(200));
    for case in process::read(&mut environment.command(&line), "")?.split_terminator('\x1e') {
        let [name, script, layout] = case.split('\x1f').collect::<Vec<_>>()[..] else {
            bail!("python_layouts.py printed a malformed case: {case:?}");
        };
        job.add(name, script, "--lang python", facts([("layout", layout)]));
    }
    Ok(())
}
