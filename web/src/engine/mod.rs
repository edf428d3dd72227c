//! Keeps the last analysis, and answers questions about it. It touches no DOM.

mod messages;
mod utf16;

use argscope_core::compare::{self, Comparison, Input, Verdict};
use argscope_core::permalink::{self, Document, Side};
use argscope_core::query::{self, Diagram, Overlay};
use argscope_core::{Diagnostic, Function, Kind, Report, Request, Severity, analyze, decode, pack, render};

pub use messages::*;
use utf16::Utf16Index;

const MOST_ENTRIES: usize = 150;
const MOST_PROBLEMS: usize = 60;

#[derive(Default)]
pub struct Engine {
    document: Document,
    viewport: Viewport,
    /// One for each side.
    analyses: Vec<Analysis>,
}

struct Analysis {
    request: Request,
    report: Report,
    index: Utf16Index,
}

impl Engine {
    pub fn answer(&mut self, question: Question) -> Answer {
        match question {
            Question::View(document, viewport) => {
                document.into_iter().for_each(|document| self.load(*document));
                self.viewport = viewport;
                Answer::View(Box::new(self.view()))
            }
            Question::Export(export) => Answer::Text(
                self.export(export).ok_or_else(|| "there is nothing of that kind to export".to_owned()),
            ),
            Question::Fragment => Answer::Text(permalink::encode(&self.document)),
            Question::ReadBinary(data) => Answer::Text(argscope_core::read_binary(&data)),
        }
    }

    fn load(&mut self, document: Document) {
        let mut requests: Vec<Request> = sides(&document).map(|side| side.request.clone()).collect();
        if let (true, [main, other]) = (document.shares_text, &mut requests[..]) {
            let options = std::mem::take(&mut other.options);
            *other = main.clone();
            other.options = options;
        }
        self.document = document;
        if requests.iter().eq(self.analyses.iter().map(|analysis| &analysis.request)) {
            return;
        }
        self.analyses.clear();
        let reports = match &requests[..] {
            [left, right] => compare::analyze_pair([left, right], &|_, _| None).into(),
            _ => requests.iter().map(analyze).collect::<Vec<_>>(),
        };
        let analysis = |(request, report): (Request, Report)| Analysis {
            index: Utf16Index::of(&request.text),
            request,
            report,
        };
        self.analyses = requests.into_iter().zip(reports).map(analysis).collect();
    }

    /// The main side's analysis, and the function on show.
    fn shown(&self) -> Option<(&Analysis, &Function)> {
        let analysis = self.analyses.first()?;
        let Report { functions, records, .. } = &analysis.report;
        let chosen = self.document.main.function.as_ref().and_then(|name| analysis.report.function(name));
        let kernel = || functions.iter().find(|function| function.kind == Kind::Kernel);
        Some((analysis, chosen.or_else(kernel).or(functions.first()).or(records.last())?))
    }

    fn view(&self) -> View {
        let shown = self.shown();
        let drawing = shown.map(|(analysis, function)| self.drawing(analysis, function));
        let partner = drawing
            .as_ref()
            .and_then(|drawing| drawing.comparison.as_ref()?.pair.as_ref())
            .map(|pair| pair.right.as_str());
        let selected = [shown.map(|(_, function)| function.name.as_str()), partner];
        let side = |(index, analysis): (usize, &Analysis)| {
            analysis.view(selected[index], &self.viewport.searches[index])
        };
        let is_syntax = |found: &Diagnostic| found.code == "syntax";
        let is_half_typed =
            self.analyses.iter().any(|analysis| analysis.report.diagnostics.iter().any(is_syntax));
        View { sides: self.analyses.iter().enumerate().map(side).collect(), drawing, is_half_typed }
    }

    fn drawing(&self, analysis: &Analysis, function: &Function) -> Drawing {
        let Analysis { request, report, index } = analysis;
        let buffer = Some(&self.document.buffer)
            .filter(|dump| !dump.trim().is_empty())
            .map(|dump| decode::parse_dump(dump));
        let mut diagram = self.diagram(report, function);
        let cells = diagram
            .sections
            .iter_mut()
            .flat_map(|section| &mut section.rows)
            .flat_map(|row| &mut row.lanes)
            .flat_map(|lane| &mut lane.cells);
        let sources = cells
            .map(|cell| &mut cell.source)
            .chain(diagram.legend.iter_mut().map(|argument| &mut argument.source));
        sources.flatten().for_each(|source| *source = index.range(*source));
        let panel = self.viewport.panel;
        Drawing {
            name: function.name.clone(),
            diagram,
            listings: query::listings(report, function),
            comparison: self.comparison(Some(function)).map(|comparison| Compared {
                pair: comparison.pairs.into_iter().next(),
                others: self.other_pairs(function),
            }),
            host_code: if let Panel::Pack(language) = panel {
                Some(pack::pack(report, [function], language))
            } else {
                None
            },
            releases: if panel == Panel::Releases {
                compare::releases(request, report, function)
            } else {
                Vec::new()
            },
            buffer_problem: buffer.and_then(|buffer| {
                buffer.map_or_else(Some, |bytes| decode::decode(function, &bytes).length_error)
            }),
        }
    }

