//! Methods that are simplest to define in Rust, in terms of the others.

use crate::lower::env::{Frame, Instance, Jump};
use crate::lower::memory::{Seq, Value};
use crate::lower::types::{RecordKind, Shape};
use crate::lower::{Lowered, Lowerer, Modelled, refuse, required};
use crate::names::ScopeId;
use crate::syntax::lex;
use quote::format_ident;
use std::iter::zip;
use std::rc::Rc;

/// It tests the elements that the standard library's does, in the same order.
const SEARCH: &str = "
    let (mut base, mut size) = (0usize, this.len());
    while size > 1 {
        let half = size / 2;
        if !a(&this[base + half]).is_gt() { base += half; }
        size -= half;
    }
    if size == 0 { return Err(0usize); }
    let order = a(&this[base]);
    if order.is_eq() { Ok(base) } else { Err(base + usize::from(order.is_lt())) }";

const PARTITION: &str = "
    let (mut base, mut size) = (0usize, this.len());
    while size > 1 {
        let half = size / 2;
        if a(&this[base + half]) { base += half; }
        size -= half;
    }
    if size > 0 && a(&this[base]) { base + 1 } else { base }";

/// A stable merge sort of the positions, so that each element moves once and no comparison is taped.
const SORTED_POSITIONS: &str = "
    let len = this.len();
    let mut order: Vec<usize> = (0..len).collect();
    let mut merged: Vec<usize> = vec![0; len];
    let mut width = 1usize;
    while width < len {
        for start in (0..len).step_by(2 * width) {
            let (middle, end) = ((start + width).min(len), (start + 2 * width).min(len));
            let (mut left, mut right) = (start, middle);
            for at in start..end {
                let takes_right = right < end && (left >= middle || a(&this[order[right]], &this[order[left]]).is_lt());
                merged[at] = order[if takes_right { right } else { left }];
                right += usize::from(takes_right);
                left += usize::from(!takes_right);
            }
        }
        std::mem::swap(&mut order, &mut merged);
        width *= 2;
    }
    order";

/// The body of a method of slices or vectors.
fn of_lists(name: &str, arguments: usize) -> Option<&'static str> {
    Some(match (name, arguments) {
        ("partition_point", 1) => PARTITION,
        ("binary_search_by", 1) => SEARCH,
        ("binary_search", 1) => "this.binary_search_by(|x| x.cmp(a))",
        ("binary_search_by_key", 2) => "this.binary_search_by(|x| b(x).cmp(a))",
        ("contains", 1) => "this.iter().any(|x| x == a)",
        // They ask `<`, and not `cmp`.
        ("sort", 0) => "this.sort_by(|x, y| usize::from(!(x < y)).cmp(&1usize))",
        ("sort_by_key", 1) => "this.sort_by(|x, y| usize::from(!(a(x) < a(y))).cmp(&1usize))",
        ("retain", 1) => {
            "let mut kept = 0usize;
            for index in 0..this.len() {
                if a(&this[index]) { this.swap(kept, index); kept += 1; }
            }
            this.truncate(kept);"
        }
        ("dedup", 0) => "this.dedup_by(|x, y| *x == *y)",
        ("dedup_by", 1) => {
            "let mut kept = this.len().min(1);
            for index in 1..this.len() {
                let (front, back) = this.split_at_mut(index);
                if !a(&mut back[0], &mut front[kept - 1]) { this.swap(kept, index); kept += 1; }
            }
            this.truncate(kept);"
        }
        ("split_off", 1) => {
            "assert!(a <= this.len(), \"`split_off` is past the end\");
            let mut tail = Vec::new();
            while this.len() > a { tail.extend(this.pop()); }
            tail.reverse();
            tail"
        }
        ("drain", 1) => {
            "let (start, count) = (this.len() - this[b].len(), this[a].len());
            this[start..].rotate_left(count);
            let end = this.len() - count;
            this.split_off(end).into_iter()"
        }
        ("copy_within", 2) => {
            "let source = this[a].to_vec(); this[b..][..source.len()].copy_from_slice(&source);"
        }
        ("rotate_left", 1) => "this[..a].reverse(); this[a..].reverse(); this.reverse();",
        ("rotate_right", 1) => "this.reverse(); this[..a].reverse(); this[a..].reverse();",
        ("fill_with", 1) => "for x in this { *x = a(); }",
        ("resize_with", 2) => "this.truncate(a); while this.len() < a { this.push(b()); }",
        ("append", 1) => "this.extend(std::mem::take(a));",
        ("swap_with_slice", 1) => {
            "assert!(this.len() == a.len()); for (x, y) in this.iter_mut().zip(a) { std::mem::swap(x, y); }"
        }
        ("repeat", 1) => "(0..a).flat_map(|_| this.iter().copied()).collect::<Vec<_>>()",
        ("get_unchecked", 1) => "&this[a]",
        ("get_unchecked_mut", 1) => "&mut this[a]",
        ("split_at_unchecked", 1) => "this.split_at(a)",
        ("split_at_checked", 1) => "(a <= this.len()).then(|| this.split_at(a))",
        _ => return None,
    })
}

