//! Heap objects, and the element types of the containers that the prelude builds from them.

use jitpad_abi::Header;
use jitpad_ir::{
    Arithmetic, Attr, CodeKind, Constant, Container, ErrorKind, Fault, LibraryOp, Name, Op, Region, Scalar, Subscript,
    Type, TypeKind, Value,
};
use jitpad_prelude::LangItem;

use crate::inferrer::{Flow, Inferrer};
use crate::lattice::{Constraint, join, mentions, storable};
use crate::overloads::Overloaded;
use crate::recursive_types::{contains, has_box, is_too_deep};
use crate::type_vars::{OpenContainer, holds_var};

impl Inferrer<'_> {
    /// The type of the container that the current instruction creates. Each type parameter covers its entry in
    /// `contents` and whatever later code was found to store. If there is neither, the parameter is a type variable.
    /// `which` distinguishes the containers of one instruction.
    pub fn container_type(&mut self, class: Name, contents: &[Type], extra: Option<Type>, which: usize) -> Type {
        let vars: Vec<_> = (0..contents.len())
            .map(|index| self.context.types().vars.at_site(self.key, self.inst, (which, index)))
            .collect();
        // A container created in the prelude has one type for all callers, so no single caller may widen it.
        let mut params = Vec::new();
        let may_widen = self.code.kind != CodeKind::Prelude || class == "cell";
        for (&var, &content) in vars.iter().zip(contents) {
            let assumed = self.context.types().vars.value(var);
            let is_solved = *assumed.kind() != TypeKind::Var(var);
            if may_widen || !is_solved {
                self.dependencies.vars.push((var, assumed));
            }
            let param = self.join(if is_solved { assumed } else { Type::never() }, storable(content));
            params.push(if param == Type::never() { assumed } else { param });
        }
        let container = Type::new(TypeKind::Object { class, params: params.into_iter().chain(extra).collect() });
        if may_widen {
            self.findings.containers.extend(vars.into_iter().enumerate().map(|(index, var)| OpenContainer {
                container,
                index,
                var,
            }));
        }
        container
    }

    /// Creates a list, set or dict from a display. For a dict, `items` alternates keys and values.
    pub fn container(&mut self, kind: Container, items: &[Value]) -> Flow {
        let items = items.iter().map(|&item| self.box_item(item)).collect::<Flow<Vec<_>>>()?;
        let width = if kind == Container::Dict { 2 } else { 1 };
        let column = |index| {
            items.iter().skip(index).step_by(width).fold(Type::never(), |all, &item| self.join(all, self.out.ty(item)))
        };
        let contents: Vec<Type> = (0..width).map(column).collect();
        let ty = self.container_type(Name::new(kind.into()), &contents, None, 0);
        let ty = self.type_value(ty);
        let count = self.out.int((items.len() / width) as i64);
        let new = match kind {
            Container::List => LangItem::NewList,
            Container::Set => LangItem::NewSet,
            Container::Dict => LangItem::NewDict,
        };
        let container = self.call_item(new, &[ty, count])?;
        for item in items.chunks(width) {
            self.call_item(LangItem::Op(LibraryOp::Insert), &[&[container], item].concat())?;
        }
        Ok(container)
    }

    /// A list display that is passed to `callee`, or is a row of such a display. `np.array` only reads the list, so it
    /// can be a tuple, whose type shows that it is not empty and what each item is.
    pub fn array_items(&mut self, callee: Value, items: &[Value]) -> Flow {
        fn is_plain(ty: Type) -> bool {
            ty.items().map_or(!ty.is_union() && !ty.has_vars(), |items| items.iter().copied().all(is_plain))
        }
        let reads_only = self.out.ty(callee).function().is_some_and(|function| {
            let code = &self.context.codes()[function.code];
            code.attrs.contains(Attr::ReadsItemsOnly)
                && self.context.overloads().of(Overloaded::Function(function.code)).is_none()
        });
        if reads_only && items.iter().all(|&item| is_plain(self.out.ty(item))) {
            Ok(self.out.tuple(items))
        } else {
            self.container(Container::List, items)
        }
    }

    /// Creates the cell of a captured variable. Each cell has a distinct type, so widening one does not affect others.
    pub fn new_cell(&mut self) -> Flow {
        let identity =
            Constant::from(i64::from(self.context.types().vars.at_site(self.key, self.inst, (0, 0)).as_u32()));
        let ty = self.container_type("cell".into(), &[Type::unbound()], Some(identity.literal_type()), 0);
        let unbound = self.out.zeroed(Type::unbound());
        self.new_object(ty, &[unbound])
    }

    /// Converts a value for storing as the container's type parameter `index`. If the parameter does not cover the
    /// value, this records a constraint to widen it.
    pub fn admit(&mut self, container: Type, index: usize, value: Value) -> Flow {
        let held = container.kind().children()[index];
        let can_box = self.can_box();
        let is_recursive = |ty: Type| match *held.kind() {
            TypeKind::Var(var) => mentions(ty, var) || is_too_deep(ty),
            _ if held.variants().contains(&storable(ty)) => false,
            // Widening applies to all containers of a type, so it would widen one inside the value too, without end.
            _ => has_box(held) || is_too_deep(ty) || can_box && contains(ty, container),
        };
        let value = self.box_where(value, &is_recursive)?;
        let offered = storable(self.out.ty(value));
        if let TypeKind::Var(var) = *held.kind() {
            self.findings.containers.push(OpenContainer { container, index, var });
            self.findings.constraints.push(Constraint::Cover(var, offered));
            return Ok(self.out.zeroed(held));
        }
        let wider = self.join(held, offered);
        if wider == held {
            return self.coerce(value, held);
        }
        // The items that are already there keep their types, whatever Numba's arithmetic would unify them to.
        let wider = join(held, wider, Arithmetic::Python, &mut self.findings.constraints);
        self.findings.constraints.push(Constraint::Widen { container, index, wider });
        let (message, hint) = match container.kind() {
            TypeKind::Object { class, .. } if *class == "cell" => (
                format!("this variable, which a closure shares, cannot change to {offered}"),
                "give it a first value of that type",
            ),
            _ => (
                format!("this {container} cannot take a {offered}"),
                "start it with values of the type that it will hold",
            ),
        };
        // Inference continues past the error, so that one iteration finds every type that the container must hold.
        self.raise_here(Fault::new(ErrorKind::UnsupportedError, message).with_hint(Some(hint)));
        Ok(self.out.zeroed(held))
    }

    pub fn new_object(&mut self, ty: Type, fields: &[Value]) -> Flow {
        let contents = self.contents_of(ty)?;
        let one = self.out.int(1);
        let object = self.allocate(contents, one, ty)?;
        for (index, &value) in fields.iter().enumerate() {
            self.set_field(object, index, value)?;
        }
        Ok(object)
    }

    pub fn allocate(&mut self, element: Type, count: Value, ty: Type) -> Flow {
        self.require_host("allocate memory")?;
        // Elements of an unsolved type have no size yet, so allocate room for none.
        let count = if holds_var(element) { self.out.int(0) } else { count };
        Ok(self.out.emit(Op::Allocate(element), &[count], ty))
    }

    /// The types of an object's fields, as a tuple.
    fn contents_of(&mut self, object: Type) -> Flow<Type> {
        self.context
            .types()
            .contents_of(object)
            .map_or_else(|| self.bug(format_args!("{object} has no valid fields")), Ok)
    }

    fn locate_field(&mut self, object: Value, index: usize) -> Flow<(u32, Type)> {
        let contents = self.contents_of(self.out.ty(object))?;
        Ok((Header::SIZE + contents.layout().field_offsets[index], contents.kind().children()[index]))
    }

    pub fn get_field(&mut self, object: Value, index: usize) -> Flow {
        let (offset, ty) = self.locate_field(object, index)?;
        Ok(self.out.load(object, offset, Region::Field, ty))
    }

    pub fn set_field(&mut self, object: Value, index: usize, value: Value) -> Flow {
        let (offset, ty) = self.locate_field(object, index)?;
        let value = self.coerce(value, ty)?;
        self.out.store(object, offset, Region::Field, value);
        Ok(self.out.none())
    }

    /// Reads, assigns or, for `del`, zeroes a buffer's element. Only the prelude has buffers, so the index is
    /// unchecked.
    pub fn index_buffer(&mut self, element: Type, op: Subscript, operands: &[Value]) -> Flow {
        if op == Subscript::GetItem && (holds_var(element) || element == Type::never()) {
            return self.bug("an element was read from a container that never held one");
        }
        // A loop over a union is compiled for every pairing of iterable and cursor, including ones that never occur.
        if self.out.ty(operands[1]).scalar().is_none() {
            return self.bug("a buffer's index is not a number");
        }
        let index = self.out.cast(operands[1], Type::int());
        let address = self.out.emit(Op::Element, &[operands[0], index], Scalar::Ptr);
        let value = match operands.get(2) {
            _ if op == Subscript::GetItem => return Ok(self.out.load(address, 0, Region::Buffer, element)),
            Some(&value) => self.coerce(value, element)?,
            None => self.out.zeroed(element),
        };
        self.out.store(address, 0, Region::Buffer, value);
        Ok(self.out.none())
    }
}
