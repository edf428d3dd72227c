//! Advice, as notes. Each saving is measured: the changed text is analysed, and silence follows if it gains
//! nothing. All changes of one kind are tried in one analysis.

mod alignment;
mod order;
mod portability;

use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::options::{Includes, Language, Options, Request};
use crate::base::sort;
use crate::base::units::plural;
use crate::report::driver;
use crate::report::{Function, Report};

/// Larger input gets only the advice that needs no second analysis.
const LONGEST_TRIED: usize = 256 << 10;
const MOST_FUNCTIONS_TRIED: usize = 200;

type Edits = Vec<(Span, String)>;

struct Adviser<'a> {
    request: &'a Request,
    includes: Includes<'a>,
    report: &'a Report,
    has_bodies: bool,
    notes: Vec<Diagnostic>,
}

pub(crate) fn notes(request: &Request, includes: Includes<'_>, report: &Report) -> Vec<Diagnostic> {
    let has_bodies = report.language == Language::Llvm && request.text.contains("define ");
    let mut adviser = Adviser { request, includes, report, has_bodies, notes: Vec::new() };
    report.functions.iter().for_each(|function| adviser.vector_memory(function));
    let length = request.text.len() + report.files.iter().map(|file| file.text.len()).sum::<usize>();
    if length <= LONGEST_TRIED
        && report.functions.len() <= MOST_FUNCTIONS_TRIED
        && !matches!(report.language, Language::Ptx | Language::Metadata | Language::Layout)
    {
        adviser.member_order();
        adviser.parameter_order();
        adviser.preload_order();
        adviser.alignment();
        adviser.portability();
    }
    adviser.notes
}

impl Adviser<'_> {
    /// The report with all of these edits made. None if there are none, or they change what there is.
    fn trial<'e>(&self, edits: impl Iterator<Item = &'e Edits>) -> Option<Report> {
        let mut edits: Vec<_> = edits.flatten().collect();
        sort::by_key(&mut edits, |(span, _)| [span.start.into()]);
        edits.first()?;
        let (mut text, mut done) = (String::new(), 0);
        for (span, replacement) in edits {
            if let Some(kept) = self.request.text.get(done..span.start as usize) {
                text.extend([kept, replacement]);
                done = span.end as usize;
            }
        }
        text += self.request.text.get(done..)?;
        self.rerun(text, |_| {})
    }

    fn rerun(&self, text: String, change: impl FnOnce(&mut Options)) -> Option<Report> {
        let Request { name, files, options, .. } = self.request;
        let mut request =
            Request { text, name: name.clone(), files: files.clone(), options: options.clone() };
        request.options.lang = Some(self.report.language);
        change(&mut request.options);
        let report = driver::run(&request, self.includes);
        let is_same = |(a, b): (&Function, &Function)| a.name == b.name && a.params.len() == b.params.len();
        Some(report).filter(|new| {
            new.entries().count() == self.report.entries().count()
                && new.entries().zip(self.report.entries()).all(is_same)
        })
    }

    /// An edit to IR with bodies would leave their indices and calls behind, so it is measured but not offered.
    fn add(&mut self, function: Option<&Function>, note: Diagnostic, edits: Edits) {
        let edits = edits
            .into_iter()
            .filter(|_| !self.has_bodies)
            .map(|(span, replacement)| crate::base::diagnostics::Edit { span, replacement })
            .collect();
        self.notes.push(Diagnostic {
            function: function.map(|function| function.name.clone()),
            edits,
            ..note
        });
    }

    fn vector_memory(&mut self, function: &Function) {
        let loads = function.lowered.iter().flat_map(|lowered| &lowered.lowering.loads);
        let slow: Vec<_> = loads.filter(|load| load.op.is_vector_memory()).collect();
        for param in function.params.iter().filter(|_| !slow.is_empty()) {
            let Some(bytes) = param.offset.zip(param.size).map(|(offset, size)| offset..offset + size) else {
                continue;
            };
            let own = &slow[slow.partition_point(|load| load.offset < bytes.start)
                ..slow.partition_point(|load| load.offset < bytes.end)];
            if let Some(first) = own.first() {
                let (count, opcode) = (plural(own.len() as u64, "vector load"), first.op);
                let message = format!(
                    "`{}` forces {count}, from `{opcode}` at offset {} on, where scalar loads would do",
                    param.name, first.offset
                );
                let help =
                    "start each member at a multiple of 4, or pass small members as arguments of their own";
                let note = Diagnostic::note(Code::VectorMemory, param.span, message).with_help(help);
                self.notes.push(Diagnostic { function: Some(function.name.clone()), ..note });
            }
        }
    }
}
