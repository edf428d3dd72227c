use super::*;

fn command(line: &str) -> BuildOptions {
    let read_file = |name: &str| match name {
        "outer.rsp" => Some("-DA @inner.rsp".to_owned()),
        "inner.rsp" => Some("\"-DB=long long\"".to_owned()),
        "loop.rsp" => Some("@loop.rsp".to_owned()),
        _ => None,
    };
    BuildOptions::of_command(&BuildOptions::split_command(line), &read_file)
}

#[test]
fn each_spelling_of_a_macro_is_read() {
    for line in [
        "nvcc -DA,B=2",
        "nvcc --define-macro A --define-macro=B=2",
        "nvcc -Xcompiler=-DA,-fPIC -Xcompiler -DB=2",
        "nvcc --compiler-options '-DA -DB=2'",
        "ccache /usr/bin/nvcc -D A,B=2 -Werror all-warnings",
        "gcc -Wp,-DA,-DB=2",
        "clang -Xclang -D -Xclang A -Xpreprocessor -DB=2",
        r"C:\VC\cl.exe /nologo /DA /D B#2 /Foout\t.obj /c C:\src\t.cpp",
        "clang-cl -DA /clang:-DB=2 -- /src/t.cpp",
        r#"nvcc.exe -Xcompiler "/DA /EHsc" -DB=2"#,
    ] {
        let options = command(line);
        assert_eq!(options.defines, ["A", "B=2"], "{line}");
        assert_eq!(options.unknown_flags, [""; 0], "{line}");
    }
}

#[test]
fn only_nvcc_cuts_at_commas() {
    assert_eq!(command("gcc -DA=1,2").defines, ["A=1,2"]);
    assert_eq!(command(r"nvcc -DA=1\,2").defines, ["A=1,2"]);
}

#[test]
fn files_of_flags_may_nest() {
    for line in ["gcc @outer.rsp", "nvcc -optf outer.rsp", "nvcc --options-file=outer.rsp"] {
        assert_eq!(command(line).defines, ["A", "B=long long"], "{line}");
    }
    assert_eq!(command("gcc @gone.rsp @loop.rsp").unknown_flags, ["@gone.rsp", "@loop.rsp"]);
}

#[test]
fn a_flag_that_is_not_listed_is_unknown() {
    let harmless = "-O2 -g -Wall -fPIC -fno-exceptions -MD -MF t.d -o t.o -c t.c -march=native";
    for flag in
        ["-fshort-enums", "-fpack-struct=2", "-m32", "-mms-bitfields", "--target=i686-linux-gnu", "-std=d"]
    {
        assert_eq!(command(&format!("gcc {harmless} {flag}")).unknown_flags, [flag]);
    }
    assert_eq!(command("cl /O2 /Zp4 /c t.c").unknown_flags, ["/Zp4"]);
    assert_eq!(command("nvcc -Xcompiler=-O2,-fshort-wchar").unknown_flags, ["-fshort-wchar"]);
    assert_eq!(command("x86_64-w64-mingw32-gcc -c t.c").unknown_flags, ["x86_64-w64-mingw32-gcc"]);
}

#[test]
fn the_compiler_or_its_target_gives_the_host() {
    assert_eq!(command("cl /c t.c").host, Some(Host::Windows));
    assert_eq!(command("clang -target x86_64-pc-windows-msvc").host, Some(Host::Windows));
    assert_eq!(command("aarch64-linux-gnu-g++ -c t.cpp").host, Some(Host::LinuxArm64));
}

#[test]
fn system_folders_come_last() {
    assert_eq!(command("nvcc -isystem c -Ia,b").include_folders(), ["a", "b", "c"]);
}

#[test]
fn an_element_of_a_list_is_one_option() {
    let options = BuildOptions::of_list(&["-DIDX=unsigned long long", "-D B", "--std=c++20"]);
    assert_eq!(options.defines, ["IDX=unsigned long long", "B"]);
    assert_eq!(options.standard, Some(Standard::Cxx20));
}

#[test]
fn a_value_may_be_unknown_but_not_a_name() {
    let options = BuildOptions::of_list(&[format!("-DA={HOLE}"), format!("-I{HOLE}")]);
    assert_eq!((options.defines, options.is_open), (vec![format!("A={HOLE}")], false));
    for line in [format!("-D{HOLE}=1"), format!("-D USE_{HOLE}"), format!("-O2 {HOLE}"), "-D%s".to_owned()] {
        let options = BuildOptions::of_list(&line.split(' ').collect::<Vec<_>>());
        assert_eq!((options.defines.len(), options.is_open), (0, true), "{line}");
    }
}
