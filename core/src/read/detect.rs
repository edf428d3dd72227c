//! What a text is: its language, and whether it was pasted with something around it.
//!
//! Both go by the lines of code. Comments and raw strings can hold anything, so they never decide.

use super::{compiled, file_kind};
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::options::Language;

/// The language of a file, by its extension or else its content. A bare signature has no mark of its own.
pub(crate) fn detect(name: &str, text: &str) -> Language {
    by_evidence(name, text).unwrap_or(Language::Llvm)
}

/// `None` if nothing in the name or the text points to a language.
pub(super) fn by_evidence(name: &str, text: &str) -> Option<Language> {
    Some(match file_kind::extension(name) {
        _ if compiled::layout::is_layout(text) => Language::Layout,
        "ll" => Language::Llvm,
        "cu" | "cuh" => Language::Cuda,
        "hip" => Language::Hip,
        "cl" | "clh" => Language::OpenCl,
        "rs" => Language::Rust,
        "py" | "ipynb" => Language::Python,
        "ptx" => Language::Ptx,
        _ if file_kind::is_script(text) => Language::Python,
        _ => return by_content(text),
    })
}

fn by_content(text: &str) -> Option<Language> {
    let mut clues = Clues::default();
    for line in code_lines(text) {
        let code = line.code.trim_start();
        if let Some(language) = by_line(code) {
            return Some(language);
        }
        clues.note(code);
    }
    clues.language()
}

/// Whether a host's compiler would meet a keyword of CUDA, HIP or OpenCL. Strings and directives do not count.
pub(crate) fn has_device_syntax(text: &str) -> bool {
    const KEYWORDS: [&str; 5] = ["__global", "__device__", "__constant", "__kernel", "<<<"];
    let lines = code_lines(text).filter(|line| !line.code.trim_start().starts_with('#'));
    let mut outside_strings = lines.flat_map(|line| line.code.split('"').step_by(2));
    outside_strings.any(|code| KEYWORDS.iter().any(|keyword| code.contains(keyword)))
}

/// The name of the shading language that a file is in. Some look like C, and lay their types out by other rules.
pub(crate) fn shading_language(name: &str, text: &str) -> Option<&'static str> {
    match file_kind::extension(name).to_ascii_lowercase().as_str() {
        "metal" => return Some("Metal"),
        "glsl" | "vert" | "frag" | "comp" | "geom" | "tesc" | "tese" => return Some("GLSL"),
        "wgsl" => return Some("WGSL"),
        "hlsl" | "hlsli" => return Some("HLSL"),
        // A header may serve Metal and CUDA alike, and other languages hold shaders in strings.
        _ if file_kind::has_known_extension(name) => return None,
        _ => {}
    }
    let mut conditions = 0_usize;
    for line in code_lines(text).take(limits::DETECTED_LINES) {
        let code = line.code.trim_start();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| code.starts_with(prefix));
        if starts(&["#if"]) {
            conditions += 1;
        } else if starts(&["#endif"]) {
            conditions = conditions.saturating_sub(1);
        } else if conditions > 0 {
            continue;
        } else if starts(&["#include <metal_", "using namespace metal;"]) || code.contains("[[buffer(") {
            return Some("Metal");
        } else if starts(&["#version ", "layout(local_size_", "layout (local_size_"]) {
            return Some("GLSL");
        } else if starts(&[
            "@compute",
            "@group(",
            "@binding(",
            "@workgroup_size(",
            "@vertex fn",
            "@fragment fn",
        ]) {
            return Some("WGSL");
        } else if starts(&["[numthreads("]) {
            return Some("HLSL");
        } else if is_python(code) || starts(&["use "]) {
            return None;
        }
    }
    None
}

/// The offset of the first NUL or escape character that is in no comment and no string.
pub(crate) fn stray_control(text: &str, language: Language) -> Option<usize> {
    let find = |code: &str| memchr::memchr2(b'\0', b'\x1b', code.as_bytes());
    let first = find(text)?;
    if language == Language::Python {
        // Its strings and comments are left to its parser. Coloured code starts with a colour.
        return memchr::memchr(b'\0', text.as_bytes()).or((first == 0).then_some(0));
    }
    code_lines(text).find_map(|line| {
        let before = &line.code[..find(line.code)?];
        let is_quoted = before.matches('"').count() % 2 == 1 || before.ends_with('\'');
        let is_comment = language == Language::Llvm && before.contains(';');
        (!is_quoted && !is_comment).then_some(line.start + before.len())
    })
}

