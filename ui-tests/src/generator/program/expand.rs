//! Fills the holes of templates, at random.

use super::grammar::{self, Choices};
use super::scope::Scope;
use super::tree::{Kind, Node, Part};
use super::{Random, Reach};
use std::collections::BTreeMap;

/// Below this many templates only leaves are chosen.
const DEEPEST: usize = 5;
const MOST_LOOPS: usize = 3;

/// Some helpers, then `f`.
pub fn functions(random: Random, reach: Reach, has_modules: bool) -> Node {
    let mut expander = Expander {
        random,
        reach,
        has_modules,
        names: 0,
        fuel: 0,
        forbidden: Vec::new(),
    };
    let (mut scope, mut functions) = (Scope::default(), Vec::new());
    for _ in 0..expander.random.below(4) {
        (scope.loops, scope.depth, expander.fuel) = (MOST_LOOPS - 1, 1, 12);
        expander.restrict(false);
        functions.push(expander.choose(Kind::Item, grammar::HELPERS, &mut scope));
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
            let template = self.random.weighted(choices);
            let repeats = ["«repeat", "«closure", "«loop"]
                .iter()
                .any(|directive| template.contains(directive));
            let is_forbidden = self
                .forbidden
                .iter()
                .any(|directive| template.contains(directive));
            if is_forbidden || repeats && scope.loops >= MOST_LOOPS {
                continue;
            }
            if let Some(bindings) = self.bind(template, scope) {
                return self.expand(kind, template, &bindings, scope);
            }
        }
    }

    /// Finds the names that a template asks for, if the scope has them.
    fn bind(&mut self, template: &str, scope: &Scope) -> Option<Bindings> {
        let mut bindings = Bindings::new();
        let named = template.split(['#', '@', '~']).skip(1);
        let named = Vec::from_iter(named.filter_map(|rest| rest.chars().next()));
        let wanted = |letter: char| named.contains(&letter);
        let mut borrowed: Vec<String> = Vec::new();
        for &(letter, role, mutable) in grammar::LETTERS
            .iter()
            .filter(|(letter, ..)| wanted(*letter))
        {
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
        let (kind, choices) = match letter {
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
            's' if spent || scope.depth + 1 >= DEEPEST => {
                (Kind::Optional, grammar::SIMPLE_STATEMENTS)
            }
            's' if self.random.chance(35) => (Kind::Optional, grammar::SIMPLE_STATEMENTS),
            's' => (Kind::Optional, grammar::STATEMENTS),
            'e' if spent || self.random.chance(30) => (Kind::Real, grammar::LEAVES),
            'e' => (Kind::Real, grammar::EXPRESSIONS),
            'u' => (Kind::Real, grammar::BOUNDED),
            'b' => (Kind::Fixed, grammar::CONDITIONS),
            'j' => (Kind::Fixed, grammar::SMALL_INDICES),
            'i' if !spent && self.random.chance(65) => (Kind::Iterator, grammar::ADAPTORS),
            'i' | 'p' if !spent && self.random.chance(55) => {
                (Kind::Iterator, grammar::COUNTED_ADAPTORS)
            }
            'i' | 'p' => (Kind::Iterator, grammar::SOURCES),
            'R' => return self.everything(scope),
            _ => panic!("the grammar has an unknown hole: ${letter}"),
        };
        let mut inner = scope.clone();
        let node = self.choose(
            kind,
            choices,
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
            let term = match &*name.role {
                "real" => name.text.clone(),
                "slice" => self.element(&name.text, scope),
                "shape" => format!("{}.size()", name.text),
                "counter" => format!("{}(0.5)", name.text),
                "iterator" => format!("{}.next().unwrap_or(0.5)", name.text),
                "pair" => format!("{0}.a * {0}.b", name.text),
                _ => continue,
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
