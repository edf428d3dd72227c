//! Finds the row of `apis` that a name in C or C++ stands for.

use rustc_hash::FxHashMap;

use crate::base::options::File;
use crate::host::apis::Stage;
use crate::host::apis::{BINDING, C_LIBRARIES, Effect, Model};
use crate::host::engine::{BUFFER_POINTER, BUFFER_SIZE};
use crate::model::launch::Api;
use crate::read::cxx::token::Token;
use crate::read::file_kind::{self, is_c_host};
use crate::read::project::{self, base_name};
use crate::read::survey::{self, Survey, has_keyword, words};

/// The words that show a use of the C++ binding's handles, whose rows are named after their classes.
const BINDING_MAKERS: [&str; 2] = ["Kernel", "Program"];
pub(super) const FUNCTORS: [&str; 2] = ["KernelFunctor", "make_kernel"];

/// How the names of each C library's functions start.
const PREFIXES: [(&str, Api); 8] = [
    ("cl", Api::OpenCl),
    ("cu", Api::CudaDriver),
    ("cuda", Api::CudaRuntime),
    ("nvrtc", Api::CudaDriver),
    ("hip", Api::Hip),
    ("hiprtc", Api::Hip),
    ("ze", Api::LevelZero),
    ("ol", Api::Offload),
];

pub(super) struct Rows<'a> {
    by_name: FxHashMap<&'a str, &'a Model>,
    /// The project's words that hold a row's name, as `app_clSetKernelArg` does.
    within: FxHashMap<&'a str, &'a Model>,
    /// The libraries' functions that the project names, and that seem to launch though they have no row.
    unlisted_launches: FxHashMap<&'a str, Api>,
    pub own: &'a [Model],
}

fn built_in() -> impl Iterator<Item = &'static Model> {
    C_LIBRARIES.into_iter().flatten()
}

impl<'a> Rows<'a> {
    pub fn new(survey: &Survey<'a>, own: &'a [Model]) -> Self {
        let by_name: FxHashMap<&str, &Model> = built_in().map(|model| (model.word(), model)).collect();
        let shortest = by_name.keys().map(|name| name.len()).min().unwrap_or(0);
        let mut rows =
            Self { by_name, within: FxHashMap::default(), unlisted_launches: FxHashMap::default(), own };
        for word in survey.words().filter(|word| word.len() > shortest) {
            // A loader's own prefix and suffix: `app_clCreateKernel`, `pclCreateKernel`, `clCreateKernel_ptr`.
            let starts = PREFIXES.iter().flat_map(|(prefix, _)| word.match_indices(prefix));
            let mut names = starts.filter_map(|(start, _)| word[start..].split('_').next());
            if let Some(model) = names.find_map(|name| rows.named(name)) {
                rows.within.insert(word, model);
            } else if seems_to_launch(word) && survey.defining(word).is_empty() {
                rows.unlisted_launches.extend(library_of(word).map(|api| (word, api)));
            }
        }
        rows.add_pointers_without_prefix(survey);
        rows
    }

    /// A loader may drop OpenCL's `cl`: `pSetKernelArg`, in the file that has `clSetKernelArg` for its lookup.
    fn add_pointers_without_prefix(&mut self, survey: &Survey<'a>) {
        for (&name, &model) in &self.by_name {
            let Some(ending) = name.strip_prefix("cl") else { continue };
            let files = survey.mentioning(name).iter().map(|&file| &survey[file].file.text);
            // The lookup is by `dlsym`, or by a helper that is named after it, such as `load_symbol`.
            for text in files.filter(|text| text.contains(&format!("\"{name}\"")) && text.contains("sym")) {
                let is_pointer = |word: &&str| {
                    word.ends_with(ending)
                        && text.contains(&format!("{word}("))
                        && !text.contains(&format!("::{word}("))
                };
                for word in words(text).filter(is_pointer) {
                    self.within.entry(word).or_insert(model);
                }
            }
        }
    }