/// The language, if only one could have this line.
fn by_line(line: &str) -> Option<Language> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let defines_type = line.starts_with('%') && line.contains("= type");
    if defines_type
        || starts(&["define ", "declare ", "target triple", "target datalayout", "source_filename ="])
    {
        Some(Language::Llvm)
    } else if starts(&[".version ", ".entry ", ".visible ", ".func ", ".weak .", ".address_size "])
        && !line.contains('=')
    {
        Some(Language::Ptx)
    } else if starts(&[
        "#[",
        "#![",
        "pub ",
        "fn ",
        "use ",
        "unsafe ",
        "extern \"C\" fn",
        "extern \"C\" { fn ",
        "impl ",
    ]) {
        Some(Language::Rust)
    } else if is_python(line) {
        Some(Language::Python)
    } else {
        starts(&["amdhsa.", ".amdgpu_metadata", ".amdgcn_target"]).then_some(Language::Metadata)
    }
}

/// Whether only Python, or a notebook's JSON, could have this line.
fn is_python(line: &str) -> bool {
    const CALLS: [&str; 6] =
        ["np.dtype(", "numpy.dtype(", "RawKernel(", "RawModule(", "SourceModule(", "cl.Program("];
    let line = line.trim_end();
    (line.starts_with("import ") && !line.contains(';'))
        || (line.starts_with("from ") && line.contains(" import "))
        || (line.starts_with("def ") && line.contains('('))
        || (line.starts_with("class ") && line.ends_with("):"))
        || (line.starts_with(['{', '"']) && line.contains("\"cell_type\""))
        || (line.contains('(') && CALLS.iter().any(|call| line.contains(call)))
}

/// What the words of a text that no line gave away point to.
#[derive(Default)]
struct Clues {
    is_c: bool,
    has_ir_types: bool,
    has_prototype: bool,
    has_cuda_specifiers: bool,
    names_hip: bool,
    names_cuda_runtime: bool,
    has_opencl_words: bool,
    has_kernel_void: bool,
}

impl Clues {
    fn note(&mut self, line: &str) {
        self.is_c |= line.starts_with('#');
        self.has_ir_types |= line.contains(['@', '%']);
        // IR has no name after a `*`, and seldom a comment right after a parameter list.
        let names_pointer = line.split('*').skip(1).any(|rest| rest.starts_with(char::is_alphabetic));
        self.is_c |= names_pointer && !line.contains(['@', '%']);
        self.has_prototype |= line.trim_end().ends_with(");") || line.contains(") {");
        let mut previous = "";
        let words = line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        for word in words.filter(|word| !word.is_empty()) {
            match word {
                "__global__" | "__device__" => self.has_cuda_specifiers = true,
                "__kernel" | "__global" | "get_global_id" => self.has_opencl_words = true,
                "void" => self.has_kernel_void |= previous == "kernel",
                "struct" | "class" | "union" | "typedef" | "const" | "int" | "char" => self.is_c = true,
                "i1" | "i8" | "i16" | "i32" | "i64" | "ptr" => self.has_ir_types = true,
                "cuda_runtime" | "cuda_runtime_api" => self.names_cuda_runtime = true,
                "hip" => self.names_hip |= line.contains("hip/"),
                _ => {
                    let prefixes = ["hipLaunch", "__HIP", "hipStream", "__builtin_amdgcn"];
                    self.names_hip |= prefixes.iter().any(|prefix| word.starts_with(prefix));
                }
            }
            previous = word;
        }
    }

    fn language(&self) -> Option<Language> {
        let is_ir = self.has_ir_types && !self.is_c;
        let single_source =
            if self.names_hip && !self.names_cuda_runtime { Language::Hip } else { Language::Cuda };
        if self.has_cuda_specifiers {
            Some(single_source)
        } else if self.has_opencl_words || (self.has_kernel_void && !is_ir) {
            Some(Language::OpenCl)
        } else {
            (self.is_c || (self.has_prototype && !is_ir)).then_some(single_source)
        }
    }
}

