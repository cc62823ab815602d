//! Finds where a float may come back from its own bits or text, or a cache be keyed by them.
//!
//! Neither carries a derivative, so the slope would be zero. Bits that only choose a branch, and
//! text that is only shown, do no harm. So each *source* is followed through the function's
//! variables, and *leaks* if it reaches a place where it could turn into a float.

use super::calls::{self, callees, macro_mentions, reaches};
use super::text;
use crate::builtins::Property;
use crate::front::model::types;
use crate::names::{self, DefId, ScopeId};
use crate::syntax::{WordSet, is_unique_borrow, word_set};
use crate::{builtins, syntax};
use quote::ToTokens;
use std::collections::{BTreeSet, HashMap, HashSet};
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprLit, Lit, Pat, Stmt};

#[derive(Clone, Default)]
pub struct Leaks {
    /// The text of each expression whose result leaks, and which must therefore see no active number.
    sources: HashSet<String>,
    /// Whether text may come back by another route, which only a run can tell.
    pub tracks_text: bool,
}

impl Leaks {
    pub fn of(scope: ScopeId, statements: &[Stmt]) -> Leaks {
        let may_leak = |word: &str| Form::Text.comes_back_by(word) || Form::Text.comes_from(word);
        let mentioned = syntax::words(quote::quote!(#(#statements)*));
        let has_bits = mentioned.iter().any(|it| Form::Bits.comes_from(it))
            || BITS.words().any(names::source_mentions);
        let mut flow = Flow::new(scope, has_bits);
        if flow.has_bits || mentioned.iter().any(|it| may_leak(it)) {
            // Each round carries a source one assignment further back in a loop.
            let mut known = None;
            while known.replace(flow.known()) != Some(flow.known()) {
                flow.statements(statements);
            }
        }
        Leaks {
            sources: flow.leaks,
            tracks_text: text::writes_and_parses(scope, statements),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub fn contains(&self, source: &impl ToTokens) -> bool {
        !self.is_empty() && self.sources.contains(&source.to_token_stream().to_string())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Bits,
    Text,
}

static BITS: WordSet = WordSet::new("integer_decode to_be_bytes to_bits to_le_bytes to_ne_bytes");

static RESTORERS: WordSet =
    WordSet::new("from_bits from_le_bytes from_be_bytes from_ne_bytes transmute hash");

impl Form {
    const ALL: [Form; 2] = [Form::Bits, Form::Text];

    fn comes_from(self, word: &str) -> bool {
        match self {
            Form::Bits => BITS.contains(word),
            Form::Text => text::writes(word),
        }
    }

    fn comes_back_by(self, word: &str) -> bool {
        let restores = match self {
            Form::Bits => RESTORERS.contains(word),
            Form::Text => text::parses(word),
        };
        restores || matches!(word, "entry" | "contains_key" | "insert")
    }

    /// Whether the function's result, or what it writes to an argument, may be this form of a float.
    fn is_given_by(self, def: DefId) -> bool {
        def.remembered(|def| Form::ALL.map(|it| it.is_made_in(def)))[self as usize]
    }

    fn is_made_in(self, def: DefId) -> bool {
        let inert = word_set!("bool f32 f64 mut Ordering Option Vec");
        let may_hold_bits = |ty: &dyn ToTokens| syntax::mentions(ty, |it| !inert.contains(it));
        let may_hand_on = |calls::Code { signature, .. }: &calls::Code| {
            let params = signature.inputs.iter().map(types::of_param);
            let outputs = Vec::from_iter(params.filter(types::is_mutable_reference));
            let result = &signature.output;
            let mentions = |word: &str| syntax::mentions(result, |it| it == word);
            match self {
                Form::Text => mentions("String") && !mentions("Result"),
                Form::Bits => may_hold_bits(result) || outputs.iter().any(|it| may_hold_bits(it)),
            }
        };
        reaches(def, &may_hand_on, &|word| self.comes_from(word))
    }
}

/// A source that has reached some value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Trace {
    source: String,
    form: Form,
    /// Its place in the tuple that holds it, so that `(bits, index)` leaves the index alone.
    position: Option<usize>,
}

type Traces = BTreeSet<Trace>;

struct Flow {
    scope: ScopeId,
    /// Whether any code in reach takes the bits of a float.
    has_bits: bool,
    /// Whether an operator of the user's gives such bits.
    has_bit_operator: bool,
    variables: HashMap<String, Traces>,
    /// The variables that are assigned after their declaration.
    assigned: HashSet<String>,
    leaks: HashSet<String>,
}

impl Flow {
    fn new(scope: ScopeId, has_bits: bool) -> Flow {
        let operators = "add sub mul div rem bitand bitor bitxor neg not".split(' ');
        let mut operators = operators.flat_map(names::definitions_named);
        #[derive(Clone)]
        struct TakesBits(bool);
        let work_out = |it: DefId| {
            let body = calls::code(it).and_then(|it| it.body);
            TakesBits(syntax::mentions(body, |it| BITS.contains(it)) && Form::Bits.is_given_by(it))
        };
        let takes_bits = |it: DefId| it.remembered(work_out).0;
        Flow {
            scope,
            has_bits,
            has_bit_operator: has_bits && operators.any(takes_bits),
            variables: HashMap::new(),
            assigned: HashSet::new(),
            leaks: HashSet::new(),
        }
    }

    fn known(&self) -> usize {
        self.variables.values().map(Traces::len).sum::<usize>() + self.assigned.len()
    }

    fn leak(&mut self, traces: &Traces, applies: impl Fn(Form) -> bool) {
        let leaking = traces.iter().filter(|it| applies(it.form));
        self.leaks.extend(leaking.map(|it| it.source.clone()));
    }

    fn statements(&mut self, statements: &[Stmt]) -> Traces {
        let each = statements.iter().map(|statement| match statement {
            Stmt::Local(local) => {
                let value = local.init.as_ref().map(|it| self.expr(&it.expr));
                self.bind(&local.pat, &value.unwrap_or_default());
                Traces::new()
            }
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(call) => self.macro_call(&call.mac),
            Stmt::Item(_) => Traces::new(),
        });
        each.fold(Traces::new(), |_, last| last)
    }

    fn bind(&mut self, pattern: &Pat, value: &Traces) {
        match pattern {
            Pat::Ident(name) => self.bind_name(name.ident.to_string(), value),
            Pat::Tuple(tuple) => (tuple.elems.iter().enumerate())
                .for_each(|(at, it)| self.bind(it, &part(value, at))),
            Pat::Type(syn::PatType { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. }) => self.bind(pat, value),
            Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. }) => {
                elems.iter().for_each(|it| self.bind(it, value))
            }
            other => {
                for name in syntax::words(other.to_token_stream()) {
                    self.bind_name(name, value);
                }
            }
        }
    }

    fn bind_name(&mut self, name: String, value: &Traces) {
        let traces = self.variables.entry(name).or_default();
        traces.extend(value.iter().cloned());
    }

    /// What is stored outside the function's own variables can be read anywhere.
    fn store(&mut self, place: &Expr, value: &Traces) {
        let name = root(place);
        match self.variables.get_mut(&name) {
            Some(traces) => traces.extend(value.iter().cloned()),
            None => self.leak(value, |form| form == Form::Bits),
        }
        self.assigned.insert(name);
    }

    fn expr(&mut self, expr: &Expr) -> Traces {
        let mut traces = self.of_parts(expr);
        if self.has_bit_operator && matches!(expr, Expr::Binary(_) | Expr::Unary(_)) {
            traces.insert(trace(expr, Form::Bits));
        }
        traces
    }

    fn of_parts(&mut self, expr: &Expr) -> Traces {
        match expr {
            Expr::Path(path) => match self.variables.get(&syntax::text(path)) {
                Some(traces) => traces.clone(),
                None => self.sources(expr, &syntax::last_name(&path.path)),
            },
            Expr::Call(call) => self.call(expr, None, Vec::from_iter(&call.args)),
            Expr::MethodCall(it) => self.call(expr, Some(&it.receiver), Vec::from_iter(&it.args)),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assignment) => {
                let value = self.expr(&assignment.right);
                self.store(&assignment.left, &value);
                Traces::new()
            }
            Expr::Cast(cast) => {
                let value = self.expr(&cast.expr);
                let is_float = syntax::mentions(&cast.ty, builtins::is_float);
                self.leak(&value, |form| form == Form::Bits && is_float);
                value
            }
            Expr::Tuple(tuple) => {
                let mut all = Traces::new();
                for (at, element) in tuple.elems.iter().enumerate() {
                    let position = Some(at);
                    let traces = self.expr(element).into_iter();
                    all.extend(traces.map(|it| Trace { position, ..it }));
                }
                all
            }
            Expr::Field(it) => match &it.member {
                syn::Member::Unnamed(at) => part(&self.expr(&it.base), at.index as usize),
                _ => self.expr(&it.base),
            },
            Expr::Index(index) => {
                self.expr(&index.index);
                self.expr(&index.expr)
            }
            Expr::Let(test) => {
                let value = self.expr(&test.expr);
                self.bind(&test.pat, &value);
                Traces::new()
            }
            Expr::ForLoop(each) => {
                let items = self.expr(&each.expr);
                self.bind(&each.pat, &items);
                self.statements(&each.body.stmts)
            }
            Expr::Match(choice) => {
                let value = self.expr(&choice.expr);
                let arms = choice.arms.iter();
                arms.clone().for_each(|arm| self.bind(&arm.pat, &value));
                arms.flat_map(|arm| self.expr(&arm.body)).collect()
            }
            _ => {
                let mut parts = Parts(self, Traces::new());
                visit::visit_expr(&mut parts, expr);
                parts.1
            }
        }
    }

    /// The trace of `expr` itself, if what it names takes a float apart.
    fn sources(&self, expr: &Expr, name: &str) -> Traces {
        let called = || callees(self.scope, expr).into_iter();
        let is_given = |form: Form| called().any(|it| form.is_given_by(it));
        let is_possible = |it: &Form| self.has_bits || *it == Form::Text;
        let forms = Form::ALL.into_iter().filter(is_possible);
        let made = forms.filter(|it| it.comes_from(name) || is_given(*it));
        made.map(|form| trace(expr, form)).collect()
    }

    fn call(&mut self, expr: &Expr, receiver: Option<&Expr>, arguments: Vec<&Expr>) -> Traces {
        let name = match expr {
            Expr::MethodCall(call) => call.method.to_string(),
            Expr::Call(call) => {
                let mut words = syntax::words(call.func.to_token_stream());
                words.retain(|it| !builtins::is_float(it));
                words.pop().unwrap_or_default()
            }
            _ => String::new(),
        };
        let own = receiver.map(|it| self.expr(it)).unwrap_or_default();
        // A variable that is called may be a closure which takes floats apart.
        let closure = self.variables.get(&name).filter(|_| receiver.is_none());
        let mut given = closure.cloned().unwrap_or_default();
        for argument in &arguments {
            match argument {
                Expr::Closure(closure) => closure.inputs.iter().for_each(|it| self.bind(it, &own)),
                Expr::Path(function) => self.leak(&own, |form| {
                    form.comes_back_by(&syntax::last_name(&function.path))
                }),
                _ => {}
            }
            given.extend(self.expr(argument));
        }
        let all = &own | &given;
        if !all.is_empty() {
            let known = callees(self.scope, expr);
            let is_lookup = Property::LooksUp.holds_for(&name);
            let is_unseen = known.is_empty()
                && receiver.is_none()
                && !syntax::is_capitalised(&name)
                && !word_set!("from new min max try_from").contains(&name);
            let has_key = is_lookup && (name != "insert" || arguments.len() == 2);
            if has_key && let Some(key) = arguments.first() {
                let key = self.expr(key);
                self.leak(&key, |_| true);
            }
            self.leak(&all, |form| {
                let restores = |it: &DefId| reaches(*it, &|_| true, &|it| form.comes_back_by(it));
                !is_lookup && form.comes_back_by(&name)
                    || form == Form::Bits && is_unseen
                    || known.iter().any(restores)
            });
        }
        if let Some(receiver) = receiver.filter(|_| Property::Stores.holds_for(&name)) {
            self.store(receiver, &given);
        }
        let made = self.sources(expr, &name);
        let only_decides = name.ends_with("_by_key")
            || name.ends_with("_by")
            || word_set!("filter find position take_while skip_while").contains(&name);
        let is_counted = name.ends_with("cmp")
            || name.ends_with("_zeros")
            || name.starts_with("is_")
            || word_set!("any all count_ones len").contains(&name);
        let result = match only_decides {
            _ if is_counted => Traces::new(),
            true => own,
            false => all,
        };
        // The callee may leave what it is given, or what it makes, in anything that it can change.
        let changed = arguments.into_iter().filter(|it| is_unique_borrow(it));
        let mut left = &given | &made;
        left.retain(|it| it.form == Form::Bits && !only_decides && !is_counted);
        for place in changed.chain(receiver.filter(|_| !Form::Bits.comes_from(&name))) {
            if let Some(traces) = self.variables.get_mut(&root(place)) {
                traces.extend(left.iter().cloned());
            }
        }
        &result | &made
    }

    fn macro_call(&mut self, call: &syn::Macro) -> Traces {
        let (name, scope) = (syntax::last_name(&call.path), self.scope);
        let arguments = calls::arguments(call);
        let mut result: Traces = arguments.iter().flat_map(|it| self.expr(it)).collect();
        for form in Form::ALL {
            let is_source = |word: &str| form.comes_from(word);
            if is_source(&name) || macro_mentions(scope, call, &is_source) {
                result.insert(trace(call, form));
            }
        }
        self.leak(&result, |form| {
            macro_mentions(scope, call, &|word| form.comes_back_by(word))
        });
        if let Some(buffer) = arguments.first().filter(|_| name.starts_with("write")) {
            self.store(buffer, &result);
        }
        result
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Traces {
        let (left, right) = (self.expr(&binary.left), self.expr(&binary.right));
        let is_remembered = |side: &Expr, traces: &Traces| {
            !traces.is_empty() && syntax::mentions(side, |it| self.assigned.contains(it))
        };
        let is_mask = |side: &Expr| integer(side).is_some_and(|it| it.trailing_zeros() >= 16);
        let is_cache = !left.is_empty() && is_remembered(&binary.right, &right)
            || !right.is_empty() && is_remembered(&binary.left, &left);
        match binary.op.to_token_stream().to_string().as_str() {
            // A cache of one entry.
            "==" | "!=" if is_cache => self.leak(&(&left | &right), |form| form == Form::Bits),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {}
            // Without its low bits a float is a step function, such as its exponent, whose slope is zero.
            ">>" if integer(&binary.right).is_some_and(|it| it >= 16) => {}
            "&" if is_mask(&binary.left) || is_mask(&binary.right) => {}
            assignment if assignment.ends_with('=') => self.store(&binary.left, &right),
            _ => return &left | &right,
        }
        Traces::new()
    }
}

fn trace(source: &impl ToTokens, form: Form) -> Trace {
    Trace {
        source: syntax::text(source),
        form,
        position: None,
    }
}

/// The text of the variable, or other expression, that a place lies in.
fn root(place: &Expr) -> String {
    match place {
        Expr::Field(it) => root(&it.base),
        Expr::Index(it) => root(&it.expr),
        Expr::MethodCall(it) => root(&it.receiver),
        Expr::Paren(it) => root(&it.expr),
        Expr::Reference(it) => root(&it.expr),
        _ => place.to_token_stream().to_string(),
    }
}

/// The traces in one part of a tuple.
fn part(traces: &Traces, at: usize) -> Traces {
    let position = None;
    let is_there = |it: &&Trace| it.position.is_none_or(|it| it == at);
    let own = traces.iter().filter(is_there);
    own.cloned().map(|it| Trace { position, ..it }).collect()
}

fn integer(expr: &Expr) -> Option<u128> {
    match expr {
        Expr::Lit(ExprLit {
            lit: Lit::Int(it), ..
        }) => it.base10_parse().ok(),
        Expr::Paren(it) => integer(&it.expr),
        Expr::Binary(it) if matches!(it.op, BinOp::Shl(_)) => {
            integer(&it.left)?.checked_shl(integer(&it.right)?.try_into().ok()?)
        }
        _ => None,
    }
}

/// Gathers the traces of an expression's own parts.
struct Parts<'a>(&'a mut Flow, Traces);

impl Visit<'_> for Parts<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.1.extend(self.0.expr(expr));
    }

    fn visit_block(&mut self, block: &Block) {
        self.1.extend(self.0.statements(&block.stmts));
    }
}
