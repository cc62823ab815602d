//! Fills the holes of templates, at random.

use super::grammar::{self, Choices, Letter, Topic};
use super::scope::Scope;
use super::tree::{Kind, Node, Part};
use super::{Random, Reach};
use std::collections::BTreeMap;

/// Below this many templates only leaves are chosen.
const DEEPEST: usize = 5;
const MOST_LOOPS: usize = 3;
const MOST_TOPICS: usize = 3;
/// The percentage of holes that are offered to a program's topics first.
const TOPICAL: usize = 50;
/// How many of their templates are tried there. Many need a name that is not in scope.
const ATTEMPTS: usize = 8;

/// The common templates for a hole, and where a topic keeps its own.
type Table = (Choices, fn(&Topic) -> Choices);

const STATEMENTS: Table = (grammar::STATEMENTS, |it| it.statements);
const SIMPLE_STATEMENTS: Table = (grammar::SIMPLE_STATEMENTS, |it| it.simple_statements);
const EXPRESSIONS: Table = (grammar::EXPRESSIONS, |it| it.expressions);
const LEAVES: Table = (grammar::LEAVES, |it| it.leaves);
const CONDITIONS: Table = (grammar::CONDITIONS, |it| it.conditions);
const HELPERS: Table = (grammar::HELPERS, |it| it.helpers);

fn only(common: Choices) -> Table {
    (common, |_| &[])
}

/// Some helpers, then `f`.
pub fn functions(mut random: Random, reach: Reach, has_modules: bool) -> Node {
    let count = match reach {
        Reach::Closed => 0,
        Reach::Open => random.below(MOST_TOPICS + 1),
    };
    let topics = (0..count).map(|_| &grammar::TOPICS[random.below(grammar::TOPICS.len())]);
    let topics = topics.collect();
    let mut expander = Expander {
        random,
        reach,
        has_modules,
        topics,
        names: 0,
        fuel: 0,
        forbidden: Vec::new(),
    };
    let (mut scope, mut functions) = (Scope::default(), Vec::new());
    for _ in 0..expander.random.below(4) {
        (scope.loops, scope.depth, expander.fuel) = (MOST_LOOPS - 1, 1, 12);
        expander.restrict(false);
        functions.push(expander.choose_widely(Kind::Item, HELPERS, &mut scope));
    }
    (scope.loops, scope.depth, expander.fuel) = (0, 0, 20 + expander.random.below(60));
    expander.restrict(true);
    functions.push(expander.choose(Kind::Fixed, grammar::ENTRY, &mut scope));
    Node::new(Kind::Fixed, functions.into_iter().map(Part::Child))
}

struct Expander {
    random: Random,
    reach: Reach,
    has_modules: bool,
    topics: Vec<&'static Topic>,
    /// How many names have been made.
    names: usize,
    /// How many more templates the function may use before it settles for leaves.
    fuel: usize,
    /// The directives whose templates the function may not use.
    forbidden: Vec<&'static str>,
}

/// What each `#` of one template stands for.
type Bindings = BTreeMap<char, String>;

impl Expander {
    fn restrict(&mut self, is_entry: bool) {
        self.forbidden = Vec::from_iter((!self.has_modules).then_some("«named»"));
        for &(directive, of_entries, of_helpers) in grammar::RESTRICTIONS {
            let percent = if is_entry { of_entries } else { of_helpers };
            if self.reach == Reach::Closed || !self.random.chance(percent) {
                self.forbidden.push(directive);
            }
        }
    }

    /// Expands one of the templates that fit here. Its outermost directives stay in force in `scope`.
    fn choose(&mut self, kind: Kind, choices: Choices, scope: &mut Scope) -> Node {
        loop {
            if let Some(node) = self.attempt(kind, choices, &[], scope) {
                return node;
            }
        }
    }

