//! A quick look over a file's tokens, for what can change the meaning of code in other files.
//!
//! It looks inside macros and function bodies too, and holds only text, so it can be kept.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::HashSet;

#[derive(Default)]
pub struct Survey {
    pub files: Vec<Declared>,
    pub impls: Vec<Impl>,
    /// Each trait, with the names of its members.
    pub traits: Vec<(String, HashSet<String>)>,
    /// The names that `type` and `use .. as` give.
    pub aliases: HashSet<String>,
    /// The names that stand before the `as` of a `use`.
    pub renamed: HashSet<String>,
    /// The fields and inherent members that are not `pub`.
    pub private: HashSet<String>,
    /// The names of its `macro_rules!`, once for each definition.
    pub macros: Vec<String>,
    /// The words that are handed to macros outside functions.
    pub given: HashSet<String>,
    /// The names of the items that stand inside macros.
    pub made: HashSet<String>,
}

/// A `mod name;` or an `include!`.
pub struct Declared {
    /// The inline modules around it, then its own name.
    pub path: Vec<String>,
    /// What `#[path]` or `include!` says.
    pub file: Option<String>,
    /// Whether the file is certainly that module, if it is compiled at all.
    pub is_plain: bool,
}

pub struct Impl {
    /// The last name of the trait's path. It is empty if that is a macro's variable.
    pub trait_: Option<String>,
    pub subject: Subject,
    pub members: HashSet<String>,
    /// Whether a macro may add members to it or name them.
    pub is_open: bool,
    /// The inline modules around it. Absent inside a function or a macro.
    pub modules: Option<Vec<String>>,
}

/// The type that an `impl` is for, without its references and arguments.
#[derive(PartialEq, Eq)]
pub enum Subject {
    Named(String),
    /// A slice, an array or a tuple.
    Compound,
    /// A macro's variable.
    Given,
    /// A generic parameter.
    Any,
}

#[derive(Clone, Default)]
struct Around {
    modules: Vec<String>,
    in_block: bool,
    in_macro: bool,
    /// The types that the blocks and macros around define, which no code outside them can name.
    local_types: Vec<String>,
}

/// A token as text, which is read without a call into the compiler.
#[derive(Clone)]
enum Token {
    Word(String),
    Punct(char),
    Literal(String),
    Group(Delimiter, Group),
}

use Token::{Literal, Punct, Word};

fn read(tokens: TokenStream) -> Vec<Token> {
    let one = |token| match token {
        TokenTree::Ident(it) => Word(it.to_string()),
        TokenTree::Punct(it) => Punct(it.as_char()),
        TokenTree::Literal(it) => Literal(it.to_string()),
        TokenTree::Group(it) => Token::Group(it.delimiter(), it),
    };
    tokens.into_iter().map(one).collect()
}

impl Token {
    fn is(&self, text: &str) -> bool {
        matches!(self, Word(word) if word == text)
    }

    fn braces(&self) -> Option<&Group> {
        match self {
            Token::Group(Delimiter::Brace, group) => Some(group),
            _ => None,
        }
    }
}

impl Survey {
    pub fn of(tokens: TokenStream) -> Survey {
        let mut survey = Survey::default();
        survey.items(tokens, &Around::default());
        survey
    }

    fn items(&mut self, tokens: TokenStream, around: &Around) {
        let (tokens, mut around) = (read(tokens), around.clone());
        if around.in_block || around.in_macro {
            let types = names_after(&tokens, &["struct", "enum"]);
            around.local_types.extend(types);
        }
        if around.in_macro {
            let keywords = ["fn", "const", "struct", "enum", "type", "mod"];
            self.made.extend(names_after(&tokens, &keywords));
        }
        let ends = |token: &Token| matches!(token, Punct(';')) || token.braces().is_some();
        for item in tokens.split_inclusive(ends) {
            self.item(item, &around);
        }
    }

