//! Reads a compiler's options as that compiler does: a build's command line, NVRTC's list or OpenCL's string.
//!
//! Each flag is understood, known to be harmless, or listed as unknown. In the options of a run-time compiler,
//! [`HOLE`] stands for text that is not known.

#![cfg_attr(not(feature = "folder"), allow(dead_code, reason = "only a compilation database has commands"))]

mod flags;
mod words;

use flags::{FolderKind, Meaning};
use words::Quoting;

use crate::base::limits;
use crate::base::options::{Choice, Compiler, Host, Options, Standard};
use crate::base::target::is_target;
use crate::model::launch::{Build, HOLE, macro_name};

/// What a compiler's options say.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct BuildOptions {
    /// As `NAME` or `NAME=VALUE`. A value may hold a hole.
    pub defines: Vec<String>,
    pub undefines: Vec<String>,
    /// Headers to read first, as written.
    pub include: Vec<String>,
    /// Flags that may change a layout, and are not understood.
    pub unknown_flags: Vec<String>,
    /// Some of the text is not known, so it may define any macro.
    pub is_open: bool,
    folders: Vec<(FolderKind, String)>,
    standard: Option<Standard>,
    gpu: Option<String>,
    host: Option<Host>,
    compiler: Option<Compiler>,
}

impl BuildOptions {
    /// NVRTC's and hipRTC's options, of which each element is one: `-DIDX=unsigned long long`.
    pub fn of_list(list: &[impl AsRef<str>]) -> Self {
        let mut reader = Reader::new(&|_| None);
        reader.read(list, 0);
        reader.options
    }

    /// A command, with its compiler first. `read_file` gives the text of a file of flags.
    pub fn of_command(words: &[String], read_file: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut reader = Reader::new(read_file);
        // A launcher such as ccache may come before the compiler.
        for program in words.iter().take_while(|word| !word.starts_with(['-', '@'])) {
            reader.learn_from_program(program);
        }
        if words.iter().any(|word| word == "--driver-mode=cl") {
            reader.learn_from_program("clang-cl");
        }
        reader.read(words.get(1..).unwrap_or_default(), 0);
        reader.options
    }

    /// Cuts a command into its words, by the rules of the system that it is for.
    pub fn split_command(command: &str) -> Vec<String> {
        let words = words::of_line(command, Quoting::Windows);
        let is_for_windows = words.first().is_some_and(|program| {
            program.contains(":\\")
                || program.to_ascii_lowercase().ends_with(".exe")
                || is_msvc(&program_name(program))
        });
        if is_for_windows { words } else { words::of_line(command, Quoting::Posix) }
    }

    /// In the order that they are searched: every `-I` before any `-isystem`.
    pub fn include_folders(&self) -> Vec<&str> {
        let mut folders: Vec<_> = self.folders.iter().collect();
        folders.sort_by_key(|(kind, _)| *kind);
        folders.into_iter().map(|(_, folder)| folder.as_str()).collect()
    }

    /// Lays all but the folders over `options`.
    pub fn apply(&self, options: &mut Options) {
        options.defines.extend_from_slice(&self.defines);
        options.undefines.extend_from_slice(&self.undefines);
        options.include.extend_from_slice(&self.include);
        options.std = self.standard.or(options.std);
        options.target = self.gpu.clone().or(options.target.take());
        options.host = self.host.unwrap_or(options.host);
        options.compiler = self.compiler.or(options.compiler);
    }
}

/// What a run-time compiler makes of these options, of which each is one word or one element of a list.
pub(crate) fn read<'a>(options: impl Iterator<Item = &'a str>) -> Build {
    let mut options = BuildOptions::of_list(&options.collect::<Vec<_>>());
    options.defines.retain(|define| !options.undefines.iter().any(|name| name == macro_name(define)));
    Build {
        is_seen: true,
        // A header that is read first may define anything.
        is_closed: !options.is_open && options.unknown_flags.is_empty() && options.include.is_empty(),
        defines: options.defines,
        undefines: options.undefines,
        gpu: options.gpu,
        standard: options.standard.map(|standard| standard.name().to_owned()),
        ..Build::default()
    }
}

