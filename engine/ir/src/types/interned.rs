//! Types, interned so that they are copied and compared as one word.
//!
//! Constants are declared here too, since a literal type holds a constant and every constant has a type.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Layout, Options, Scalar};
use crate::{ClassId, CodeId, FunctionId, GlobalId, Name, TypeVar};

/// A handle to a [`TypeKind`]. Types live as long as the process.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Type(&'static Interned);

/// The data that a [`Type`] points to, with properties cached when it is interned.
struct Interned {
    kind: TypeKind,
    layout: OnceLock<Layout>,
    depth: u32,
    parts: u32,
    has_vars: bool,
}

/// The structure of a [`Type`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TypeKind {
    /// The type of every value before inference.
    Unknown,
    /// The type of a value that never exists, such as the result of a call that always raises.
    Never,
    /// What a variable holds before its first assignment and after `del`.
    Unbound,
    /// Python's `bool`, `int` (held signed or unsigned) and `float`.
    Python(Scalar),
    /// NumPy's scalar types, which are also the machine types of the lowered stage.
    Scalar(Scalar),
    Str,
    Tuple(Vec<Type>),
    /// An immutable instance of a prelude class, held by value.
    Record {
        class: Name,
        fields: Vec<Type>,
    },
    /// A counted reference to a mutable instance of a prelude class, such as `list[int]`.
    Object {
        class: Name,
        params: Vec<Type>,
    },
    /// A counted reference to an instance of exactly this class. The type does not list the attributes, so they may
    /// refer back to it.
    Instance(UserClass),
    /// A counted reference to a fixed number of elements, from which containers are built.
    Buffer(Type),
    Array(ArrayType),
    Function(FunctionType),
    /// A function whose typing rule is Rust code.
    Intrinsic(Name),
    /// A routine of the runtime, which the prelude calls as `_rt.name`.
    Routine(Name),
    Module(Name),
    /// A prelude class without its parameters, as a value: `list`, `np.integer`.
    Class(Name),
    /// A type as a value: `np.float32`.
    TypeOf(Type),
    /// A constant carried in a type, so that it survives a call or a capture. Reading it yields the constant.
    Literal(Constant),
    /// The element type of a container that has never held anything.
    Var(TypeVar),
    /// One of several types, with a tag that says which. No variant is itself a union.
    Union(Vec<Type>),
    None,
}

/// A class that the user has defined, with its name for dumps and messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct UserClass {
    pub id: ClassId,
    pub name: Name,
}

impl UserClass {
    /// The type of the class's instances.
    pub fn instance(self) -> Type {
        Type::new(TypeKind::Instance(self))
    }

    /// The type of the class itself, as a value.
    pub fn value(self) -> Type {
        Type::new(TypeKind::TypeOf(self.instance()))
    }

    /// The type of the one element of an instance's heap object. Its first field is the class, which takes no space, so
    /// that the object's shape tells which class it is of.
    pub fn contents(self, fields: impl IntoIterator<Item = Type>) -> Type {
        Type::record(CONTENTS, std::iter::once(self.value()).chain(fields))
    }
}

const CONTENTS: &str = "attributes";

/// A value that is known at compile time.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Constant {
    pub ty: Type,
    pub datum: Datum,
}

/// The contents of a [`Constant`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Datum {
    /// Every leaf is zero: the one value of a singleton type, or a placeholder that is never read.
    Zeroed,
    /// A scalar's bit pattern, with zeros above its width.
    Bits(u64),
    Text(Name),
    Fields(Arc<[Constant]>),
    /// An address that is known once the code is linked.
    Symbol(Symbol),
}

/// A symbolic address, which the linker resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    /// An immortal string object.
    Text(Name),
    /// The descriptor that the runtime needs to free an object whose elements have this type.
    Shape(Type),
    /// An entry of [`Function::sites`](crate::Function::sites).
    Site(u32),
    /// The word that holds the [`Symbol::Tag`] of a global's current type.
    Global(GlobalId),
    /// Where a global keeps its value while it has this type.
    Cell(GlobalId, Type),
    /// The [`Type::tag`] of a type. Compiled code compares it, but never dereferences it.
    Tag(Type),
    /// The word that holds the address of a function's latest code.
    Slot(FunctionId),
    /// The function's context argument. Lowering replaces it, so no backend sees it.
    Context,
}