    fn item(&mut self, item: &[Token], around: &Around) {
        const KEYWORDS: [&str; 8] = ["mod", "impl", "trait", "struct", "type", "use", "fn", "let"];
        let is_head = |it: &Token| matches!(it, Punct('!')) || KEYWORDS.iter().any(|k| it.is(k));
        let is_inner_attribute = |at: usize| at > 0 && matches!(item[at - 1], Punct('#'));
        let start = (0..item.len()).find(|&at| is_head(&item[at]) && !is_inner_attribute(at));
        let (before, rest) = item.split_at(start.unwrap_or(0));
        let body = item.last().and_then(Token::braces);
        match (before.last(), rest, body) {
            (Some(Word(name)), [Punct('!'), rest @ ..], _) => {
                return self.macro_call(name, rest, around);
            }
            (_, [keyword, Word(name), ..], _) if keyword.is("mod") => {
                let mut inner = around.clone();
                inner.modules.push(name.clone());
                return match body {
                    Some(body) => self.items(body.stream(), &inner),
                    None => self.module_file(before, &inner),
                };
            }
            (_, [keyword, header @ .., _], Some(body)) if keyword.is("impl") => {
                self.impl_block(header, body, around);
                return self.groups(&members(body), around);
            }
            (_, [keyword, Word(name), ..], Some(body)) if keyword.is("trait") => {
                let members = names_after(&members(body), &["fn", "const"]).collect();
                self.traits.push((name.clone(), members));
            }
            (_, [keyword, ..], Some(body)) if keyword.is("struct") => {
                let fields = [vec![Punct(',')], read(body.stream())].concat();
                for window in fields.windows(3) {
                    if let [before, Word(name), Punct(':')] = window
                        && !before.is("pub")
                    {
                        self.private.insert(name.clone());
                    }
                }
            }
            (_, [keyword, Word(name), ..], _) if keyword.is("type") => {
                self.aliases.insert(name.clone());
            }
            (_, [keyword, ..], _) if keyword.is("use") => {
                for window in flat(rest).windows(3) {
                    if let [Word(old), keyword, Word(new)] = window
                        && keyword.is("as")
                    {
                        self.aliases.insert(new.clone());
                        self.renamed.insert(old.clone());
                    }
                }
                return;
            }
            _ => {}
        }
        self.groups(item, around);
    }

    /// Looks into bodies and, in a macro's rules, into repetitions.
    fn groups(&mut self, tokens: &[Token], around: &Around) {
        for token in tokens {
            let Token::Group(delimiter, group) = token else {
                continue;
            };
            // One string from rustc is quicker than a walk across the bridge.
            let has_items = |text: String| text.contains("impl") || text.contains("macro_rules");
            if around.in_macro || *delimiter == Delimiter::Brace && has_items(group.to_string()) {
                let inner = Around {
                    in_block: true,
                    ..around.clone()
                };
                self.items(group.stream(), &inner);
            }
        }
    }

    fn macro_call(&mut self, name: &str, rest: &[Token], around: &Around) {
        let inner = Around {
            in_macro: true,
            ..around.clone()
        };
        match (name, rest) {
            ("autodiff", [Token::Group(_, items), ..]) => {
                return self.items(items.stream(), around);
            }
            ("macro_rules", [Word(name), ..]) => self.macros.push(name.clone()),
            ("include", _) => self.files.extend(texts(rest).map(|file| Declared {
                path: Vec::new(),
                file: Some(file),
                is_plain: false,
            })),
            _ if around.in_block && !around.in_macro => {}
            _ => self.note_given(rest),
        }
        self.groups(rest, &inner);
    }

    fn note_given(&mut self, tokens: &[Token]) {
        let words = flat(tokens).into_iter().filter_map(|token| match token {
            Word(word) => Some(word),
            _ => None,
        });
        self.given.extend(words);
    }

    fn module_file(&mut self, attributes: &[Token], around: &Around) {
        let attributes = flat(attributes);
        let given = attributes.windows(3).filter(|it| it[0].is("path"));
        let mut files = Vec::from_iter(given.flat_map(texts).map(Some));
        let is_chosen = !files.is_empty() && attributes.iter().any(|it| it.is("cfg_attr"));
        files.extend((files.is_empty() || is_chosen).then_some(None));
        self.files.extend(files.into_iter().map(|file| Declared {
            path: around.modules.clone(),
            file,
            is_plain: !(is_chosen || around.in_block || around.in_macro),
        }));
    }