    /// The row of the library's own function. `cuda.h` renames some for their versions and streams.
    pub fn named(&self, word: &str) -> Option<&'a Model> {
        self.by_name.get(word.trim_end_matches("_ptsz").trim_end_matches("_v2")).copied()
    }

    /// The row that a function pointer is named after.
    pub fn named_after(&self, word: &str) -> Option<&'a Model> {
        self.named(word).or_else(|| self.within.get(word).copied())
    }

    pub fn unlisted_launch(&self, word: &str) -> Option<Api> {
        self.unlisted_launches.get(word).copied()
    }

    /// Notes a pointer that `dlsym` sets.
    pub fn bind(&mut self, pointer: &'a str, model: &'a Model) {
        self.within.insert(pointer, model);
    }

    pub fn of_binding(path: &str) -> impl Iterator<Item = &'static Model> {
        BINDING.iter().filter(move |model| model.path == path)
    }

    /// The row of the binding's method, whichever class has it.
    pub fn binding_method(word: &str) -> Option<&'static Model> {
        BINDING.iter().find(|model| model.word() == word && !BINDING_MAKERS.contains(&word))
    }

    pub fn launching(&self, word: &str) -> Option<&'a Model> {
        let own = || self.own.iter().find(|model| model.word() == word);
        self.named_after(word)
            .or_else(|| Self::binding_method(word))
            .or_else(own)
            .filter(|model| model.effect.launches())
    }

    /// The words of the calls with which a stage of the search starts.
    pub fn words(&self, stage: Stage) -> Vec<&'a str> {
        let is_in_stage = |model: &Model| model.effect.stage() == stage;
        let named = self.by_name.iter().chain(&self.within).filter(|(_, model)| is_in_stage(model));
        let mut words: Vec<&str> = named.map(|(word, _)| *word).collect();
        let others = BINDING.iter().chain(self.own).filter(|model| is_in_stage(model)).map(Model::word);
        words.extend(others.filter(|word| !BINDING_MAKERS.contains(word)));
        words.extend(FUNCTORS);
        if stage == Stage::Launching {
            words.push("EnqueueArgs");
            words.extend(self.unlisted_launches.keys());
        }
        words.sort_unstable();
        words.dedup();
        words
    }

    /// Whether a file may name the binding's kernels or programs.
    pub fn may_use_binding(file: &File) -> bool {
        project::holds(file, &["cl::Kernel", "cl::Program", "namespace cl;"])
    }

    pub fn binding_makers() -> [&'static str; 2] {
        BINDING_MAKERS
    }
}

/// Whether a file is read whatever the others hold. Without such a file there is nothing to find.
pub(crate) fn starts_search(file: &File) -> bool {
    let methods = BINDING.iter().filter(|model| model.effect.launches() && !model.word().ends_with(')'));
    // A copy to an address is listed too, where the address is that of a module's variable.
    // So is a kernel that is handed to a function out of sight.
    let is_listed = |model: &&Model| {
        let gets_kernel = matches!(model.effect, Effect::GetKernel { .. } | Effect::GetRegistered { .. });
        model.effect.stage() == Stage::Launching || gets_kernel
    };
    let launches = built_in().filter(is_listed).chain(methods);
    let words: Vec<&str> = launches.map(Model::word).chain(FUNCTORS).chain(["setArg"]).collect();
    let has_unlisted_launch = || {
        file.text.contains("Launch")
            && survey::words(&file.text).any(|word| seems_to_launch(word) && library_of(word).is_some())
    };
    is_host_file(file)
        && (project::holds(file, &words)
            || Rows::may_use_binding(file)
            || has_unlisted_launch()
            || (may_quote(file) && has_keyword(&file.text) && file.text.lines().any(may_start_kernel_string)))
}

/// A string with a kernel's keyword, or one that may go on in the next line.
fn may_start_kernel_string(line: &str) -> bool {
    let after_linkage = line.trim_start().trim_start_matches("extern \"C\"");
    let Some((before, rest)) = after_linkage.split_once('"') else { return false };
    has_keyword(rest) || before.ends_with('R') || rest.contains("R\"") || rest.trim_end().ends_with('\\')
}

