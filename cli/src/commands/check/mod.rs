//! `argscope check`: reads a project, and prints each launch that does not fit its kernel.

mod annotations;
mod config;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use argscope_core::Options;
use argscope_core::check::{self, Settings};
use argscope_core::compare::Verdict;

use super::Outcome;
use crate::bounds::Bounds;
use crate::flags::{CheckFlags, CheckFormat};
use crate::output::{self, Progress};
use crate::{Failure, compile_line, tree};
use config::Config;

pub fn run(flags: CheckFlags) -> Outcome {
    let config = Config::load(flags.config.as_deref())?;
    let choices = [flags.paths, config.paths.clone(), vec![PathBuf::from(".")]];
    let paths = choices.into_iter().find(|paths| !paths.is_empty()).unwrap_or_default();
    let apply_flags = |options: &mut Options| {
        config.apply(options);
        flags.toolchain.apply(options);
    };
    let mut settings = Settings::default();
    apply_flags(&mut settings.options);
    let folders = [flags.toolchain.include_folders(), config.include_folders.clone()].concat();
    settings.include_folders = folders.iter().map(|folder| tree::name(folder)).collect();
    settings.pairings = [config.pair.clone(), flags.pair].concat();
    settings.threads = tree::threads();

    let mut unread = Vec::new();
    if let Some(database) = flags.compile_commands.or(config.compile_commands.clone()) {
        settings.compile_lines = compile_line::read_database(&database, &paths, &apply_flags)?;
    } else if let Some(database) = compile_line::find_database(&paths) {
        match compile_line::read_database(&database, &paths, &apply_flags) {
            Ok(lines) => settings.compile_lines = lines,
            Err(Failure::Usage(reason) | Failure::Input(reason)) => {
                unread.push(tree::Unread { name: tree::name(&database), reason })
            }
            Err(other) => return Err(other),
        }
    }

    let progress = Progress::start();
    let of_database = settings.compile_lines.iter().flat_map(|line| &line.include_folders);
    let include_folders: BTreeSet<&Path> =
        settings.include_folders.iter().chain(of_database).map(Path::new).collect();
    let bounds = Bounds::new(&paths, include_folders);
    let tree = tree::read(&paths, &[config.exclude.clone(), flags.exclude].concat(), &bounds, &progress)?;
    let read_outside = |path: &str| bounds.included_text(path);
    let show_progress = |done, total| progress.show(format_args!("Reading: {done} of {total} files"));
    settings.read_outside = Some(&read_outside);
    settings.progress = Some(&show_progress);
    settings.kernel = flags.toolchain.function.clone();
    let mut check = check::check_with(&tree.files, &settings);
    drop(progress);
    tree.report_unused(&paths);
    bounds.report();
    for file in unread.iter().chain(&tree.unread) {
        check.add_unread_file(&file.name, &file.reason);
    }

    match flags.format {
        CheckFormat::Text => text::print(&check, &tree.files)?,
        CheckFormat::Json => output::json(&check)?,
        CheckFormat::Github => output::plain(&(annotations::github(&check) + &text::totals(&check)))?,
        CheckFormat::Sarif => output::json(&annotations::sarif(&check))?,
    }
    let is_strict = flags.strict || config.strict;
    Ok(if is_strict { check.verdict == Verdict::Match } else { check.verdict != Verdict::Mismatch })
}