    /// Expands a template from one of the program's topics, or else from the common table.
    fn choose_widely(&mut self, kind: Kind, (common, of_topic): Table, scope: &mut Scope) -> Node {
        if !self.topics.is_empty() && self.random.chance(TOPICAL) {
            for _ in 0..ATTEMPTS {
                let topic = self.topics[self.random.below(self.topics.len())];
                if let Some(node) = self.attempt(kind, of_topic(topic), topic.letters, scope) {
                    return node;
                }
            }
        }
        self.choose(kind, common, scope)
    }

    /// Draws one template, and expands it if it fits here.
    fn attempt(
        &mut self,
        kind: Kind,
        choices: Choices,
        letters: &[Letter],
        scope: &mut Scope,
    ) -> Option<Node> {
        if choices.is_empty() {
            return None;
        }
        let template = self.random.weighted(choices);
        let repeats = ["«repeat", "«closure", "«loop"]
            .iter()
            .any(|directive| template.contains(directive));
        let is_forbidden = self
            .forbidden
            .iter()
            .any(|directive| template.contains(directive));
        if is_forbidden || repeats && scope.loops >= MOST_LOOPS {
            return None;
        }
        let bindings = self.bind(template, letters, scope)?;
        Some(self.expand(kind, template, &bindings, scope))
    }

    /// Finds the names that a template asks for, if the scope has them.
    fn bind(&mut self, template: &str, letters: &[Letter], scope: &Scope) -> Option<Bindings> {
        let mut bindings = Bindings::new();
        let named = template.split(['#', '@', '~']).skip(1);
        let named = Vec::from_iter(named.filter_map(|rest| rest.chars().next()));
        let wanted = |letter: char| named.contains(&letter);
        let mut letters = [grammar::LETTERS, letters].concat();
        letters.retain(|&(letter, ..)| wanted(letter));
        letters.sort_by_key(|&(.., mutable)| !mutable);
        let mut borrowed: Vec<String> = Vec::new();
        for (letter, role, mutable) in letters {
            let mut names = scope.with_role(role, mutable);
            names.retain(|name| !borrowed.contains(&name.text));
            // Leaning to recent names makes long chains of dependence.
            let recent = names.len().saturating_sub(if self.random.chance(50) {
                2
            } else {
                usize::MAX
            });
            let text = self.random.pick(&names[recent..])?.text.clone();
            borrowed.extend(mutable.then(|| text.clone()));
            bindings.insert(letter, text);
        }
        for digit in ('1'..='9').filter(|&digit| wanted(digit)) {
            self.names += 1;
            bindings.insert(digit, format!("v{}", self.names));
        }
        Some(bindings)
    }

    fn expand(
        &mut self,
        kind: Kind,
        template: &str,
        bindings: &Bindings,
        outer: &mut Scope,
    ) -> Node {
        self.fuel = self.fuel.saturating_sub(1);
        let mut node = Node::new(kind, []);
        node.binds = bindings
            .range('1'..='9')
            .map(|(_, name)| name.clone())
            .collect();
        let (mut scope, mut around) = (outer.clone(), Vec::new());
        scope.depth += 1;
        let mut text = String::new();
        let mut chars = template.chars();
        while let Some(c) = chars.next() {
            match c {
                '#' if chars.as_str().starts_with('[') => text.push(c),
                '#' => text += &bindings[&chars.next().expect("a letter follows")],
                '@' => {
                    text +=
                        &self.element(&bindings[&chars.next().expect("a letter follows")], &scope)
                }
                '~' => {
                    text += &self.index(&bindings[&chars.next().expect("a letter follows")], &scope)
                }
                '$' => {
                    node.parts.push(Part::Text(std::mem::take(&mut text)));
                    node.parts
                        .extend(self.hole(chars.next().expect("a letter follows"), &mut scope));
                }
                '«' => {
                    let directive: String = chars.by_ref().take_while(|&c| c != '»').collect();
                    let filled = bindings.iter().fold(directive, |text, (key, name)| {
                        text.replace(&format!("#{key}"), name)
                    });
                    scope.apply(&filled.split(' ').map(String::from).collect::<Vec<_>>());
                }
                _ => {
                    match c {
                        '(' | '{' | '[' => around.push(scope.clone()),
                        ')' | '}' | ']' => scope = around.pop().expect("brackets are balanced"),
                        _ => {}
                    }
                    text.push(c);
                }
            }
        }
        node.parts.push(Part::Text(text));
        outer.names = scope.names;
        node
    }

