//! The parts that the page's engine is fetched in.

pub struct Part {
    pub name: &'static str,
    /// Fetched with it. What two parts share goes to the last part that both need.
    pub needs: &'static [&'static str],
    /// The functions that lead into it. Each must be `#[inline(never)]`, and is only called directly.
    pub gates: &'static [&'static str],
    /// Modules and functions that the parts before it seldom call. Each function is a gate too, unless it was
    /// inlined or its address is taken. So a path that is out of date only makes a download larger.
    pub cold: &'static [&'static str],
}

/// A part comes after those that it needs. This only decides what is fetched when: any list gives the same answers.
pub const PARTS: &[Part] = &[
    Part { name: "base", needs: &[], gates: &[], cold: &[] },
    Part {
        name: "amd",
        needs: &["base"],
        gates: &["argscope_core::abi::amdgpu::lower", "argscope_core::view::listing::gcn::code"],
        cold: &["argscope_core::abi::amdgpu::device_function::add_types"],
    },
    Part {
        name: "floats",
        needs: &["base"],
        gates: &[],
        cold: &[
            "argscope_core::tools::decode",
            "core::num::imp::dec2flt::lemire",
            "core::num::imp::dec2flt::slow",
            "core::num::imp::flt2dec",
        ],
    },
    Part { name: "demangle", needs: &["base"], gates: &["argscope_core::read::read_mangled"], cold: &[] },
    Part {
        name: "llvm",
        needs: &["base"],
        gates: &["argscope_core::report::driver::read_llvm"],
        cold: &["argscope_core::read::llvm::lexer", "argscope_core::read::llvm::types"],
    },
    Part { name: "c", needs: &["base"], gates: &["argscope_core::report::driver::read_c_family"], cold: &[] },
    // What a kernel with plain structs does without: templates, constant functions, the host's view and rare macros.
    Part {
        name: "cxx",
        needs: &["c", "floats"],
        gates: &["argscope_core::read::cxx::preprocess::header_macros::family_lines_from"],
        cold: &[
            "argscope_core::abi::layout::empties::Empties::insert",
            "argscope_core::model::diff",
            "argscope_core::model::source::doubt::DoubtTable::ask_the_same",
            "argscope_core::read::cxx::sema::declarations::bodies",
            "argscope_core::read::cxx::sema::declarations::variables::deduce_auto",
            "argscope_core::read::cxx::sema::expressions::calls",
            "argscope_core::read::cxx::sema::expressions::conversions",
            "argscope_core::read::cxx::sema::expressions::execute",
            "argscope_core::read::cxx::sema::expressions::folds",
            "argscope_core::read::cxx::sema::expressions::initialize::construct",
            "argscope_core::read::cxx::sema::expressions::overloads",
            "argscope_core::read::cxx::sema::output::implicit_instances",
            "argscope_core::read::cxx::sema::templates::apply_template",
            "argscope_core::read::cxx::sema::templates::arguments",
            "argscope_core::read::cxx::sema::templates::constraints",
            "argscope_core::read::cxx::sema::templates::deduce::deduce_list",
            "argscope_core::read::cxx::sema::templates::deduce::deduce_type",
            "argscope_core::read::cxx::sema::templates::guides",
            "argscope_core::read::cxx::sema::templates::instances::redeclared_instance",
            "argscope_core::read::cxx::sema::templates::specializations",
            "argscope_core::read::cxx::sema::types::traits::property_trait",
            "argscope_core::read::cxx::syntax::statements",
        ],
    },
    Part {
        name: "advice",
        needs: &["cxx"],
        gates: &["argscope_web_engine::side::Side::advise", "argscope_web_engine::problems::problems"],
        cold: &[],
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
        cold: &[],
    },
    Part {
        name: "python",
        needs: &["tools"],
        gates: &["argscope_core::report::driver::read_python", "argscope_core::host::python::launches"],
        cold: &[],
    },
    Part {
        name: "compiled",
        needs: &["amd", "llvm", "tools"],
        gates: &["argscope_core::report::driver::read_compiled_text"],
        cold: &[],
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
        cold: &[],
    },
    Part { name: "c-host", needs: &["compiled"], gates: &["argscope_core::host::cxx::launches"], cold: &[] },
    Part {
        name: "rust",
        needs: &["compiled"],
        gates: &["argscope_core::report::driver::read_rust", "argscope_core::host::rust::launches"],
        cold: &[],
    },
    Part {
        name: "folder",
        needs: &["compiled"],
        gates: &["argscope_web_engine::folder::select", "argscope_web_engine::project::Project::read"],
        cold: &[],
    },
];