/// What came along when code was copied from a page, a viewer or a patch.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Wrapping {
    Fence,
    LineNumbers,
    Diff,
}

/// The error for a text that is code with something around it.
pub(crate) fn wrapping(text: &str, language: Language) -> Option<Diagnostic> {
    // A Python string may hold anything, and a layout text is not typed.
    let count = match language {
        Language::Layout => 0,
        Language::Python => 2,
        _ => limits::DETECTED_LINES,
    };
    let lines: Vec<Line<'_>> = code_lines(text).take(count).collect();
    let (wrapping, line) = find_wrapping(&lines, language)?;
    let (message, help) = match wrapping {
        Wrapping::Fence => {
            ("this is a Markdown code fence, not code", "paste only what is between the fences")
        }
        Wrapping::LineNumbers => {
            ("the lines start with line numbers", "copy the code without them, as from a raw view")
        }
        Wrapping::Diff => (
            "the lines have the prefixes of a diff, `+` and `-`",
            "paste the code from before or after the change",
        ),
    };
    Some(
        Diagnostic::error(Code::WrappedPaste, Span::new(line.start..line.start + line.code.len()), message)
            .with_help(help),
    )
}

fn find_wrapping<'a>(lines: &[Line<'a>], language: Language) -> Option<(Wrapping, Line<'a>)> {
    let first = *lines.first()?;
    let is_fence =
        |line: &&Line<'_>| ["```", "~~~"].iter().any(|fence| line.code.trim_start().starts_with(fence));
    if let Some(fence) = lines.iter().find(is_fence) {
        return Some((Wrapping::Fence, *fence));
    }
    // Some viewers put each number on a line of its own.
    let numbered = lines.iter().take(10).filter(|line| starts_with_number(line.code)).count();
    if starts_with_number(first.code) && 2 * numbered >= lines.len().min(10) {
        return Some((Wrapping::LineNumbers, first));
    }
    let is_header =
        |line: &&Line<'_>| ["diff --git ", "@@ -", "+++ "].iter().any(|start| line.code.starts_with(start));
    let mut changed = lines.iter().find(is_header).copied();
    // In YAML a `-` starts an item. Elsewhere no declaration or statement starts with a sign and a word.
    let mut is_at_statement = language != Language::Metadata;
    for line in lines {
        let rest = line.code.strip_prefix(['+', '-']).map(str::trim_start);
        let starts_code = |rest: &str| {
            rest.starts_with(|first: char| first.is_ascii_alphabetic() || "_#%.".contains(first))
        };
        if is_at_statement && line.is_whole && rest.is_some_and(starts_code) {
            changed = changed.or(Some(*line));
        }
        is_at_statement = language != Language::Metadata && line.code.trim_end().ends_with([';', '}']);
        is_at_statement |=
            line.code.trim_end().ends_with('{') && !line.code.contains('=') && !line.code.contains(",");
    }
    changed.map(|line| (Wrapping::Diff, line))
}

fn starts_with_number(line: &str) -> bool {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|character: char| character.is_ascii_digit());
    rest.len() < line.len() && !rest.trim_start().starts_with("x ")
}

/// A stretch of code within one line.
#[derive(Clone, Copy)]
struct Line<'a> {
    code: &'a str,
    /// Its offset in the text.
    start: usize,
    /// It starts where its line does.
    is_whole: bool,
}

/// The stretches that are not blank, without the comments of C, Rust, IR, assembly and Python, and without C++'s
/// raw strings.
fn code_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut position = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut is_whole = true;
    std::iter::from_fn(move || {
        while position < text.len() {
            let rest = &text[position..];
            let (length, skipped) = split_code(rest);
            let line = Line { code: &rest[..length], start: position, is_whole };
            position += length + skipped;
            is_whole = text[..position].ends_with('\n');
            if !line.code.trim_start().is_empty() {
                return Some(line);
            }
        }
        None
    })
}

