//! Which words are keywords, in each language, and of what class.

use crate::read::cxx::conventions;
use crate::read::cxx::token::{Token, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Keywords {
    pub is_cxx: bool,
    pub is_opencl: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Class {
    Punctuation,
    Literal,
    Identifier,
    /// `int`, `unsigned`, `auto`.
    Arithmetic,
    /// `struct`, `enum`, `typename`, `decltype`: it starts a type that has more to it.
    TypeIntroducer,
    /// `const`, `__global`.
    Qualifier,
    /// `static`, `typedef`.
    Specifier,
    /// It starts an attribute, or is one.
    Attribute,
    /// It starts an expression: `sizeof`, `this`.
    Operand,
    /// Any other keyword.
    Reserved,
    End,
}

impl Class {
    pub fn starts_type(self) -> bool {
        matches!(self, Self::Arithmetic | Self::TypeIntroducer)
    }

    /// Whether it is a keyword that can be among a declaration's specifiers.
    pub fn is_specifier(self) -> bool {
        self.starts_type() || matches!(self, Self::Qualifier | Self::Specifier | Self::Attribute)
    }
}

impl Keywords {
    pub fn classify(self, token: &Token<'_>) -> Class {
        match token.kind() {
            TokenKind::Word => {}
            TokenKind::Number | TokenKind::Character | TokenKind::String => return Class::Literal,
            _ => return Class::Punctuation,
        }
        if self.is_opencl
            && let Some(class) = of_opencl(token.text())
        {
            return class;
        }
        if self.is_cxx {
            of_cxx(token.text()).or_else(|| of_all(token.text())).unwrap_or(Class::Identifier)
        } else if token.text() == "restrict" {
            Class::Qualifier
        } else {
            of_all(token.text()).unwrap_or(Class::Identifier)
        }
    }
}

fn of_all(word: &str) -> Option<Class> {
    Some(match word {
        "void" | "char" | "short" | "int" | "long" | "signed" | "unsigned" | "float" | "double" | "auto"
        | "_Bool" | "__signed" | "__signed__" | "__int8" | "__int16" | "__int32" | "__int64" | "__int128"
        | "_Float16" | "__fp16" | "__bf16" | "__float128" | "_Complex" | "__complex__" | "__auto_type"
        | "_BitInt" | "_ExtInt" => Class::Arithmetic,
        "struct" | "union" | "enum" | "typeof" | "__typeof" | "__typeof__" | "__decltype" => {
            Class::TypeIntroducer
        }
        "const" | "__const" | "__const__" | "volatile" | "__volatile" | "__volatile__" | "__restrict"
        | "__restrict__" | "_Atomic" | "_Nullable" | "_Nonnull" | "_Null_unspecified" | "__unaligned" => {
            Class::Qualifier
        }
        "typedef" | "static" | "extern" | "inline" | "__inline" | "__inline__" | "__forceinline"
        | "__forceinline__" | "register" | "constexpr" | "thread_local" | "_Thread_local" | "__thread"
        | "_Noreturn" | "__extension__" => Class::Specifier,
        "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "__global__"
        | "__device__" | "__host__" | "__shared__" | "__constant__" | "__managed__" | "__grid_constant__"
        | "__noinline__" | "__inline_hint__" | "__launch_bounds__" | "__maxnreg__" | "__cluster_dims__"
        | "__block_size__" | "__align__" | "__builtin_align__" | "__cdecl" | "__stdcall" | "__fastcall"
        | "__vectorcall" | "__thiscall" => Class::Attribute,
        "sizeof" | "alignof" | "_Alignof" | "__alignof" | "__alignof__" | "__real__" | "__imag__"
        | "__real" | "__imag" | "__null" => Class::Operand,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue"
        | "goto" | "return" | "asm" | "__asm" | "__asm__" | "static_assert" | "_Static_assert" => {
            Class::Reserved
        }
        _ => return None,
    })
}

/// `concept` and `requires` are names before C++20, so they are keywords only by their place.
fn of_cxx(word: &str) -> Option<Class> {
    Some(match word {
        "bool" | "wchar_t" | "char8_t" | "char16_t" | "char32_t" => Class::Arithmetic,
        "class" | "typename" | "decltype" => Class::TypeIntroducer,
        "virtual" | "explicit" | "friend" | "mutable" | "consteval" | "constinit" => Class::Specifier,
        "this" | "new" | "delete" | "throw" | "noexcept" | "typeid" | "static_cast" | "const_cast"
        | "reinterpret_cast" | "dynamic_cast" | "true" | "false" | "nullptr" | "operator" | "co_await"
        | "co_yield" => Class::Operand,
        "template" | "namespace" | "using" | "public" | "protected" | "private" | "try" | "catch"
        | "co_return" => Class::Reserved,
        _ => return None,
    })
}

fn of_opencl(word: &str) -> Option<Class> {
    Some(match word.strip_prefix("__").unwrap_or(word) {
        "global" | "constant" | "local" | "private" | "generic" | "read_only" | "write_only"
        | "read_write" | "restrict" => Class::Qualifier,
        "kernel" => Class::Attribute,
        _ => return None,
    })
}

/// Whether there is something that only C++ has.
pub(super) fn has_cxx(tokens: &[Token<'_>]) -> bool {
    tokens.windows(3).any(|window| match (window[0].text(), window[1].text(), window[2].text()) {
        ("template", "<", _) | ("namespace" | "class", _, "{") | ("using", _, "=") => true,
        ("class", _, ":") => window[1].is_word(),
        _ => false,
    })
}

/// Builtins that make a type of a type. Libraries also use some of these names, but never before `(`.
pub(super) fn is_type_transform(word: &str) -> bool {
    matches!(
        word,
        "__underlying_type"
            | "__decay"
            | "__remove_cv"
            | "__remove_cvref"
            | "__remove_const"
            | "__remove_volatile"
            | "__remove_restrict"
            | "__remove_pointer"
            | "__remove_reference"
            | "__remove_reference_t"
            | "__remove_extent"
            | "__remove_all_extents"
            | "__add_pointer"
            | "__add_lvalue_reference"
            | "__add_rvalue_reference"
            | "__make_signed"
            | "__make_unsigned"
    )
}

/// Whether a call of this name may have types for arguments.
pub(super) fn may_take_types(word: &str) -> bool {
    ["__is_", "__has_", "__reference_", "__array_", "__builtin_is_", "__nv_is_"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
        || matches!(
            word,
            "va_arg"
                | "vec_step"
                | "__builtin_va_arg"
                | "__builtin_bit_cast"
                | "__builtin_astype"
                | "__builtin_convertvector"
                | "__builtin_types_compatible_p"
        )
}

/// By convention: `ALIGN16`, `__packed`, `_In_`.
pub(super) fn looks_like_macro(word: &str) -> bool {
    conventions::is_in_capitals(word)
        || word.starts_with("__")
        || (word.starts_with('_') && word.ends_with('_'))
}

/// By convention, for a name that nothing declared.
pub(super) fn looks_like_type(word: &str) -> bool {
    word.ends_with("_t") || matches!(word, "uchar" | "ushort" | "uint" | "ulong" | "bool" | "half")
}
