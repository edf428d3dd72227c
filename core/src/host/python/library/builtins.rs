//! Python's built-in functions, and a few functions of the standard library.

use crate::base::limits::python::ITEMS;
use crate::base::options::Host;
use crate::host::apis::python::PACKAGES;
use crate::host::engine::{self, Cause, Guard, Sort, Value};
use crate::host::python::Python;
use crate::host::python::calls::Site;
use crate::host::python::natives::{Certainty, Memory, Native, TemplateSyntax, certainly, exact};
use crate::host::python::sequences::{Arguments, Item, Rest, Sequence};

/// The built-ins that are modelled, and the common ones that change nothing which they are given.
pub(super) const NAMES: &str = "abs all any bool bytearray bytes callable chr complex dict dir divmod enumerate filter \
    float format frozenset getattr hasattr hash id int isinstance issubclass iter len list long map max memoryview min \
    next object open ord pow print range repr reversed round set setattr slice sorted staticmethod classmethod str sum \
    super tuple type unicode vars xrange zip locals globals exit quit";

impl<'a> Python<'a> {
    pub(super) fn call_standard(
        &mut self,
        dotted_name: &str,
        arguments: &Arguments,
        site: &Site<'a>,
    ) -> Option<Value> {
        let first = arguments.at(0);
        let operands = arguments.values();
        Some(match dotted_name {
            "os.path.join" | "pathlib.Path" | "pathlib.PurePath" => self.join_path(&operands),
            "os.path.dirname" => self.path_attribute(&first, "parent")?,
            "os.path.basename" => self.path_attribute(&first, "name")?,
            "os.path.split" => {
                let parts = [self.path_attribute(&first, "parent")?, self.path_attribute(&first, "name")?];
                self.tuple(parts)
            }
            "os.path.abspath" | "os.path.realpath" | "os.path.normpath" | "os.path.expanduser"
            | "os.fspath" | "textwrap.dedent" | "textwrap.indent" | "inspect.cleandoc" => first,
            "builtins.open" | "io.open" | "codecs.open" => {
                self.compound(Native::File, &[arguments.get(0, "file")?])
            }
            "pkg_resources.resource_filename" => arguments.at(1),
            "pkgutil.get_data" | "pkg_resources.resource_string" | "importlib.resources.read_text" => {
                self.read_file(&arguments.at(1))
            }
            "string.Template" => self.compound(Native::Template(TemplateSyntax::Dollar), &[first]),
            "mako.template.Template" => {
                let text = match arguments.keyword("filename") {
                    Some(path) => self.read_file(&path.value),
                    None => arguments.get(0, "text")?,
                };
                self.compound(Native::Template(TemplateSyntax::Mako), &[text])
            }
            "jinja2.Template" => self.compound(Native::Template(TemplateSyntax::Jinja), &[first]),
            "re.compile" => self.compound(Native::Regex, &[first]),
            "re.sub" => self.substitute_pattern(&first, &arguments.at(1), &arguments.get(2, "string")?),
            "math.ceil" | "math.floor" | "math.trunc" | "math.gcd" | "math.isqrt" | "math.comb"
            | "math.factorial" | "operator.index" => self.some_integer(dotted_name, &operands),
            "math.prod" if matches!(self.native(&first), Native::Counts(_)) => {
                self.derived(dotted_name, &operands, Native::Count(Certainty::AnyInteger))
            }
            "math.sqrt" | "math.exp" | "math.log" | "math.log2" | "math.log10" | "math.sin" | "math.cos"
            | "math.tan" | "math.pow" | "math.fabs" | "math.radians" | "time.time" | "time.perf_counter"
            | "random.random" => self.typed(Native::Float),
            "platform.system" => Value::text(if self.host() == Host::Windows { "Windows" } else { "Linux" }),
            "logging.getLogger" => self.library("logging.Logger"),
            "sys.exit" | "builtins.exit" | "builtins.quit" => {
                self.machine.abort();
                Value::Never
            }
            "collections.OrderedDict" => self.dict_of(arguments.get(0, "").as_ref(), arguments),
            "copy.copy" | "copy.deepcopy" => self.map(&first, |walk, one| match walk.native(one) {
                Native::List | Native::Dict => {
                    walk.call_library_method(one, "copy", &Arguments::default()).unwrap_or_default()
                }
                _ => one.clone(),
            }),
            "itertools.chain" => {
                let list = self.new_sequence(Native::List, Sequence::default());
                for part in arguments.positional.exact()? {
                    self.extend(self.as_list(&list)?, &part.value);
                }
                list
            }
            "functools.reduce" => self.reduce(arguments, site)?,
            "operator.mul" => self.binary(&first, ruff_python_ast::Operator::Mult, &arguments.at(1)),
            "operator.add" => self.binary(&first, ruff_python_ast::Operator::Add, &arguments.at(1)),
            "functools.partial" => {
                let rest = self.new_sequence(Native::Tuple, arguments.positional.skipping(1));
                let keywords = self.dict_of(None, arguments);
                self.compound(Native::Bound, &[first, rest, keywords])
            }
            // `functools.lru_cache(maxsize=None)(function)`, and the like.
            "functools.wraps" | "functools.lru_cache"
                if !matches!(self.native(&first), Native::Function(_)) || dotted_name.ends_with("wraps") =>
            {
                self.library("functools.cache")
            }
            "functools.lru_cache" | "functools.cache" => first,
            _ => return self.call_builtin(dotted_name.strip_prefix("builtins.")?, arguments, site),
        })
    }

