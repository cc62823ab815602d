//! rayon's iterators. Each is a serial one in a wrapper, and the loop that runs it is marked as parallel.

use super::{Count, Iter, Node, Sieve};
use crate::builtins::rayon;
use crate::ir::{Atom, Hole, Op, Primitive, Role, Stmt, Threads, Ty, visit_mut};
use crate::lower::calls::{Arg, Call};
use crate::lower::memory::{Nature, Value};
use crate::lower::opaque::Code;
use crate::lower::types::{Kind, Shape, impls};
use crate::lower::{Failure, Lowered, Lowerer, Modelled, ONE, ensure, refuse, required};
use crate::syntax::{runtime, word_set};
use proc_macro2::Ident;
use quote::quote;

/// How many results a `fold` gives at most.
const PORTIONS: usize = 64;
const OUTSIDE: &str = "this parallel iterator is outside the numeric core";

impl Iter {
    fn parallel(self) -> Value {
        let count = self.count;
        Value::Iter(Node::Parallel(self).of(count))
    }

    /// The iterator without its wrapper.
    pub(super) fn serial(self) -> Iter {
        match &*self.node {
            Node::Parallel(inner) => inner.clone(),
            _ => self,
        }
    }

    /// The count of the link whose items have positions, if each leads to its own items of this one.
    fn base(&self) -> Option<Atom> {
        match (self.count, &*self.node) {
            (Count::Exactly(count), _) => Some(count),
            (_, Node::Map(inner, _) | Node::Cloned { inner, .. } | Node::Flatten(inner)) => {
                inner.base()
            }
            (_, Node::Sifted(inner, Sieve::Filter(_) | Sieve::Present)) => inner.base(),
            _ => None,
        }
    }

    /// The items that come from `len` of those positions.
    fn portion(&self, first: Atom, len: Atom) -> Iter {
        let of = |inner: &Iter| inner.portion(first, len);
        self.with_node(match (self.count, &*self.node) {
            (Count::Unknown, Node::Map(inner, f)) => Node::Map(of(inner), f.clone()),
            (Count::Unknown, &Node::Cloned { ref inner, is_copy }) => Node::Cloned {
                inner: of(inner),
                is_copy,
            },
            (_, Node::Flatten(inner)) => Node::Flatten(of(inner)),
            (_, Node::Sifted(inner, Sieve::Filter(f))) => {
                Node::Sifted(of(inner), Sieve::Filter(f.clone()))
            }
            (_, Node::Sifted(inner, _)) => Node::Sifted(of(inner), Sieve::Present),
            _ => return Node::Portion(self.clone(), first).of(Count::Exactly(len)),
        })
    }
}

