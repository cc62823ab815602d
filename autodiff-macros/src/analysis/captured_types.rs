//! The type of a variable that a call-site macro's closure captures, where the source says it outright.
//!
//! `let model = Model::load(path)?;` is enough. Nothing is inferred, so generic code gives no answer.

use super::calls;
use crate::front::model::{Item, types};
use crate::names::{self, Bindings, DefId, DefKind, Namespace, Origin, Owner, ScopeId, Target};
use crate::syntax::{self, is_standard_crate};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use syn::{Expr, Path, Type, parse_quote};

/// A type, and where its names are to be resolved.
#[derive(Clone)]
pub struct Written {
    pub ty: Type,
    pub scope: ScopeId,
}

/// The type of a place in a variable from around the macro call that `scope` is inside.
pub fn captured_type(scope: ScopeId, place: &Expr) -> Option<Written> {
    let (bindings, parameters) = scope.bindings()?;
    let reader = Reader {
        bindings,
        scope,
        parameters: &parameters,
    };
    reader.expr(place)
}

/// Whether nothing can change the variable while the closure runs, but for its cells.
pub fn is_immutable_capture(scope: ScopeId, name: &syn::Ident) -> bool {
    let variable = scope
        .bindings()
        .and_then(|it| it.0.variable(&name.to_string()));
    let written = captured_type(scope, &parse_quote!(#name));
    variable.is_some_and(|it| !it.is_mutable)
        && written.is_some_and(|it| !syntax::mentions(it.ty, |word| word == "mut"))
}

/// What a reference, a `Box`, an `Rc` or an `Arc` points to.
pub fn pointee(scope: ScopeId, ty: &Type) -> Option<&Type> {
    match types::peel(ty) {
        Type::Reference(it) => Some(&it.elem),
        _ => first_argument(scope, ty, &["Box", "Rc", "Arc"]),
    }
}

/// The `T` of `Name<T, ..>`, if that is one of these types of the standard library.
fn first_argument<'a>(scope: ScopeId, ty: &'a Type, names: &[&str]) -> Option<&'a Type> {
    let Type::Path(syn::TypePath {
        qself: None, path, ..
    }) = types::peel(ty)
    else {
        return None;
    };
    is_standard(scope, path, names).then(|| syntax::type_arguments(path).next())?
}

fn is_standard(scope: ScopeId, path: &Path, names: &[&str]) -> bool {
    matches!(scope.trusted(&path.into(), Namespace::Types), Target::Outside(it)
        if (it.len() == 1 || is_standard_crate(&it[0])) && names.contains(&&*it[it.len() - 1]))
}

impl Written {
    fn with(&self, ty: &Type) -> Written {
        let (ty, scope) = (ty.clone(), self.scope);
        Written { ty, scope }
    }

    /// The type behind all pointers, and how many those are.
    pub fn target(&self) -> (Written, usize) {
        let all = std::iter::successors(Some(&self.ty), |ty| pointee(self.scope, ty));
        let (depth, ty) = all.enumerate().last().unwrap_or((0, &self.ty));
        (self.with(ty), depth)
    }

    /// The struct or enum that it is.
    fn data(&self) -> Option<DefId> {
        let Type::Path(syn::TypePath {
            qself: None, path, ..
        }) = types::peel(&self.ty)
        else {
            return None;
        };
        let def = self.scope.trusted(&path.into(), Namespace::Types).def()?;
        let generics = match def.item()?.syntax()? {
            syn::Item::Struct(it) => it.generics.clone(),
            syn::Item::Enum(it) => it.generics.clone(),
            _ => return None,
        };
        is_concrete(&generics).then_some(def)
    }

    fn field(&self, member: &syn::Member) -> Option<Written> {
        let def = self.target().0.data()?;
        let item = def.item()?;
        let syn::Item::Struct(it) = item.syntax()? else {
            return None;
        };
        let field = it
            .fields
            .members()
            .zip(&it.fields)
            .find(|it| it.0 == *member)?
            .1;
        let (ty, scope) = (field.ty.clone(), def.data().scope);
        Some(Written { ty, scope })
    }

    /// What the type's inherent function of this name returns.
    fn result_of(&self, name: &syn::Ident) -> Option<Written> {
        let own = self.data()?;
        let mut found = names::members_named(&name.to_string(), DefKind::Function);
        found.retain(|def| {
            matches!(def.data().owner, Owner::Impl(block)
                if block.data().trait_.is_none() && block.subject_target() == Some(Target::Def(own)))
        });
        match found[..] {
            [only] => result(only),
            [] if name == "default" => Some(self.clone()),
            _ => None,
        }
    }
}

fn is_concrete(generics: &syn::Generics) -> bool {
    generics.params.len() == generics.lifetimes().count()
}

