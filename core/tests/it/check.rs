//! What `check` gives besides verdicts: places, assumptions and settings. Verdicts are in `tests/launches`.
#![cfg(feature = "python")]

use argscope_core::check::{self, Check, LaunchVerdict, Pairing, Settings};
use argscope_core::compare::{Cause, Verdict};
use argscope_core::query::{Cell, CellStyle};
use argscope_core::{File, Options, Severity};

const SCALE: &str = "extern \"C\" __global__ void scale(float *data, float factor) {}";
const CLEAR: &str = "extern \"C\" __global__ void clear(float *data) {}";

/// Launches the kernel that the expression `name` names, of a module that cannot be followed, on line 3.
fn script(name: &str, arguments: &str) -> String {
    format!(
        "import cupy as cp, numpy as np\ndef run(code, data, suffix):\n    cp.RawKernel(code, {name})((1,), (1,), ({arguments},))\n"
    )
}

fn files(files: &[(&str, &str)]) -> Vec<File> {
    files.iter().map(|(name, text)| File::new(*name, *text)).collect()
}

fn checked(named_texts: &[(&str, &str)]) -> Check {
    check::check(&files(named_texts), &Options::default())
}

#[track_caller]
fn verdict(named_texts: &[(&str, &str)]) -> LaunchVerdict {
    let check = checked(named_texts);
    assert_eq!(check.launches.len(), 1, "{check:#?}");
    check.launches[0].verdict
}

#[test]
fn a_difference_has_its_place_on_both_sides() {
    let host = script("'scale'", "data, 2.0");
    let check = checked(&[("run.py", &host), ("k.cu", SCALE)]);
    let launch = &check.launches[0];
    assert_eq!(
        (check.verdict, launch.kernel.as_deref(), launch.place.line),
        (Verdict::Mismatch, Some("scale"), 3)
    );
    let difference = &launch.differences[0];
    assert_eq!((difference.cause, difference.parameter.as_deref()), (Cause::Width, Some("factor")));
    assert_eq!(&host[difference.sent.byte_range()], "2.0");
    assert_eq!(
        (difference.read.file.as_str(), &SCALE[difference.read.byte_range()]),
        ("k.cu", "float factor")
    );
}

#[test]
fn a_paste_is_drawn_with_links_to_its_launch_and_its_kernel() {
    let text = format!(
        "import cupy as cp\nk = cp.RawKernel('''\n{SCALE}\n''', 'scale')\nk((1,), (1,), (cp.zeros(1, 'f4'), 2.0))"
    );
    let check = checked(&[("", &text)]);
    assert_eq!(check.launches[0].place.file, "");
    let diagram = check::diagram(&check, 0, &[]).unwrap();
    let cells = diagram.sections[0].rows.iter().flat_map(|row| &row.lanes).flat_map(|lane| &lane.cells);
    let source =
        |cell: &Cell| cell.declaration.as_ref().map(|place| &text[place.start as usize..place.end as usize]);
    let marked: Vec<_> = cells.filter(|cell| cell.style == CellStyle::Different).map(source).collect();
    assert_eq!(marked, [Some("2.0"), Some("float factor")]);
}

#[test]
fn a_members_offsets_count_from_its_struct() {
    let kernel = "struct P { int n; double dt; }; extern \"C\" __global__ void step(float *data, P p) {}";
    let host = script("'step'", "data, np.zeros(1, np.dtype([('n', 'i4'), ('dt', 'f8')]))");
    let check = checked(&[("run.py", &host), ("k.cu", kernel)]);
    let difference = &check.launches[0].differences[0];
    assert!(difference.message.contains("starts at byte 8 with the kernel"), "{}", difference.message);
    assert!(difference.fix.starts_with("Put 4 bytes of padding"), "{}", difference.fix);
}

#[test]
fn a_comment_or_a_pairing_names_the_kernel() {
    let host = script("suffix", "data, 2.0");
    let commented = host.replace("    cp.Raw", "    # argscope: kernel sca*\n    cp.Raw");
    assert_eq!(
        verdict(&[("run.py", &commented), ("k.cu", SCALE), ("other.cu", CLEAR)]),
        LaunchVerdict::Mismatch
    );

    let mut settings = Settings::default();
    settings.pairings = vec![Pairing::new("./run.py", 3, "scale"), Pairing::new("run.py", 1, "clear")];
    let check =
        check::check_with(&files(&[("run.py", &host), ("k.cu", SCALE), ("other.cu", CLEAR)]), &settings);
    assert_eq!(check.verdict, Verdict::Mismatch);
    assert_eq!(check.diagnostics[0].message, "there is no launch at run.py:1 to pair with `clear`");
}

#[test]
fn a_comment_silences_its_own_launch_alone() {
    let host = script("'scale'", "data, 2.0");
    let call = host.lines().last().unwrap();
    let check = checked(&[
        ("run.py", &format!("{}  # argscope: ignore\n{call}\n", host.trim_end())),
        ("k.cu", SCALE),
    ]);
    let lines: Vec<_> = check.launches.iter().map(|launch| launch.place.line).collect();
    assert_eq!((lines, check.silenced), (vec![4], 1));
}

