//! Reads the ABI facts out of PTX text, whoever printed it.

use std::collections::BTreeMap;

use crate::{Functions, layout_and_sequence, squeeze};

/// For each defined function, `layout` is its `.param` declarations and `sequence` its parameter
/// accesses without registers. The call site in `f_caller` counts towards `f`.
pub fn read(text: &str) -> Functions {
    let code: Vec<&str> = text.lines().map(|line| line.split("//").next().unwrap_or(line)).collect();
    let code = code.join("\n");
    let mut found: BTreeMap<&str, (Vec<String>, Vec<String>)> = BTreeMap::new();
    let mut definitions = definitions(&code);
    definitions.sort_by_key(|definition| definition.name.ends_with("_caller"));
    for definition in definitions {
        let callee = definition.name.strip_suffix("_caller");
        let (layout, sequence) = found.entry(callee.unwrap_or(definition.name)).or_default();
        let own = format!("{}_param", definition.name);
        let shorten = |text: &str| text.replace(&own, "arg");
        let statements = || definition.body.split(';').map(|s| s.trim_start_matches(is_filler));
        if callee.is_some() {
            let mut declared: Vec<_> = statements().filter_map(declaration).collect();
            declared.sort();
            layout.extend(declared);
        } else {
            layout.extend(definition.declared.iter().copied().filter_map(declaration).map(|d| shorten(&d)));
        }
        for (opcode, base, offset) in statements().filter_map(access) {
            if callee.is_none() || !base.starts_with(&own) {
                let base = if base.starts_with('%') { "%".to_owned() } else { shorten(base) };
                sequence.push(format!("{} {base}+{offset}", opcode.replacen(".param", "", 1)));
            }
        }
    }
    let settle = |(name, (layout, sequence)): (&str, (Vec<String>, _))| {
        (name.to_owned(), layout_and_sequence(&layout, sequence))
    };
    found.into_iter().map(settle).collect()
}

struct Definition<'a> {
    name: &'a str,
    /// The result's declaration, then the parameters'.
    declared: Vec<&'a str>,
    body: &'a str,
}

fn definitions(code: &str) -> Vec<Definition<'_>> {
    let mut starts: Vec<usize> = [".entry", ".func"]
        .into_iter()
        .flat_map(|keyword| code.match_indices(keyword).map(|(at, word)| at + word.len()))
        .filter(|&at| code[at..].starts_with(|c: char| c.is_whitespace() || c == '('))
        .collect();
    starts.sort_unstable();
    starts.push(code.len());
    starts.windows(2).filter_map(|span| definition(&code[span[0]..span[1]])).collect()
}

fn definition(text: &str) -> Option<Definition<'_>> {
    let (header, body) = text.split_at(text.find(['{', ';'])?);
    let body = body.strip_prefix('{')?;
    let (result, rest) = match header.trim_start().strip_prefix('(') {
        Some(rest) => rest.split_once(')')?,
        None => ("", header),
    };
    let (name, rest) = rest.split_once('(')?;
    let declared = [result].into_iter().chain(rest.split_once(')')?.0.split(',')).collect();
    Some(Definition { name: name.trim(), declared, body })
}

fn is_filler(c: char) -> bool {
    c.is_whitespace() || c == '{' || c == '}'
}

fn declaration(statement: &str) -> Option<String> {
    statement.trim_start().strip_prefix(".param").map(squeeze)
}

fn access(statement: &str) -> Option<(&str, &str, &str)> {
    let is_access = |word: &&str| word.starts_with("ld.param") || word.starts_with("st.param");
    let opcode = statement.split_whitespace().find(is_access)?;
    let address = statement.split_once('[')?.1.split_once(']')?.0;
    let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
    Some((opcode, base.trim(), offset.trim()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_call_site_joins_its_callee() {
        let text = ".extern .func g(.param .b32 g_param_0);
            .visible .func (.param .b32 func_retval0) f(
                .param .align 8 .b8 f_param_0[16] // .func h() {
            ) { ld.param.v2.b32 {%r1, %r2}, [f_param_0+8]; st.param.b32 [func_retval0], %r1; ret; }
            .visible .func f_caller(.param .b64 f_caller_param_0) {
                ld.param.b64 %rd1, [f_caller_param_0];
                { .param .b32 retval0; ld.param.b32 %r1, [retval0+0]; }
            }";
        let functions = super::read(text);
        assert_eq!(functions.keys().collect::<Vec<_>>(), ["f"]);
        assert_eq!(functions["f"]["layout"], ".b32 func_retval0; .align 8 .b8 arg_0[16]; .b32 retval0");
        assert_eq!(functions["f"]["sequence"], "ld.b32 retval0+0; ld.v2.b32 arg_0+8; st.b32 func_retval0+0");
    }
}
