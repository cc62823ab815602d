//! What a place in a program may name, and what it may write to without upsetting the borrow checker.

/// The roles of numbers and of helpers, which a `move` closure leaves usable.
const COPIED: &[&str] = &[
    "real", "int", "small", "pair", "pure", "writer", "updater", "reader", "curve", "generic",
];

/// A name, with the role that a template gave it.
#[derive(Clone)]
pub struct Name {
    /// How to write it: `v3`, or `(*v3)` for a reference to a number.
    pub text: String,
    pub role: String,
    pub mutable: bool,
    /// For an index, the slice whose length it stays below.
    pub within: Option<String>,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub names: Vec<Name>,
    /// How many loops are around, which bounds the running time.
    pub loops: usize,
    /// How many templates are around, which bounds the size.
    pub depth: usize,
}

impl Scope {
    pub fn with_role(&self, role: &str, mutable: bool) -> Vec<&Name> {
        self.names
            .iter()
            .filter(|name| name.role == role && (name.mutable || !mutable))
            .collect()
    }

    /// Carries out a template's directive, whose words have had their names filled in. See `grammar`.
    pub fn apply(&mut self, words: &[String]) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            ["repeat"] => self.loops += 1,
            ["closure"] => {
                self.loops += 1;
                // Two closures of one chain could not both borrow an iterator or a counter.
                self.without(&["loop", "label", "return", "iterator", "counter"]);
                self.names.retain(|name| !name.role.starts_with("try_"));
            }
            ["moving"] => {
                self.names.retain(|name| COPIED.contains(&&*name.role));
                // What is reached through a reference or a field may be in something that is not `Copy`.
                self.names
                    .retain(|name| !name.text.contains(['*', '[', '.']));
            }
            ["lasting"] => self.names.retain(|name| !name.mutable),
            ["open" | "lifted" | "mixed" | "named"] => {}
            ["hide", text] => self.names.retain(|name| name.text != text),
            ["freeze", text] => self
                .names
                .iter_mut()
                .filter(|name| name.text == text)
                .for_each(|name| name.mutable = false),
            ["loop", text] => {
                self.loops += 1;
                self.names.retain(|name| name.role != "loop");
                self.add("loop", text, false, None);
            }
            ["index", text, slice] => self.add("int", text, false, Some(slice)),
            ["mut", role, text] => self.add(role, text, true, None),
            [role, text] => self.add(role, text, false, None),
            _ => panic!("the grammar has an unknown directive: {words:?}"),
        }
    }

    fn without(&mut self, roles: &[&str]) {
        self.names.retain(|name| !roles.contains(&&*name.role));
    }

    fn add(&mut self, role: &str, text: &str, mutable: bool, within: Option<&str>) {
        self.names.push(Name {
            text: text.into(),
            role: role.into(),
            mutable,
            within: within.map(String::from),
        });
    }
}
