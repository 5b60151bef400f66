//! NumPy's structured dtypes.
//!
//! The element type is a record of the fields' descriptions, which take no memory, and of words that fill the item.
//! Indexing never loads those: it gives a `void`, which refers to the item, and whose fields are views.

use jitpad_ir::{Constant, ErrorKind, Fault, Name, Scalar, Type, TypeKind, Value};

use jitpad_prelude::Class;

use crate::inferrer::{Flow, Inferrer};
use crate::type_names::class_of;

/// The most words in an item, each of which is a leaf of its type.
const MAX_WORDS: u32 = 4096;

pub struct Structure {
    pub fields: Vec<StructureField>,
    pub size: u32,
}

pub struct StructureField {
    pub name: Name,
    pub element: Type,
    pub offset: u32,
    /// Empty unless the field is an array.
    pub shape: Vec<u32>,
}

impl StructureField {
    fn size(&self) -> u32 {
        self.shape.iter().fold(self.element.layout().size, |size, &length| size.saturating_mul(length))
    }
}

impl Structure {
    /// Places the fields one after another, as a C compiler does or else without gaps.
    fn of_fields(mut fields: Vec<StructureField>, is_aligned: bool) -> Structure {
        let padded = |size: u32, align| size.checked_next_multiple_of(align).filter(|_| is_aligned).unwrap_or(size);
        let mut end = 0;
        for field in &mut fields {
            field.offset = padded(end, field.element.layout().align);
            end = field.offset.saturating_add(field.size());
        }
        Structure { size: padded(end, alignment(&fields)), fields }
    }

    /// What stands for a dtype of strings, such as "<U8" or "S3". See the prelude's `_string_arrays`.
    pub fn of_strings(dtype: &str) -> Option<Structure> {
        let (name, element, width) = match dtype.trim_start_matches(['<', '|']).split_at_checked(1)? {
            ("U", width) => ("<U", Scalar::U32, width),
            ("S", width) => ("<S", Scalar::U8, width),
            _ => return None,
        };
        let shape = vec![width.parse().ok()?];
        Some(Structure::of_fields(
            vec![StructureField { name: name.into(), element: element.into(), offset: 0, shape }],
            false,
        ))
    }

    /// Describes an element type, or the type of a `void`.
    pub fn of(ty: Type) -> Option<Structure> {
        let element = if class_of(ty) == "void" { ty.fields()?[0].array()?.dtype } else { ty };
        is_structure(element).then_some(())?;
        let field = |field: &Type| {
            let [name, element, offset, shape] = *field.items()? else { return None };
            let number = |&ty: &Type| Some(literal(ty)?.as_integer()? as u32);
            let TypeKind::TypeOf(element) = *element.kind() else { return None };
            let shape = shape.items()?.iter().map(number).collect::<Option<_>>()?;
            Some(StructureField { name: literal(name)?.as_text()?, element, offset: number(&offset)?, shape })
        };
        let fields = element.fields()?[0].items()?.iter().map(field).collect::<Option<_>>()?;
        Some(Structure { fields, size: element.layout().size })
    }

    /// The element type, or else a description of what is wrong with the records.
    pub fn element_type(&self) -> Result<Type, String> {
        // In packed records a field may be misaligned. The prelude then gives its value, but no view of it.
        let align = alignment(&self.fields).min(1 << self.size.trailing_zeros().min(3));
        if !(1..=MAX_WORDS).contains(&(self.size / align)) {
            return Err(format!("records of {} bytes", self.size));
        }
        let number = |number: u32| Constant::from(i64::from(number)).literal_type();
        let describe = |field: &StructureField| {
            let shape = Type::tuple(field.shape.iter().copied().map(number));
            let name = Constant::from(field.name).literal_type();
            Type::tuple([name, TypeKind::TypeOf(field.element).into(), number(field.offset), shape])
        };
        let word = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][align.ilog2() as usize];
        let words = Type::tuple((0..self.size / align).map(|_| word.into()));
        Ok(Type::record("_Structure", [Type::tuple(self.fields.iter().map(describe)), words]))
    }
}