/// An edition by any of the names that compilers have for it.
#[doc(hidden)]
pub fn standard_named(name: &str) -> Option<Standard> {
    let name = name.to_ascii_lowercase().replace("gnu++", "c++").replace("gnu", "c");
    Standard::named(match name.as_str() {
        "c++98" | "c++03" | "c++0x" => "c++11",
        "c++1y" => "c++14",
        "c++1z" => "c++17",
        "c++2a" => "c++20",
        "c++2b" | "c++2c" | "c++26" | "c++latest" => "c++23",
        "c89" | "c90" => "c99",
        "c18" => "c17",
        "c2x" | "clatest" => "c23",
        "cl1.0" | "cl1.1" => "cl1.2",
        other => other,
    })
}

/// A GPU by nvcc's name for its virtual architecture, or by AMD's name with its features.
#[doc(hidden)]
pub fn gpu_named(name: &str) -> Option<String> {
    let name = name.split(':').next().unwrap_or(name).replace("compute_", "sm_");
    is_target(&name).then_some(name)
}

/// None for a host whose layouts are not modelled, such as a 32-bit one or MinGW.
fn host_of_triple(triple: &str) -> Option<Host> {
    let (processor, system) = triple.split_once('-')?;
    let is_windows = system.contains("windows") || system.contains("mingw");
    match processor {
        "x86_64" | "aarch64" | "arm64" if is_windows => system.contains("msvc").then_some(Host::Windows),
        "x86_64" if !system.ends_with("x32") => Some(Host::Linux),
        "aarch64" | "arm64" => Some(Host::LinuxArm64),
        _ => None,
    }
}

fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

fn is_msvc(program_name: &str) -> bool {
    program_name == "cl" || program_name.starts_with("clang-cl")
}

struct Reader<'a> {
    options: BuildOptions,
    read_file: &'a dyn Fn(&str) -> Option<String>,
    files_read: usize,
    /// Values are lists, as nvcc's are.
    takes_lists: bool,
    /// Flags may be MSVC's.
    is_msvc: bool,
}

impl<'a> Reader<'a> {
    fn new(read_file: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self {
            options: BuildOptions::default(),
            read_file,
            files_read: 0,
            takes_lists: false,
            is_msvc: false,
        }
    }

    fn learn_from_program(&mut self, path: &str) {
        let name = program_name(path);
        if name == "nvcc" {
            self.takes_lists = true;
            if path.to_ascii_lowercase().ends_with(".exe") {
                self.options.host = Some(Host::Windows);
            }
        } else if is_msvc(&name) {
            self.is_msvc = true;
            self.options.host = Some(Host::Windows);
        } else if let Some((triple, "gcc" | "g++" | "cc" | "c++")) = name.rsplit_once('-')
            && triple.contains('-')
        {
            // A cross compiler is named after its target.
            if !self.take(Meaning::Triple, triple, 0) {
                self.options.unknown_flags.push(name);
            }
        } else if name.starts_with("clang") {
            self.options.compiler = Some(Compiler::Clang);
        }
    }

    fn read(&mut self, words: &[impl AsRef<str>], depth: usize) {
        let mut words = words.iter().map(AsRef::as_ref);
        while let Some(whole) = words.next() {
            // Unknown text before a flag may end in a space.
            let word = whole.trim().trim_start_matches(HOLE);
            self.options.is_open |= whole.trim().starts_with(HOLE);
            if let Some(flag) = flags::with_value(word, self.is_msvc) {
                let value = flag.value.or_else(|| words.next()).unwrap_or(HOLE);
                let items = if self.takes_lists { words::of_list(value) } else { vec![value.to_owned()] };
                let is_understood = match flag.meaning {
                    Meaning::Forward if word.starts_with("-Wp,") => self.forward(value.split(','), depth),
                    // One such flag may carry a flag, and the next its value: `-Xclang -include -Xclang x.h`.
                    Meaning::Forward if lacks_value(value) && !self.takes_lists => {
                        let carried = words.nth(1).unwrap_or_default();
                        self.forward([value, carried].into_iter(), depth)
                    }
                    Meaning::Forward => {
                        let carried: Vec<_> = items.iter().flat_map(|item| item.split_whitespace()).collect();
                        self.forward(carried.into_iter(), depth)
                    }
                    Meaning::Gpu => self.take(flag.meaning, value, depth),
                    _ => items.iter().all(|item| self.take(flag.meaning, item.trim(), depth)),
                };
                if !is_understood {
                    let spelled =
                        if flag.value.is_some() { word.to_owned() } else { format!("{word} {value}") };
                    self.options.unknown_flags.push(spelled);
                }
            } else if word.contains(HOLE) {
                self.options.is_open = true;
            } else if word == "-cl-fast-relaxed-math" {
                // The OpenCL specification, "Optimization Options".
                self.options.defines.push("__FAST_RELAXED_MATH__".to_owned());
            } else if word == "-Werror" && self.takes_lists {
                // nvcc's has a value.
                words.next();
            } else if self.is_flag(word) && !flags::is_harmless(word, self.is_msvc) {
                self.options.unknown_flags.push(word.to_owned());
            }
        }
    }

