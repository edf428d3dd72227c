//! Python's built-in functions, the methods of a dict, and a few functions of the standard library.

use super::formatting;
use crate::read::python::object::{Arguments, Dict, Object, Sequence, TemplateSyntax, Text};

/// A longer `range` is a sequence of unknown length.
const MAX_RANGE: i128 = 64;

pub(super) fn call(dotted_name: &str, arguments: &Arguments) -> Option<Object> {
    let first = arguments.first();
    let each_text =
        |operation: fn(Text) -> Object| first.map(|object| operation(formatting::to_text(object)));
    Some(match dotted_name {
        "os.path.join" | "pathlib.Path" | "pathlib.PurePath" => {
            formatting::join_path(arguments.positional.exact()?.iter().map(|item| &item.object)).into()
        }
        "os.path.dirname" => each_text(|path| formatting::parent(&path).into()),
        "os.path.abspath" | "os.path.realpath" | "os.path.normpath" | "os.fspath" | "textwrap.dedent" => {
            each_text(Object::Text)
        }
        "builtins.open" | "io.open" => each_text(Object::File),
        "string.Template" => each_text(|text| Object::Template(text, TemplateSyntax::Dollar)),
        "mako.template.Template" => each_text(|text| Object::Template(text, TemplateSyntax::Mako)),
        "jinja2.Template" => each_text(|text| Object::Template(text, TemplateSyntax::Jinja)),
        "math.ceil" | "math.floor" | "math.trunc" | "math.gcd" | "math.isqrt" => Object::Int(None),
        "math.sqrt" | "math.exp" | "math.log" | "math.log2" | "math.log10" | "math.sin" | "math.cos"
        | "math.tan" | "math.pow" | "math.fabs" | "math.radians" | "time.time" | "time.perf_counter"
        | "random.random" => Object::Float,
        _ => return builtin(dotted_name.strip_prefix("builtins.")?, arguments),
    })
}

fn builtin(name: &str, arguments: &Arguments) -> Option<Object> {
    let first = arguments.first();
    let is_empty_call = arguments.get(0, "").is_none();
    Some(match name {
        // The address of a host value stays one, for the launch that it is meant for.
        "int" if matches!(first, Object::Address(_)) => first.clone(),
        "int" => Object::Int(first.integer()),
        "float" => Object::Float,
        "complex" => Object::Complex,
        "bool" => Object::Bool(first.truth()),
        "str" | "bytes" => first.map(|object| formatting::to_text(object).into()),
        "len" => first.map(|object| Object::Int(object.as_items().map(|items| items.len() as i128))),
        "round"
            if arguments.get(1, "ndigits").is_none() && matches!(first, Object::Int(_) | Object::Float) =>
        {
            Object::Int(None)
        }
        "abs" | "min" | "max" => one_of_the_numbers(arguments)?,
        "isinstance" => first.map(|object| Object::Bool(is_instance(object, arguments.required(1, "")))),
        "hasattr" | "callable" | "any" | "all" => Object::Bool(None),
        "tuple" | "list" => first.map(|object| {
            let mut sequence = if is_empty_call { Sequence::default() } else { object.iterate() };
            sequence.is_list = name == "list";
            sequence.into()
        }),
        "range" => range(arguments).unwrap_or_else(|| Sequence::repeating(Object::Int(None))).into(),
        "enumerate" if arguments.get(1, "start").is_none() => {
            let sequence = first.iterate();
            let mut indices =
                Sequence::of((0..sequence.items.len()).map(|index| Object::Int(Some(index as i128))));
            indices.rest = sequence.rest.as_ref().map(|_| Object::Int(None));
            zip(&[indices, sequence]).into()
        }
        "zip" => {
            let sequences: Vec<Sequence> =
                arguments.positional.exact()?.iter().map(|item| item.object.iterate()).collect();
            zip(&sequences).into()
        }
        "dict" => {
            let mut dict = Dict::default();
            if !is_empty_call {
                update(&mut dict, first);
            }
            update(&mut dict, &arguments.keyword_dict().into());
            dict.into()
        }
        _ => return None,
    })
}

/// The result of `min`, `max` or `abs` has the type of an argument.
fn one_of_the_numbers(arguments: &Arguments) -> Option<Object> {
    let mut result = Object::Never;
    for item in arguments.positional.exact()? {
        result = result.join(match item.object {
            Object::Int(_) => Object::Int(None),
            Object::Float => Object::Float,
            _ => return None,
        });
    }
    Some(result)
}

