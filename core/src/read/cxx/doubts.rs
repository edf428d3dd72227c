//! What the listed functions and records take for granted, and the kernels that are not listed.
//!
//! It takes the doubts that reached each layout. One that something unseen could settle is an *assumption*:
//! the entry lists it, and it is a warning. A macro that nothing defines, with no header missing, is a
//! *switch*: the answer is right for this text, so it is a note. Each is said once, however many depend on it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::preprocess::{Findings, Region};
use crate::abi::layout::Layouts;
use crate::base::diagnostics::{Code, Diagnostic, FileId, Remedy, Severity, Span, excerpt};
use crate::base::units::plural;
use crate::model::assumption::{self, Assumption};
use crate::model::source::{Doubt, Doubts, Function, Model, TypeId};
use crate::model::unit::{self, HiddenKernel, Unit};

pub(super) struct DoubtReport<'a> {
    model: &'a Model,
    layouts: &'a Layouts,
    findings: &'a Findings,
    /// The doubts of the enclosing conditions, from each place on.
    regions: BTreeMap<(FileId, u32), Doubts>,
    /// The kernels that another build declares differently.
    redeclared: FxHashSet<&'a str>,
    /// In order of first use.
    uses: Vec<Use>,
    positions: FxHashMap<Topic, usize>,
}

/// The entries that depend on one doubt.
struct Use {
    doubt: Rc<Doubt>,
    first_entry: String,
    is_first_a_function: bool,
    entries: u64,
}

/// Doubts that are said together: every test of one macro is one matter.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Macro {
        name: String,
        is_assumed: bool,
    },
    /// Every use of one undefined macro among parameters, or before methods.
    Qualifier(String),
    Other(Rc<Doubt>),
}

impl Topic {
    fn of(doubt: &Rc<Doubt>) -> Self {
        match &**doubt {
            Doubt::UndefinedMacro { name, header, .. } => {
                Self::Macro { name: name.clone(), is_assumed: header.is_some() }
            }
            Doubt::Undecided { question, header: Some(_), .. } => {
                Self::Macro { name: question.clone(), is_assumed: true }
            }
            Doubt::UnseenMacro { name, changed: None, .. } | Doubt::UnseenSpecifier { name, .. } => {
                Self::Qualifier(name.clone())
            }
            _ => Self::Other(Rc::clone(doubt)),
        }
    }
}

impl<'a> DoubtReport<'a> {
    pub fn new(model: &'a Model, layouts: &'a Layouts, findings: &'a Findings) -> Self {
        let mut regions = BTreeMap::new();
        for &Region { file, start, doubts } in &findings.regions {
            regions.insert((file, start), doubts);
        }
        let doubted = findings.skipped_kernels.iter().filter(|kernel| !kernel.doubts.is_empty());
        let redeclared = doubted.map(|kernel| kernel.name.as_str()).collect();
        Self {
            model,
            layouts,
            findings,
            regions,
            redeclared,
            uses: Vec::new(),
            positions: FxHashMap::default(),
        }
    }

    /// An entry that `is_aside` lists its assumptions, but causes no diagnostic.
    pub fn add_to_function(
        &mut self,
        entry: &mut unit::Function,
        function: &Function,
        name: &str,
        is_aside: bool,
    ) {
        let table = &self.model.doubts;
        let types = function.params.iter().map(|param| param.ty).chain([function.result]);
        let doubts = types.fold(function.doubts, |doubts, ty| table.union(doubts, self.layouts[ty].doubts));
        // A condition around the whole function decides whether it exists, and not how it is laid out.
        let around = if self.redeclared.contains(plain_name(function)) {
            Doubts::NONE
        } else {
            self.region_of(function.span)
        };
        let members = self.members_except(doubts, around);
        if !is_aside {
            self.count_uses(&members, name, true);
        }
        entry.assumptions = assumptions(&members);
        entry.switches = switches(&members);
    }