#[test]
fn an_unknown_value_is_partial_and_says_what_to_write() {
    let check = checked(&[("run.py", &script("'scale'", "data, suffix")), ("k.cu", SCALE)]);
    let launch = &check.launches[0];
    assert_eq!((check.verdict, launch.verdict), (Verdict::Unknown, LaunchVerdict::Partial));
    assert_eq!(
        (launch.differences[0].severity, launch.differences[0].fix.as_str()),
        (Severity::Note, "Write `numpy.float32(suffix)`.")
    );
}

#[test]
fn an_assumed_type_is_carried() {
    let mut options = Options::default();
    options.assume.push("real=float".to_owned());
    let host = script("'scale'", "data, np.float32(2)");
    let check = check::check(
        &files(&[("run.py", &host), ("k.cu", &SCALE.replace("float factor", "real factor"))]),
        &options,
    );
    assert_eq!(check.launches[0].assumptions, ["`real` is `float`"]);
}

#[test]
fn a_guess_at_the_kernel_is_stated() {
    let only = checked(&[("run.py", &script("suffix", "data")), ("k.cu", CLEAR)]);
    assert_eq!(only.launches[0].assumptions, ["it launches `clear`, the only kernel among the inputs"]);

    let host = "void run(CUmodule module, float *data, int is_wide) {\n\
            CUfunction clear;\n\
            cuModuleGetFunction(&clear, module, is_wide ? \"clear_f46\" : \"clear_f32\");\n\
            void *arguments[] = {&data};\n\
            cuLaunchKernel(clear, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0);\n\
        }";
    let misspelt = checked(&[("run.c", host), ("k.cu", &CLEAR.replace("clear", "clear_f32"))]);
    assert_eq!(
        misspelt.launches[0].assumptions,
        ["names that no source defines, such as `clear_f46`, are never loaded"]
    );
}

#[test]
fn a_launch_of_several_kernels_is_shown_for_each() {
    let mut settings = Settings::default();
    settings.kernel = Some("clear".to_owned());
    let host = script("'clear' if suffix else 'scale'", "2.0, 2.0");
    let check = check::check_with(&files(&[("run.py", &host), ("a.cu", SCALE), ("b.cu", CLEAR)]), &settings);
    assert_eq!(check.verdict, Verdict::Mismatch);
}

#[test]
fn what_a_c_hosts_type_takes_for_granted_is_carried() {
    let host = "#include \"config.h\"\n#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n\
        #ifndef NO_GPU\n\
        void run(CUmodule module, float *data, real factor) {\n\
            CUfunction scale;\n\
            cuModuleGetFunction(&scale, module, \"scale\");\n\
            void *arguments[] = {&data, &factor};\n\
            cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0);\n\
        }\n#endif";
    let check = checked(&[("run.c", host), ("k.cu", SCALE)]);
    assert_eq!(check.launches[0].assumptions, ["the missing `config.h` does not define `WIDE`"]);
}

#[test]
fn only_a_comment_that_opens_with_the_mark_silences() {
    let host = script("'scale'", "data, 2.0");
    let silenced = |ending: &str| {
        let text = format!("{}{ending}\n", host.trim_end().strip_suffix(')').unwrap());
        checked(&[("run.py", &text), ("k.cu", SCALE)]).silenced
    };
    for ending in [")  # argscope: ignore, as it's meant", ")  # noqa  # argscope: ignore"] {
        assert_eq!(silenced(ending), 1, "{ending}");
    }
    for ending in
        [")  # do not add argscope: ignore", ")  # argscope: ignored", ", note='# argscope: ignore')"]
    {
        assert_eq!(silenced(ending), 0, "{ending}");
    }
}

#[test]
fn one_kernels_launches_include_those_that_may_be_of_it() {
    let of_kernel = |wanted: &str, name: &str| {
        let mut settings = Settings::default();
        settings.kernel = Some(wanted.to_owned());
        let host = script(name, "data, 2.0").replace("k.cu", "gone.cu");
        check::check_with(&files(&[("run.py", &host), ("k.cu", SCALE), ("other.cu", CLEAR)]), &settings)
    };
    let counts = ["suffix", "'gone'", "'clear'"].map(|name| of_kernel("scale", name).launches.len());
    assert_eq!(counts, [1, 0, 0]);
    assert!(!of_kernel("scale", "'clear'").has_bad_settings());
    assert_eq!(of_kernel("scael", "'scale'").diagnostics[0].message, "no kernel `scael` is among the inputs");
}

#[test]
fn a_copy_to_a_variable_is_searched_for_without_any_launch() {
    let host = "void set(CUmodule module, const float *gain) {
        CUdeviceptr address;
        cuModuleGetGlobal(&address, nullptr, module, \"gain\");
        cuMemcpyHtoD(address, gain, sizeof(float));
    }";
    let files = files(&[("k.cu", "__constant__ double gain;"), ("host.cpp", host)]);
    assert!(check::may_launch(&files, None));
    assert_eq!(check::check(&files, &Options::default()).launches[0].verdict, LaunchVerdict::Mismatch);
}

#[test]
fn a_kernel_that_is_only_handed_on_is_searched_for() {
    let host = "void draw(cl_command_queue queue, cl_program program, size_t pixels) {
        cl_kernel shade = clCreateKernel(program, \"shade\", NULL);
        runKernel(queue, shade, 1, NULL, &pixels, NULL, 0, NULL, NULL);
    }";
    let files = files(&[("k.cl", "kernel void shade(int n) {}"), ("host.c", host)]);
    assert!(check::may_launch(&files, None));
    assert_eq!(check::check(&files, &Options::default()).launches.len(), 1);
}
