//! The parts that the page's engine is fetched in.

pub struct Part {
    pub name: &'static str,
    /// Fetched with it. What two parts share goes to the last part that both need.
    pub needs: &'static [&'static str],
    /// The functions that lead into it. Each must be `#[inline(never)]`, and is only called directly.
    pub gates: &'static [&'static str],
}

/// A part comes after those that it needs. This only decides what is fetched when: any list gives the same answers.
pub const PARTS: &[Part] = &[
    Part { name: "base", needs: &[], gates: &[] },
    Part {
        name: "amd",
        needs: &["base"],
        gates: &["argscope_core::abi::amdgpu::lower", "argscope_core::view::listing::gcn::code"],
    },
    Part { name: "demangle", needs: &["base"], gates: &["argscope_core::read::read_mangled"] },
    Part { name: "llvm", needs: &["base"], gates: &["argscope_core::report::driver::read_llvm"] },
    Part { name: "c", needs: &["base"], gates: &["argscope_core::report::driver::read_c_family"] },
    Part {
        name: "advice",
        needs: &["c"],
        gates: &["argscope_web_engine::side::Side::advise", "argscope_web_engine::problems::problems"],
    },
    Part {
        name: "tools",
        needs: &["advice"],
        gates: &[
            "argscope_web_engine::launches::list",
            "argscope_web_engine::scene::Scene::layered_diagram",
            "argscope_web_engine::scene::Scene::verdict",
            "argscope_web_engine::side::Side::check",
        ],
    },
    Part {
        name: "python",
        needs: &["tools"],
        gates: &["argscope_core::report::driver::read_python", "argscope_core::host::python::launches"],
    },
    Part {
        name: "compiled",
        needs: &["amd", "llvm", "tools"],
        gates: &["argscope_core::report::driver::read_compiled_text"],
    },
    Part {
        name: "compare",
        needs: &["compiled", "python"],
        gates: &[
            "argscope_web_engine::arrange",
            "argscope_web_engine::comparison::compare",
            "argscope_web_engine::drawing::fill_panel",
            "argscope_web_engine::export::export",
            "argscope_web_engine::extract::launch_on_show",
            "argscope_web_engine::read_binary",
            "argscope_web_engine::side::Side::annotate",
            "argscope_web_engine::side::Side::read_pair",
        ],
    },
    Part { name: "c-host", needs: &["compiled"], gates: &["argscope_core::host::cxx::launches"] },
    Part {
        name: "rust",
        needs: &["compiled"],
        gates: &["argscope_core::report::driver::read_rust", "argscope_core::host::rust::launches"],
    },
    Part {
        name: "folder",
        needs: &["compiled"],
        gates: &["argscope_web_engine::folder::project", "argscope_web_engine::folder::select"],
    },
];
