//! Whether a function is seen to have no side effect, so that nobody can notice a second run.
//!
//! Types are not inferred. Instead every type and function that the code can reach must be plain:
//! a value of any other type would have to come from somewhere.

use super::calls;
use super::plain_types::is_plain_standard;
use crate::front::model::{Item, types};
use crate::names::{self, DefId, DefKind, Macro, Namespace, Owner, ScopeId, Target};
use crate::{builtins, syntax};
use std::collections::HashSet;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Signature, Type};

/// `own` is the type of `Self`.
pub fn is_pure(scope: ScopeId, signature: &Signature, body: &Block, own: Option<&Type>) -> bool {
    let mut search = Search::new(scope);
    own.iter().for_each(|it| search.visit_type(it));
    search.function(signature, Some(body));
    !takes_code(signature) && search.finish()
}

/// The same for a closure, which must also leave what it captures where it is.
///
/// The types of captures are not written, so each must go straight to a parameter that says it.
pub fn closure_is_pure(scope: ScopeId, closure: &syn::ExprClosure) -> bool {
    let mut search = Search::new(scope);
    search.visit_expr_closure(closure);
    closure.capture.is_none() && search.finish()
}

/// Whether each function that this call may mean is pure, and only reads its arguments.
pub fn call_is_pure(scope: ScopeId, call: &Expr) -> bool {
    let callees = calls::callees(scope, call);
    // The receiver's type is not known, so no other type may have a method of this name.
    let is_certain = match call {
        Expr::MethodCall(it) => {
            let name = it.method.to_string();
            !builtins::may_be_of_standard_trait(&name)
                && !builtins::Property::Rare.holds_for(&name)
                && !builtins::Property::Stores.holds_for(&name)
                && !names::is_unseen_member(&name)
        }
        _ => true,
    };
    let only_reads = |def: &DefId| {
        let count = calls::code(*def).map(|it| it.signature.inputs.len());
        count.is_some_and(|count| (0..count).all(|position| only_reads(*def, position)))
    };
    let mut search = Search::new(scope);
    search.note_with_owners(&callees);
    is_certain && !callees.is_empty() && callees.iter().all(only_reads) && search.finish()
}

/// Whether the function takes this argument by `&` or as numbers, and has one body for all types.
fn only_reads(def: DefId, position: usize) -> bool {
    let Some(calls::Code { signature, .. }) = calls::code(def) else {
        return false;
    };
    let is_generic = match def.data().owner {
        Owner::Impl(block) => block.data().trait_.is_some(),
        Owner::Def(_) => true,
        Owner::Scope => false,
    };
    let is_named = |it: &str| !builtins::is_float(it) && !builtins::is_primitive(it);
    let only_reads = |ty| match types::reference(&ty) {
        Some(reference) => reference.mutability.is_none(),
        None => !syntax::mentions(&ty, is_named),
    };
    let ty = signature.inputs.get(position).map(types::of_param);
    !is_generic && !takes_code(&signature) && ty.is_some_and(only_reads)
}

/// Whether its caller supplies types or code, which may do anything.
fn takes_code(signature: &Signature) -> bool {
    signature.generics.type_params().next().is_some()
        || syntax::mentions(&signature.inputs, |it| ["impl", "dyn", "fn"].contains(&it))
}

struct Search {
    scope: ScopeId,
    /// The variables and generic parameters of the item that is being read.
    locals: HashSet<String>,
    found: Vec<DefId>,
    is_pure: bool,
    expansions: usize,
}

impl Search {
    fn new(scope: ScopeId) -> Search {
        Search {
            scope,
            locals: HashSet::new(),
            found: Vec::new(),
            is_pure: true,
            expansions: 0,
        }
    }

    fn finish(mut self) -> bool {
        let mut next = 0;
        while let Some(&def) = self.found.get(next).filter(|_| self.is_pure) {
            (self.scope, self.locals) = (def.data().scope, ["Self".to_owned()].into());
            self.is_pure = self.definition(def).is_some() && self.is_pure && def.data().is_reliable;
            next += 1;
        }
        self.is_pure
    }

    fn note(&mut self, defs: impl IntoIterator<Item = DefId>) {
        syntax::extend_with_new(&mut self.found, defs);
    }