impl Lowerer {
    /// The serial method with the same items, if this one is rayon's and starts a loop.
    pub fn parallel_source<'a>(&self, name: &'a str) -> Option<&'a str> {
        let serial = rayon::source(name).filter(|_| rayon::ENABLED)?;
        (!impls::may_be_declared(name, self.home)).then_some(serial)
    }

    pub fn parallel_loop(&mut self, receiver: Value, serial: &str, call: Call) -> Lowered<Value> {
        let items = match self.peeled(receiver.clone()) {
            items @ Value::Iter(_) if serial == "into_iter" => items,
            _ if serial == "into_iter" => receiver,
            _ => self.method(receiver, serial, call)?,
        };
        self.iterator_over(items).map(Iter::parallel)
    }

    /// A foreign source of references. They are listed first, which gives them positions.
    pub fn listed_loop(&mut self, source: Value) -> Lowered<Value> {
        let (list, private) = (self.fresh_name("items"), runtime::private());
        let code = self.built(source, Role::Opaque)?;
        self.run(
            code.map(|it| quote!(let #list = #private::parallel::listed(#it);)),
            Role::Opaque,
        );
        let count = self.evaluate(Code::plain(quote!(#list.len())), Ty::USIZE);
        Ok(Node::Listed(list).of(Count::Exactly(count)).parallel())
    }

    pub(super) fn listed_item(&mut self, list: &Ident, index: Atom) -> Value {
        let (item, position) = (self.fresh_name("item"), Hole::ident(0));
        let tokens = quote!(let #item = ::core::clone::Clone::clone(&#list[#position]););
        let holes = vec![Hole::Value(index)];
        self.run(Code { tokens, holes }, Role::Plumbing);
        Value::Foreign(self.foreign_variable(&item, Nature::Temporary))
    }

    /// `rayon::join`.
    pub fn joined(&mut self, call: &Call) -> Lowered<Value> {
        let tasks = self.args(&call.args, &Shape::Unknown)?;
        let results = self.each(tasks.iter().enumerate(), |this, (at, task)| {
            this.apply(task, Vec::new(), call.hint.field(at))
        })?;
        self.symbols.serial_reasons.insert("it is a `join`");
        Ok(Value::tuple(results))
    }

    pub(super) fn parallel_method(&mut self, iter: &Iter, name: &str, call: &Call) -> Modelled {
        let adaptors =
            word_set!("cloned copied enumerate filter filter_map map rev skip step_by take");
        let adapted = match name {
            "len" => return self.iterator_method(iter, name, call),
            _ if adaptors.contains(name) => self.iterator_method(iter, name, call)?,
            "flat_map_iter" => self.iterator_method(iter, "flat_map", call)?,
            "flatten_iter" => self.iterator_method(iter, "flatten", call)?,
            "with_min_len" | "with_max_len" => {
                self.args(&call.args, &Shape::USIZE)?;
                Some(Value::Iter(iter.clone()))
            }
            "map_init" | "map_with" | "for_each_init" | "for_each_with" => {
                let f = self.with_scratch(name, call)?;
                let serial = if name.starts_with("map") {
                    "map"
                } else {
                    "for_each"
                };
                return self.parallel_method(iter, serial, &Call::of(vec![f], call.hint));
            }
            "zip" => Some(self.parallel_zip(iter, call)?),
            "flat_map" => {
                let f = self.args(&call.args, &Shape::Unknown)?;
                let lists =
                    Node::Map(iter.clone(), required(f.first(), OUTSIDE)?.clone()).of(iter.count);
                // A foreign one may be a parallel iterator and nothing else.
                let is_ours = &mut |_: &mut Self, item: Value| ensure(!item.is_foreign(), OUTSIDE);
                self.nested(|this| this.drive(&lists, is_ours))?;
                Some(Value::Iter(Node::Flatten(lists).of(Count::Unknown)))
            }
            _ => {
                let args = self.args(&call.args, &Shape::Unknown)?;
                return self.run_parallel(iter, name, &args, call);
            }
        };
        Ok(match adapted {
            Some(Value::Iter(adapted)) => Some(adapted.parallel()),
            _ => None,
        })
    }

    /// The closure of `map_init` or the like, as that of a `map`. rayon may start anew at any item.
    fn with_scratch(&mut self, name: &str, call: &Call) -> Lowered<Value> {
        let args = self.args(&call.args, &Shape::Unknown)?;
        let start = if name.ends_with("init") {
            "a()"
        } else {
            "a.clone()"
        };
        // A random number generator would give each item the same draws.
        let once = |this: &mut Self| this.in_rust(start, Value::unit(), &args, &Shape::Unknown);
        self.nested(|this| this.repeatably(once))?;
        let text = format!("move |item| {{ let mut scratch = {start}; b(&mut scratch, item) }}");
        self.in_rust(&text, Value::unit(), &args, &Shape::Unknown)
    }

    /// `par_extend`.
    pub fn extend_in_parallel(&mut self, list: Value, call: &Call) -> Lowered<Value> {
        let source = self.arg(required(call.args.first(), OUTSIDE)?, &Shape::Unknown)?;
        ensure(!self.peeled(source.clone()).is_foreign(), OUTSIDE)?;
        let items = self.iterator_over(source)?;
        let target = self.peeled(list.clone());
        let wanted = self.shape_of(&target);
        let more = self.run_parallel(&items, "collect", &[], &Call::of(Vec::new(), &wanted))?;
        self.method(
            list,
            "extend",
            Call::of(vec![required(more, OUTSIDE)?], call.hint),
        )
    }

    fn parallel_zip(&mut self, iter: &Iter, call: &Call) -> Lowered<Value> {
        let argument = required(call.args.first(), OUTSIDE)?;
        let mut other = self.arg(argument, &Shape::Unknown)?;
        if self.peeled(other.clone()).is_foreign() {
            let is_shared =
                matches!(argument, Arg::Expr(syn::Expr::Reference(it)) if it.mutability.is_none());
            ensure(is_shared, OUTSIDE)?;
            other = self.listed_loop(other)?;
        }
        self.zip(iter, &other).map(Value::Iter)
    }

    fn run_parallel(&mut self, iter: &Iter, name: &str, args: &[Value], call: &Call) -> Modelled {
        let wanted = (call.generics.first()).map_or(call.hint, |it| it.unless_unknown(call.hint));
        let is_number = matches!(wanted, Shape::Scalar(_) | Shape::Unknown | Shape::Discarded);
        let is_list = matches!(wanted, Shape::Seq(Kind::Vec, _));
        let serially =
            |this: &mut Self, iter: &Iter, name: &str| this.consume(iter, name, args, call);
        let folded = |this: &mut Self, iter: &Iter, start: &Value, f: &Value| {
            let hint = if name == "reduce" {
                call.hint
            } else {
                &Shape::Unknown
            };
            let start = match name {
                "fold_with" => this.cloned(start.clone())?,
                _ => this.apply(start, Vec::new(), hint)?,
            };
            this.consume(
                iter,
                "fold",
                &[start, f.clone()],
                &Call::of(Vec::new(), hint),
            )
        };
        match (name, args) {
            ("for_each" | "count", _) => self.marking(iter, |this| serially(this, iter, name)),
            ("sum", _) if is_number => self.marking(iter, |this| serially(this, iter, name)),
            ("collect", _) if is_list && iter.count != Count::Unknown => {
                self.marking(iter, |this| serially(this, iter, name))
            }
            ("fold" | "fold_with", [start, f]) => {
                let results = self.by_portions(iter, &|this, it| folded(this, it, start, f))?;
                // They are few, so the rest of the chain is not worth a thread.
                Ok(Some(
                    Node::Portion(results.clone(), Atom::usize(0))
                        .of(results.count)
                        .parallel(),
                ))
            }
            ("reduce", [start, f]) => {
                let results = self.by_portions(iter, &|this, it| folded(this, it, start, f))?;
                folded(self, &results, start, f)
            }
            ("collect_into_vec", [Value::Ref { to, .. }]) => {
                let wanted = self.shape_of(to);
                let list =
                    self.run_parallel(iter, "collect", &[], &Call::of(Vec::new(), &wanted))?;
                self.assign(to, required(list, OUTSIDE)?)?;
                Ok(Some(Value::unit()))
            }
            ("sum" | "product", _) if is_number || wanted.as_struct().is_some() => {
                let results = self.by_portions(iter, &|this, it| serially(this, it, name))?;
                serially(self, &results, name)
            }
            ("reduce_with" | "max" | "min" | "max_by" | "min_by", _) => {
                let name = name.trim_end_matches("_with");
                let results = self.by_portions(iter, &|this, it| serially(this, it, name))?;
                serially(self, &Node::Flatten(results).of(Count::Unknown), name)
            }
            _ => {
                let others = word_set!(
                    "all any collect max_by_key min_by_key partition product sum try_for_each unzip"
                );
                ensure(others.contains(name), OUTSIDE)?;
                let reason = "it searches, or gathers its items in something other than a `Vec` of known length or a number";
                self.symbols.serial_reasons.insert(reason);
                serially(self, iter, name)
            }
        }
    }

    /// Marks the loop that `lower` ends with. Only the outermost of a nest is divided.
    fn marking<T>(&mut self, iter: &Iter, lower: impl crate::lower::Lower<T>) -> Lowered<T> {
        let (mut block, value) = self.nested(lower)?;
        if iter.base().is_none() {
            self.symbols
                .serial_reasons
                .insert("its items have no positions");
        } else {
            mark_last_loop(&mut block);
        }
        self.block.append(&mut block);
        Ok(value)
    }

    /// The results of running `consume` on each of a few portions of the items, as rayon's `fold` does.
    fn by_portions(
        &mut self,
        iter: &Iter,
        consume: &dyn Fn(&mut Self, &Iter) -> Modelled,
    ) -> Lowered<Iter> {
        let listed = |this: &mut Self, count: Atom| {
            let (mut out, div_ceil) = (this.out(), Op::Method(Primitive::DIV_CEIL));
            let some = out.op(Op::Method(Primitive::MAX), &[count, ONE]);
            let size = out.op(div_ceil.clone(), &[some, Atom::usize(PORTIONS)]);
            let portions = out.op(div_ceil, &[some, size]);
            this.tabulate(Kind::Vec, portions, &Shape::Unknown, |this, portion| {
                let mut out = this.out();
                let first = out.mul(portion, size);
                let left = out.distance(first, count);
                let len = out.min(size, left);
                let result = required(consume(this, &iter.portion(first, len))?, OUTSIDE)?;
                ensure(this.shape_of(&result).is_owned(), OUTSIDE)?;
                Ok(result)
            })
        };
        let is_few = matches!(*iter.node, Node::Portion(..));
        let attempt = match iter.base().filter(|_| !is_few) {
            Some(count) => self.marking(iter, |this| listed(this, count)),
            None => refuse(OUTSIDE),
        };
        match attempt {
            Err(Failure::Outside(_)) => {
                let reason = "its partial results cannot be kept in a list";
                self.symbols
                    .serial_reasons
                    .extend((!is_few).then_some(reason));
                let only = required(consume(self, iter)?, OUTSIDE)?;
                Ok(Node::Only(only).of(Count::Exactly(ONE)))
            }
            list => self.iterator_over(list?),
        }
    }
}

fn mark_last_loop(block: &mut [Stmt]) {
    match block
        .iter_mut()
        .rfind(|it| matches!(it, Stmt::For(_) | Stmt::Scope(..)))
    {
        Some(Stmt::Scope(_, inner)) => mark_last_loop(inner),
        Some(Stmt::For(it)) => {
            visit_mut(&mut it.body, &mut |stmt| {
                if let Stmt::For(inner) = stmt {
                    inner.threads = Threads::One;
                }
            });
            it.threads = Threads::Many;
        }
        _ => {}
    }
}
