//! The call of a rule, whose nodes and partials the runtime's `sparse/calls.rs` makes.

use super::streams::Streams;
use super::{Pass, Target, recorder};
use crate::ad::activity::Activity;
use crate::ir::{
    Atom, Builder, Comparison, Foreign, Hole, Mem, Node, Place, Role, Stmt, Storage, Ty, Var,
};
use crate::syntax::{local, runtime};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The variable in which both programs expect the runtime's `Calls`.
pub fn variable() -> Ident {
    local("__calls")
}

/// Whether it calls a rule whose outputs are active.
pub fn is_active(foreign: &Foreign, activity: &Activity) -> bool {
    (foreign.flat_buffers()).is_some_and(|(_, output)| activity.mem(output))
}

impl Pass<'_> {
    pub(super) fn rule(&mut self, out: &mut Builder, call: &Foreign) {
        let (mut inputs, output) = call.flat_buffers().expect("it calls a rule");
        let (private, calls, activity) = (runtime::private(), variable(), self.job.activity);
        let active = inputs.iter().map(|it| activity.mem(it.0));
        let link = quote!(*#calls.link(&[#(#active),*]));
        let code = call.linked(&quote!(#private::compiled::Noted), &link);
        out.push(plumbing(call, code, call.holes.clone(), None));

        inputs.retain(|it| activity.mem(it.0));
        (self.bearings.curved).extend(inputs.iter().map(|it| Node::Mem(it.0)));
        match self.target {
            Target::Graph(shadows) => {
                let nodes = |mem: Mem, is_written| Hole::whole(shadows.mems(mem)[0], is_written);
                let (mut holes, mut lists) = (vec![nodes(output, true)], Vec::new());
                for (mem, len) in inputs {
                    let [list, count] = [holes.len(), holes.len() + 1].map(Hole::ident);
                    lists.push(quote!(&#list[..#count]));
                    holes.extend([nodes(mem, false), Hole::Value(len)]);
                }
                let (recorder, outputs) = (recorder(), Hole::ident(0));
                let code = quote!(#calls.make_nodes(#recorder, &[#(#lists),*], &mut #outputs););
                out.push(plumbing(call, code, holes, None));
            }
            Target::Partials(streams) => write_partials(out, call, streams),
        }
    }
}

fn write_partials(out: &mut Builder, call: &Foreign, streams: &Streams) {
    let (calls, list) = (variable(), Hole::ident(0));
    let found = out.symbols.mem("found", Ty::F64, Storage::Buffer);
    let count = out.symbols.var(Ty::USIZE);
    out.push(Stmt::Declare(found));
    let code = quote!(#calls.list_partials(&mut #list));
    let holes = vec![Hole::whole(found, true)];
    out.push(plumbing(call, code, holes, Some(count)));

    streams.log(out, count.into());
    let has_failed = out.compare(Comparison::Eq, count.into(), Atom::usize(usize::MAX));
    streams.leave_to_a_recording(out, has_failed);
    let count = out.select(has_failed, Atom::usize(0), count.into());
    out.repeat(count, |out, index| {
        let partial = out.load(Place::at(found, index));
        streams.write_partials(out, &[partial]);
    });
}

fn plumbing(call: &Foreign, code: TokenStream, holes: Vec<Hole>, result: Option<Var>) -> Stmt {
    Stmt::Foreign(Box::new(Foreign {
        code,
        holes,
        result,
        role: Role::Plumbing,
        why: call.why.clone(),
    }))
}