    fn call_builtin(&mut self, name: &str, arguments: &Arguments, site: &Site<'a>) -> Option<Value> {
        let (first, second) = (arguments.at(0), arguments.at(1));
        let is_empty_call = arguments.get(0, "").is_none();
        Some(match name {
            "int" | "long" => self.map(&first, Self::call_int),
            "float" => self.derived("float", &[first], Native::Float),
            "complex" => self.typed(Native::Complex),
            "bool" => {
                let truth = self.truth(&first);
                self.machine.boolean(truth)
            }
            "str" | "bytes" | "unicode" | "repr" if is_empty_call => Value::text(""),
            "str" | "bytes" | "unicode" => self.printed(&first),
            "len" => self.map(&first, Self::length),
            "ord" | "hash" | "id" => self.some_integer(name, &[first]),
            "round" if arguments.get(1, "ndigits").is_none() => {
                self.map(&first, |walk, one| walk.some_integer("round", std::slice::from_ref(one)))
            }
            "abs" | "min" | "max" | "sum" => self.one_of_the_numbers(name, arguments)?,
            "divmod" => {
                let parts = [ruff_python_ast::Operator::FloorDiv, ruff_python_ast::Operator::Mod]
                    .map(|operator| self.binary(&first, operator, &second));
                self.tuple(parts)
            }
            "isinstance" => {
                let holds = self.holds(&first, |walk, one| walk.is_instance(one, &second));
                self.machine.boolean(holds)
            }
            "hasattr" => {
                let holds = self.holds(&first, |walk, one| walk.has_attribute(one, &second));
                self.machine.boolean(holds)
            }
            "callable" | "any" | "all" | "issubclass" => {
                self.machine.derive(name, &arguments.values(), None, Sort::Bool)
            }
            "tuple" | "list" if is_empty_call => self.new_sequence(kind_named(name), Sequence::default()),
            "tuple" | "list" | "iter" => self.map(&first, |walk, one| match walk.native(one) {
                Native::Counts(_) if name == "tuple" => one.clone(),
                _ => {
                    let ways = walk.ways(one);
                    walk.new_sequences(&kind_named(name), ways)
                }
            }),
            "reversed" => self.slice(&first, &[Value::Null, Value::Null, Value::Integer(-1)]),
            "sorted" => self.sorted(&first, arguments),
            "range" | "xrange" => {
                arguments.values().iter().for_each(|bound| self.use_as_integer(bound));
                let range = self.range(arguments).unwrap_or_else(|| {
                    let counter = self.some_integer("range", &arguments.values());
                    Sequence::open(counter.clone(), counter)
                });
                self.new_sequence(Native::Tuple, range)
            }
            "enumerate" => {
                let start = arguments.get(1, "start").unwrap_or(Value::Integer(0));
                let mut ways = self.ways(&first);
                for way in &mut ways {
                    let mut indices = Sequence::of(
                        (0..way.sequence.items.len()).map(|index| self.machine.offset(&start, index as i128)),
                    );
                    indices.rest = way.sequence.rest.clone().map(|rest| Rest {
                        item: self.some_integer("index", std::slice::from_ref(&rest.why)),
                        ..rest
                    });
                    way.sequence = self.zip(vec![indices, way.sequence.clone()]);
                }
                self.new_sequences(&Native::Tuple, ways)
            }
            "zip" => {
                let sequences =
                    arguments.positional.exact()?.iter().map(|item| self.sequence(&item.value)).collect();
                let rows = self.zip(sequences);
                self.new_sequence(Native::Tuple, rows)
            }
            "map" if arguments.get(2, "").is_none() => {
                let site = Site::implicit(&site.location);
                self.map_items(&second, &mut |walk, item| {
                    let arguments = Arguments::default().after([item.clone()]);
                    Item { value: walk.call(&first, &arguments, &site), placed: item.placed }
                })
            }
            "dict" => self.dict_of(arguments.positional.items.first().map(|item| &item.value), arguments),
            "locals" | "vars" if is_empty_call => self.local_variables(),
            "super" => self.current_super()?,
            "type" if let Native::Instance(class) = self.native(&first) => {
                self.constant(Native::Class(class))
            }
            "staticmethod" => first,
            "getattr" => {
                let Some(default) = arguments.get(2, "") else {
                    return Some(self.attribute_named(&first, &second));
                };
                let has = self.holds(&first, |walk, one| walk.has_attribute(one, &second));
                engine::branch(self, has, |walk| walk.attribute_named(&first, &second), |_| default)
            }
            "vars" if matches!(self.native(&first), Native::Instance(_)) => self.namespace_of(&first),
            "setattr" | "object.__setattr__" => {
                self.store_attribute_named(&first, &second, &arguments.at(2));
                Value::Null
            }
            _ => return None,
        })
    }

