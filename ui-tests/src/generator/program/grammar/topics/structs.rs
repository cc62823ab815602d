//! Structs that hold text or maps, and structs whose fields are private to another module.

use super::Topic;

pub const TOPIC: Topic = Topic {
    // A `Sample` and a `vault::Account`.
    letters: &[('s', "sample", true), ('a', "account", true)],
    summaries: &[("sample", "#.score()"), ("account", "#.worth()")],
    helpers: &[
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { #1_of(Sample::new(\"own\", #3), #2, n).score().sin() }¶fn #1_of(mut #4: Sample, #5: &[f64], n: usize) -> Sample {«mut sample #4»«slice #5»«int n» $S #4 }«pure #1»"),
        (1, "fn #1(#2: &[f64], #3: f64, n: usize) -> f64 { let mut #4 = vault::Account::open(#3); #1_on(&mut #4, #2, n); #4.worth().sin() }¶fn #1_on(#5: &mut vault::Account, #6: &[f64], n: usize) {«mut account (*#5)»«slice #6»«int n» $S}«pure #1»"),
    ],
    statements: &[
        (2, "let mut #1 = Sample::new(if $b { \"heavy\" } else { \"light\" }, $e);«mut sample #1» $S"),
        (2, "let mut #1 = Sample { name: format!(\"s{}\", #I), weight: $e, ..Default::default() };«mut sample #1» $S"),
        (1, "let mut #1 = Labelled { label: \"first\", unit: String::from(\"m\"), value: $e }; if $b { #1.label = \"second\"; #1.unit.push('m'); } #1.value *= 0.1 * (#1.label.len() + #1.unit.len()) as f64;«mut real #1.value» "),
        (1, "«lifted»let mut #1: Vec<Sample> = [\"b\", \"heavy\", \"a\"].iter().zip(#A.iter()).map(|(#2, &#3)| Sample::new(#2, #3)).collect(); #1.sort_by(|#4, #5| #4.name.cmp(&#5.name)); for #6 in &mut #1 {«loop #6»«mut sample (*#6)» $S} let #7 = #1[$j].score();«real #7» "),
        (4, "let mut #1 = vault::Account::open($e);«mut account #1» $S"),
        (1, "let mut #1 = vec![vault::Account::default(); 3]; for #2 in 0..#A.len() {«repeat»«index #2 #A» #1[#2 % 3].pay($u); } let #3 = #1[$j].worth();«real #3» "),
        (4, "for (#1, #2) in &mut #s.parts {«loop #2»«hide #s»«mut real (*#2)» *#2 *= 0.2 * #1.len() as f64; $S} "),
        (3, "let mut #1 = Sample { weight: $e, ..#s.clone() };«mut sample #1» "),
        (3, "match #s.name.as_str() { \"heavy\" => { $S} _ => #s.weight *= $u } "),
        (4, "{«hide #a» let #1 = #a.rate_mut();«mut real (*#1)» *#1 = $u; $S} "),
        (4, "for &#1 in #a.history() {«loop #1»«hide #a»«real #1» $S} "),
        (2, "let mut #1 = #a.clone().settled();«mut account #1» "),
    ],
    simple_statements: &[
        (2, "#s.weight += $u; "),
        (3, "#s.note([\"p\", \"qq\", \"rrr\"][$j], «hide #s»$u); "),
        (1, "#s.name = \"heavy\".to_owned(); "),
        (1, "*#s.seen.entry(#I % 3).or_insert(0) += 1; "),
        (1, "#s.parts.remove(\"p\"); "),
        (4, "#a.pay(«hide #a»$u); "),
        (1, "#a.limit = $u; "),
        (1, "#a = vault::Account::open(#a.worth().sin()); "),
    ],
    expressions: &[
        (1, "Sample::new(\"heavy\", $e).score()"),
        (1, "vault::Account::open($e).settled().worth()"),
        (1, "vault::Rate::new($e).on($e)"),
        (4, "#s.parts.get(\"qq\").map_or($e, |#1| #1 * #s.weight)"),
        (4, "(#a.worth() * $u)"),
    ],
    leaves: &[(1, "#s.weight"), (1, "#s.score()"), (1, "#a.worth()"), (1, "#a.limit")],
    conditions: &[(1, "#s.name.starts_with('h')"), (1, "#s.parts.contains_key(\"p\")"), (1, "#a.history().is_empty()")],
    fixed_items: &[
        ("Labelled", "struct Labelled { label: &'static str, unit: String, value: f64 }"),
        ("Sample", "#[derive(Clone, Default)] struct Sample { name: String, weight: f64, parts: BTreeMap<String, f64>, seen: HashMap<usize, usize> }"),
        (
            "Sample",
            "impl Sample {
                fn new(name: &str, weight: f64) -> Self { Self { name: name.to_string(), weight, parts: BTreeMap::new(), seen: HashMap::new() } }
                fn note(&mut self, key: &str, t: f64) { let part = self.parts.entry(key.to_string()).or_insert(0.5); *part = 0.5 * *part + t; }
                fn score(&self) -> f64 {
                    let gain = if self.name == \"heavy\" { 0.9 } else { 0.4 };
                    gain * self.weight + self.parts.values().sum::<f64>() / (2 + self.seen.len()) as f64
                }
            }",
        ),
        (
            "vault::",
            "mod vault {
                #[derive(Clone, Copy, Default)] pub struct Rate(f64);
                impl Rate { pub fn new(t: f64) -> Self { Rate(t.tanh()) } pub fn on(self, t: f64) -> f64 { damped(self.0) * t } }
                fn damped(t: f64) -> f64 { 0.5 + 0.3 * t.sin() }
                #[derive(Clone, Default)] pub struct Account { balance: f64, rate: Rate, paid: Vec<f64>, pub limit: f64 }
                impl Account {
                    pub fn open(t: f64) -> Self { Account { balance: t, rate: Rate::new(t), paid: vec![], limit: 0.2 } }
                    pub fn pay(&mut self, t: f64) { self.balance = self.rate.on(self.balance) + t; if self.paid.len() < 4 { self.paid.push(t); } }
                    pub fn worth(&self) -> f64 { self.balance + self.limit * self.paid.iter().sum::<f64>() }
                    pub fn history(&self) -> &[f64] { &self.paid }
                    pub fn rate_mut(&mut self) -> &mut f64 { &mut self.rate.0 }
                    pub fn settled(self) -> Self { Self { balance: self.worth().sin(), paid: Vec::new(), ..self } }
                }
            }",
        ),
    ],
};
