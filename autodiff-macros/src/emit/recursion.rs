//! A recursion becomes a nested function. What it uses from outside travels in one struct.

use super::{Emitted, Emitter, local};
use crate::ir::{
    Atom, Call, Decline, Definitions, Effects, Expr, Label, Mem, Recursion, Role, Stmt, Ty, Var,
    decline, visit,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::BTreeSet;

pub struct Context {
    label: Label,
    vars: BTreeSet<Var>,
    mems: BTreeSet<Mem>,
}

impl Emitter<'_> {
    /// The variable, from wherever it is in the function being emitted.
    pub(super) fn captured(&self, var: Var) -> TokenStream {
        let (context, name) = (local("context"), self.var(var));
        match self.recursions.last() {
            Some(it) if it.vars.contains(&var) => quote!(#context.#name),
            _ => name.into_token_stream(),
        }
    }

    /// The memory as a place expression, if it comes from outside the function being emitted.
    pub(super) fn shared(&self, mem: Mem) -> Option<TokenStream> {
        let (context, name) = (local("context"), self.mem(mem));
        let is_shared = self.recursions.last()?.mems.contains(&mem);
        is_shared.then(|| quote!(#context.#name))
    }

    pub(super) fn recursion(&mut self, it: &Recursion) -> Emitted {
        let (outside, writes) = self.context(it)?;
        let (context, function, result) = (local("context"), local("recurse"), local("result"));
        let own = local("inner");
        // Cells and buffers are moved in and back out, which spares each access an indirection.
        let (mut fields, mut values, mut returns) = (Vec::new(), Vec::new(), Vec::new());
        for &var in &outside.vars {
            let (name, ty, value) = (self.var(var), self.type_of(var), self.captured(var));
            fields.push(quote!(#name: #ty));
            values.push(quote!(#name: #value));
        }
        for &mem in &outside.mems {
            let info = &self.symbols[mem];
            let (name, element, whole) = (self.mem(mem), self.ty(info.ty), self.whole(mem));
            let mutable = writes.contains(&mem).then(|| quote!(mut));
            let (ty, value) = match info.rank() {
                0 => (element, whole.clone()),
                _ if info.is_pooled() => (
                    self.pooled_type(mem),
                    quote!(::core::mem::take(&mut #whole)),
                ),
                _ => (
                    quote!(&'a #mutable [#element]),
                    quote!(&#mutable #whole[..]),
                ),
            };
            if info.is_pooled() || info.rank() == 0 && mutable.is_some() {
                returns.push(quote!(#whole = #own.#name;));
            }
            fields.push(quote!(#name: #ty));
            values.push(quote!(#name: #value));
        }
        let args = self.atoms(&it.call.args);
        self.recursions.push(outside);
        let body = self.block(&it.body);
        let returned = self.atoms(&it.returned);
        self.recursions.pop();

        let body = body?;
        let params = it.params.iter().map(|&var| {
            let (name, ty) = (self.var(var), self.type_of(var));
            quote!(#name: #ty)
        });
        let types = it.returned.iter().map(|&atom| self.type_of(atom));
        let results = it.call.results.iter().map(|&var| self.var(var));
        Ok(quote! {
            let (#(#results,)*) = {
                struct Context<'a> { #(#fields,)* lifetime: &'a () }
                fn #function(#context: &mut Context<'_>, #(#params),*) -> (#(#types,)*) {
                    #body
                    (#(#returned,)*)
                }
                let mut #own = Context { #(#values,)* lifetime: &() };
                let #result = #function(&mut #own, #(#args),*);
                #(#returns)*
                #result
            };
        })
    }

    pub(super) fn recur(&self, call: &Call) -> Emitted {
        if self.recursions.last().map(|it| it.label) != Some(call.label) {
            return decline("two recursive functions call each other");
        }
        let (context, function) = (local("context"), local("recurse"));
        let results = call.results.iter().map(|&var| self.var(var));
        let args = self.atoms(&call.args);
        Ok(quote!(let (#(#results,)*) = #function(#context, #(#args),*);))
    }

    /// What the recursion uses from outside, and which memories it changes.
    fn context(&self, it: &Recursion) -> Result<(Context, BTreeSet<Mem>), Decline> {
        let definitions = Definitions::of(self.symbols, &it.body);
        let effects = Effects::of(self.symbols, &it.body);
        let (mut vars, mut mems, mut plain) = (BTreeSet::new(), BTreeSet::new(), true);
        let mut note =
            |atom: &Atom| vars.extend(atom.var().filter(|_| !definitions.defines(*atom)));
        it.returned.iter().for_each(&mut note);
        visit(&it.body, &mut |stmt| {
            stmt.atoms(&mut note);
            stmt.places(|place| _ = mems.insert(place.mem));
            stmt.accesses(self.symbols, |mem, _| _ = mems.insert(mem));
            plain &= match stmt {
                Stmt::Foreign(foreign) => foreign.role == Role::Sink,
                _ => !matches!(stmt, Stmt::Let(_, Expr::Invariant(_))),
            };
        });
        vars.retain(|var| !it.params.contains(var));
        mems.retain(|&mem| self.symbols[mem].is_pooled() || !effects.declares.contains(&mem));
        let is_passable =
            |&mem: &Mem| !self.symbols[mem].is_nested() && self.symbols[mem].ty != Ty::Foreign;
        if !plain || !mems.iter().all(is_passable) {
            return decline("a recursive function uses nested data or unmarked code");
        }
        let label = it.call.label;
        let changed = effects.writes.into_iter().chain(effects.grows).collect();
        Ok((Context { label, vars, mems }, changed))
    }
}