    fn call_int(&mut self, value: &Value) -> Value {
        match self.native(value) {
            _ if let Some(integer) = self.integer(value) => Value::Integer(integer),
            _ if let Some(integer) = exact(value).and_then(|text| text.parse().ok()) => {
                Value::Integer(integer)
            }
            // The address of a host value stays one, for the launch that it is meant for.
            Native::Address => value.clone(),
            Native::Count(_) => {
                self.derived("int", std::slice::from_ref(value), Native::Count(Certainty::Plain))
            }
            _ if matches!(*value, Value::Unknown(symbol) if self.machine.sort(symbol) == Sort::Integer) => {
                value.clone()
            }
            _ => self.some_integer("int", std::slice::from_ref(value)),
        }
    }

    /// The result of `min`, `max`, `sum` or `abs` has the type of an argument.
    fn one_of_the_numbers(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let mut values: Vec<Value> =
            arguments.positional.exact()?.iter().map(|item| item.value.clone()).collect();
        if let ([iterable], true) = (&values[..], name != "abs") {
            let sequence = self.sequence(iterable);
            values = sequence
                .items
                .into_iter()
                .map(|item| item.value)
                .chain(sequence.rest.map(|rest| rest.item))
                .collect();
        } else if let Some(integers) = values.iter().map(Value::as_integer).collect::<Option<Vec<i128>>>() {
            return Some(Value::Integer(match name {
                "abs" => integers.first()?.checked_abs()?,
                "min" => integers.into_iter().min()?,
                _ => integers.into_iter().max()?,
            }));
        }
        let all = |test: &dyn Fn(&Value) -> bool| values.iter().flat_map(Value::possibilities).all(test);
        if all(&|one| self.is_integer(one)) {
            Some(self.some_integer(name, &values))
        } else if all(&|one| self.native(one) == Native::Float) {
            Some(self.derived(name, &values, Native::Float))
        } else {
            Some(self.opaque(name, &values))
        }
    }

    /// `functools.reduce`. Over items of unknown number, the first two steps show the result's type.
    fn reduce(&mut self, arguments: &Arguments, site: &Site<'a>) -> Option<Value> {
        let sequence = self.sequence(&arguments.get(1, "")?);
        let mut items: Vec<Value> = arguments.get(2, "initial").into_iter().collect();
        items.extend(sequence.items.into_iter().map(|item| item.value));
        if let Some(rest) = sequence.rest {
            if !matches!(rest.item, Value::Unknown(_)) {
                return None;
            }
            items.extend([0, 1].map(|index| self.another(&rest.item, &Value::Integer(index))));
        }
        let (function, site) = (arguments.at(0), Site::implicit(&site.location));
        items.into_iter().reduce(|total, item| self.call(&function, &Arguments::of([total, item]), &site))
    }