    pub fn of_record(&mut self, record: TypeId, is_aside: bool) -> Vec<Assumption> {
        let members = self.members_except(self.layouts[record].doubts, Doubts::NONE);
        if !is_aside {
            self.count_uses(&members, &self.model[record].name, false);
        }
        assumptions(&members)
    }

    fn region_of(&self, span: Span) -> Doubts {
        let mut before = self.regions.range((span.file, 0)..=(span.file, span.start));
        before.next_back().map_or(Doubts::NONE, |(_, doubts)| *doubts)
    }

    /// One for each topic.
    fn members_except(&self, doubts: Doubts, excepted: Doubts) -> Vec<Rc<Doubt>> {
        let table = &self.model.doubts;
        let mut members = table.members(doubts);
        if !members.is_empty() {
            let excepted: FxHashSet<_> = table.members(excepted).into_iter().collect();
            let mut topics = FxHashSet::default();
            members.retain(|doubt| !excepted.contains(doubt) && topics.insert(Topic::of(doubt)));
        }
        members
    }

    fn count_uses(&mut self, doubts: &[Rc<Doubt>], entry: &str, is_function: bool) {
        for doubt in doubts {
            let position = *self.positions.entry(Topic::of(doubt)).or_insert_with(|| {
                let first_entry = entry.to_owned();
                self.uses.push(Use {
                    doubt: Rc::clone(doubt),
                    first_entry,
                    is_first_a_function: is_function,
                    entries: 0,
                });
                self.uses.len() - 1
            });
            self.uses[position].entries += 1;
        }
    }

    /// Adds the diagnostics and the switches.
    pub fn finish(self, unit: &mut Unit) {
        for used in &self.uses {
            unit.diagnostics.extend(used.diagnostic());
            unit.switches.extend(switch(&used.doubt).map(str::to_owned));
        }
        let mut listed: FxHashSet<&str> = self.model.functions.iter().map(plain_name).collect();
        for kernel in &self.findings.skipped_kernels {
            // What a library's headers leave out for this build is the library's business.
            let doubts = self.members_except(kernel.doubts, Doubts::NONE);
            unit.hidden_kernels.push(HiddenKernel { name: kernel.name.clone(), switches: switches(&doubts) });
            let is_assumed = doubts.iter().any(|doubt| doubt.assumption().is_some());
            if (kernel.span.is_in_main_file() || is_assumed) && listed.insert(&kernel.name) {
                unit.diagnostics.push(hidden_kernel(&kernel.name, kernel.span, &doubts));
                unit.switches.extend(switches(&doubts));
            }
        }
        let mut seen = FxHashSet::default();
        unit.switches.retain(|name| seen.insert(name.clone()));
    }
}

/// Without template arguments.
fn plain_name(function: &Function) -> &str {
    function.name.split('<').next().unwrap_or_default()
}

fn assumptions(doubts: &[Rc<Doubt>]) -> Vec<Assumption> {
    let all: Vec<Assumption> = doubts.iter().filter_map(|doubt| doubt.assumption()).collect();
    let mut listed = Vec::new();
    assumption::merge(&mut listed, &all);
    listed
}

/// Defining it is the way to see the other answer, whether or not a header is missing.
fn switch(doubt: &Doubt) -> Option<&str> {
    match doubt {
        Doubt::UndefinedMacro { name, .. } | Doubt::Undecided { question: name, header: Some(_), .. } => {
            Some(name)
        }
        _ => None,
    }
}

fn switches(doubts: &[Rc<Doubt>]) -> Vec<String> {
    doubts.iter().filter_map(|doubt| switch(doubt)).map(str::to_owned).collect()
}

