//! Methods of slices and vectors that are simplest to define in Rust, in terms of the others.

use crate::lower::env::{Frame, Instance};
use crate::lower::memory::{Seq, Value};
use crate::lower::types::Shape;
use crate::lower::{Lowerer, Modelled};
use crate::names::ScopeId;
use quote::format_ident;
use std::iter::zip;
use std::rc::Rc;
use syn::{Block, parse_quote};

/// The body of a method whose receiver is `list`, and whose arguments are `a` and `b`.
fn definition(name: &str, args: &[Value]) -> Option<Block> {
    Some(match (name, args) {
        // It tests the elements that the standard library's does, in the same order.
        ("partition_point", [_]) => parse_quote!({
            let (mut base, mut size) = (0usize, list.len());
            while size > 1 {
                let half = size / 2;
                if a(&list[base + half]) {
                    base += half;
                }
                size -= half;
            }
            if size > 0 && a(&list[base]) {
                base + 1
            } else {
                base
            }
        }),
        ("retain", [_]) => parse_quote!({
            let mut kept = 0usize;
            for index in 0..list.len() {
                if a(&list[index]) {
                    list.swap(kept, index);
                    kept += 1;
                }
            }
            list.truncate(kept);
        }),
        ("copy_within", [_, _]) => parse_quote!({
            let source = list[a].to_vec();
            list[b..][..source.len()].copy_from_slice(&source);
        }),
        ("rotate_left", [_]) => parse_quote!({
            list[..a].reverse();
            list[a..].reverse();
            list.reverse();
        }),
        ("rotate_right", [_]) => parse_quote!({
            list.reverse();
            list[..a].reverse();
            list[a..].reverse();
        }),
        _ => return None,
    })
}

impl Lowerer {
    pub fn defined_in_rust(&mut self, seq: &Seq, name: &str, args: &[Value]) -> Modelled {
        let Some(body) = definition(name, args) else {
            return Ok(None);
        };
        // In a scope of its own, none of the user's traits can take its calls.
        let mut context = Instance::new(ScopeId::empty());
        context.callers.clone_from(&self.frame.context.callers);
        let mut frame = Frame::new(Rc::new(context));
        let list = Value::reference(name != "partition_point", Value::Seq(seq.clone()));
        for (name, value) in zip(["list", "a", "b"], [&list].into_iter().chain(args)) {
            frame.bind(&format_ident!("{name}"), value.clone());
        }
        self.in_frame(frame, |this| this.block(&body, &Shape::Unknown))
            .map(Some)
    }
}