    fn sorted(&mut self, iterable: &Value, arguments: &Arguments) -> Value {
        let mut sequence = self.sequence(iterable);
        let key_of = |walk: &mut Self, value: &Value| match walk.exact_items(value) {
            Some(pair) => exact(&pair.first()?.value),
            None => exact(value),
        };
        let keys: Option<Vec<String>> = sequence.items.iter().map(|item| key_of(self, &item.value)).collect();
        match keys {
            Some(keys) if arguments.keywords.is_empty() && sequence.rest.is_none() => {
                let mut keyed: Vec<(String, Item)> = keys.into_iter().zip(sequence.items).collect();
                keyed.sort_by(|first, second| first.0.cmp(&second.0));
                sequence = Sequence { items: keyed.into_iter().map(|(_, item)| item).collect(), rest: None };
            }
            _ => sequence = Sequence { items: Vec::new(), rest: Some(self.as_rest(sequence)) },
        }
        self.new_sequence(Native::List, sequence)
    }

    fn has_attribute(&mut self, receiver: &Value, name: &Value) -> Guard {
        let known = exact(name).unwrap_or_default();
        if let (&Value::Object(object), Native::Instance(class)) = (receiver, self.native(receiver)) {
            let cell = self.field(object, &known);
            let is_set = self
                .machine
                .peek(cell)
                .is_some_and(|value| value.possibilities().all(|one| *one != Value::Null));
            if is_set || self.member(&self.ancestry(class), &known).is_some() {
                return Guard::ALWAYS;
            }
        }
        if *receiver == Value::Null {
            return Guard::NEVER;
        }
        if !matches!(self.native(receiver), Native::Other | Native::Instance(_))
            && self.array_attribute(receiver, &known).is_some()
        {
            return Guard::ALWAYS;
        }
        self.type_test("hasattr", receiver, name)
    }

    /// Code that tests a value's type does so to treat each type rightly, so a path that sends the wrong one is only
    /// supposed.
    fn type_test(&mut self, test: &str, value: &Value, operand: &Value) -> Guard {
        let answer = self.machine.derive(test, &[value.clone(), operand.clone()], None, Sort::Bool);
        self.machine.is_picked(&answer, &Value::Integer(1))
    }

    fn is_instance(&mut self, value: &Value, class: &Value) -> Guard {
        if let Some(classes) = self.exact_items(class) {
            let mut any = Guard::NEVER;
            for class in classes {
                let holds = if self.as_list(&class.value).is_none() {
                    self.is_instance(value, &class.value)
                } else {
                    self.machine.undecided()
                };
                any = self.machine.guards.or(any, holds);
            }
            return any;
        }
        match self.known_instance(value, class) {
            Some(answer) => certainly(answer),
            None => self.type_test("isinstance", value, class),
        }
    }

    fn known_instance(&self, value: &Value, class: &Value) -> Option<bool> {
        let native = self.native(value);
        if *value == Value::Null {
            return Some(false);
        }
        let name = match self.native(class) {
            Native::Class(class) => {
                return match native {
                    Native::Instance(own) if self.ancestry(own).contains(&class) => Some(true),
                    Native::Instance(_) if matches!(value, Value::Unknown(_)) => None,
                    _ if self.is_opaque(value) || self.library_base(class).is_some() => None,
                    _ => Some(false),
                };
            }
            Native::Type(layout, _) if let Native::Scalar(scalar) = &native => {
                return Some(scalar.layout.is_like(&layout));
            }
            Native::Type(..) if self.is_integer(value) || native == Native::Float => return Some(false),
            Native::Library(name) => name,
            _ => return None,
        };
        let is_bool = matches!(value, Value::Bool(_))
            || matches!(*value, Value::Unknown(symbol) if self.machine.sort(symbol) == Sort::Bool);
        let own = match &native {
            _ if is_bool => {
                return matches!(&*name, "builtins.bool" | "builtins.int")
                    .then_some(true)
                    .or(is_plain_class(&name).then_some(false));
            }
            Native::Count(Certainty::AnyInteger) if &*name == "builtins.int" => return None,
            _ if self.is_integer(value) => "builtins.int",
            _ if matches!(value, Value::Text(_)) && matches!(&*name, "builtins.bytes" | "pathlib.Path") => {
                return None;
            }
            _ if matches!(value, Value::Text(_)) => "builtins.str",
            Native::Float => "builtins.float",
            Native::Complex => "builtins.complex",
            Native::Tuple | Native::Counts(_) => "builtins.tuple",
            Native::List => "builtins.list",
            Native::Dict => "builtins.dict",
            // `numpy.float64` derives from `float`.
            Native::Scalar(scalar) if scalar.layout.shape.name == "float64" => "builtins.float",
            Native::Scalar(_) | Native::Resource(_) => "",
            Native::Array(array) => match array.memory {
                Memory::Host => "numpy.ndarray",
                Memory::OpenCl => "pyopencl.array.Array",
                Memory::Cuda if matches!(&*name, "cupy.ndarray" | "pycuda.gpuarray.GPUArray") => &name,
                Memory::Cuda => "",
            },
            _ => return None,
        };
        // Neither Python's own values nor NumPy's are of a launching library's class.
        let is_of_launcher = PACKAGES.iter().any(|package| name.split('.').next() == Some(package.name));
        let is_of_host = own.starts_with("builtins.") || own.starts_with("numpy.");
        if own == &*name {
            Some(true)
        } else {
            (is_plain_class(&name) || (is_of_launcher && is_of_host)).then_some(false)
        }
    }

