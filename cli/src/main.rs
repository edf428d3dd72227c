mod flags;
use argscope_core::*;
use clap::Parser;
fn main() {
    let f = flags::Flags::parse();
    let p = f.file.unwrap();
    let mut r = Request::new(if p.to_str() == Some("-") {
        std::io::read_to_string(std::io::stdin()).unwrap()
    } else {
        std::fs::read_to_string(&p).unwrap()
    });
    r.name = p.display().to_string();
    f.toolchain.apply(&mut r.options);
    let r = analyze(&r);
    print!(
        "{}",
        match f.format {
            flags::Format::Asm => render::assembly(&r),
            flags::Format::Ir => render::probe(&r),
            _ => serde_json::to_string(&r).unwrap(),
        }
    );
}