/// The type of an array. An array is held by value, as the fields (owner, data, shape, strides in bytes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayType {
    pub dtype: Type,
    pub ndim: u8,
    pub order: Order,
    /// Whether the host holds only a handle to the elements, which are in device memory.
    pub on_device: bool,
    pub is_read_only: bool,
    /// Whether the axes may be laid out in memory in an order other than C's. This refines [`Order::Any`]. An
    /// operation's result follows the layout of its operands, which needs run-time work only for such arrays.
    pub is_permuted: bool,
    /// Whether the array is known to have no elements. NumPy converts any empty list to `float64`, and this flag keeps
    /// that case from adding `float64` to the type of an element that is read.
    pub is_empty: bool,
}

impl ArrayType {
    pub const OWNER: u32 = 0;
    pub const DATA: u32 = 1;
    pub const SHAPE: u32 = 2;
    pub const STRIDES: u32 = 3;

    /// A writable array on the host.
    pub fn new(dtype: Type, ndim: u8, order: Order) -> ArrayType {
        let order = if ndim <= 1 && order == Order::F { Order::C } else { order };
        ArrayType { dtype, ndim, order, on_device: false, is_read_only: false, is_permuted: false, is_empty: false }
    }

    /// The type of a view of this array.
    pub fn view(self, ndim: u8, order: Order) -> ArrayType {
        let is_permuted = ndim > 1 && order == Order::Any && !self.has_c_axes();
        let ArrayType { dtype, on_device, is_read_only, is_empty, .. } = self;
        ArrayType {
            on_device,
            is_read_only,
            is_permuted,
            is_empty: is_empty && ndim > 0,
            ..ArrayType::new(dtype, ndim, order)
        }
    }

    /// The same array, with any strides.
    pub fn strided(self) -> ArrayType {
        self.view(self.ndim, Order::Any)
    }

    /// Whether the strides are known to decrease from the first axis to the last.
    pub fn has_c_axes(self) -> bool {
        self.order != Order::F && !self.is_permuted
    }
}

/// What is known of an array's strides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, strum::EnumString)]
pub enum Order {
    C,
    F,
    #[strum(serialize = "A")]
    Any,
}

/// The static part of a function value. The run-time part is its environment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionType {
    pub code: CodeId,
    pub name: Name,
    pub options: Options,
    /// The captured variables, then the default arguments.
    pub env: Vec<Type>,
}

macro_rules! common_types {
    ($($name:ident = $kind:expr;)*) => {$(
        pub fn $name() -> Type {
            static TYPE: LazyLock<Type> = LazyLock::new(|| Type::new($kind));
            *TYPE
        }
    )*};
}

