//! Compilers' flags: as users paste them on our command line, and as `compile_commands.json` lists them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use argscope_core::check::FileSettings;
use argscope_core::{Choice, Options, Standard, is_target};
use serde::Deserialize;

use crate::{Failure, input, tree};

/// Respells the flags that compilers write with one dash, which clap would read as several short ones.
pub fn with_long_flags(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut respelled = Vec::new();
    let mut are_flags_over = false;
    for argument in arguments {
        are_flags_over |= argument == "--";
        let long = argument.to_str().filter(|_| !are_flags_over).and_then(long_flag);
        respelled.push(long.map_or(argument, OsString::from));
    }
    respelled
}

fn long_flag(argument: &str) -> Option<String> {
    let (flag, value) = ["-isystem", "-iquote", "-include", "-std", "-cl-std", "-arch"]
        .into_iter()
        .find_map(|flag| Some((flag, argument.strip_prefix(flag)?)))?;
    let value = value.strip_prefix('=').unwrap_or(value);
    Some(if value.is_empty() { format!("-{flag}") } else { format!("-{flag}={value}") })
}

/// An edition by any of the names that compilers have for it.
pub fn standard(name: &str) -> Option<Standard> {
    let name = name.to_ascii_lowercase().replace("gnu++", "c++").replace("gnu", "c");
    Standard::named(match name.as_str() {
        "c++98" | "c++03" | "c++0x" => "c++11",
        "c++1y" => "c++14",
        "c++1z" => "c++17",
        "c++2a" => "c++20",
        "c++2b" | "c++2c" | "c++26" | "c++latest" => "c++23",
        "c89" | "c90" => "c99",
        "c18" => "c17",
        "c2x" => "c23",
        "cl1.0" | "cl1.1" => "cl1.2",
        other => other,
    })
}

/// A GPU by nvcc's name for its virtual architecture, or by AMD's name with its features.
pub fn gpu(name: &str) -> Option<String> {
    let name = name.split(':').next().unwrap_or(name).replace("compute_", "sm_");
    is_target(&name).then_some(name)
}

/// One entry of a compilation database.
#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

/// The database in one of these folders or in its `build`, if there is one.
pub fn find_database(folders: &[PathBuf]) -> Option<PathBuf> {
    let places = folders.iter().flat_map(|folder| [folder.clone(), folder.join("build")]);
    places.map(|folder| folder.join("compile_commands.json")).find(|path| path.is_file())
}

/// What each file is compiled with. `roots` are the paths that are checked, whose spelling names follow.
/// `apply_flags` lays the user's own flags over each file's.
pub fn read_database(
    path: &Path,
    roots: &[PathBuf],
    apply_flags: &dyn Fn(&mut Options),
) -> Result<Vec<FileSettings>, Failure> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() };
    let entries: Vec<Entry> = serde_json::from_str(&input::text(&path)?)
        .map_err(|error| Failure::Usage(format!("{}: {error}", path.display())))?;
    let spelled_roots: Vec<_> =
        roots.iter().filter_map(|root| Some((root.canonicalize().ok()?, root))).collect();
    let name = |path: PathBuf| {
        let path = path.canonicalize().unwrap_or(path);
        let within = spelled_roots
            .iter()
            .find_map(|(real, spelled)| Some(spelled.join(path.strip_prefix(real).ok()?)));
        tree::name(&within.unwrap_or(path))
    };
    let mut all = Vec::new();
    for entry in entries {
        let directory = path.parent().unwrap_or(Path::new("")).join(&entry.directory);
        let arguments =
            entry.arguments.or_else(|| shlex::split(entry.command.as_deref()?)).unwrap_or_default();
        let mut settings = FileSettings::default();
        settings.file = name(directory.join(&entry.file));
        read_arguments(&arguments, &directory, &name, &mut settings, true);
        apply_flags(&mut settings.options);
        all.push(settings);
    }
    Ok(all)
}

/// Takes the flags that can change a layout, and passes over the rest.
fn read_arguments(
    arguments: &[String],
    directory: &Path,
    name: &dyn Fn(PathBuf) -> String,
    settings: &mut FileSettings,
    follows_files: bool,
) {
    const FLAGS: [&str; 17] = [
        "-D",
        "-U",
        "-I",
        "-isystem",
        "-iquote",
        "-include",
        "-std",
        "--std",
        "-cl-std",
        "-arch",
        "--gpu-architecture",
        "--offload-arch",
        "--cuda-gpu-arch",
        "--generate-code",
        "-gencode",
        "--options-file",
        "@",
    ];
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        let Some((flag, attached)) =
            FLAGS.into_iter().find_map(|flag| Some((flag, argument.strip_prefix(flag)?)))
        else {
            continue;
        };
        let value = match attached {
            "" => arguments.next().map_or("", String::as_str),
            _ => attached.strip_prefix('=').unwrap_or(attached),
        };
        let options = &mut settings.options;
        match flag {
            "-D" => {
                options.undefines.retain(|undefined| Some(undefined.as_str()) != value.split('=').next());
                options.defines.push(value.to_owned());
            }
            "-U" => options.undefines.push(value.to_owned()),
            "-I" | "-isystem" | "-iquote" => settings.include_folders.push(name(directory.join(value))),
            // Not `-include-pch`.
            "-include" if !value.starts_with('-') => {
                let beside = directory.join(value).canonicalize();
                options
                    .include
                    .push(beside.map_or_else(|_| value.to_owned(), |path| path.display().to_string()));
            }
            "-include" => {}
            "-std" | "--std" | "-cl-std" => options.std = standard(value).or(options.std),
            // CMake puts nvcc's include folders in a file.
            "--options-file" | "@" => {
                let text = input::included_text(&directory.join(value)).filter(|_| follows_files);
                let listed = text.and_then(|text| shlex::split(&text)).unwrap_or_default();
                read_arguments(&listed, directory, name, settings, false);
            }
            _ => {
                let named = value.trim_start_matches("arch=").split(',').next().and_then(gpu);
                options.target = named.or(options.target.take());
            }
        }
    }
}
