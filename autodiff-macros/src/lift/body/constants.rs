//! Lifts the uses of constants, and expressions that rustc evaluates when it compiles.

use super::expressions::is_float_literal;
use super::{Body, Facts, Kind, Lifted, Position, hidden};
use crate::builtins;
use crate::front::model::{Function, types};
use crate::lift::definitions::{Definition, Found, Namespace, Resolved, Typed};
use crate::lift::types::Context;
use crate::syntax;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use std::rc::Rc;
use syn::{Expr, ExprPath, ExprReference, Stmt, Type};

/// The lifted value of a constant that must stay one.
pub fn constant(context: &Context, value: &Expr) -> TokenStream {
    let mut body = Body {
        position: Position::Constant,
        ..Body::new(context.clone())
    };
    let value = body.value(value).tokens;
    body.finish(value)
}

/// The body of a function that gives the lifted value of a constant of type `ty`.
pub fn initializer(context: &Context, ty: &Type, value: &Expr) -> TokenStream {
    let mut body = Body {
        position: Position::Initializer,
        ..Body::new(context.clone())
    };
    let value = match (types::reference(ty).map(|it| &*it.elem), value) {
        // Only the type tells that functions are to become pointers.
        (Some(Type::Slice(slice)), Expr::Reference(table)) => {
            let (private, elem, table) = (
                &context.private,
                context.ty(&slice.elem),
                body.value(&table.expr),
            );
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
    function.sig.constness.is_some()
        && function.sig.inputs.iter().all(|param| {
            syntax::type_names(&types::of_param(param))
                .iter()
                .all(|name| {
                    builtins::is_float(name) || name.len() == 1 || builtins::is_primitive(name)
                })
        })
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
            return Lifted::new(
                quote!(#path::<#engine>::twin(&())),
                Facts::EXACT,
                Kind::Twinned,
                span,
            );
        } else if typed.changes && !typed.is_inert() {
            self.preamble.allow_changing_static();
            return Lifted::new(quote!(#path), Facts::LOOSE, Kind::Place, span);
        }
        self.plain_constant(&path.path, std::slice::from_ref(typed))
    }

    /// `CELL.get()` for a static `OnceLock`, whose contents are a constant once it has any.
    pub(super) fn contents_of_static(&mut self, call: &syn::ExprMethodCall) -> Option<Lifted> {
        let Expr::Path(cell) = &*call.receiver else {
            return None;
        };
        let Resolved::Found(Found {
            definition: Definition::Constant(typed),
            ..
        }) = self.context.scope.resolve(&cell.path, Namespace::Values)
        else {
            return None;
        };
        if call.method != "get" || typed.names.first()? != "OnceLock" {
            return None;
        }
        let (contents, span) = (hidden("contents"), call.method.span());
        let copy = self.borrow_constant(Lifted::new(
            quote!(*#contents),
            Facts::LOOSE,
            Kind::Constant,
            span,
        ));
        Some(Lifted::new(
            quote!(#call.map(|#contents| #copy)),
            copy.facts,
            Kind::Raised,
            span,
        ))
    }

    /// The table that is indexed, left plain if one of its floats is wanted: that is raised for free.
    pub(super) fn flat_table(&self, index: &syn::ExprIndex) -> Option<Lifted> {
        let Expr::Path(ExprPath {
            qself: None, path, ..
        }) = &*index.expr
        else {
            return None;
        };
        let (names, span) = (syntax::names(path), syntax::path_span(path));
        if matches!(*index.index, Expr::Range(_))
            || !syntax::is_upper_case(names.last()?)
            || self.variables.has(&names[0])
        {
            return None;
        }
        match self.context.scope.resolve(&names[..], Namespace::Values) {
            Resolved::Found(Found {
                definition: Definition::Constant(it),
                ..
            }) if it.is_reference
                && !it.nests_references
                && !it.has_twin
                && !it.changes
                && it.names.is_empty() =>
            {
                Some(Lifted::new(
                    quote!(#path),
                    self.constant_facts(&[it]),
                    Kind::Constant,
                    span,
                ))
            }
            _ => None,
        }
    }

    /// A constant that has no twin, and one of these types.
    pub(super) fn plain_constant(&mut self, path: &syn::Path, types: &[Rc<Typed>]) -> Lifted {
        let plain = Lifted::new(
            quote!(#path),
            self.constant_facts(types),
            Kind::Constant,
            syntax::path_span(path),
        );
        let [typed] = types else { return plain };
        let is_marked = |name: &String| self.context.is_marked_name(name);
        // References cannot be converted one by one, so the whole is, once.
        let is_table = typed.borrows
            && !typed.holds_code
            && !typed.generic
            && !plain.facts.inert
            && (typed.names.is_empty()
                || (typed.is_reference && typed.names.iter().all(is_marked)));
        match typed.names.first() {
            _ if self.position == Position::Constant => plain,
            Some(wrapper) if wrapper.starts_with("Lazy") => {
                let contents = Lifted {
                    tokens: quote!(*#plain),
                    ..plain
                };
                // Borrowed, it is a pointer to its contents, as the original is.
                let borrowed = self.borrow_constant(contents);
                Lifted {
                    kind: Kind::Place,
                    ..borrowed
                }
            }
            _ if is_table => self.lifted_place(plain),
            _ => plain,
        }
    }

    /// The value of a constant of a marked type, for a pattern or a constant, which cannot convert it.
    pub(super) fn spelt_out(&self, path: &syn::Path) -> Option<Expr> {
        let (names, scope) = (syntax::names(path), &self.context.scope);
        let (last, owner) = names
            .split_last()
            .filter(|(last, _)| syntax::is_upper_case(last) && self.context.can_expand())?;
        let owner = owner
            .last()
            .filter(|it| syntax::is_capitalised(it))
            .map(|it| syntax::path_from(std::slice::from_ref(it), syntax::path_span(path)));
        let (typed, owner) = match (owner, scope.resolve(&names[..], Namespace::Values)) {
            (Some(owner), _) => {
                let name = syntax::type_names(&self.context.plain_ty(&syn::parse_quote!(#owner)))
                    .into_iter()
                    .next()?;
                let is_own = |it: &Rc<Typed>| {
                    it.definition
                        .as_ref()
                        .is_some_and(|(owner, _)| *owner == name)
                };
                (
                    scope.associated_constants(last).into_iter().find(is_own)?,
                    Some(owner),
                )
            }
            // Elsewhere its names may mean other things.
            (
                None,
                Resolved::Found(Found {
                    definition: Definition::Constant(it),
                    home: Some(home),
                    ..
                }),
            ) if home.id.module() == scope.id.module() => (it, None),
            _ => return None,
        };
        let value = typed.definition.as_ref()?.1.parse().ok()?;
        let value = syntax::replace_words(value, &|word| {
            owner
                .as_ref()
                .filter(|_| word == "Self")
                .map(|it| quote!(#it))
        });
        typed
            .names
            .iter()
            .all(|name| self.context.is_marked_name(name))
            .then(|| syn::parse2(value).ok())?
    }

    /// Runs `lift` one definition deeper, since constants in a file that does not compile may form a cycle.
    pub(super) fn inside_constant<T>(&mut self, lift: impl FnOnce(&mut Body) -> T) -> T {
        let inner = self.context.inside_alias();
        let outer = std::mem::replace(&mut self.context, inner);
        let lifted = lift(self);
        self.context = outer;
        lifted
    }

    /// The facts of a constant that has one of these types.
    fn constant_facts(&self, types: &[Rc<Typed>]) -> Facts {
        if !types.is_empty() && types.iter().all(|it| it.is_inert()) {
            return Facts::INERT;
        }
        let is_liftable = |it: &Rc<Typed>| {
            !it.borrows
                && it
                    .names
                    .iter()
                    .all(|name| self.context.is_marked_name(name))
        };
        Facts {
            liftable: !types.is_empty() && types.iter().all(is_liftable),
            ..Facts::LOOSE
        }
    }

    /// A reference to the lifted copy of a constant or a static, which is made once.
    pub(super) fn borrow_constant(&mut self, place: Lifted) -> Lifted {
        let borrowed = Lifted {
            tokens: quote!(&#place),
            kind: Kind::Borrow,
            ..place
        };
        match borrowed.facts.loose {
            true => Lifted {
                kind: Kind::Borrow,
                ..self.raise_as(quote!(Constants), borrowed)
            },
            false => borrowed,
        }
    }

    /// That copy as a place.
    pub(super) fn lifted_place(&mut self, constant: Lifted) -> Lifted {
        let borrowed = self.borrow_constant(constant);
        Lifted {
            tokens: quote_spanned!(borrowed.span=> (*#borrowed)),
            kind: Kind::Place,
            ..borrowed
        }
    }

    /// Makes a `'static` place of the twin of a constant, and leaves anything else as it is.
    pub(super) fn as_place(&self, lifted: Lifted) -> Lifted {
        let private = &self.context.private;
        match lifted.kind {
            Kind::Twinned => Lifted {
                tokens: quote!((*#private::promoted!(#lifted))),
                kind: Kind::Place,
                ..lifted
            },
            _ => lifted,
        }
    }

    /// The twin of a reference that rustc makes `'static`, if this is one and holds floats.
    pub(super) fn promoted(&mut self, reference: &ExprReference) -> Option<Lifted> {
        let target = &*reference.expr;
        let is_promoted = match self.position {
            _ if reference.mutability.is_some()
                || matches!(target, Expr::Path(_) | Expr::Index(_) | Expr::Field(_)) =>
            {
                false
            }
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
            for row in rows.elems.iter_mut().filter(
                |row| matches!(row, Expr::Reference(it) if matches!(*it.expr, Expr::Array(_))),
            ) {
                *row = syn::parse_quote!((#row).as_slice());
            }
        }
        let (value, private) = (self.value(&target), &self.context.private);
        Some(Lifted::new(
            quote!(#private::promoted!(#value)),
            value.facts,
            Kind::Borrow,
            reference.and_token.span,
        ))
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
        let Expr::Path(ExprPath {
            qself: None, path, ..
        }) = expr
        else {
            return false;
        };
        let names = syntax::names(path);
        syntax::is_upper_case(&syntax::last_name(path))
            && !self.variables.has(&names[0])
            && match self.context.scope.resolve(&names[..], Namespace::Values) {
                Resolved::Found(Found {
                    definition: Definition::Constant(it),
                    ..
                }) => it.is_float && !it.changes,
                Resolved::Generic => names.len() == 1 || names.iter().any(|name| name == "consts"),
                _ => {
                    matches!(&names[..], [owner, last] if builtins::is_float(owner) && !super::paths::is_integer_constant(last))
                }
            }
    }

    fn names_float(&self, expr: &Expr) -> bool {
        struct Floats<'a>(&'a Body, bool);
        impl syn::visit::Visit<'_> for Floats<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                self.1 |= is_float_literal(expr) || self.0.is_float_constant(expr);
                syn::visit::visit_expr(self, expr);
            }
        }
        let mut floats = Floats(self, false);
        syn::visit::Visit::visit_expr(&mut floats, expr);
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