impl Type {
    pub fn new(kind: TypeKind) -> Type {
        static TYPES: LazyLock<Mutex<FxHashMap<&'static TypeKind, Type>>> = LazyLock::new(Mutex::default);
        let mut types = TYPES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&ty) = types.get(&kind) {
            return ty;
        }
        let depth = kind.children().iter().map(|child| child.depth() + 1).max().unwrap_or(0);
        let parts = kind.children().iter().fold(1, |all: u32, child| all.saturating_add(child.parts()));
        let has_vars = matches!(kind, TypeKind::Var(_)) || kind.children().iter().any(|child| child.has_vars());
        let ty = Type(Box::leak(Box::new(Interned { kind, layout: OnceLock::new(), depth, parts, has_vars })));
        types.insert(ty.kind(), ty);
        ty
    }

    common_types! {
        unknown = TypeKind::Unknown;
        never = TypeKind::Never;
        unbound = TypeKind::Unbound;
        none = TypeKind::None;
        bool = TypeKind::Python(Scalar::Bool);
        int = TypeKind::Python(Scalar::I64);
        unsigned_int = TypeKind::Python(Scalar::U64);
        float = TypeKind::Python(Scalar::F64);
        str = TypeKind::Str;
        exception = TypeKind::Object { class: "exception".into(), params: Vec::new() };
        big_int = TypeKind::Record { class: "bigint".into(), fields: vec![Scalar::Ref.into()] };
        bytes = TypeKind::Record { class: "bytes".into(), fields: vec![Type::str()] };
        not_implemented = TypeKind::Record { class: "NotImplementedType".into(), fields: Vec::new() };
        generator_state = TypeKind::Object { class: "generator_state".into(), params: Vec::new() };
        generator_state_fields = TypeKind::Tuple(vec![Scalar::Ptr.into(), Scalar::Ref.into(), Scalar::Ref.into()]);
    }

    pub fn tuple(items: impl IntoIterator<Item = Type>) -> Type {
        Type::new(TypeKind::Tuple(items.into_iter().collect()))
    }

    pub fn record(class: impl Into<Name>, fields: impl IntoIterator<Item = Type>) -> Type {
        Type::new(TypeKind::Record { class: class.into(), fields: fields.into_iter().collect() })
    }

    /// The union of distinct types, none of which is a union. One type gives that type, and no types give `Never`.
    pub fn union(mut variants: Vec<Type>) -> Type {
        variants.sort();
        match variants[..] {
            [] => Type::never(),
            [only] => only,
            _ => Type::new(TypeKind::Union(variants)),
        }
    }

    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        &self.0.kind
    }

    /// How deeply types nest inside this one.
    pub fn depth(self) -> u32 {
        self.0.depth
    }

    /// The number of nodes in this type, counting a repeated type each time.
    pub fn parts(self) -> u32 {
        self.0.parts
    }

    pub fn has_vars(self) -> bool {
        self.0.has_vars
    }

    /// The address of the interned type, which identifies it at run time.
    pub fn tag(self) -> usize {
        std::ptr::from_ref(self.0).expose_provenance()
    }

    /// The types that a value of this type may have at run time.
    pub fn variants(&self) -> &[Type] {
        match self.kind() {
            TypeKind::Union(variants) => variants,
            TypeKind::Never => &[],
            _ => std::slice::from_ref(self),
        }
    }

    #[inline]
    pub fn is_union(self) -> bool {
        matches!(self.kind(), TypeKind::Union(_))
    }

    /// The machine type of a Python or NumPy scalar.
    pub fn scalar(self) -> Option<Scalar> {
        match *self.kind() {
            TypeKind::Python(scalar) | TypeKind::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn array(self) -> Option<ArrayType> {
        match *self.kind() {
            TypeKind::Array(array) => Some(array),
            _ => None,
        }
    }

    /// The class that values of this type are instances of, if it is the user's.
    #[inline]
    pub fn instance(self) -> Option<UserClass> {
        match *self.kind() {
            TypeKind::Instance(class) => Some(class),
            _ => None,
        }
    }

    /// The user's class that is the one value of this type.
    pub fn user_class(self) -> Option<UserClass> {
        match *self.kind() {
            TypeKind::TypeOf(ty) => ty.instance(),
            _ => None,
        }
    }

    /// If this type lays out the inside of an instance, that instance's class. See [`UserClass::contents`].
    pub fn contents_owner(self) -> Option<UserClass> {
        match self.kind() {
            TypeKind::Record { class, fields } if *class == CONTENTS => fields[0].user_class(),
            _ => None,
        }
    }

    /// Whether a value of this type is an int beyond 64 bits, or may hold one.
    pub fn holds_big_int(self) -> bool {
        self == Type::big_int() || self.kind().children().iter().any(|child| child.holds_big_int())
    }

    /// Whether this is or contains a `bytes`, a `bytearray` or an `array.array`.
    pub fn holds_bytes(self) -> bool {
        matches!(self.kind(), TypeKind::Record { class, .. } if matches!(class.as_str(), "bytes" | "bytearray" | "array"))
            || self.kind().children().iter().any(|child| child.holds_bytes())
    }

    /// Whether a value of this type is an instance of a user's class, or may hold one.
    pub fn holds_instance(self) -> bool {
        match self.kind() {
            TypeKind::Instance(_) => true,
            TypeKind::TypeOf(_) => false,
            kind => kind.children().iter().any(|child| child.holds_instance()),
        }
    }

    pub fn function(self) -> Option<&'static FunctionType> {
        match self.kind() {
            TypeKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn items(self) -> Option<&'static [Type]> {
        match self.kind() {
            TypeKind::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The fields of a type that `make` builds and `field` takes apart.
    pub fn fields(self) -> Option<&'static [Type]> {
        match self.kind() {
            TypeKind::Tuple(fields) | TypeKind::Record { fields, .. } => Some(fields),
            TypeKind::Function(function) => Some(&function.env),
            TypeKind::Array(array) => {
                let extents = Type::tuple(vec![Type::int(); array.ndim.into()]);
                Type::tuple([Scalar::Ref.into(), Scalar::Ptr.into(), extents, extents]).items()
            }
            _ => None,
        }
    }

    /// How a value of this type is laid out in registers and in memory.
    #[inline]
    pub fn layout(self) -> &'static Layout {
        self.0.layout.get_or_init(|| match self.kind() {
            TypeKind::Python(scalar) | TypeKind::Scalar(scalar) => Layout::of_scalar(*scalar),
            TypeKind::Str | TypeKind::Object { .. } | TypeKind::Instance(_) | TypeKind::Buffer(_) => {
                Layout::of_scalar(Scalar::Ref)
            }
            TypeKind::Union(variants) => Layout::of_union(variants.iter().map(|variant| variant.layout())),
            _ => Layout::of_struct(self.fields().unwrap_or_default().iter().map(|field| field.layout())),
        })
    }

    /// Whether the type has one value only, which therefore takes no space.
    pub fn is_singleton(self) -> bool {
        self.layout().leaves.is_empty() && !matches!(self.kind(), TypeKind::Unknown | TypeKind::Never)
    }

    /// The first part of this type that cannot be copied to a device.
    pub fn host_only_part(self) -> Option<Type> {
        match self.kind() {
            TypeKind::Object { .. } | TypeKind::Instance(_) | TypeKind::Buffer(_) => Some(self),
            TypeKind::TypeOf(_) => None,
            kind => kind.children().iter().find_map(|child| child.host_only_part()),
        }
    }

    /// This type with each of its direct children replaced. A union keeps its order, and so its layout.
    pub fn map_children(self, mut replace: impl FnMut(Type) -> Type) -> Type {
        let mut kind = self.kind().clone();
        for child in kind.children_mut() {
            *child = replace(*child);
        }
        Type::new(kind)
    }
}

macro_rules! children {
    ($kind:expr, $one:path) => {
        match $kind {
            TypeKind::Tuple(many)
            | TypeKind::Union(many)
            | TypeKind::Record { fields: many, .. }
            | TypeKind::Object { params: many, .. }
            | TypeKind::Function(FunctionType { env: many, .. }) => many,
            TypeKind::Buffer(one) | TypeKind::TypeOf(one) | TypeKind::Array(ArrayType { dtype: one, .. }) => $one(one),
            _ => Default::default(),
        }
    };
}

impl TypeKind {
    /// The types that this one is built from.
    pub fn children(&self) -> &[Type] {
        children!(self, std::slice::from_ref)
    }

    fn children_mut(&mut self) -> &mut [Type] {
        children!(self, std::slice::from_mut)
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Type {
        Type::new(kind)
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        static TYPES: [OnceLock<Type>; <Scalar as strum::EnumCount>::COUNT] = [const { OnceLock::new() }; _];
        *TYPES[scalar as usize].get_or_init(|| Type::new(TypeKind::Scalar(scalar)))
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// The order is structural, so that a union reads the same in every run.
impl Ord for Type {
    fn cmp(&self, other: &Type) -> Ordering {
        self.kind().cmp(other.kind())
    }
}

impl PartialOrd for Type {
    fn partial_cmp(&self, other: &Type) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