/// A file of device code has its kernels outside its strings.
fn may_quote(file: &File) -> bool {
    !matches!(file_kind::extension(&file.name), "cu" | "cuh" | "hip")
}

pub(super) fn is_host_file(file: &File) -> bool {
    is_c_host(&file.name) && !is_khronos_header(file)
}

/// Projects often hold a copy of OpenCL's headers. What they declare is known by name, and is no wrapper to follow.
pub(super) fn is_khronos_header(file: &File) -> bool {
    let name = base_name(&file.name);
    let is_named_so =
        matches!(name, "cl.h" | "opencl.h" | "cl.hpp" | "cl2.hpp" | "opencl.hpp") || name.starts_with("cl_");
    // Their licence comes first.
    is_named_so && file.text.lines().take(30).any(|line| line.contains("Khronos Group"))
}

/// The constants that a launch needs, for when their header is missing.
pub(super) fn constant(name: &str) -> Option<i128> {
    match name {
        "NULL" | "CU_LAUNCH_PARAM_END" | "CL_FALSE" | "false" => Some(0),
        "CL_SUCCESS" | "CUDA_SUCCESS" | "NVRTC_SUCCESS" | "HIPRTC_SUCCESS" | "ZE_RESULT_SUCCESS" => Some(0),
        "cudaSuccess" | "hipSuccess" => Some(0),
        "CL_TRUE" | "true" => Some(1),
        "CU_LAUNCH_PARAM_BUFFER_POINTER" | "HIP_LAUNCH_PARAM_BUFFER_POINTER" => Some(BUFFER_POINTER),
        "CU_LAUNCH_PARAM_BUFFER_SIZE" | "HIP_LAUNCH_PARAM_BUFFER_SIZE" => Some(BUFFER_SIZE),
        "HIP_LAUNCH_PARAM_END" => Some(3),
        _ => None,
    }
}

/// The library whose functions start as this name does: `cuLaunchGrid`, and not `culling`.
fn library_of(name: &str) -> Option<Api> {
    let fits =
        |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    PREFIXES.iter().find(|(prefix, _)| fits(prefix)).map(|(_, api)| *api)
}

/// Whether it is named like one of the libraries' own functions, none of which sets an argument without a row.
pub(super) fn is_library_function(name: &str) -> bool {
    // A loader puts a prefix of its own before OpenCL's names.
    let name = name.find("_cl").map_or(name, |start| &name[start + 1..]);
    library_of(name).is_some() && !name.starts_with("clSetKernelArg")
}

/// `CUresult`, `cudaError_t`, `cl_int`, `ze_result_t` and the like.
pub(super) fn is_library_type(name: &str) -> bool {
    library_of(name).is_some() || ["CU", "cl_", "ze_", "ol_"].iter().any(|prefix| name.starts_with(prefix))
}

/// Types and enumerators have the word too, and so do the launches of graphs, of host functions, and those that the
/// compiler checks.
fn seems_to_launch(name: &str) -> bool {
    const OTHERS: [&str; 9] =
        ["_t", "Attr", "Config", "Params", "Error", "Graph", "HostFunc", "GGL", "Programmatic"];
    name.contains("Launch") && !OTHERS.iter().any(|part| name.contains(part))
}

/// The class that a project's own row names before its method.
pub(super) fn class_of(model: &Model) -> Option<&str> {
    model.path.rsplit([':', '.']).filter(|part| !part.is_empty()).nth(1)
}

/// Whether code may construct the binding's kernel or program: `Kernel(`, `Kernel name(` or `make_shared<Kernel>(`.
pub(super) fn makes_with_binding(tokens: &[Token<'_>]) -> bool {
    tokens.windows(3).any(|three| {
        BINDING_MAKERS.contains(&three[0].text())
            && three[1..].iter().any(|next| matches!(next.text(), "(" | "{"))
    })
}
