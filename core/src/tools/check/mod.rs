//! Finds the launches in host code, and compares what each sends with what its kernel reads.
//!
//! ```text
//! builds, pipeline                 one check for each build, and the steps of one
//! texts, catalogue, lookup         what may hold kernels; those that have been read; those that a launch may name
//! comparison, stale, trial         each variant of a launch against each of those
//! verdict, incomplete, deliberate  one verdict for each launch
//! describe, fixes, summary         the answer, whose types are in `model`
//! ```
//!
//! A false alarm costs more than a miss, so a launch is a mismatch only if, on some path, no kernel that it could name
//! fits. Nothing that is read is ever run.

mod analyze;
mod builds;
mod catalogue;
mod chevrons;
mod comparison;
mod deliberate;
mod describe;
mod directives;
mod fixes;
mod guesses;
mod incomplete;
mod lookup;
mod model;
mod pipeline;
mod places;
mod reasons;
mod settings;
mod stale;
mod strings;
mod summary;
mod texts;
mod trial;
mod unlaunched;
mod verdict;

pub use analyze::analyze_files;
pub use builds::{Build, check_builds};
pub(crate) use model::Subject;
pub use model::{Check, Difference, Edit, KernelString, Launch, LaunchVerdict, Place, Unlaunched};
pub use pipeline::may_launch;
pub use settings::{FileLanguage, FileSettings, Pairing, Settings};
pub use summary::{Finding, Site};

use crate::base::options::{File, Options};
pub use crate::model::launch::Api;

/// Checks every launch in these files. A file without a name is read as whatever its text looks like.
pub fn check(files: &[File], options: &Options) -> Check {
    check_with(files, &Settings { options: options.clone(), ..Settings::default() })
}

/// Like [`check`], with all the settings.
pub fn check_with(files: &[File], settings: &Settings<'_>) -> Check {
    check_builds(files, &[Build::new("", settings.clone())])
}