impl Lowerer {
    /// Lowers the statements, in which the receiver is `this` and the arguments are `a` and `b`.
    pub fn in_rust(
        &mut self,
        text: &str,
        this: Value,
        args: &[Value],
        hint: &Shape,
    ) -> Lowered<Value> {
        let body = lex(&format!("{{ {text} }}")).and_then(|it| syn::parse2(it).ok());
        let body = required(body, "a model does not parse")?;
        // In a scope of its own, none of the user's traits can take its calls.
        let mut context = Instance::new(ScopeId::empty());
        context.callers.clone_from(&self.frame.context.callers);
        context.is_snippet = true;
        let mut frame = Frame::new(Rc::new(context));
        for (name, value) in zip(["this", "a", "b"], [&this].into_iter().chain(args)) {
            frame.bind(&format_ident!("{name}"), value.clone());
        }
        self.in_frame(frame, |this| {
            this.with_target(Jump::Return, None, hint, |this, _| this.block(&body, hint))
        })
    }

    pub fn list_method_in_rust(
        &mut self,
        seq: &Seq,
        name: &str,
        args: &[Value],
        changes: bool,
    ) -> Modelled {
        let this = Value::reference(changes, Value::Seq(seq.clone()));
        match (name, args) {
            ("sort_by", [_]) => self.sort(seq, args).map(|()| Some(Value::unit())),
            // Equal numbers can change places unnoticed. The order of other equal elements is the standard library's secret.
            ("sort_unstable" | "sort_unstable_by", _) => {
                let is_plain = |compare: &Value| match compare {
                    Value::Closure(it) => {
                        crate::syntax::words(quote::ToTokens::to_token_stream(&it.syntax.body))
                            .iter()
                            .all(|word| {
                                crate::syntax::word_set!(
                                    "cmp partial_cmp total_cmp unwrap expect reverse"
                                )
                                .contains(word)
                                    || it
                                        .syntax
                                        .inputs
                                        .iter()
                                        .any(|param| crate::front::check::mentions(param, word))
                            })
                    }
                    Value::Path(it) => crate::syntax::last_name(&it.0.path) == "total_cmp",
                    _ => false,
                };
                if !matches!(self.layout_shape(&seq.element), Shape::Scalar(_))
                    || !args.iter().all(is_plain)
                {
                    return refuse(
                        "an unstable sort may order equal elements in any way; use `sort_by`",
                    );
                }
                self.list_method_in_rust(seq, &name.replace("_unstable", ""), args, true)
            }
            ("drain", [range @ Value::Record(it)]) if it.kind.is_range() => {
                let mut onward = it.clone();
                (onward.kind, onward.fields[1]) =
                    (RecordKind::Range { inclusive: false }, Value::unit());
                let ranges = [range.clone(), Value::Record(onward)];
                of_lists(name, 1)
                    .map(|text| self.in_rust(text, this, &ranges, &Shape::Unknown))
                    .transpose()
            }
            ("drain", _) => Ok(None),
            _ => of_lists(name, args.len())
                .map(|text| self.in_rust(text, this, args, &Shape::Unknown))
                .transpose(),
        }
    }

    fn sort(&mut self, seq: &Seq, compare: &[Value]) -> Lowered<()> {
        let list = Value::Seq(seq.clone()).shared();
        // The standard library compares other pairs.
        let order =
            self.repeatably(|this| this.in_rust(SORTED_POSITIONS, list, compare, &Shape::Unknown))?;
        let order = required(order.as_seq(), "a sequence was expected here")?;
        let (len, old) = (
            self.len(seq),
            self.copied(seq, crate::lower::types::Kind::Vec)?,
        );
        self.counted(len, |this, index| {
            let source = this.element(order, index).and_then(|it| this.scalar(it))?;
            let (home, value) = (this.element(seq, index)?, this.element(&old, source)?);
            this.assign(&home, value)
        })
    }
}
