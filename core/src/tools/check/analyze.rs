//! Reports on the kernels of a whole project, without a look at its launches.

use super::catalogue;
use super::settings::{Settings, project};
use super::texts;
use crate::base::options::{File, Request};
use crate::report::{Report, driver};

/// Analyses each file that may hold kernels, and each that is `named`, with the headers found as [`check`] finds
/// them. It gives no advice.
#[doc(hidden)]
pub fn analyze_files<'a>(
    files: &'a [File],
    named: &[String],
    settings: &Settings<'_>,
) -> Vec<(&'a File, Report)> {
    let project = project(files, settings);
    let chosen: Vec<&File> =
        files.iter().filter(|file| named.contains(&file.name) || texts::holds_kernels(file)).collect();
    let reports = project.map(&chosen, |file| {
        let request = Request {
            text: file.text.clone(),
            name: file.name.clone(),
            options: settings.options.clone(),
            ..Request::default()
        };
        let mut report = driver::run(&request, &|from, name| project.include(&file.name, from, name));
        catalogue::drop_included_texts(&mut report);
        report
    });
    chosen.into_iter().zip(reports).collect()
}