    /// A receiver that comes from outside may be of a type that nothing else names.
    fn note_with_owners(&mut self, callees: &[DefId]) {
        self.note(callees.iter().copied());
        self.note(callees.iter().filter_map(|it| match it.data().owner {
            Owner::Impl(block) => block.subject_target()?.def(),
            _ => None,
        }));
    }

    fn definition(&mut self, def: DefId) -> Option<()> {
        let data = def.data();
        def.is_followed().then_some(())?;
        match (&data.item.item()?, &data.kind) {
            (Item::Impl(block), _) => self.visit_item_impl(&block.syntax),
            (Item::Trait(declared), _) => self.visit_item_trait(&declared.syntax),
            (Item::Other(other), DefKind::Function) => match &other.syntax {
                syn::Item::Impl(block) => self.visit_generics(&block.generics),
                syn::Item::Trait(declared) => self.visit_generics(&declared.generics),
                _ => {}
            },
            (Item::Other(other), _) => self.visit_item(&other.syntax),
            _ => {}
        }
        if data.kind == DefKind::Function {
            let code = calls::code(def)?;
            self.function(&code.signature, code.body.as_ref());
        } else if data.is_data() {
            self.note(called_unnamed(&data.name));
        }
        Some(())
    }

    fn function(&mut self, signature: &Signature, body: Option<&Block>) {
        self.is_pure &=
            signature.asyncness.is_none() && matches!(signature.safety, syn::Safety::Default);
        self.locals.extend(["self", "Self"].map(String::from));
        self.visit_signature(signature);
        body.iter().for_each(|it| self.visit_block(it));
    }

    fn path(&mut self, path: &syn::Path, namespace: Namespace) {
        let first = path.segments[0].ident.to_string();
        if self.locals.contains(&first) {
            return;
        }
        match self.scope.resolve(&path.into(), namespace).target {
            Target::Def(def) | Target::Variant(def, _) => self.note([def]),
            Target::Outside(full) if is_plain_standard(&full) => {}
            Target::Unknown if path.segments.len() > 1 => {
                self.path(&syntax::parent(path), Namespace::Types)
            }
            // A constant among generic arguments parses as a type.
            Target::Outside(_) if namespace == Namespace::Types => {
                self.path(path, Namespace::Values)
            }
            _ => self.is_pure = false,
        }
    }

    /// Whether the operand is a variable from outside the closure, which each of the callees only reads.
    fn is_lent_capture(&self, operand: &Expr, position: usize, callees: &[DefId]) -> bool {
        let variable = match operand {
            Expr::Reference(it) if it.mutability.is_none() => &*it.expr,
            other => other,
        };
        let is_capture = matches!(variable, Expr::Path(it) if it.path.get_ident().is_some_and(|name| {
            !self.locals.contains(&name.to_string()) && self.scope.value_at(name) == Target::Local
        }));
        is_capture && !callees.is_empty() && callees.iter().all(|it| only_reads(*it, position))
    }
}

/// Whether a trait of a crate that is not read may be in scope, whose methods may do anything.
fn sees_other_crates(scope: ScopeId) -> bool {
    let sight = scope.traits_in_sight();
    let globs = scope.lexical().into_iter().flat_map(ScopeId::glob_sources);
    let named = scope.imports().into_iter().map(|it| it.1.target);
    // A glob of our own module brings its imports too.
    let indirect = (sight
        .outside
        .into_iter()
        .chain(sight.outside_globs)
        .map(Target::Outside))
    .chain(sight.traits.into_iter().map(Target::Def));
    named
        .chain(globs)
        .chain(indirect)
        .any(|target| match target {
            Target::Def(def) | Target::Variant(def, _) => !def.is_followed(),
            Target::Module(module) => !module.krate().is_followed(),
            Target::Outside(path) => {
                !syntax::is_standard_crate(&path[0]) && path[0] != syntax::runtime::name()
            }
            Target::Local | Target::Unknown => true,
        })
}

/// The functions that run without being named where a type of this name is used: its operators, `deref`, `drop` and the like.
fn called_unnamed(name: &str) -> Vec<DefId> {
    let is_shown =
        |it: &names::Path| matches!(it.last(), "Debug" | "Display" | "Error" | "LowerExp");
    let is_standard = |it: Target| {
        it.is_bare() || matches!(it, Target::Outside(path) if names::is_generic_crate(&path[0]))
    };
    let mut blocks = names::impls();
    blocks.retain(|it| it.mentions(name) && it.trait_target().is_some_and(is_standard));
    blocks.retain(|it| !it.data().trait_.as_ref().is_some_and(is_shown));
    blocks.into_iter().flat_map(|it| it.functions()).collect()
}