    fn diagram(&self, report: &Report, function: &Function) -> Diagram {
        let opened = &self.viewport.opened;
        let compared = self.comparison(Some(function)).and_then(|comparison| {
            compare::diagram(
                &comparison,
                comparison.pairs.first()?,
                [report, &self.analyses[1].report],
                opened,
            )
        });
        compared.unwrap_or_else(|| {
            let buffer =
                decode::parse_dump(&self.document.buffer).ok().filter(|_| function.kind != Kind::Device);
            let mut overlay = Overlay::default();
            (overlay.opened, overlay.buffer) = (opened, buffer.as_deref());
            query::diagram(report, function, overlay)
        })
    }

    /// Of one function with its partner, or of all by name.
    fn comparison(&self, function: Option<&Function>) -> Option<Comparison> {
        let [left, right] = &self.analyses[..] else { return None };
        let partner = self
            .document
            .other
            .as_ref()?
            .function
            .as_deref()
            .filter(|name| function.is_some() && right.report.function(name).is_some());
        let name = function.map(|function| function.name.as_str());
        Some(compare::compare(
            Input::new(&left.request.name, &left.report, name),
            Input::new(&right.request.name, &right.report, partner),
        ))
    }

    fn other_pairs(&self, shown: &Function) -> Vec<(String, Verdict)> {
        let pairs = self.comparison(None).into_iter().flat_map(|comparison| comparison.pairs);
        let notable = pairs.filter(|pair| pair.verdict != Verdict::Match && pair.left != shown.name);
        notable.take(MOST_PROBLEMS).map(|pair| (pair.left, pair.verdict)).collect()
    }

    fn export(&self, export: Export) -> Option<String> {
        let report = &self.analyses.first()?.report;
        let function = self.shown().map(|(_, function)| function);
        match export {
            Export::Json => serde_json::to_string_pretty(report).ok(),
            Export::Svg => Some(render::svg(&[self.diagram(report, function?)])),
            Export::Markdown => Some(render::markdown(report, function?)),
            Export::LlcScript => function.filter(|function| function.signature.is_some()).map(|function| {
                // Names are escaped in IR, so no line of the probe can be the closing word.
                format!(
                    "cat > probe.ll <<'PROBE'\n{}PROBE\n{}\n",
                    render::function_probe(report, function),
                    render::llc_command(report)
                )
            }),
        }
    }
}

fn sides(document: &Document) -> impl Iterator<Item = &Side> {
    [&document.main].into_iter().chain(&document.other)
}

impl Analysis {
    fn view(&self, selected: Option<&str>, search: &str) -> SideView {
        let Report { language, target, available_targets, compiler, functions, records, diagnostics, .. } =
            &self.report;
        let label =
            |function: &'_ Function| function.demangled.clone().unwrap_or_else(|| function.name.clone());
        let entry = |function: &Function| Entry {
            name: function.name.clone(),
            label: label(function),
            kind: function.kind,
        };
        let search = search.to_lowercase();
        let is_match = |function: &&Function| {
            search.is_empty()
                || label(function).to_lowercase().contains(&search)
                || function.name.to_lowercase().contains(&search)
        };
        let (mut matching, others): (Vec<_>, Vec<_>) = functions
            .iter()
            .chain(records)
            .filter(is_match)
            .partition(|function| function.kind == Kind::Kernel);
        matching.extend(others);

        let concerns_us = |found: &&Diagnostic| {
            found.severity != Severity::Note
                || found.function.is_none()
                || found.function.as_deref() == selected
        };
        let mut problems: Vec<_> = diagnostics.iter().filter(concerns_us).collect();
        problems.sort_by_key(|found| {
            (found.function.as_deref().is_some_and(|own| Some(own) != selected), found.severity)
        });
        SideView {
            toolchain: Toolchain {
                language: *language,
                target: target.clone(),
                available_targets: available_targets.clone(),
                compiler: *compiler,
            },
            functions: FunctionList {
                entries: matching.iter().copied().take(MOST_ENTRIES).map(entry).collect(),
                matching: matching.len(),
                total: functions.len() + records.len(),
                selected: selected.and_then(|name| self.report.function(name)).map(entry),
            },
            problems: problems.into_iter().take(MOST_PROBLEMS).map(|found| self.problem(found)).collect(),
        }
    }

    fn problem(&self, found: &Diagnostic) -> Problem {
        let units = |bytes: std::ops::Range<usize>| self.index.range((bytes.start as u32, bytes.end as u32));
        let edit = |(bytes, insert): (_, &str)| {
            let (from, to) = units(bytes);
            Edit { from, to, insert: insert.to_owned() }
        };
        let range = found.byte_range().filter(|_| found.file.is_none()).map(units);
        Problem { diagnostic: found.clone(), range, edits: found.edits().map(edit).collect() }
    }
}