/// What the function returns, unless that depends on its generic parameters.
fn result(def: DefId) -> Option<Written> {
    let (signature, data) = (calls::code(def)?.signature, def.data());
    let own = match data.owner {
        Owner::Impl(block) => match block.data().item.item()? {
            Item::Impl(it) => Some(it.syntax.self_ty.clone()),
            other => match other.syntax()? {
                syn::Item::Impl(it) => Some(it.self_ty.clone()),
                _ => return None,
            },
        },
        _ => None,
    };
    let ty = syntax::replace_self(types::of_result(&signature)?, own);
    let generics = &signature.generics;
    let is_open = |word: &str| {
        let constants = generics.const_params().map(|it| &it.ident);
        (generics.type_params().map(|it| &it.ident).chain(constants)).any(|it| it == word)
    };
    (data.is_reliable && signature.asyncness.is_none() && !syntax::mentions(&ty, is_open))
        .then_some(())?;
    let (ty, scope) = (syn::parse2(ty).ok()?, data.scope);
    Some(Written { ty, scope })
}

struct Reader<'a> {
    bindings: Bindings,
    scope: ScopeId,
    /// The generic parameters of the function around the closure.
    parameters: &'a HashSet<String>,
}

impl Reader<'_> {
    fn written(&self, ty: impl ToTokens) -> Option<Written> {
        let is_open =
            |word: &str| self.parameters.contains(word) || ["Self", "impl", "_"].contains(&word);
        let ty = syn::parse2(ty.to_token_stream()).ok()?;
        let scope = self.scope;
        (!syntax::mentions(&ty, is_open)).then_some(Written { ty, scope })
    }

    fn expr(&self, expr: &Expr) -> Option<Written> {
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.expr(expr)
            }
            Expr::Path(it) if it.qself.is_none() => self.path(&it.path),
            Expr::Struct(it) => self.constructed(&it.path),
            Expr::Reference(it) => {
                let (inner, mutability) = (self.expr(&it.expr)?, it.mutability);
                let ty = &inner.ty;
                Some(inner.with(&parse_quote!(&#mutability #ty)))
            }
            Expr::Field(it) => self.expr(&it.base)?.field(&it.member),
            Expr::Index(it) if !matches!(*it.index, Expr::Range(_)) => {
                let (list, _) = self.expr(&it.expr)?.target();
                match types::peel(&list.ty) {
                    Type::Slice(syn::TypeSlice { elem, .. })
                    | Type::Array(syn::TypeArray { elem, .. }) => Some(list.with(elem)),
                    other => first_argument(list.scope, other, &["Vec"]).map(|it| list.with(it)),
                }
            }
            Expr::Try(it) => self.unwrapped(&it.expr),
            Expr::MethodCall(it) if it.method == "unwrap" || it.method == "expect" => {
                self.unwrapped(&it.receiver)
            }
            Expr::MethodCall(it) => {
                let receiver = self.expr(&it.receiver)?;
                match it.method == "clone" && types::reference(&receiver.ty).is_none() {
                    true => Some(receiver),
                    false => receiver.target().0.result_of(&it.method),
                }
            }
            Expr::Call(it) => self.call(it),
            _ => None,
        }
    }

    fn path(&self, path: &Path) -> Option<Written> {
        let name = path.get_ident().map(ToString::to_string);
        let Some(name) = name.filter(|it| self.bindings.has(it)) else {
            return self.constructed(path);
        };
        let variable = self.bindings.variable(&name)?;
        let reader = Reader {
            bindings: variable.earlier,
            scope: variable.scope,
            parameters: self.parameters,
        };
        match variable.origin {
            Origin::Typed(ty) => reader.written(ty),
            Origin::Value(value) => reader.expr(&value),
        }
    }

    /// The type of which this is the constructor, or a variant.
    fn constructed(&self, path: &Path) -> Option<Written> {
        match self.scope.trusted(&path.into(), Namespace::Types) {
            Target::Variant(..) if path.segments.len() > 1 => self.written(syntax::parent(path)),
            _ => self.written(path),
        }
        .filter(|it| it.data().is_some())
    }

    fn unwrapped(&self, expr: &Expr) -> Option<Written> {
        let wrapper = self.expr(expr)?;
        first_argument(wrapper.scope, &wrapper.ty, &["Option", "Result"]).map(|it| wrapper.with(it))
    }

    fn call(&self, call: &syn::ExprCall) -> Option<Written> {
        let Expr::Path(syn::ExprPath {
            qself: None, path, ..
        }) = &*call.func
        else {
            return None;
        };
        let (owner, name) = (syntax::parent(path), &path.segments.last()?.ident);
        if owner.segments.is_empty() && self.bindings.has(&name.to_string()) {
            return None;
        }
        if let Some(def) = self.scope.trusted(&path.into(), Namespace::Values).def()
            && def.data().kind == DefKind::Function
        {
            return result(def);
        }
        if owner.segments.is_empty() || syntax::is_capitalised(&name.to_string()) {
            return self.constructed(path);
        }
        if name == "new" && is_standard(self.scope, &owner, &["Box", "Rc", "Arc"]) {
            // Only the count of pointers is read of it.
            let inner = self.expr(call.args.first()?)?;
            let ty = &inner.ty;
            return Some(inner.with(&syn::parse2(quote!(::std::boxed::Box<#ty>)).ok()?));
        }
        self.written(owner)?.result_of(name)
    }
}
