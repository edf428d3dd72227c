//! Following a stated fix gives a match.
//!
//! The tests read each fix as a user would, from its sentence, make that change to the source, and compare again.

use argscope_core::compare::{self, Comparison, Input, Verdict};
use argscope_core::{Request, Severity};

use crate::request;

/// A type in CUDA, and what a Rust launcher would first write for it.
const TYPES: [(&str, &str); 11] = [
    ("char", "i8"),
    ("short", "i16"),
    ("int", "i32"),
    ("long long", "i64"),
    ("float", "f32"),
    ("double", "f64"),
    ("float *", "*mut f32"),
    ("Mode", "Mode"),
    ("float2", "[f32; 2]"),
    ("float4", "[f32; 4]"),
    ("__int128", "i128"),
];
const SCALAR_COUNT: usize = 6;
/// A fix mends one fault, and may bring the next to light.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Debug)]
struct Field {
    name: String,
    type_name: String,
}

impl Field {
    fn new(name: impl Into<String>, type_name: impl Into<String>) -> Self {
        Self { name: name.into(), type_name: type_name.into() }
    }
}

/// A list of parameters, or the members of the only parameter.
#[derive(Clone, Debug)]
struct Source {
    fields: Vec<Field>,
    is_struct: bool,
    /// The types that fixes have added.
    definitions: String,
}

impl Source {
    fn cuda(&self) -> String {
        let fields: Vec<_> =
            self.fields.iter().map(|field| format!("{} {}", field.type_name, field.name)).collect();
        let kernel = if self.is_struct {
            format!("struct S {{ {}; }};\n__global__ void k(S s) {{}}", fields.join("; "))
        } else {
            format!("__global__ void k({}) {{}}", fields.join(", "))
        };
        format!("enum Mode {{ First }};\n{}{kernel}", self.definitions)
    }

    fn rust(&self) -> String {
        let fields: Vec<_> =
            self.fields.iter().map(|field| format!("{}: {}", field.name, field.type_name)).collect();
        let function = if self.is_struct {
            format!("#[repr(C)] struct S {{ {} }}\nextern \"C\" {{ fn k(s: S); }}", fields.join(", "))
        } else {
            format!("extern \"C\" {{ fn k({}); }}", fields.join(", "))
        };
        format!("use std::ffi::c_void;\n#[repr(u8)] enum Mode {{ First }}\n{}{function}", self.definitions)
    }

    #[track_caller]
    fn position(&self, path: &str) -> usize {
        let name = path.trim_start_matches("s.");
        self.fields
            .iter()
            .position(|field| field.name == name)
            .unwrap_or_else(|| panic!("no `{path}` in {self:?}"))
    }
}

fn compared(requests: [Request; 2]) -> Comparison {
    let requests = requests.each_ref();
    let reports = compare::analyze_pair(requests, &|_, _| None);
    let inputs = [0, 1].map(|side| Input::new(&requests[side].name, &reports[side], None));
    compare::compare_requests(requests, inputs, Default::default(), &|_, _| None)
}

fn named(name: &str, text: &str, flags: &str) -> Request {
    let mut request = request(text, flags);
    request.name = name.to_owned();
    request
}

fn quoted(sentence: &str) -> Vec<&str> {
    sentence.split('`').skip(1).step_by(2).collect()
}

#[track_caller]
fn number_after(sentence: &str, words: &str) -> usize {
    let (_, rest) = sentence.split_once(words).unwrap();
    rest.split(|character: char| !character.is_ascii_digit()).next().unwrap().parse().unwrap()
}

/// The message and the fix of the first error. None for a match.
fn first_error(comparison: &Comparison) -> Option<(&str, &str)> {
    assert_ne!(comparison.verdict, Verdict::Unknown, "{comparison:#?}");
    let error =
        comparison.pairs[0].differences.iter().find(|difference| difference.severity == Severity::Error)?;
    Some((&error.message, &error.fix))
}

