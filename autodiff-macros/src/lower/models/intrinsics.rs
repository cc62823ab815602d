//! What a library's model needs of the engine: a few functions, and the library's macros.

use crate::ir::{Atom, Comparison, Decline, Foreign, Hole, Op, Role, Stmt, Ty};
use crate::lower::expr::string_literal;

use crate::lower::calls::{Arg, Call};
use crate::lower::memory::Value;
use crate::lower::opaque::Code;
use crate::lower::types::{Class, Shape};
use crate::lower::{Lowered, Lowerer, Modelled, refuse, required};
use crate::syntax::runtime;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::{Expr, Token, parse_quote};

impl Lowerer {
    pub fn intrinsic(&mut self, name: &str, call: &Call) -> Lowered<Value> {
        let args = self.args(&call.args, &Shape::Unknown)?;
        match (name, &args[..]) {
            ("graft", [value, smooth]) => {
                let (value, smooth) = (self.scalar(value.clone())?, self.scalar(smooth.clone())?);
                self.scalar_operation(Op::Graft, value, smooth)
                    .map(Value::Scalar)
            }
            ("derivative_order", []) => Ok(Value::Scalar(Atom::usize(self.calls.order()))),
            ("apex_at_zero", [square]) => {
                if self.calls.is_for_a_sparse_hessian() {
                    let holes = vec![Hole::Value(self.scalar(square.clone())?)];
                    let tokens = TokenStream::new();
                    self.run(Code { tokens, holes }, Role::Apex);
                }
                Ok(Value::unit())
            }
            ("no_derivative", [numbers, _]) => self.no_derivative(numbers, &call.args[1]),
            ("disjoint_mut", [data, rest @ ..]) => self.in_rust(
                "(0..a).map(move |n| &mut this[b(n)])",
                data.clone(),
                rest,
                &Shape::Unknown,
            ),
            ("disjoint_views", [data, rest @ ..]) => self.in_rust(
                "(0..a).map(move |n| b(this, n))",
                data.clone(),
                rest,
                &Shape::Unknown,
            ),
            ("as_key", [keys, key]) => self.as_key(keys.clone(), key.clone()),
            ("hash_key", [key]) => self.hash_key(key.clone()).map(Value::Scalar),
            ("compare_keys" | "same_key", [key, query]) if self.is_outside(key) => {
                let (private, function) = (runtime::private(), quote::format_ident!("{name}"));
                let [key, query] = [key, query].map(|it| self.built(it.clone(), Role::Opaque));
                let result = key?.join(
                    query?,
                    |key, query| quote!(#private::compiled::#function(#key, #query)),
                );
                match name {
                    "same_key" => Ok(Value::Scalar(self.evaluate(result, Ty::Bool))),
                    _ => {
                        let sign = Value::Scalar(self.evaluate(result, Ty::I32));
                        self.compared("cmp", sign, Value::Scalar(Atom::zero(Ty::I32)))
                    }
                }
            }
            ("same_key", [key, query]) => self.equal(key.clone(), query.clone()).map(Value::Scalar),
            ("compare_keys", [key, query]) => self.compared("cmp", key.clone(), query.clone()),
            _ => refuse("a model calls an intrinsic that there is not"),
        }
    }

    /// What a map is asked for, as one of its keys if those are ours. The first query may tell their type.
    fn as_key(&mut self, keys: Value, query: Value) -> Lowered<Value> {
        let keys = required(
            self.peeled(keys).as_seq().cloned(),
            "a sequence was expected here",
        )?;
        let (shape, target) = (self.layout_shape(&keys.element), self.peeled(query.clone()));
        if shape.is_unknown() {
            self.conform_layout(&keys.element, &self.stored_shape(&target))?;
        }
        match self.layout_shape(&keys.element) {
            Shape::Unknown => refuse("the type of this map's keys is not written near it"),
            shape if shape.foreign_type().is_some() => Ok(query),
            shape => self.conform(query, &shape.shared()),
        }
    }

    /// Any hash will do that equal keys share, so a key's own `Hash` is not called unless it is foreign.
    fn hash_key(&mut self, key: Value) -> Lowered<Atom> {
        let word = Ty::named("u64").unwrap_or(Ty::USIZE);
        let record = match self.peeled(key.clone()) {
            Value::Foreign(_) => {
                let (private, key) = (runtime::private(), self.built(key, Role::Opaque)?);
                return Ok(self.evaluate(
                    key.map(|it| quote!(#private::compiled::hash_key(#it))),
                    word,
                ));
            }
            Value::Record(it)
                if it
                    .kind
                    .nominal()
                    .is_none_or(|it| it.derives("PartialEq") && !it.is_recursive)
                    && !it.kind.is_indirect() =>
            {
                it
            }
            Value::Seq(_) => {
                let hash = self.out().cell("hash", Atom::zero(word));
                let parts = self.iterator_over(key)?;
                self.drive(&parts, &mut |this, part| {
                    let (before, own) = (this.out().get(hash), this.hash_key(part)?);
                    let after = this.mixed(before, own);
                    this.out().set(hash, after);
                    Ok(())
                })?;
                return Ok(self.out().get(hash));
            }
            number => {
                let number = self.scalar(number)?;
                let wide = self.out().typed(word, Op::Cast, &[number]);
                return Ok(self.mixed(Atom::zero(word), wide));
            }
        };
        (0..record.fields.len()).try_fold(Atom::zero(word), |hash, position| {
            let is_there = self.has_field(&record, position)?;
            let own = |this: &mut Self| {
                this.hash_key(record.fields[position].clone().shared())
                    .map(Value::Scalar)
            };
            let own = self.decided(is_there, &Shape::Scalar(word), own, |_| {
                Ok(Value::Scalar(Atom::zero(word)))
            })?;
            let own = self.scalar(own)?;
            // A variant that cannot occur here may occur in another key, where its fields give zero.
            let (is_zero, mixed) = (
                self.out().compare(Comparison::Eq, own, Atom::zero(word)),
                self.mixed(hash, own),
            );
            Ok(self.out().select(is_zero, hash, mixed))
        })
    }

    fn mixed(&mut self, hash: Atom, part: Atom) -> Atom {
        let (ty, mut out) = (self.symbols.ty(hash), self.out());
        let sum = out.add(hash, part);
        let product = out.mul(sum, Atom::Const(ty, 0x9E37_79B9_7F4A_7C15));
        let high = out.op(Op::Shr, &[product, Atom::Const(Ty::U32, 29)]);
        out.op(Op::Xor, &[product, high])
    }

    /// Panics here if one of the tuple's numbers is active.
    fn no_derivative(&mut self, numbers: &Value, message: &Arg) -> Lowered<Value> {
        let reason = match message {
            Arg::Expr(it) => string_literal(it),
            Arg::Value(_) => None,
        };
        let why = Decline::whole(&required(reason, "a model's refusal has no message")?);
        let (code, holes) = (
            TokenStream::new(),
            numbers.atoms().into_iter().map(Hole::Value).collect(),
        );
        self.push(Stmt::Foreign(
            Foreign {
                code,
                holes,
                result: None,
                role: Role::Refusal,
                why,
            }
            .into(),
        ));
        Ok(Value::unit())
    }

    /// `s![..]` and `array![..]` of ndarray, and `vector![..]` of nalgebra. `path` has its imports spelt out.
    pub fn library_macro(&mut self, path: &[String], call: &syn::Macro, hint: &Shape) -> Modelled {
        let (Some((library, _)), [krate, .., name]) = (
            path.first()
                .and_then(|it| crate::names::library_release(it)),
            path,
        ) else {
            return Ok(None);
        };
        let (krate, tokens) = (quote::format_ident!("{krate}"), &call.tokens);
        let is_nested = matches!(tokens.clone().into_iter().next(), Some(proc_macro2::TokenTree::Group(it)) if it.delimiter() == proc_macro2::Delimiter::Bracket);
        let expr: Expr = match (library, &**name) {
            ("ndarray", "s") if self.uses_models() => return self.cuts(&krate, call).map(Some),
            ("ndarray", "array") if is_nested => parse_quote!(::#krate::arr2(&[#tokens])),
            ("ndarray", "array") => parse_quote!(::#krate::arr1(&[#tokens])),
            ("nalgebra", "vector") => {
                match crate::syntax::listed_arguments(call).map(|it| it.len()) {
                    Some(len) => parse_quote!(::#krate::SVector::<_, #len>::from([#tokens])),
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        self.uses_models()
            .then(|| self.expr(&expr, hint))
            .transpose()
    }

    /// A tuple with an index, a range or a `Stepped` for each axis.
    fn cuts(&mut self, krate: &syn::Ident, call: &syn::Macro) -> Lowered<Value> {
        let parse_cut = |input: ParseStream| {
            let range: Expr = input.parse()?;
            let step = input
                .parse::<Option<Token![;]>>()?
                .map(|_| input.parse::<Expr>())
                .transpose()?;
            Ok((range, step))
        };
        let cuts =
            call.parse_body_with(|input: ParseStream| input.parse_terminated(parse_cut, Token![,]));
        let cuts = required(cuts.ok(), "this macro's arguments do not parse")?;
        let cuts = self.each(cuts, |this, (range, step)| {
            let range = this.operand(&range, &Shape::Unknown)?;
            this.as_signed(&range)?;
            let Some(step) = step else { return Ok(range) };
            let step = this.scalar_expr(&step, Ty::USIZE)?;
            if step.as_int().is_some_and(|it| it < 0) {
                return refuse("a negative step is outside the numeric core");
            }
            let call = Call::of(vec![range, Value::Scalar(step)], &Shape::Unknown);
            this.call_path(&parse_quote!(::#krate::Stepped), call)
        })?;
        Ok(Value::tuple(cuts))
    }

    /// An integer that nothing gives a type is an `i32`, and the model must know that now.
    fn as_signed(&mut self, cut: &Value) -> Lowered<()> {
        for atom in cut.atoms() {
            if matches!(self.ty(atom), Ty::Unknown(_))
                && self.types.class(self.ty(atom)) == Some(Class::Int)
                && atom.var().is_none()
            {
                self.unify(self.ty(atom), Ty::I32)?;
            }
        }
        Ok(())
    }
}