    /// Other words are input files.
    fn is_flag(&self, word: &str) -> bool {
        let is_msvc_flag = word.strip_prefix('/').is_some_and(|rest| self.is_msvc && !rest.contains('/'));
        word.starts_with('-') || is_msvc_flag
    }

    /// Reads the flags that are handed to the host's compiler or to the preprocessor.
    fn forward<'w>(&mut self, words: impl Iterator<Item = &'w str>, depth: usize) -> bool {
        if depth >= limits::OPTION_FILES {
            return false;
        }
        let words: Vec<_> = words.map(|word| word.trim_matches('"')).collect();
        let took_lists = std::mem::replace(&mut self.takes_lists, false);
        let was_msvc = self.is_msvc;
        // Only MSVC takes flags that start with a slash, and nvcc's host compiler on Windows is always MSVC.
        self.is_msvc |= took_lists
            && (self.options.host == Some(Host::Windows)
                || words.first().is_some_and(|word| word.starts_with('/')));
        self.read(&words, depth + 1);
        self.takes_lists = took_lists;
        self.is_msvc = was_msvc;
        true
    }

    /// False if the value is not understood.
    fn take(&mut self, meaning: Meaning, value: &str, depth: usize) -> bool {
        let options = &mut self.options;
        match meaning {
            Meaning::Define => {
                let name = macro_name(value);
                if name.contains(HOLE)
                    || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
                {
                    options.is_open = true;
                } else if !name.is_empty() {
                    options.undefines.retain(|undefined| undefined != name);
                    // MSVC takes `#` for `=`.
                    let is_numbered = value[name.len()..].starts_with('#');
                    options.defines.push(if is_numbered {
                        value.replacen('#', "=", 1)
                    } else {
                        value.to_owned()
                    });
                }
            }
            Meaning::Folder(_) | Meaning::Gpu | Meaning::Skip if value.contains(HOLE) => {}
            _ if value.contains(HOLE) => options.is_open = true,
            Meaning::Undefine => options.undefines.push(value.to_owned()),
            Meaning::Include => options.include.push(value.to_owned()),
            Meaning::Folder(kind) => options.folders.push((kind, value.to_owned())),
            Meaning::Standard => {
                options.standard = standard_named(value);
                return options.standard.is_some();
            }
            Meaning::Gpu => {
                let first = value.trim_start_matches("arch=").split(',').next().unwrap_or_default();
                options.gpu = gpu_named(first).or(options.gpu.take());
            }
            Meaning::Triple => {
                options.host = host_of_triple(value);
                return options.host.is_some();
            }
            Meaning::File => {
                self.files_read += 1;
                if self.files_read > limits::OPTION_FILES {
                    return false;
                }
                let Some(text) = (self.read_file)(value) else { return false };
                let quoting =
                    if self.options.host == Some(Host::Windows) { Quoting::Windows } else { Quoting::Posix };
                self.read(&words::of_line(&text, quoting), depth);
            }
            Meaning::Forward | Meaning::Skip => {}
        }
        true
    }
}

/// Whether it is a flag whose value is the next word.
pub(crate) fn lacks_value(word: &str) -> bool {
    flags::with_value(word, false).is_some_and(|flag| flag.value.is_none())
}

#[cfg(test)]
mod tests;
