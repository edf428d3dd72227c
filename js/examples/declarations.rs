//! Prints the TypeScript declarations of the JSON, for `cargo xtask npm`.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

struct Collector {
    config: Config,
    declared: BTreeMap<String, String>,
}

impl TypeVisitor for Collector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Built-in types have no file of their own, and need no declaration.
        if T::output_path().is_some() && !self.declared.contains_key(&T::ident(&self.config)) {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declared.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}

fn main() {
    // Sizes stop at 2^48, so a number holds them exactly.
    let mut collector =
        Collector { config: Config::new().with_large_int("number"), declared: BTreeMap::new() };
    collector.visit::<argscope_core::Report>();
    collector.visit::<argscope_core::Options>();
    collector.visit::<argscope_core::File>();
    collector.visit::<argscope_core::compare::Comparison>();
    collector.visit::<argscope_core::compare::Settings>();
    collector.visit::<argscope_core::check::Check>();
    collector.visit::<argscope_core::check::WrapperRole>();
    collector.visit::<argscope_core::annotate::Annotation>();
    for declaration in collector.declared.values() {
        println!("{declaration}");
    }
}