fn is_instance(object: &Object, class: &Object) -> Option<bool> {
    if let Some(classes) = class.as_items() {
        let answers: Vec<_> = classes.iter().map(|class| is_instance(object, &class.object)).collect();
        return if answers.contains(&Some(true)) {
            Some(true)
        } else {
            (!answers.contains(&None)).then_some(false)
        };
    }
    let Object::Library(class) = class else { return None };
    let class = class.strip_prefix("builtins.")?;
    if !matches!(class, "bool" | "int" | "float" | "str" | "list" | "tuple" | "dict") {
        return None;
    }
    match object {
        Object::Bool(_) => Some(matches!(class, "bool" | "int")),
        Object::Int(_) => Some(class == "int"),
        Object::Float => Some(class == "float"),
        Object::Text(_) => Some(class == "str"),
        Object::Sequence(sequence) => Some(class == if sequence.is_list { "list" } else { "tuple" }),
        Object::Dict(_) => Some(class == "dict"),
        Object::None | Object::Array(_) | Object::Buffer(_) => Some(false),
        _ => None,
    }
}

fn range(arguments: &Arguments) -> Option<Sequence> {
    let bounds = match arguments.positional.exact()? {
        [end] => 0..end.object.integer()?,
        [start, end] => start.object.integer()?..end.object.integer()?,
        _ => return None,
    };
    let is_short = bounds.end.checked_sub(bounds.start)? <= MAX_RANGE;
    is_short.then(|| Sequence::of(bounds.map(|value| Object::Int(Some(value)))))
}

fn zip(sequences: &[Sequence]) -> Sequence {
    let lengths: Option<Vec<usize>> =
        sequences.iter().map(|sequence| sequence.exact().map(<[_]>::len)).collect();
    let Some(lengths) = lengths else {
        return Sequence::repeating(Sequence::of(sequences.iter().map(Sequence::any_item)).into());
    };
    let row = |index: usize| {
        let mut row = Sequence::default();
        row.items = sequences.iter().map(|sequence| sequence.items[index].clone()).collect();
        row.into()
    };
    Sequence::of((0..lengths.into_iter().min().unwrap_or(0)).map(row))
}

/// `dict.update(source)`, where the source is a dict or a sequence of pairs.
pub(in crate::read::python) fn update(dict: &mut Dict, source: &Object) {
    match source {
        Object::Dict(other) if other.is_approximate => *dict = dict.merged(other),
        Object::Dict(other) => {
            for entry in &other.entries {
                dict.insert(entry.key.clone(), entry.value.clone());
            }
        }
        _ => {
            let pairs = source.iterate();
            let known = pairs.items.into_iter().map(|item| item.object);
            dict.is_approximate |= pairs.rest.is_some();
            for pair in known.chain(pairs.rest) {
                match pair.as_items() {
                    Some([key, value]) => dict.insert(key.object.clone(), value.object.clone()),
                    _ => *dict = Dict::maybe(Object::Unknown, Object::Unknown),
                }
            }
        }
    }
}

pub(super) fn dict_method(dict: &Dict, name: &str, arguments: &Arguments) -> Option<Object> {
    let view = |objects: Vec<Object>| {
        if dict.is_approximate {
            // Nothing may have been seen to fill it.
            let any = Some(Object::any(objects)).filter(|any| *any != Object::Never);
            Sequence::repeating(any.unwrap_or_default()).into()
        } else {
            Sequence::of(objects).into()
        }
    };
    let entries = dict.entries.iter();
    Some(match name {
        "get" | "pop" | "setdefault" => arguments.first().map(|key| {
            let default = arguments.get(1, "default").cloned().unwrap_or(Object::None);
            if dict.contains(key) == Some(true) { dict.get(key) } else { dict.get(key).join(default) }
        }),
        "keys" => view(entries.map(|entry| entry.key.clone()).collect()),
        "values" => view(entries.map(|entry| entry.value.clone()).collect()),
        "items" => {
            view(entries.map(|entry| Sequence::of([entry.key.clone(), entry.value.clone()]).into()).collect())
        }
        "copy" => dict.clone().into(),
        _ => return None,
    })
}