    fn hole(&mut self, letter: char, scope: &mut Scope) -> Vec<Part> {
        let spent = self.fuel == 0 || scope.depth >= DEEPEST;
        let (kind, table) = match letter {
            'k' => {
                return vec![Part::Text(format!(
                    "{:?}",
                    (2 + self.random.below(12)) as f64 / 10.0
                ))];
            }
            'S' => {
                let count = if scope.depth <= 1 {
                    2 + self.random.below(5)
                } else {
                    1 + self.random.below(2)
                };
                return (0..count).flat_map(|_| self.hole('s', scope)).collect();
            }
            's' if spent || scope.depth + 1 >= DEEPEST => (Kind::Optional, SIMPLE_STATEMENTS),
            's' if self.random.chance(35) => (Kind::Optional, SIMPLE_STATEMENTS),
            's' => (Kind::Optional, STATEMENTS),
            'e' if spent || self.random.chance(30) => (Kind::Real, LEAVES),
            'e' => (Kind::Real, EXPRESSIONS),
            'u' => (Kind::Real, only(grammar::BOUNDED)),
            'b' => (Kind::Fixed, CONDITIONS),
            'j' => (Kind::Fixed, only(grammar::SMALL_INDICES)),
            'i' if !spent && self.random.chance(65) => (Kind::Iterator, only(grammar::ADAPTORS)),
            'i' | 'p' if !spent && self.random.chance(55) => {
                (Kind::Iterator, only(grammar::COUNTED_ADAPTORS))
            }
            'i' | 'p' => (Kind::Iterator, only(grammar::SOURCES)),
            'R' => return self.everything(scope),
            _ => panic!("the grammar has an unknown hole: ${letter}"),
        };
        let mut inner = scope.clone();
        let node = self.choose_widely(
            kind,
            table,
            if kind == Kind::Optional {
                scope
            } else {
                &mut inner
            },
        );
        vec![Part::Child(node)]
    }

    fn element(&mut self, slice: &str, scope: &Scope) -> String {
        format!("{slice}[{}]", self.index(slice, scope))
    }

    /// An index into `slice` that is in bounds.
    fn index(&mut self, slice: &str, scope: &Scope) -> String {
        let integers = scope.with_role("int", false);
        let own = integers
            .iter()
            .rfind(|name| name.within.as_deref() == Some(slice))
            .map(|name| &name.text);
        let small = scope
            .with_role("small", false)
            .last()
            .map(|name| &name.text);
        let any = &self
            .random
            .pick(&integers)
            .expect("`n` is always in scope")
            .text;
        match (self.random.below(10), own, small) {
            (0..6, Some(i), _) | (0..7, None, Some(i)) => i.clone(),
            (6, Some(i), _) => format!("{slice}.len() - 1 - {i}"),
            (0..4, ..) => self.random.below(3).to_string(),
            (4, ..) => format!("{slice}.len() - 1"),
            (offset, ..) => format!("({any} + {offset}) % {slice}.len()"),
        }
    }

    /// Terms that add the function's variables to its result, so that few statements are dead.
    fn everything(&mut self, scope: &Scope) -> Vec<Part> {
        let mut terms = Vec::new();
        for name in scope.names.iter().filter(|name| name.text.starts_with('v')) {
            let of_topics = self.topics.iter().flat_map(|topic| topic.summaries);
            let mut summaries = of_topics.chain(grammar::SUMMARIES);
            let term = match summaries.find(|(role, _)| *role == name.role) {
                Some((_, summary)) => summary.replace('#', &name.text),
                None if name.role == "slice" => self.element(&name.text, scope),
                None => continue,
            };
            if self.random.chance(85) {
                terms.push(Part::Child(Node::new(
                    Kind::Optional,
                    [Part::Text(format!(" + {term}"))],
                )));
            }
        }
        terms
    }
}