    fn range(&mut self, arguments: &Arguments) -> Option<Sequence> {
        let bounds: Vec<i128> = arguments
            .positional
            .exact()?
            .iter()
            .map(|item| self.integer(&item.value))
            .collect::<Option<_>>()?;
        let (start, end, step) = match bounds[..] {
            [end] => (0, end, 1),
            [start, end] => (start, end, 1),
            [start, end, step] if step != 0 => (start, end, step),
            _ => return None,
        };
        let values = std::iter::successors(Some(start), |value| value.checked_add(step));
        let values: Vec<i128> = values
            .take_while(|&value| if step > 0 { value < end } else { value > end })
            .take(ITEMS + 1)
            .collect();
        (values.len() <= ITEMS).then(|| Sequence::of(values.into_iter().map(Value::Integer)))
    }

    fn zip(&mut self, mut sequences: Vec<Sequence>) -> Sequence {
        // One of unknown length is taken to be as long as the others.
        let exact_length = sequences.iter().filter_map(|sequence| Some(sequence.exact()?.len())).min();
        let length =
            exact_length.or(sequences.iter().map(|sequence| sequence.items.len()).min()).unwrap_or(0);
        let mut rows = Sequence::default();
        for index in 0..length {
            let mut row = Sequence::default();
            for sequence in &sequences {
                let any = sequence.rest.as_ref().map_or(Value::Never, |rest| rest.item.clone());
                let item = sequence.items.get(index).cloned();
                row.items
                    .push(item.unwrap_or_else(|| self.another(&any, &Value::Integer(index as i128)).into()));
            }
            rows.items.push(self.new_sequence(Native::Tuple, row).into());
        }
        if let (None, Some(why)) =
            (exact_length, sequences.first().and_then(|first| Some(first.rest.as_ref()?.why.clone())))
        {
            let row: Vec<Value> =
                sequences.drain(..).map(|sequence| self.as_rest(sequence.skipping(length)).item).collect();
            rows.rest = Some(Rest { item: self.tuple(row), why });
        }
        rows
    }

    /// `locals()`, which templates are filled in from.
    fn local_variables(&mut self) -> Value {
        let top_level = self.index.module(self.modules, self.frame.module).top_level;
        let function = self.index.function(self.frame.function.unwrap_or(top_level));
        let dict = self.new_dict(false);
        for name in function.scope.names().into_iter().take(ITEMS) {
            if let Some(value) = self.bound_value(name) {
                let value = self.machine.narrowed(value);
                self.set_entry(dict, &Value::text(name), &value);
            }
        }
        Value::Object(dict)
    }

    fn current_super(&mut self) -> Option<Value> {
        let function = self.index.function(self.frame.function?);
        let instance = self
            .bound_value(function.first_parameter()?)
            .unwrap_or_else(|| self.machine.unknown(Cause::Receiver));
        Some(self.compound(Native::Super(function.class?), &[instance]))
    }
}

fn kind_named(name: &str) -> Native {
    if name == "list" { Native::List } else { Native::Tuple }
}

/// Whether each value of this class is known to be one.
fn is_plain_class(name: &str) -> bool {
    let builtin = name.strip_prefix("builtins.").unwrap_or_default();
    matches!(builtin, "bool" | "int" | "float" | "complex" | "str" | "bytes" | "list" | "tuple" | "dict")
        || matches!(
            name,
            "numpy.ndarray" | "cupy.ndarray" | "pycuda.gpuarray.GPUArray" | "pyopencl.array.Array"
        )
}
