//! The real libraries judge `check`: random launches, with what became of each when it was run.

use std::collections::{BTreeMap, BTreeSet};

use argscope_core::check::{Check, Difference, Launch as Found, LaunchVerdict, check};
use argscope_core::{Choice, File, Options, Severity};
use argscope_testkit::drawn;
use argscope_testkit::launches::{self, Launch, Library, Project};
use argscope_testkit::replay::trials;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// Of the launches of a library, the percentage that must be a `match` or a `mismatch`. To say nothing is never wrong.
const MIN_JUDGED: usize = 80;
/// How many faults a failing test prints.
const SHOWN: usize = 25;

fn checked(project: &Project) -> Check {
    let files: Vec<File> = project.files.iter().map(|(name, text)| File::new(*name, text)).collect();
    check(&files, &Options::default())
}

fn with_edits(host: &str, check: &Check) -> String {
    let mut host = host.to_owned();
    for edit in check.edits().into_iter().rev() {
        host.replace_range(edit.place.byte_range(), &edit.replacement);
    }
    host
}

/// For each of the project's launches, the last that `check` lists in its lines. That is the enqueue.
fn listed<'a>(project: &Project, check: &'a Check) -> Vec<Option<&'a Found>> {
    let mut listed = vec![None; project.lines.len()];
    for found in &check.launches {
        let position = project.launch_at(found.place.line as usize);
        listed[position.unwrap_or_else(|| panic!("a launch is listed in a helper: {found:?}"))] = Some(found);
    }
    listed
}

fn report(launch: &Launch, fault: &str, found: Option<&Found>) -> String {
    let mut text = format!("{} {fault}\n{}", launch.slip, launch.text());
    if let Some(found) = found {
        text.extend(found.reason.as_deref());
        text.extend(found.differences.iter().map(|difference| difference.message.as_str()));
    }
    text
}

/// Why a verdict is false, if it is.
fn fault(launch: &Launch, arrival: &str, found: Option<&Found>) -> Option<&'static str> {
    let Some(found) = found else { return Some("is not listed") };
    let is_unchecked = |name: &str| found.unchecked.iter().any(|what| what.contains(&format!("`{name}`")));
    match found.verdict {
        LaunchVerdict::Match if arrival == "wrong" && launch.raw_buffer.is_some_and(is_unchecked) => None,
        LaunchVerdict::Match if arrival != "right" => Some("is a match"),
        LaunchVerdict::Mismatch if arrival == "right" && !launch.breaks_specification => {
            Some("is a mismatch")
        }
        _ => None,
    }
}

fn replay(library: Library) {
    let name = format!("{library:?}");
    let mut recorded = Vec::new();
    for trial in trials("launches").into_iter().filter(|trial| trial.name == name) {
        recorded.push((drawn::again(&trial, launches::launch, Launch::text), trial));
    }
    recorded.sort_by_key(|(launch, _)| launch.number);
    let (launches, originals): (Vec<_>, Vec<_>) = recorded.into_iter().unzip();
    let seed = drawn::seed(&originals[0]);
    let after_fix: BTreeMap<String, String> = trials("launch-fixes")
        .into_iter()
        .map(|trial| (trial.setting, trial.expected["arrival"].clone()))
        .collect();

    let mut faults = Vec::new();
    let mut tally: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    let mut fixed = Vec::new();
    // Those with an error that has no edit, and that `--fix` still reports.
    let mut fixed_in_part = BTreeSet::new();
    for (launches, trials) in launches.chunks(Project::USUAL_SIZE).zip(originals.chunks(Project::USUAL_SIZE))
    {
        let project = Project::new(launches);
        let check = checked(&project);
        for ((launch, trial), found) in launches.iter().zip(trials).zip(listed(&project, &check)) {
            let arrival = trial.expected["arrival"].as_str();
            let verdict = found.map(|found| found.verdict);
            *tally.entry((verdict.map_or("absent", Choice::name), arrival)).or_default() += 1;
            if let Some(fault) = fault(launch, arrival, found) {
                faults.push(report(launch, &format!("({arrival}) {fault}"), found));
            }
            let is_left = |difference: &Difference| {
                difference.severity == Severity::Error && difference.edits.is_empty()
            };
            if found.is_some_and(|found| found.differences.iter().any(is_left)) {
                fixed_in_part.insert(launch.number);
            }
        }
        fixed.extend(launches::edited(launches, &with_edits(&project.files[0].1, &check)));
    }

    for launches in fixed.chunks(Project::USUAL_SIZE) {
        let project = Project::new(launches);
        let check = checked(&project);
        for (launch, found) in launches.iter().zip(listed(&project, &check)) {
            let fault = match after_fix.get(&drawn::setting(seed, launch.number, &launch.text())) {
                None => "has not been run; `cargo xtask record launch-fixes` does that".to_owned(),
                _ if fixed_in_part.contains(&launch.number) => continue,
                Some(arrival) if arrival != "right" => format!("does not work ({arrival})"),
                _ if found.is_none_or(|found| found.verdict == LaunchVerdict::Mismatch) => {
                    "is still a mismatch".to_owned()
                }
                _ => continue,
            };
            faults.push(report(launch, &format!("has a fix that {fault}"), found));
        }
    }

    let mended = fixed.iter().filter(|launch| !fixed_in_part.contains(&launch.number)).count();
    println!("{name}: {} launches, {mended} fixed in full: {tally:?}", launches.len());
    let shown = faults[..faults.len().min(SHOWN)].join("\n\n");
    assert!(faults.is_empty(), "{} faults\n\n{shown}", faults.len());
    let judged = tally.iter().filter(|((verdict, _), _)| ["match", "mismatch"].contains(verdict));
    assert!(100 * judged.map(|(_, count)| count).sum::<usize>() >= MIN_JUDGED * launches.len());
    assert!(!fixed.is_empty(), "no mismatch has an edit");
}

#[test]
fn pyopencl() {
    replay(Library::PyOpenCl);
}

#[test]
fn cuda_core() {
    replay(Library::CudaCore);
}

#[test]
fn cuda_bindings() {
    replay(Library::CudaBindings);
}

#[test]
fn options_of_nvrtc() {
    replay(Library::Nvrtc);
}

#[test]
fn options_of_pocl() {
    replay(Library::PoclOptions);
}

#[test]
fn opencl_in_c() {
    replay(Library::C);
}

#[test]
fn opencl_in_cxx() {
    replay(Library::Cpp);
}

#[test]
fn ocl() {
    replay(Library::Ocl);
}

#[test]
fn opencl3() {
    replay(Library::OpenCl3);
}
