//! The engine, through the bytes that it exchanges with the page. In wasm, sizes have 32 bits and the stack is small.

use argscope_core::{Choice, File, Release, Request};
use argscope_web_engine::{
    Answer, Engine, Inputs, Problems, Question, SideId, Tone, View, document, examples,
};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn ask(question: &Question) -> Answer {
    thread_local!(static ENGINE: std::cell::RefCell<Engine> = Default::default());
    let answer = ENGINE.with_borrow_mut(|engine| engine.exchange(&postcard::to_allocvec(question).unwrap()));
    postcard::from_bytes(&answer).unwrap()
}

fn view_of(inputs: Inputs) -> View {
    let Answer::View(view) = ask(&Question::View(Some(Box::new(inputs)), Box::default())) else {
        panic!("no view")
    };
    *view
}

fn view(text: &str) -> View {
    view_of(Inputs { main: Request::new(text), ..Inputs::default() })
}

fn problems() -> Problems {
    let Answer::Problems(problems) = ask(&Question::Problems) else { panic!("no problems") };
    problems
}

fn first_size(view: View) -> String {
    view.drawing.unwrap().diagram.legend[0].size.clone()
}

#[test]
fn offsets_count_utf_16_units() {
    assert!(view("; é😀\nvoid f(flaot)").is_half_typed);
    let spot = problems().squiggles[0].spot;
    assert_eq!(spot.from..spot.to, 13..18);
}

#[test]
fn sizes_pass_32_bits() {
    let drawing = view("declare amdgpu_kernel void @k([5000000000 x i16], i8)").drawing.unwrap();
    assert_eq!(drawing.diagram.legend[1].place, "10000000000");
}

#[test]
fn the_nesting_limits_fit_the_stack() {
    let deep = |open: &str, close: &str| open.repeat(2000) + "i8" + &close.repeat(2000);
    let texts = [
        format!("declare void @f({})", deep("{", "}")),
        format!("#[repr(C)] struct S({});", deep("[", "; 1]")),
        "template <int N> struct R { R<N + 1> a; };\n__global__ void k(R<0> r) {}".to_owned(),
    ];
    for text in texts {
        view(&text);
        let messages: Vec<String> = problems().listed.into_iter().map(|problem| problem.message).collect();
        assert!(messages.iter().any(|message| message.contains("limit")), "{messages:?}");
    }
}

#[test]
fn a_file_is_read_again_when_its_header_changes() {
    let with_header = |header: &str| {
        let mut main = Request::new("// no kernel here");
        main.files =
            vec![File::new("k.cu", "#include \"p.h\"\n__global__ void k(P p) {}"), File::new("p.h", header)];
        view_of(Inputs { main, ..Inputs::default() })
    };
    assert_eq!(first_size(with_header("struct P { int a; };")), "4");
    assert_eq!(first_size(with_header("struct P { int a[3]; };")), "12");
}

#[test]
fn a_kernel_without_a_partner_is_not_compared_with_another() {
    let main = Request::new("__global__ void shared(int a) {}\n__global__ void alone(double a) {}");
    let inputs =
        Inputs { main, other: Some(Request::new("__global__ void shared(int a) {}")), shares_text: false };
    let mut viewport = argscope_web_engine::Viewport::default();
    viewport.choosers[0].function = Some("alone".to_owned());
    let Answer::View(view) = ask(&Question::View(Some(Box::new(inputs)), Box::new(viewport))) else {
        panic!("no view")
    };
    let callout = &view.drawing.unwrap().callouts[0];
    assert_eq!((callout.tone, callout.title.as_str()), (Tone::Warning, "No partner"));
}

#[test]
fn green_speaks_for_every_file_of_both_sides() {
    let side = |second: &str| {
        let mut request = Request::new("__global__ void first(int a) {}");
        request.files = vec![File::new("second.cu", format!("__global__ void second({second} a) {{}}"))];
        request
    };
    let first_callout = |second: &str, chosen: Option<&str>| {
        let inputs = Inputs { main: side("int"), other: Some(side(second)), shares_text: false };
        let mut viewport = argscope_web_engine::Viewport::default();
        viewport.choosers[0].function = chosen.map(str::to_owned);
        let Answer::View(view) = ask(&Question::View(Some(Box::new(inputs)), Box::new(viewport))) else {
            panic!("no view")
        };
        view.drawing.unwrap().callouts.remove(0).title
    };
    assert_eq!(first_callout("int", None), "The two sides agree");
    assert_eq!(first_callout("double", None), "First difference at byte 0: width");
    assert_eq!(first_callout("double", Some("first")), "This pair agrees");
}

#[test]
fn compiled_code_goes_to_side_b_unless_something_launches_it() {
    let arrange =
        |files: &[&File]| match ask(&Question::Arrange(files.iter().map(|&file| file.clone()).collect())) {
            Answer::Arranged(sides) => sides,
            _ => panic!("no arrangement"),
        };
    let source = File::new("k.cu", "extern \"C\" __global__ void k(int n) {}");
    let ptx = File::new("k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u32 n) {}");
    let host =
        File::new("run.py", "import cupy\ncupy.RawModule(path='k.ptx').get_function('k')((1,), (1,), (1,))");
    assert_eq!(arrange(&[&source, &ptx]), [SideId::A, SideId::B]);
    assert_eq!(arrange(&[&source, &ptx, &host]), [SideId::A; 3]);
}

#[test]
fn no_message_names_a_flag_of_the_command_line() {
    let texts = [
        "#ifdef WIDE\n__global__ void k(int n) {}\n#endif",
        "#include \"gone.h\"\n#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n__global__ void k(real x) {}",
        "#[cfg(feature = \"wide\")]\nextern \"C\" { fn k(x: f64); }",
    ];
    for text in texts {
        view(text);
        let listed = problems().listed;
        assert!(!listed.is_empty(), "{text}");
        for message in listed.into_iter().flat_map(|problem| [Some(problem.message), problem.help]).flatten()
        {
            assert!(!message.contains(" --") && !message.contains(" -D"), "{message}");
        }
    }
}

#[test]
fn every_example_is_drawn_under_every_release() {
    let mut blank = Vec::new();
    for example in examples::ALL {
        for &release in Release::ALL {
            let mut document = example.document();
            for side in [&mut document.main].into_iter().chain(&mut document.other) {
                side.request.options.llvm = release;
            }
            let drawing = view_of(document::inputs(&document)).drawing;
            let sections = drawing.into_iter().flat_map(|drawing| drawing.diagram.sections);
            if sections.flat_map(|section| section.rows).all(|row| row.lanes.is_empty()) {
                blank.push(format!("{}, under {}", example.title, release.label()));
            }
        }
    }
    assert!(blank.is_empty(), "{blank:#?}");
}
