//! The lines of a layout text that hold the types which debug information gave, so that a link keeps them.
//!
//! ```text
//! type 0 size=4 align=4 form=float name=float
//! type 1 size=12 align=4 form=array element=0 count=3 name=float[3]
//! type 2 size=16 align=4 form=struct name=Ray
//!   field type=1 bit=0 name=origin
//! ```
//!
//! Types are numbered from 0, and refer only to earlier ones. A `name` runs to the end of its line.

use std::sync::Arc;

use super::layout_line::Line;
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;
use crate::base::units::{Align, Bits, Size};
use crate::model::ir::Float;
use crate::model::shape::{Class, Extent, Form, Member, Shape};

const SCALAR_FORMS: [(&str, Class); 10] = [
    ("bool", Class::Bool),
    ("signed", Class::Signed),
    ("unsigned", Class::Unsigned),
    ("half", Class::Float(Float::Half)),
    ("bfloat", Class::Float(Float::Brain)),
    ("float", Class::Float(Float::Single)),
    ("double", Class::Float(Float::Double)),
    ("quad", Class::Float(Float::Quad)),
    ("pointer", Class::Pointer),
    ("bits", Class::Bits),
];

#[cfg(feature = "binary")]
#[derive(Default)]
pub(super) struct TypeWriter {
    pub text: String,
    numbers: rustc_hash::FxHashMap<*const Shape, usize>,
}

#[cfg(feature = "binary")]
impl TypeWriter {
    /// The number of a shape that has an extent. It is written, after its parts, when it is first met.
    pub fn number(&mut self, shape: &Arc<Shape>) -> usize {
        if let Some(&number) = self.numbers.get(&Arc::as_ptr(shape)) {
            return number;
        }
        let mut form = match &shape.form {
            Form::Scalar { class, .. } => {
                let named = SCALAR_FORMS.iter().find(|(_, candidate)| candidate == class);
                named.map_or("bits", |(word, _)| word).to_owned()
            }
            Form::Array { element, count } => format!("array element={} count={count}", self.number(element)),
            Form::Record { is_union: true, .. } => "union".to_owned(),
            Form::Record { is_union: false, .. } => "struct".to_owned(),
            Form::Opaque => "opaque".to_owned(),
        };
        if let Some(pointee) = shape.pointee.as_ref().filter(|pointee| pointee.extent.is_some()) {
            form += &format!(" to={}", self.number(pointee));
        }
        let fields: String = shape.members().iter().map(|member| self.field(member)).collect();
        let number = self.numbers.len();
        let size = shape.known_size();
        let align = shape.extent.map_or(1, |extent| extent.align.bytes());
        let name = one_line(&shape.name);
        self.text += &format!("type {number} size={size} align={align} form={form} name={name}\n{fields}");
        self.numbers.insert(Arc::as_ptr(shape), number);
        number
    }

    fn field(&mut self, member: &Member) -> String {
        let mut line = format!(
            "  field type={} bit={}",
            self.number(&member.shape),
            member.bit_offset.unwrap_or_default()
        );
        if let Some(width) = member.bit_width {
            line += &format!(" width={width}");
        }
        if let Some(name) = &member.name {
            line += &format!(" name={}", one_line(name));
        }
        line + "\n"
    }
}

#[cfg(feature = "binary")]
fn one_line(name: &str) -> String {
    name.replace(char::is_control, "?")
}

#[derive(Default)]
pub(super) struct TypeReader {
    shapes: Vec<Arc<Shape>>,
    /// The last `type` line, while `field` lines may still follow it.
    open: Option<OpenType>,
}

struct OpenType {
    name: String,
    extent: Extent,
    form: Form,
    pointee: Option<Arc<Shape>>,
    span: Span,
}

impl TypeReader {
    /// The type that a line names under this key, if it has the key.
    pub fn referred(&self, line: &Line<'_>, key: &str) -> Fallible<Option<Arc<Shape>>> {
        let Some(number) = line.number(key)? else { return Ok(None) };
        match usize::try_from(number).ok().and_then(|index| self.shapes.get(index)) {
            Some(shape) => Ok(Some(shape.clone())),
            None => fail(Code::Syntax, line.span, format!("type {number} is not defined above")),
        }
    }

    pub fn open(&mut self, number: &str, line: &Line<'_>) -> Fallible<()> {
        if number.parse() != Ok(self.shapes.len()) {
            return fail(Code::Syntax, line.span, format!("expected `type {}`", self.shapes.len()));
        }
        let size = line.required(line.size("size")?, "size")?;
        let form = match line.value("form").unwrap_or_default() {
            "struct" => Form::Record { members: Vec::new(), is_union: false },
            "union" => Form::Record { members: Vec::new(), is_union: true },
            "array" => self.array(line, size)?,
            word => match SCALAR_FORMS.iter().find(|(candidate, _)| *candidate == word) {
                Some(&(_, class)) => Form::Scalar { class, bits: size.to_bits().count() },
                None => Form::Opaque,
            },
        };
        self.open = Some(OpenType {
            name: line.final_name().unwrap_or("?").to_owned(),
            extent: Extent { size, align: line.align()?.unwrap_or(Align::ONE) },
            form,
            pointee: self.referred(line, "to")?,
            span: line.span,
        });
        Ok(())
    }

    fn array(&self, line: &Line<'_>, size: Size) -> Fallible<Form> {
        let element = line.required(self.referred(line, "element")?, "element")?;
        let count = line.required(line.number("count")?, "count")?;
        if element.known_size() * count > size {
            return fail(Code::Syntax, line.span, "the elements do not fit in the array's size");
        }
        Ok(Form::Array { element, count })
    }

    pub fn add_field(&mut self, line: &Line<'_>) -> Fallible<()> {
        let member = Member {
            name: line.final_name().map(str::to_owned),
            shape: line.required(self.referred(line, "type")?, "type")?,
            bit_offset: Some(Bits::new(line.required(line.number("bit")?, "bit")?)),
            bit_width: line.number("width")?.map(Bits::new),
            span: line.span,
            is_movable: false,
        };
        let Some(OpenType { form: Form::Record { members, .. }, extent, .. }) = &mut self.open else {
            return fail(Code::Syntax, line.span, "a `field` follows a struct or a union");
        };
        if member.bits(Bits::ZERO).is_none_or(|bits| bits.end > extent.size.to_bits()) {
            return fail(Code::Syntax, line.span, "this field ends after its struct does");
        }
        members.push(member);
        Ok(())
    }

    /// Ends the open type, so that later lines can refer to it.
    pub fn close(&mut self) -> Fallible<()> {
        let Some(open) = self.open.take() else { return Ok(()) };
        // The format keeps a type as it was written, such as `const struct Params`.
        let path = open.name.rsplit(' ').find(|word| !matches!(*word, "const" | "volatile"));
        let shape = Shape::unshared(&open.name, Some(open.extent), open.form)
            .declared_as(path)
            .with_pointee(open.pointee);
        // One level more is for a pointer to the deepest type.
        if shape.depth() > limits::NESTING + 1 {
            return fail(Code::Limit, open.span, limits::too_deep("types"));
        }
        self.shapes.push(Arc::new(shape));
        Ok(())
    }
}