/// The length of the code that `text` starts with, and of the comment or line break after it.
fn split_code(text: &str) -> (usize, usize) {
    let length_through = |from: usize, closer: &str| {
        text[from..].find(closer).map_or(text.len() - from, |found| found + closer.len())
    };
    let indented = text.trim_start_matches([' ', '\t']);
    if indented.starts_with(';') || (indented.starts_with("# ") && !is_directive(&indented[2..])) {
        return (0, length_through(0, "\n"));
    }
    let bytes = text.as_bytes();
    let mut is_in_string = false;
    // Nothing matters before the first of these, but for the `R` or `'` in front of a `"`.
    let mut index = memchr::memchr3(b'\n', b'"', b'/', bytes).unwrap_or(bytes.len()).saturating_sub(1);
    while let Some(&byte) = bytes.get(index) {
        match (byte, bytes.get(index + 1)) {
            (b'\n', _) => return (index, 1),
            (b'\\', Some(b'"' | b'\\')) | (b'\'', Some(b'"')) if is_in_string == (byte == b'\\') => {
                index += 1
            }
            (b'"', _) => is_in_string = !is_in_string,
            _ if is_in_string => {}
            (b'/', Some(b'/')) => return (index, length_through(index, "\n")),
            (b'/', Some(b'*')) => return (index, 2 + length_through(index + 2, "*/")),
            (b'R', Some(b'"'))
                if let Some(open) = bytes[index..].iter().take(19).position(|&byte| byte == b'(') =>
            {
                let delimiter = &text[index + 2..index + open];
                if !delimiter.contains([' ', '"', '\n']) {
                    return (index, length_through(index, &format!("){delimiter}\"")));
                }
            }
            _ => {}
        }
        index += 1;
    }
    (text.len(), 0)
}

fn is_directive(after_hash: &str) -> bool {
    let keyword = after_hash.split_whitespace().next().unwrap_or_default();
    matches!(keyword, "define" | "include" | "pragma" | "ifdef" | "ifndef" | "endif")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_never_decides_the_language() {
        let cases = [
            ("/*\nuse this kernel\ndefine N first\n*/\n__global__ void k(int);", Language::Cuda),
            ("// ported from hip/hip_runtime.h\n__global__ void k(int);", Language::Cuda),
            ("// was __global__\nkernel void k(int n) {}", Language::OpenCl),
            ("; from __global__ void k(int)\ni32, ptr", Language::Llvm),
            ("# like __global__ void k(int)\nimport numpy", Language::Python),
            ("auto ptx = R\"x(\n.version 8.0\n)x\";\n__global__ void k(int);", Language::Cuda),
            ("auto glob = \"/*\";\n#include <hip/hip_runtime.h>\n__global__ void k(int);", Language::Hip),
            ("/* kernel */ pub fn k() {}", Language::Rust),
        ];
        for (text, language) in cases {
            assert_eq!(detect("", text), language, "{text}");
        }
    }

    #[test]
    fn what_wraps_a_paste_is_named() {
        let cases = [
            ("Here:\n```cuda\n__global__ void k(int);\n```", Some(Wrapping::Fence)),
            ("  9\tstruct S {\n 10\t  int a;\n 11\t};", Some(Wrapping::LineNumbers)),
            ("12:__global__ void k(int);", Some(Wrapping::LineNumbers)),
            ("1\nstruct S {\n2\n};", Some(Wrapping::LineNumbers)),
            ("+__global__ void k(int);", Some(Wrapping::Diff)),
            (" struct S {\n-  int a;\n+  long a;\n };", Some(Wrapping::Diff)),
            ("@@ -1,2 +1,2 @@\n void k(int a,\n-  int b\n+  long b", Some(Wrapping::Diff)),
            ("/*\n```\n1. use\n*/\nint n = a\n+ b;\nint v[] = {\n-N, 1 };\n--n;", None),
            ("4 x i32", None),
        ];
        for (text, expected) in cases {
            let lines: Vec<_> = code_lines(text).collect();
            assert_eq!(
                find_wrapping(&lines, Language::Cuda).map(|(wrapping, _)| wrapping),
                expected,
                "{text}"
            );
        }
    }
}