fn follow_in_rust(host: &mut Source, faithful: &Source, (message, fix): (&str, &str), round: usize) {
    // Of several that may be meant, the user knows which.
    let is_present = |source: &Source, name: &str| {
        source.fields.iter().any(|field| field.name == name.trim_start_matches("s."))
    };
    let meant =
        || quoted(message).into_iter().find(|name| is_present(host, name) != is_present(faithful, name));
    let subject = quoted(fix)
        .first()
        .copied()
        .or_else(meant)
        .unwrap_or_else(|| panic!("nothing is named: {message} {fix}"));
    let padding = |words| Field::new(format!("_pad{round}"), format!("[u8; {}]", number_after(fix, words)));
    match fix.split(' ').next().unwrap() {
        "Give" if fix.contains("the type") => {
            let position = host.position(subject);
            host.fields[position].type_name = quoted(fix)[1].to_owned();
        }
        "Add" if fix.contains("padding to the end") => host.fields.push(padding("Add ")),
        "Add" => {
            let position = faithful.position(subject);
            let before = faithful.fields[..position].last().map(|field| host.position(&field.name) + 1);
            host.fields.insert(before.unwrap_or(0), faithful.fields[position].clone());
        }
        "Remove" => _ = host.fields.remove(host.position(subject)),
        "Put" => host.fields.insert(host.position(subject), padding("Put ")),
        "Wrap" => {
            let position = host.position(subject);
            let inner = std::mem::replace(&mut host.fields[position].type_name, format!("Aligned{round}"));
            host.definitions += &format!("{} struct Aligned{round}({inner});\n", quoted(fix)[1]);
        }
        _ => panic!("a fix that cannot be followed: {message} {fix}\n{}\n{}", host.rust(), faithful.rust()),
    }
}

#[test]
fn a_launchers_faults_are_mended() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut mended_count = 0;
    for _ in 0..120 {
        let types: Vec<_> = (0..random.usize(2..6)).map(|_| TYPES[random.usize(..TYPES.len())]).collect();
        let is_struct = random.bool();
        let source = |spell: fn(&(&'static str, &'static str)) -> &'static str| Source {
            fields: types.iter().zip('a'..).map(|(types, name)| Field::new(name, spell(types))).collect(),
            is_struct,
            definitions: String::new(),
        };
        let kernel = source(|types| types.0);
        let faithful = source(|types| types.1);
        let mut host = faithful.clone();
        let position = random.usize(..types.len());
        let scalar = TYPES[random.usize(..SCALAR_COUNT)].1;
        match random.usize(..4) {
            0 if !host.fields[position].type_name.starts_with(['[', '*']) => {
                host.fields[position].type_name = scalar.to_owned()
            }
            1 => _ = host.fields.remove(position),
            2 => host.fields.insert(position, Field::new("extra", scalar)),
            _ => {}
        }

        let mut fixes = Vec::new();
        loop {
            let comparison =
                compared([named("k.cu", &kernel.cuda(), ""), named("host.rs", &host.rust(), "")]);
            let Some(error) = first_error(&comparison) else { break };
            fixes.push(format!("{} {}", error.0, error.1));
            assert!(fixes.len() < MAX_ROUNDS, "{}\n{}\n{fixes:#?}", kernel.cuda(), host.rust());
            assert!(
                !error.1.contains("k.cu"),
                "the kernel is to change: {}\n{}\n{fixes:#?}",
                kernel.cuda(),
                host.rust()
            );
            follow_in_rust(&mut host, &faithful, error, fixes.len());
        }
        mended_count += usize::from(!fixes.is_empty());
    }
    assert!(mended_count > 60, "only {mended_count} of the cases had a fault");
}

#[test]
fn differences_between_toolchains_are_mended() {
    const TYPES: [&str; 6] = ["char", "int", "long", "double", "__int128", "unsigned long"];
    const TOOLCHAINS: [[&str; 2]; 2] =
        [["--target sm_90", "--target gfx942"], ["--host linux", "--host windows"]];
    let mut random = fastrand::Rng::with_seed(12);
    let mut mended_count = 0;
    for _ in 0..60 {
        let fields =
            ('a'..).take(random.usize(2..5)).map(|name| Field::new(name, TYPES[random.usize(..TYPES.len())]));
        let mut source =
            Source { fields: fields.collect(), is_struct: random.bool(), definitions: String::new() };
        let toolchains = TOOLCHAINS[random.usize(..TOOLCHAINS.len())];
        for round in 0.. {
            let comparison = compared(toolchains.map(|flags| named("k.cu", &source.cuda(), flags)));
            let Some((message, fix)) = first_error(&comparison) else { break };
            assert!(round < MAX_ROUNDS, "{}\n{message} {fix}", source.cuda());
            assert!(
                message.ends_with(&format!("`{}`.", toolchains[0].split(' ').next().unwrap())),
                "{message}"
            );
            mended_count += usize::from(round == 0);
            let position = source.position(quoted(fix)[0]);
            match fix.split(' ').next().unwrap() {
                "Give" => source.fields[position].type_name = "long long".to_owned(),
                "Put" => {
                    let bytes = number_after(fix, "Put ");
                    source.definitions += &format!("struct Padding{round} {{ char bytes[{bytes}]; }};\n");
                    source
                        .fields
                        .insert(position, Field::new(format!("_pad{round}"), format!("Padding{round}")));
                }
                _ => panic!("a fix that cannot be followed: {message} {fix}"),
            }
        }
    }
    assert!(mended_count > 12, "only {mended_count} of the cases had a fault");
}
