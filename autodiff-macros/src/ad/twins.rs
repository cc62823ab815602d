//! Connects a call that goes through a twin to the derivatives on this side of it.

use super::activity::Activity;
use super::shadows::Shadows;
use crate::front::model::Mode;
use crate::ir::{
    Atom, Block, Builder, Foreign, Hole, Mem, Region, Role, Stmt, Symbols, Ty, replace_idents,
    statements, visit_mut,
};
use crate::syntax::local;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The runtime's link for one region.
pub struct Link {
    number: usize,
    ty: TokenStream,
}

fn link_name(number: usize) -> Ident {
    local(&format!("link{number}"))
}

/// A variable is spent on it, so that no other link has it.
fn fresh_number(symbols: &mut Symbols) -> usize {
    symbols.var(Ty::Bool);
    symbols.vars.len()
}

impl Link {
    /// Declares the link if the region has an active call.
    pub fn new(out: &mut Builder, region: &Region, activity: &Activity) -> Link {
        let (private, width) = (crate::syntax::runtime::private(), region.width);
        let kind = match region.mode {
            Mode::Forward => quote!(Tangents),
            Mode::Reverse => quote!(Adjoints),
        };
        let ty = quote!(#private::compiled::#kind<#width, #private::compiled::__Below>);
        let number = fresh_number(out.symbols);
        let first = statements(&region.body).find_map(|stmt| Call::of(stmt, activity));
        let link = Link { number, ty };
        (out.block).extend(first.map(|call| link.declaration(call.foreign)));
        link
    }

    /// Gives a link of its own to a block that sweeps its calls while earlier ones are still recorded.
    pub fn separate(&self, symbols: &mut Symbols, block: &mut Block) {
        let (number, mut first) = (fresh_number(symbols), None);
        let [old, new] = [self.number, number].map(link_name);
        visit_mut(block, &mut |stmt| {
            if let Stmt::Foreign(step) = stmt
                && let Role::Linked { link, .. } = &mut step.role
                && *link == self.number
            {
                *link = number;
                let renamed = |it: &Ident| (*it == old).then(|| quote!(#new));
                step.code = replace_idents(step.code.clone(), &renamed);
                first.get_or_insert_with(|| step.clone());
            }
        });
        let ty = self.ty.clone();
        block.splice(..0, first.map(|it| Link { number, ty }.declaration(&it)));
    }

    /// `model` is a call that uses it.
    fn declaration(&self, model: &Foreign) -> Stmt {
        let (name, ty) = (link_name(self.number), &self.ty);
        let role = Role::Linked {
            link: self.number,
            reads: 0,
            writes: 0,
        };
        like(
            model,
            quote!(let mut #name = <#ty>::default();),
            Vec::new(),
            role,
        )
    }
}

pub struct Call<'a> {
    foreign: &'a Foreign,
    /// The flat copy of each argument, its length, and whether it is active.
    inputs: Vec<(Mem, Atom, bool)>,
    output: Mem,
}

impl<'a> Call<'a> {
    /// The statement, if it is such a call and its outputs are active.
    pub fn of(stmt: &'a Stmt, activity: &Activity) -> Option<Call<'a>> {
        let Stmt::Foreign(foreign) = stmt else {
            return None;
        };
        let (inputs, output) = foreign.flat_buffers().filter(|it| activity.mem(it.1))?;
        let with_activity = |(mem, len)| (mem, len, activity.mem(mem));
        Some(Call {
            foreign,
            inputs: inputs.into_iter().map(with_activity).collect(),
            output,
        })
    }

    /// `reads` and `writes` are the buffers, in the order in which the runtime comes to them.
    fn step(
        &self,
        link: &Link,
        code: TokenStream,
        mut holes: Vec<Hole>,
        reads: &[Mem],
        writes: &[Mem],
    ) -> Stmt {
        holes.extend(reads.iter().map(|&it| Hole::whole(it, false)));
        holes.extend(writes.iter().map(|&it| Hole::whole(it, true)));
        let role = Role::Linked {
            link: link.number,
            reads: reads.len(),
            writes: writes.len(),
        };
        like(self.foreign, code, holes, role)
    }

    fn values(&self) -> impl Iterator<Item = Mem> {
        self.inputs.iter().map(|it| it.0)
    }

    pub fn forward(&self, link: &Link, shadows: &Shadows) -> Block {
        let (name, mut holes) = (link_name(link.number), self.foreign.holes.clone());
        let mut hole = |hole| {
            holes.push(hole);
            Hole::ident(holes.len() - 1)
        };
        let tangents = shadows.mems(self.output)[0];
        let (output, mut reads, mut code) =
            (hole(Hole::whole(tangents, true)), Vec::new(), quote!());
        for &(mem, len, is_active) in self.inputs.iter().rev() {
            code.extend(if is_active {
                let shadow = shadows.mems(mem)[0];
                reads.push(shadow);
                let (buffer, len) = (hole(Hole::whole(shadow, false)), hole(Hole::Value(len)));
                quote!(#name.expect(::core::option::Option::Some(&#buffer[..#len]));)
            } else {
                quote!(#name.expect(false.then(|| &#output[..]));)
            });
        }
        reads.extend(self.values());
        code.extend(self.foreign.linked(&link.ty, &quote!(#name)));
        code.extend(quote!(#name.write_tangents(&mut #output);));
        vec![self.step(link, code, holes, &reads, &[self.output, tangents])]
    }

    /// The forward sweep and the reverse one.
    ///
    /// The reverse one depends on the arguments too. An outer derivative sees that because the
    /// forward one counts as writing the seeds.
    pub fn reverse(&self, link: &Link, shadows: &Shadows) -> (Block, Stmt) {
        let (name, seeds) = (link_name(link.number), shadows.mems(self.output)[0]);
        let active = self.inputs.iter().map(|it| it.2);
        let call = self.foreign.linked(&link.ty, &quote!(#name));
        let mut holes = self.foreign.holes.clone();
        let last = Hole::ident(holes.len());
        holes.push(Hole::whole(seeds, true));
        let code = quote!(#name.begin(&[#(#active),*]); #call #name.end(&mut #last););
        let values = Vec::from_iter(self.values());
        let record = self.step(link, code, holes, &values, &[self.output, seeds]);

        let active = self.inputs.iter().filter(|it| it.2);
        let adjoints = active.map(|it| shadows.mems(it.0)[0]);
        let written = Vec::from_iter([seeds].into_iter().chain(adjoints));
        let (first, inputs) = (Hole::ident(1), (2..=written.len()).map(Hole::ident));
        let code = quote!(#name.pull_back(&mut #first[..], &mut [#(&mut #inputs[..]),*]););
        let pull_back = self.step(link, code, Vec::new(), &[seeds], &written);
        (vec![record], pull_back)
    }
}

/// The forward derivative of a step of a link, whose twins then run one level higher.
pub fn second_order(stmt: &Stmt, activity: &Activity, shadows: &Shadows) -> Option<Block> {
    let Stmt::Foreign(step) = stmt else {
        return None;
    };
    let (Role::Linked { link, .. }, (reads, writes)) = (step.role, step.flow(Mode::Forward)?)
    else {
        return None;
    };
    let (name, buffer, width) = (link_name(link), Hole::ident(0), shadows.width);
    // A third derivative cannot follow these, and is declined.
    let opaque = |code, holes| like(step, code, holes, Role::Opaque);
    let whole = |mem, written| vec![Hole::whole(shadows.mems(mem)[0], written)];
    let shadow = |mem, written| activity.mem(mem).then(|| whole(mem, written));
    let give = reads.into_iter().map(|mem| match shadow(mem, false) {
        Some(holes) => opaque(quote!(#name.outer.give(&#buffer[..]);), holes),
        None => opaque(quote!(#name.outer.give_nothing();), Vec::new()),
    });
    let take = writes.into_iter().map(|mem| match shadow(mem, true) {
        Some(holes) => opaque(quote!(#name.outer.take(&mut #buffer);), holes),
        None => opaque(quote!(#name.outer.take_nothing();), Vec::new()),
    });
    let raised = |ident: &Ident| (ident == "__Below").then(|| quote!(Along<#width>));
    let code = replace_idents(step.code.clone(), &raised);
    let raised = opaque(code, step.holes.clone());
    Some(give.chain([raised]).chain(take).collect())
}

fn like(model: &Foreign, code: TokenStream, holes: Vec<Hole>, role: Role) -> Stmt {
    let foreign = Foreign {
        code,
        holes,
        result: None,
        role,
        why: model.why.clone(),
    };
    Stmt::Foreign(foreign.into())
}
