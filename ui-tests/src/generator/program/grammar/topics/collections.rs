//! `VecDeque`, `BTreeMap`, `BinaryHeap` and `Rc`.

use super::Topic;

pub const TOPIC: Topic = Topic {
    // A `VecDeque<f64>`, a `BTreeMap<usize, f64>`, a `BinaryHeap<Ranked>` and an `Rc<Pair>`.
    letters: &[('q', "queue", true), ('m', "map", true), ('h', "heap", true), ('r', "shared", true)],
    summaries: &[
        ("queue", "#.iter().fold(0.1, |m, t| 0.7 * m + t)"),
        ("map", "#.values().fold(0.1, |m, t| 0.7 * m + t)"),
        ("heap", "#.peek().map_or(0.5, |it| it.cost)"),
        ("shared", "#.norm()"),
    ],
    helpers: &[
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { let mut #4 = VecDeque::from([#3]); #1_on(&mut #4, #2, n) + #4.iter().sum::<f64>().sin() }¶fn #1_on(#5: &mut VecDeque<f64>, #6: &[f64], n: usize) -> f64 {«mut queue (*#5)»«slice #6»«int n»«return f» $S $u }«pure #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_at(#2, #3, n, &mut BTreeMap::new()) }¶fn #1_at(#4: &[f64], #5: f64, n: usize, #6: &mut BTreeMap<usize, f64>) -> f64 {«slice #4»«real #5»«int n» if let Some(&#7) = #6.get(&n) { return #7; } let #8 = if n < 2 { $u } else { #1_at(#4, #5, n - 1, #6) * #1_at(#4, #5, n - 2, #6).cos() }; #6.insert(n, #8); #8 }«pure #1»"),
    ],
    statements: &[
        (2, "let mut #1: VecDeque<f64> = #A.iter().take(n).copied().collect();«mut queue #1» $S"),
        (1, "let mut #1 = VecDeque::with_capacity(3); for #2 in 0..#A.len() {«repeat»«index #2 #A» #1.push_back($u); if #1.len() > 3 { #V += #1.pop_front().unwrap() * #1[1]; } }«mut queue #1» "),
        (2, "let mut #1: BTreeMap<usize, f64> = BTreeMap::new(); for #2 in 0..#A.len() {«repeat»«index #2 #A» let #3 = 0.3 * $u; *#1.entry(#2 * #2 % 5).or_default() += #3; }«mut map #1» $S"),
        (1, "let mut #1 = BTreeMap::from([(n, $e), (2, $e)]);«mut map #1» $S"),
        (2, "let mut #1 = BinaryHeap::new(); for #2 in 0..3 {«repeat»«int #2»«small #2» #1.push(Ranked { cost: $e, id: #2 }); }«mut heap #1» $S"),
        (1, "let mut #1: BinaryHeap<_> = (0..#A.len()).map(|#2| std::cmp::Reverse((#2 * 7 % 5, #2))).collect(); while let Some(std::cmp::Reverse((0..2, #3))) = #1.pop() {«loop #3»«index #3 #A» $S} "),
        (2, "let mut #1 = Rc::new(Pair { a: $e, b: $e });«mut shared #1» $S"),
        (1, "let #1: Rc<[f64]> = Rc::from(&#A[..]); let #2 = Rc::clone(&#1);«slice #1»«slice #2» "),
        (1, "let #1 = Rc::new(std::cell::RefCell::new($e)); let #2 = Rc::clone(&#1); for #3 in 0..n {«repeat»«int #3» let #4 = *#1.borrow() * $u; *#2.borrow_mut() += #4.sin(); } let #5 = *#1.borrow();«real #5» "),
        (4, "while let Some(#1) = #q.pop_front() {«loop #1»«hide #q»«real #1» $S if $b { break; } } "),
        (4, "for #1 in #q.iter_mut() {«loop #1»«hide #q»«mut real (*#1)» *#1 *= $u; $S} "),
        (4, "for (&#1, #2) in #m.iter_mut() {«loop #1»«hide #m»«int #1»«mut real (*#2)» *#2 = $u; $S} "),
        (3, "for (_, &#1) in #m.range(1..#I + 1) {«loop #1»«hide #m»«real #1» $S} "),
        (2, "«lifted»if let Some((#1, #2)) = #m.pop_first() {«int #1»«real #2» $S} "),
        (6, "while let Some(Ranked { cost: #1, id: #2 }) = #h.pop() {«loop #1»«hide #h»«real #1»«int #2» $S if $b { break; } } "),
        (2, "«lifted»let #1 = #h.clone().into_sorted_vec().iter().fold($k_f64, |#2, #3| 0.5 * #2 + #3.cost);«real #1» "),
        (5, "let mut #1 = Rc::clone(&#r);«mut shared #1» $S"),
    ],
    simple_statements: &[
        (2, "if #q.len() < 8 { #q.push_back($u); } "),
        (2, "if #q.len() < 8 { #q.push_front($u); } "),
        (1, "#q.truncate(2); "),
        (1, "let #1 = #q.pop_back().unwrap_or($k);«real #1» "),
        (1, "«lifted»if !#q.is_empty() { #q.rotate_left(1); #q[0] *= $u; } "),
        (2, "#m.insert(#I % 6, $u); "),
        (2, "let #1 = $u; #m.entry(#I % 6).and_modify(|#2| *#2 *= #1).or_insert(#1); "),
        (1, "let #1 = #m.remove(&#I).unwrap_or($k);«real #1» "),
        (1, "#m.retain(|_, #1| *#1 > -0.3); "),
        (3, "if #h.len() < 8 { #h.push(Ranked { cost: $u, id: #I }); } "),
        (1, "let #1 = #h.pop().map_or($k_f64, |#2| #2.cost);«real #1» "),
        (2, "#r = Rc::new(Pair { a: $u, b: #r.a }); "),
        (2, "«lifted»let #1 = $u; Rc::make_mut(&mut #r).turn(#1); "),
    ],
    expressions: &[
        (1, "(0.2 * #q.iter().rev().zip(#A.iter()).map(|(#1, #2)| #1 * #2).sum::<f64>())"),
        (1, "(0.2 * #m.iter().map(|(&#1, &#2)|«closure»«int #1»«real #2» #2 * $u).sum::<f64>())"),
        (1, "#m.range(..=#I).next_back().map_or($e, |(_, #1)| *#1)"),
        (1, "((*#r + Pair { a: $e, b: $k }).a)"),
    ],
    leaves: &[(1, "#q.front().copied().unwrap_or($k)"), (1, "#m.get(&#I).copied().unwrap_or($k)"), (1, "#h.peek().map_or($k_f64, |#1| #1.cost)"), (1, "#r.b")],
    conditions: &[(1, "(#q.len() > 2)"), (1, "#m.contains_key(&#I)"), (1, "#h.is_empty()")],
    fixed_items: &[
        ("Ranked", "#[derive(Clone, PartialEq)] struct Ranked { cost: f64, id: usize }"),
        ("Ranked", "impl Eq for Ranked {}"),
        ("Ranked", "impl Ord for Ranked { fn cmp(&self, other: &Self) -> std::cmp::Ordering { other.cost.total_cmp(&self.cost).then_with(|| self.id.cmp(&other.id)) } }"),
        ("Ranked", "impl PartialOrd for Ranked { fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> { Some(self.cmp(other)) } }"),
    ],
};
