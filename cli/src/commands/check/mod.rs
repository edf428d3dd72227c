//! `argscope check`: reads a project, and prints each launch that does not fit its kernel.

mod annotations;
mod baseline;
mod config;
mod edits;
mod sarif;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use argscope_core::File;
use argscope_core::check::{self, Build, Check, FileSettings, Finding, Settings};
use argscope_core::compare::Verdict;
use argscope_core::folder::{BuildConfig, Config};
use serde::Serialize;

use super::Outcome;
use crate::bounds::Bounds;
use crate::flags::{CheckFlags, CheckFormat};
use crate::output::{self, Progress, plural};
use crate::tree::{self, Unread};
use crate::walk::Selection;
use crate::{Failure, compile_line, messages};
use baseline::{Baseline, Changes};

/// A check, and what is to be said of it.
struct Answer<'a> {
    check: &'a Check,
    /// Those that the baseline holds are left out.
    findings: Vec<Finding<'a>>,
    changes: Option<Changes>,
}

pub fn run(flags: &CheckFlags) -> Outcome {
    let config = config::load(flags.config.as_deref())?;
    config::note_unread(flags.config.as_deref(), &flags.paths);
    let is_strict = flags.strict || config.strict;
    let baseline_path = flags.baseline.as_ref().or(config.baseline.as_ref());
    if flags.update_baseline && baseline_path.is_none() {
        return Err(Failure::Usage(
            "--update-baseline needs --baseline FILE, or `baseline` in argscope.toml".to_owned(),
        ));
    }
    let mut baseline = match baseline_path {
        Some(path) if !flags.update_baseline => Some(Baseline::read(path)?),
        _ => None,
    };

    let (mut check, mut files) = check_project(flags, &config)?;
    if flags.fix {
        let fixed = edits::write(&check)?;
        messages::note(&format!("fixed {}", plural(fixed, "file", "files")));
        if fixed > 0 {
            (check, files) = check_project(flags, &config)?;
        }
    }
    if flags.update_baseline
        && let Some(path) = baseline_path
    {
        baseline = Some(Baseline::write(path, &check, &files)?);
    }
    let mut findings = check.findings();
    let changes = baseline.map(|baseline| baseline.compare(&check, &files, is_strict, &mut findings));
    let answer = Answer { check: &check, findings, changes };
    match flags.format {
        _ if flags.diff => edits::print_diff(&check)?,
        CheckFormat::Text => text::print(&answer, &files)?,
        CheckFormat::Json => output::json(&Json { check: &check, baseline: answer.changes.as_ref() })?,
        CheckFormat::Github => output::plain(&(annotations::github(&answer) + &text::totals(&answer)))?,
        CheckFormat::Sarif => output::json(&sarif::log(&answer, &files, flags.config.as_deref()))?,
    }
    Ok(match &answer.changes {
        _ if check.has_bad_settings() => false,
        Some(changes) => changes.regressions.is_empty() && answer.findings.is_empty(),
        None if is_strict => check.verdict == Verdict::Match,
        None => check.verdict != Verdict::Mismatch,
    })
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    check: &'a Check,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a Changes>,
}

/// Reads the files, which it gives in the order of their names, and checks them under each build.
fn check_project(flags: &CheckFlags, config: &Config) -> Result<(Check, Vec<File>), Failure> {
    let choices = [flags.paths.clone(), config.paths.clone(), vec![PathBuf::from(".")]];
    let paths = choices.into_iter().find(|paths| !paths.is_empty()).unwrap_or_default();
    let only_build = [BuildConfig::default()];
    let mut unread = Vec::new();
    let mut builds = Vec::new();
    for build in if config.build.is_empty() { &only_build[..] } else { &config.build } {
        let lines = compile_lines(flags, config, build, &paths, &mut unread)?;
        builds.push(Build::new(&build.name, settings(flags, config, build, lines)));
    }

    let mut include_folders = BTreeSet::new();
    for settings in builds.iter().map(|build| &build.settings) {
        let of_database = settings.compile_lines.iter().flat_map(|line| &line.include_folders);
        include_folders.extend(settings.include_folders.iter().chain(of_database).map(Path::new));
    }
    let bounds = Bounds::new(&paths, include_folders);
    let mut selection =
        Selection { excluded: [&config.exclude[..], &flags.exclude].concat(), endings: Vec::new() };
    let mut inputs = paths.clone();
    for settings in builds.iter().map(|build| &build.settings) {
        selection.endings.extend(settings.languages.iter().map(|given| given.ending.clone()));
        // The check reports a prelude that is left out here.
        let preludes = settings.prelude.iter().map(PathBuf::from);
        inputs.extend(preludes.filter(|path| path.is_file() && bounds.admits(path)));
    }
    let progress = Progress::start();
    let tree = tree::read(&inputs, &selection, &bounds, &progress)?;
    let read_outside = |path: &str| bounds.included_text(path);
    let show_progress = |done, total| progress.show(format_args!("Reading: {done} of {total} files"));
    for build in &mut builds {
        build.settings.read_outside = Some(&read_outside);
        build.settings.progress = Some(&show_progress);
    }
    let mut check = check::check_builds(&tree.files, &builds);
    drop(progress);
    tree.report_unused(paths.iter().filter(|path| !selection.has_ending(path)));
    bounds.report();
    unread.dedup_by(|first, second| first.name == second.name);
    for file in unread.iter().chain(&tree.unread) {
        check.add_unread_file(&file.name, &file.reason);
    }
    Ok((check, tree.files))
}

/// A database that was not asked for, and cannot be read, costs only itself.
fn compile_lines(
    flags: &CheckFlags,
    config: &Config,
    build: &BuildConfig,
    paths: &[PathBuf],
    unread: &mut Vec<Unread>,
) -> Result<Vec<FileSettings>, Failure> {
    let named = [&flags.compile_commands, &build.compile_commands, &config.compile_commands];
    if let Some(database) = named.into_iter().flatten().next() {
        return compile_line::read_database(database, paths);
    }
    let Some(database) = compile_line::find_database(paths) else { return Ok(Vec::new()) };
    match compile_line::read_database(&database, paths) {
        Err(Failure::Usage(reason) | Failure::Input(reason)) => {
            unread.push(Unread { name: tree::name(&database), reason });
            Ok(Vec::new())
        }
        read => read,
    }
}

fn settings<'a>(
    flags: &CheckFlags,
    config: &Config,
    build: &BuildConfig,
    lines: Vec<FileSettings>,
) -> Settings<'a> {
    let mut settings = config.settings(build, lines);
    flags.toolchain.apply(&mut settings.options);
    for line in &mut settings.compile_lines {
        flags.toolchain.apply(&mut line.options);
    }
    settings
        .include_folders
        .splice(0..0, flags.toolchain.include_folders().iter().map(|folder| tree::name(folder)));
    settings.pairings.extend_from_slice(&flags.pair);
    settings.kernel = flags.toolchain.function.clone();
    settings.threads = tree::threads();
    settings
}