impl Use {
    fn diagnostic(&self) -> Option<Diagnostic> {
        let subject = match self.entries - 1 {
            0 => format!("the layout of `{}`", excerpt(&self.first_entry)),
            others => {
                format!("the layout of `{}` and {}", excerpt(&self.first_entry), plural(others, "other"))
            }
        };
        let diagnostic = match &*self.doubt {
            Doubt::UndefinedMacro { name, span, header: None } => {
                let message = format!("{subject} depends on the macro `{name}`, which is not defined");
                Diagnostic::note(Code::MacroSwitch, *span, message)
                    .with_help(format!("if the build defines it, add -D {name}"))
                    .with_remedy(Remedy::Macro(name.clone()))
            }
            Doubt::UndefinedMacro { name, span, header: Some(header) }
            | Doubt::Undecided { question: name, span, header: Some(header) } => {
                let message = format!(
                    "{subject} depends on the macro `{name}`, which the missing `{}` may define",
                    header.name
                );
                Diagnostic::warning(Code::DoubtfulMacro, *span, message)
                    .with_help("it is taken as undefined; supply the header, or settle it with -D or -U")
                    .with_remedy(Remedy::Header(header.name.to_string()))
            }
            Doubt::Specialization { header, .. }
            | Doubt::Redeclaration { header, .. }
            | Doubt::Packing { header } => Diagnostic::warning(
                Code::DoubtfulHeader,
                header.span,
                format!("{subject} assumes that {}", self.doubt.assumption()?),
            )
            .with_help("supply the header, or its folder with -I")
            .with_remedy(Remedy::Header(header.name.to_string())),
            Doubt::UnknownFeature { span, .. } | Doubt::Undecided { span, header: None, .. } => Diagnostic::warning(
                Code::DoubtfulMacro,
                *span,
                format!("{subject} assumes that {}", self.doubt.assumption()?),
            ),
            Doubt::UnseenMacro { span, .. } | Doubt::UnseenSpecifier { span, .. } => Diagnostic::new(
                if matches!(*self.doubt, Doubt::UnseenMacro { .. }) { Severity::Warning } else { Severity::Note },
                Code::DoubtfulMacro,
                *span,
                format!("{subject} assumes that {}", self.doubt.assumption()?),
            )
            .with_help("supply the header that defines it, or define it with -D"),
            Doubt::LoneName { span, .. } => Diagnostic::warning(
                Code::DoubtfulMacro,
                *span,
                format!("{subject} assumes that {}", self.doubt.assumption()?),
            )
            .with_help("nothing else in sight has this name; if a header defines it, supply that header"),
            Doubt::NvccLayout { span, hazard, .. } => Diagnostic::warning(
                Code::NvccLayout,
                *span,
                format!("{subject} assumes that {}", self.doubt.assumption()?),
            )
            .with_help(format!(
                "for a class with {}, its device code can differ from its own `sizeof`; open the cubin to be sure",
                hazard.label()
            )),
            // The class is unknown, which is an error of its own.
            Doubt::Pragma { .. } => return None,
            // The user said so.
            Doubt::AssumedType { .. } => return None,
        };
        let concerns_one = self.entries == 1 && self.is_first_a_function;
        Some(if concerns_one { diagnostic.concerning(&self.first_entry) } else { diagnostic })
    }
}

fn hidden_kernel(name: &str, span: Span, doubts: &[Rc<Doubt>]) -> Diagnostic {
    let inactive = format!("the kernel `{}` is in an `#if` that is not taken", excerpt(name));
    let assumed = doubts.iter().find_map(|doubt| doubt.assumption());
    let message =
        assumed.as_ref().map_or(inactive.clone(), |assumed| format!("{inactive}, assuming that {assumed}"));
    let severity = if assumed.is_some() { Severity::Warning } else { Severity::Note };
    let diagnostic = Diagnostic::new(severity, Code::HiddenKernel, span, message);
    match doubts.iter().find_map(|doubt| switch(doubt)) {
        Some(name) => diagnostic
            .with_help(format!("if the build defines `{name}`, add -D {name}"))
            .with_remedy(Remedy::Macro(name.to_owned())),
        None => diagnostic,
    }
}