    fn impl_block(&mut self, header: &[Token], body: &Group, around: &Around) {
        let (parameters, outer) = split_angles(header);
        let outer = outer.split(|it| it.is("where")).next().unwrap_or_default();
        let mut parts = outer.rsplit(|it| it.is("for")).map(|part| match part {
            [.., Punct('$'), _] | [.., Punct('$'), _, Token::Group(..)] => Subject::Given,
            [.., Word(name)] if parameters.contains(name) => Subject::Any,
            [.., Word(name)] => Subject::Named(name.clone()),
            _ => Subject::Compound,
        });
        let subject = parts.next().unwrap_or(Subject::Any);
        let trait_ = parts.next().map(|it| match it {
            Subject::Named(name) => name,
            _ => String::new(),
        });
        let tokens = members(body);
        let mut is_open = false;
        for (at, pair) in tokens.windows(2).enumerate() {
            match pair {
                [keyword, Punct('$')] => is_open |= keyword.is("fn") || keyword.is("const"),
                [Word(_), Punct('!')] => {
                    is_open = true;
                    self.note_given(tokens.get(at + 2..at + 3).unwrap_or_default());
                }
                [keyword, Word(name)]
                    if (keyword.is("fn") || keyword.is("const")) && trait_.is_none() =>
                {
                    let is_public = tokens[at.saturating_sub(2)..at]
                        .iter()
                        .any(|it| it.is("pub"))
                        && matches!(tokens[at - 1], Word(_));
                    self.private.extend((!is_public).then(|| name.clone()));
                }
                _ => {}
            }
        }
        let is_local = match (&subject, outer.last()) {
            (Subject::Named(name), _) | (Subject::Given, Some(Word(name))) => {
                around.local_types.contains(name)
            }
            _ => false,
        };
        self.impls.extend((!is_local).then(|| Impl {
            trait_,
            subject,
            members: names_after(&tokens, &["fn", "const"]).collect(),
            is_open,
            modules: (!around.in_block && !around.in_macro).then(|| around.modules.clone()),
        }));
    }
}

/// The tokens of an `impl` or a trait, with those of its repetitions and `extern` groups.
fn members(body: &Group) -> Vec<Token> {
    let mut all = Vec::new();
    for token in read(body.stream()) {
        match (all.last(), &token) {
            (Some(Punct('$') | Literal(_)), Token::Group(_, inner)) => all.extend(members(inner)),
            _ => all.push(token),
        }
    }
    all
}

/// The generic parameters of an `impl`, and what its header has outside angle brackets.
fn split_angles(header: &[Token]) -> (Vec<String>, Vec<Token>) {
    let (mut parameters, mut outer, mut depth) = (Vec::new(), Vec::new(), 0usize);
    for (at, token) in header.iter().enumerate() {
        match (token, at.checked_sub(1).map(|it| &header[it])) {
            (Punct('<'), _) => depth += 1,
            (Punct('>'), Some(Punct('-'))) => {}
            (Punct('>'), _) => depth = depth.saturating_sub(1),
            (Word(name), Some(Punct('<' | ','))) if depth == 1 && outer.is_empty() => {
                parameters.push(name.clone());
            }
            _ if depth == 0 => outer.push(token.clone()),
            _ => {}
        }
    }
    (parameters, outer)
}

/// The name after each of these keywords. That of a macro's variable counts too.
fn names_after(tokens: &[Token], keywords: &[&str]) -> impl Iterator<Item = String> {
    (0..tokens.len()).filter_map(move |at| match &tokens[at..] {
        [Word(keyword), Word(name), ..] | [Word(keyword), Punct('$'), Word(name), ..] => {
            keywords.contains(&keyword.as_str()).then(|| name.clone())
        }
        _ => None,
    })
}

/// The tokens at every depth.
fn flat(tokens: &[Token]) -> Vec<Token> {
    let one = |token: &Token| match token {
        Token::Group(_, group) => flat(&read(group.stream())),
        other => vec![other.clone()],
    };
    tokens.iter().flat_map(one).collect()
}

/// The values of the string literals.
fn texts(tokens: &[Token]) -> impl Iterator<Item = String> + use<> {
    flat(tokens).into_iter().filter_map(|token| match token {
        Literal(text) => Some(syn::parse_str::<syn::LitStr>(&text).ok()?.value()),
        _ => None,
    })
}