fn first_expression(input: ParseStream) -> syn::Result<Expr> {
    let first = input.parse()?;
    input.parse::<proc_macro2::TokenStream>().map(|_rest| first)
}

impl Visit<'_> for Search {
    fn visit_expr(&mut self, expr: &Expr) {
        let callees = calls::callees(self.scope, expr);
        self.note(callees.iter().copied());
        let operands = match expr {
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                Vec::from_iter(&call.args)
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                self.is_pure &= (!callees.is_empty()
                    || builtins::method(&name).is_some()
                    || !sees_other_crates(self.scope))
                    && !names::is_unseen_member(&name);
                // A second run of a parallel sum may round differently.
                self.is_pure &= builtins::rayon::source(&name).is_none();
                let given = call.turbofish.iter().flat_map(|it| &it.args);
                given.for_each(|it| self.visit_generic_argument(it));
                syntax::operands(call)
            }
            Expr::Path(path) if path.qself.is_none() => {
                self.path(&path.path, Namespace::Values);
                return visit::visit_path(self, &path.path);
            }
            Expr::Unsafe(_) | Expr::Async(_) | Expr::RawAddr(_) | Expr::Verbatim(_) => {
                return self.is_pure = false;
            }
            _ => return visit::visit_expr(self, expr),
        };
        for (position, operand) in operands.into_iter().enumerate() {
            match self.is_lent_capture(operand, position, &callees) {
                true => self.note_with_owners(&callees),
                false => self.visit_expr(operand),
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.path(path, Namespace::Types);
        visit::visit_path(self, path);
    }

    fn visit_block(&mut self, block: &Block) {
        let outer = self.scope;
        self.scope = outer.with_items(&block.stmts);
        visit::visit_block(self, block);
        self.scope = outer;
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        match item.ident {
            Some(_) => self.scope = self.scope.with_macro(item),
            None => self.is_pure = false,
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        const MOST_EXPANSIONS: usize = 500;
        self.expansions += 1;
        match self.scope.find_macro(&(&call.path).into()) {
            Macro::BuiltIn if builtins::is_silent_macro(&syntax::last_name(&call.path)) => {
                let is_matches = call.path.is_ident("matches");
                let arguments = match is_matches {
                    true => Vec::from_iter(call.parse_body_with(first_expression).ok()),
                    false => calls::arguments(call),
                };
                let has_guard = is_matches && syntax::mentions(&call.tokens, |it| it == "if");
                self.is_pure &= (!arguments.is_empty() || call.tokens.is_empty()) && !has_guard;
                if !call.path.is_ident("cfg") {
                    arguments.iter().for_each(|it| self.visit_expr(it));
                }
            }
            Macro::Rules(def) if self.is_pure && self.expansions < MOST_EXPANSIONS => {
                let expansion = def.expansion(call, self.scope, self.expansions);
                match expansion.and_then(|it| Block::parse_within.parse2(it.tokens).ok()) {
                    Some(statements) => statements.iter().for_each(|it| self.visit_stmt(it)),
                    None => self.is_pure = false,
                }
            }
            _ => self.is_pure = false,
        }
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        // It may hide a function only further on, so that is read too.
        self.note(self.scope.value_at(&binding.ident).def());
        self.locals.insert(binding.ident.to_string());
        visit::visit_pat_ident(self, binding);
    }

    fn visit_generics(&mut self, generics: &syn::Generics) {
        let types = generics.type_params().map(|it| &it.ident);
        let names = types.chain(generics.const_params().map(|it| &it.ident));
        self.locals.extend(names.map(ToString::to_string));
        visit::visit_generics(self, generics);
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        self.is_pure &= item.mutability == syn::StaticMutability::None;
        visit::visit_item_static(self, item);
    }

    // Code behind a pointer or in a trait object may come from anywhere.
    fn visit_type(&mut self, ty: &Type) {
        self.is_pure &= !matches!(ty, Type::TraitObject(_) | Type::FnPtr(_) | Type::Ptr(_));
        visit::visit_type(self, ty);
    }

    fn visit_item_foreign_mod(&mut self, _: &syn::ItemForeignMod) {
        self.is_pure = false;
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