fn alignment(fields: &[StructureField]) -> u32 {
    fields.iter().map(|field| field.element.layout().align).max().unwrap_or(1)
}

fn literal(ty: Type) -> Option<&'static Constant> {
    if let TypeKind::Literal(constant) = ty.kind() { Some(constant) } else { None }
}

pub fn is_structure(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Record { class, .. } if *class == "_Structure")
}

/// Whether a type is a structure, or has one within it.
pub fn holds_structure(ty: Type) -> bool {
    is_structure(ty)
        || ty
            .array()
            .map_or_else(|| ty.kind().children().iter().copied().any(holds_structure), |it| is_structure(it.dtype))
}

/// The member that marks a library class whose `_get_field` and `_set_field` take every attribute that it lacks.
const OPEN_MARKER: &str = "_has_any_field";

impl Inferrer<'_> {
    /// Makes an element type of constant `fields`, each a name, a type, an offset and a shape. `size` is the item's, or
    /// else the offsets are ignored, and it is whether to align the fields.
    pub fn structure(&mut self, fields: Value, size: Value) -> Option<Flow> {
        let number = |this: &Self, value: Value| u32::try_from(this.out.function.as_integer(value)?).ok();
        let mut described = Vec::new();
        for field in self.items(fields)? {
            let [name, element, offset, shape] = self.items(field)?[..] else { return None };
            let shape = self.items(shape)?.into_iter().map(|length| number(self, length)).collect::<Option<_>>();
            let (Some(name), Some(shape)) = (self.text_of(name), shape) else {
                return Some(self.unsupported("the names and shapes in a structured dtype must be literals"));
            };
            if described.iter().any(|earlier: &StructureField| earlier.name == name) {
                let message = format!("field '{name}' occurs more than once");
                return Some(self.fail(Fault::new(ErrorKind::ValueError, message)));
            }
            let element = self.as_type(element)?;
            described.push(StructureField { name, element, offset: number(self, offset)?, shape });
        }
        let structure = match self.out.ty(size) == Type::bool() {
            true => Structure::of_fields(described, number(self, size)? != 0),
            false => Structure { fields: described, size: number(self, size)? },
        };
        Some(match structure.element_type() {
            Ok(element) => Ok(self.type_value(element)),
            Err(what) => self.unsupported(format!("{what} are not supported")),
        })
    }

    /// The element type of a dtype's name such as "U8", or else `None`.
    pub fn string_element(&mut self, name: &str) -> Value {
        match Structure::of_strings(name).and_then(|it| it.element_type().ok()) {
            Some(element) => self.type_value(element),
            None => self.out.none(),
        }
    }

    /// Reads or assigns a field as an attribute, which Numba allows for any record or array of them. The members of a
    /// library class with [`OPEN_MARKER`] are found likewise. Returns `None` if there is no such field.
    pub fn field_attribute(&mut self, object: Value, name: Name, stored: Option<Value>) -> Option<Flow> {
        let ty = self.out.ty(object);
        if Class::member(&class_of(ty), OPEN_MARKER).is_some() {
            let name = self.text(&name);
            return Some(self.access_field(object, name, stored));
        }
        let structure = Structure::of(ty.array().map_or(ty, |array| array.dtype)).filter(|_| self.is_numba())?;
        structure.fields.iter().find(|field| field.name == name)?;
        let name = self.text(&name);
        Some(self.access_field(object, name, stored))
    }

    pub fn access_field(&mut self, object: Value, name: Value, stored: Option<Value>) -> Flow {
        match stored {
            Some(value) => self.call_method(object, "_set_field", &[name, value]),
            None => self.call_method(object, "_get_field", &[name]),
        }
    }
}
