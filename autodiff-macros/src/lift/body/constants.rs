//! Lifts the uses of constants, and expressions that rustc evaluates when it compiles.

use super::expressions::{is_borrowed_array, is_float_literal};
use super::paths::is_integer_constant;
use super::{Body, Facts, Kind, Lifted, Position};
use crate::builtins;
use crate::front::model::{Function, types};
use crate::lift::definitions::{Resolved, Typed};
use crate::lift::spelling::{expr_path, outer_name};
use crate::lift::types::Context;
use crate::syntax::{self, local};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Expr, ExprPath, ExprReference, Stmt, Type};

/// The lifted value of a constant that must stay one.
pub fn constant(context: &Context, value: &Expr) -> TokenStream {
    let mut body = Body::new(context.clone(), Position::Constant);
    let value = body.value(value).tokens;
    body.finish(value)
}

/// The body of a function that gives the lifted value of a constant of type `ty`.
pub fn initializer(context: &Context, ty: &Type, value: &Expr) -> TokenStream {
    let mut body = Body::new(context.clone(), Position::Initializer);
    let value = match (types::reference(ty).map(|it| &*it.elem), value) {
        // Only the type tells that functions are to become pointers.
        (Some(Type::Slice(slice)), Expr::Reference(table)) => {
            let private = &context.private;
            let elem = context.ty(&slice.elem);
            let table = body.value(&table.expr);
            quote!(#private::promoted!({ let table: [#elem; _] = #table; table }))
        }
        _ => body.value(value).tokens,
    };
    body.finish(value)
}

/// Whether this is a `const fn` that only arranges its parameters, as its twin can too.
pub fn is_constructor(function: &Function) -> bool {
    let is_leaf = |expr: &Expr| match expr {
        Expr::Path(it) => !syntax::is_upper_case(&syntax::last_name(&it.path)),
        _ => matches!(expr, Expr::Lit(_)) || is_float_literal(expr),
    };
    let statements = function.body.as_ref().map(|body| &body.stmts[..]);
    let params = function.sig.inputs.iter().map(types::of_param);
    let is_simple = |name: String| {
        builtins::is_float(&name) || name.len() == 1 || builtins::is_primitive(&name)
    };
    function.sig.constness.is_some()
        && params.flat_map(|ty| syntax::type_names(&ty)).all(is_simple)
        && matches!(statements, Some([Stmt::Expr(value, None)]) if is_made_of(value, &is_leaf))
}

/// Whether the expression only puts leaves into arrays, tuples, structs and variants.
fn is_made_of(expr: &Expr, is_leaf: &dyn Fn(&Expr) -> bool) -> bool {
    let is_part = |part: &Expr| is_made_of(part, is_leaf);
    match expr {
        Expr::Array(it) => it.elems.iter().all(is_part),
        Expr::Tuple(it) => it.elems.iter().all(is_part),
        Expr::Repeat(it) => is_part(&it.expr),
        Expr::Paren(it) => is_part(&it.expr),
        Expr::Group(it) => is_part(&it.expr),
        Expr::Struct(it) => it.rest.is_none() && it.fields.iter().all(|field| is_part(&field.expr)),
        Expr::Call(it) => {
            matches!(&*it.func, Expr::Path(it) if syntax::is_capitalised(&syntax::last_name(&it.path)))
                && it.args.iter().all(is_part)
        }
        _ => is_leaf(expr),
    }
}

impl Body {
    /// A constant or a static whose definition is in sight.
    pub(super) fn named_constant(&mut self, path: &ExprPath, typed: &Rc<Typed>) -> Lifted {
        let (span, engine) = (syntax::path_span(&path.path), &self.context.engine);
        if typed.has_twin {
            return Lifted::exact(quote!(#path::<#engine>::twin(&())), Kind::Twinned, span);
        } else if typed.changes && !typed.is_inert() {
            self.preamble.allow_changing_static();
            return Lifted::loose(quote!(#path), Kind::Place, span);
        }
        self.plain_constant(&path.path, std::slice::from_ref(typed))
    }

    /// `CELL.get()` for a static `OnceLock`, whose contents are a constant once it has any.
    pub(super) fn contents_of_static(&mut self, call: &syn::ExprMethodCall) -> Option<Lifted> {
        let Expr::Path(cell) = &*call.receiver else {
            return None;
        };
        let typed = self.resolve(&cell.path).constant()?;
        if call.method != "get" || typed.names.first()? != "OnceLock" {
            return None;
        }
        let (contents, span) = (local("contents"), call.method.span());
        let copy = self.borrow_constant(Lifted::loose(quote!(*#contents), Kind::Constant, span));
        Some(copy.wrapped(quote!(#call.map(|#contents| #copy)), Kind::Raised))
    }

    /// The table that is indexed, left plain if one of its floats is wanted: that is raised for free.
    pub(super) fn flat_table(&self, index: &syn::ExprIndex) -> Option<Lifted> {
        let path = expr_path(&index.expr)?;
        let names = syntax::names(path);
        if matches!(*index.index, Expr::Range(_))
            || !syntax::is_upper_case(names.last()?)
            || self.variables.has(&names[0])
        {
            return None;
        }
        let typed = self.resolve(&names[..]).constant()?;
        let is_flat = typed.is_reference && !typed.nests_references && typed.names.is_empty();
        let stays_plain = is_flat && !typed.has_twin && !typed.changes;
        stays_plain.then(|| self.constant_at(path, &[typed]))
    }

    /// A constant that has no twin, and one of these types.
    pub(super) fn plain_constant(&mut self, path: &syn::Path, types: &[Rc<Typed>]) -> Lifted {
        let plain = self.constant_at(path, types);
        let [typed] = types else { return plain };
        // References cannot be converted one by one, so the whole is, once.
        let is_table = typed.borrows
            && !typed.holds_code
            && !typed.generic
            && !plain.facts.inert
            && (typed.names.is_empty() || (typed.is_reference && self.context.is_marked(typed)));
        match typed.names.first() {
            _ if self.position == Position::Constant => plain,
            Some(wrapper) if wrapper.starts_with("Lazy") => {
                let contents = plain.with_tokens(quote!(*#plain));
                // Borrowed, it is a pointer to its contents, as the original is.
                self.borrow_constant(contents).with_kind(Kind::Place)
            }
            _ if is_table => self.lifted_place(plain),
            _ => plain,
        }
    }

    /// The value of a constant of a marked type, for a pattern or a constant, which cannot convert it.
    pub(super) fn spelt_out(&self, path: &syn::Path) -> Option<Expr> {
        let (names, scope) = (syntax::names(path), &self.context.scope);
        let (last, owner) = names.split_last()?;
        if !syntax::is_upper_case(last) || !self.context.can_expand() {
            return None;
        }
        let owner = owner.last().filter(|it| syntax::is_capitalised(it));
        let owner = owner.map(|it| syntax::identifier(it, syntax::path_span(path)));
        let resolved = self.resolve(&names[..]);
        let typed = match (&owner, &resolved) {
            (Some(owner), _) => {
                let name = outer_name(&self.context.plain_ty(&syn::parse_quote!(#owner)))?;
                let is_own = |it: &Rc<Typed>| it.definition.as_ref().is_some_and(|it| it.0 == name);
                scope.associated_constants(last).into_iter().find(is_own)?
            }
            // Elsewhere its names may mean other things.
            (None, Resolved::Found(found))
                if found.home.as_ref()?.id.module() == scope.id.module() =>
            {
                resolved.constant()?
            }
            _ => return None,
        };
        let value: TokenStream = typed.definition.as_ref()?.1.parse().ok()?;
        self.context.is_marked(&typed).then_some(())?;
        syn::parse2(syntax::replace_self(value, owner)).ok()
    }

    /// Runs `lift` one definition deeper, since constants in a file that does not compile may form a cycle.
    pub(super) fn inside_constant<T>(&mut self, lift: impl FnOnce(&mut Body) -> T) -> T {
        let inner = self.context.inside_alias();
        let outer = std::mem::replace(&mut self.context, inner);
        let lifted = lift(self);
        self.context = outer;
        lifted
    }

    /// The constant at `path`, which has one of these types, as it is written.
    fn constant_at(&self, path: &syn::Path, types: &[Rc<Typed>]) -> Lifted {
        let all =
            |test: &dyn Fn(&Typed) -> bool| !types.is_empty() && types.iter().all(|it| test(it));
        let facts = match all(&Typed::is_inert) {
            true => Facts::INERT,
            false => Facts {
                liftable: all(&|it| !it.borrows && self.context.is_marked(it)),
                ..Facts::LOOSE
            },
        };
        let span = syntax::path_span(path);
        Lifted::new(quote!(#path), facts, Kind::Constant, span)
    }

    /// A reference to the lifted copy of a constant or a static, which is made once.
    pub(super) fn borrow_constant(&mut self, place: Lifted) -> Lifted {
        let borrowed = place.wrapped(quote!(&#place), Kind::Borrow);
        if !borrowed.facts.loose {
            return borrowed;
        }
        let raised = self.raise_as(quote!(Constants), borrowed);
        raised.with_kind(Kind::Borrow)
    }

    /// That copy as a place.
    pub(super) fn lifted_place(&mut self, constant: Lifted) -> Lifted {
        let borrowed = self.borrow_constant(constant);
        borrowed.wrapped(quote_spanned!(borrowed.span=> (*#borrowed)), Kind::Place)
    }

    /// Makes a `'static` place of the twin of a constant, and leaves anything else as it is.
    pub(super) fn as_place(&self, lifted: Lifted) -> Lifted {
        let private = &self.context.private;
        match lifted.kind {
            Kind::Twinned => lifted.wrapped(quote!((*#private::promoted!(#lifted))), Kind::Place),
            _ => lifted,
        }
    }

    /// The twin of a reference that rustc makes `'static`, if this is one and holds floats.
    pub(super) fn promoted(&mut self, reference: &ExprReference) -> Option<Lifted> {
        let target = &*reference.expr;
        let is_place = matches!(target, Expr::Path(_) | Expr::Index(_) | Expr::Field(_));
        let is_promoted = match self.position {
            _ if is_place || reference.mutability.is_some() => false,
            Position::Function => self.is_promotable(target) && self.names_float(target),
            Position::Initializer => !self.uses_variables(target),
            Position::Constant => false,
        };
        if !is_promoted {
            return None;
        }
        let mut target = target.clone();
        if let Expr::Array(rows) = &mut target {
            // The type that would make slices of the rows does not reach into `promoted`.
            for row in rows.elems.iter_mut().filter(|row| is_borrowed_array(row)) {
                *row = syn::parse_quote!((#row).as_slice());
            }
        }
        let (value, private) = (self.value(&target), &self.context.private);
        let tokens = quote!(#private::promoted!(#value));
        let span = reference.and_token.span;
        Some(Lifted::new(tokens, value.facts, Kind::Borrow, span))
    }

    fn is_promotable(&self, expr: &Expr) -> bool {
        let mut is_closed = true;
        let mut pending = vec![expr];
        // A long sum is followed without recursion.
        while let Some(expr) = pending.pop().filter(|_| is_closed) {
            match expr {
                Expr::Binary(it) => pending.extend([&*it.left, &*it.right]),
                Expr::Unary(it) => pending.push(&it.expr),
                Expr::Reference(it) if it.mutability.is_none() => pending.push(&it.expr),
                Expr::Lit(_) => {}
                Expr::Path(_) => is_closed = self.is_float_constant(expr),
                Expr::Array(_)
                | Expr::Tuple(_)
                | Expr::Repeat(_)
                | Expr::Paren(_)
                | Expr::Group(_) => is_closed = is_made_of(expr, &|leaf| self.is_promotable(leaf)),
                _ => is_closed = false,
            }
        }
        is_closed
    }

    /// Whether the expression is the path of a constant that is a float.
    pub(super) fn is_float_constant(&self, expr: &Expr) -> bool {
        let Some(path) = expr_path(expr) else {
            return false;
        };
        let names = syntax::names(path);
        if !syntax::is_upper_case(&syntax::last_name(path)) || self.variables.has(&names[0]) {
            return false;
        }
        let resolved = self.resolve(&names[..]);
        match (resolved.constant(), resolved, &names[..]) {
            (Some(constant), ..) => constant.is_float && !constant.changes,
            (_, Resolved::Generic, _) => names.len() == 1 || names.iter().any(|it| it == "consts"),
            (.., [owner, last]) => builtins::is_float(owner) && !is_integer_constant(last),
            _ => false,
        }
    }

    fn names_float(&self, expr: &Expr) -> bool {
        struct Floats<'a>(&'a Body, bool);
        impl Visit<'_> for Floats<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                self.1 |= is_float_literal(expr) || self.0.is_float_constant(expr);
                visit::visit_expr(self, expr);
            }
        }
        let mut floats = Floats(self, false);
        floats.visit_expr(expr);
        floats.1
    }

    /// Whether this is a float that a constant computes, which lifted numbers cannot do there.
    pub(super) fn is_computed_constant(&self, expr: &Expr) -> bool {
        self.position == Position::Constant
            && match expr {
                Expr::Binary(_) | Expr::Unary(_) | Expr::MethodCall(_) => self.names_float(expr),
                Expr::Cast(cast) => self.context.float_of(&cast.ty).is_some(),
                _ => self.is_float_constant(expr),
            }
    }
}
