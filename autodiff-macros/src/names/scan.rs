//! Cuts token trees into items and reads their headers, without parsing what is inside them.

use super::lexer::{Text, Tree};
use super::resolve::Path;
use crate::front::parse::ATTRIBUTES;
use crate::syntax::cfg::Cfg;
use crate::syntax::{is_inert_attribute, is_standard_derive, word_set};

/// An item, a member, or a statement of a block.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub whole: &'a [Tree<'a>],
    attributes: &'a [Tree<'a>],
    visibility: &'a [Tree<'a>],
    /// From its keyword on, after qualifiers such as `unsafe`.
    pub head: &'a [Tree<'a>],
}

/// What an item's attributes say, once its `cfg`s are evaluated.
#[derive(Default)]
pub struct Attributes {
    pub is_off: bool,
    /// Whether it has a `cfg` that cannot be evaluated.
    pub may_be_off: bool,
    /// Whether it has an attribute of ours, or one that may be another crate's macro.
    pub has_ours: bool,
    pub has_macro: bool,
    pub derives: Vec<String>,
    pub path: Option<String>,
    pub macro_use: bool,
    pub macro_export: bool,
}

pub fn starts_item(keyword: &str) -> bool {
    word_set!("const enum extern fn impl macro_rules mod static struct trait type union use")
        .contains(keyword)
}

pub fn items<'a>(mut trees: &'a [Tree<'a>]) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    while !trees.is_empty() {
        let item = Item::starting(trees);
        trees = &trees[item.whole.len()..];
        items.push(item);
    }
    items
}

/// The parts between commas, other than those in angle brackets.
pub fn split_list<'a>(trees: &'a [Tree<'a>]) -> Vec<Item<'a>> {
    let (depths, mut start, mut parts) = (angle_depths(trees), 0, Vec::new());
    let commas = (0..trees.len()).filter(|&at| trees[at].is(",") && depths[at] == 0);
    for end in commas.chain([trees.len()]) {
        parts.extend((start < end).then(|| Item::whole(&trees[start..end])));
        start = end + 1;
    }
    parts
}

/// How many angle brackets are around each tree, its own included.
pub fn angle_depths(trees: &[Tree]) -> Vec<usize> {
    let mut depth = 0;
    let each = (0..trees.len()).map(|at| {
        depth += usize::from(trees[at].is("<"));
        let own = depth;
        let closes = trees[at].is(">") && at > 0 && !trees[at - 1].is("-");
        depth -= usize::from(closes && depth > 0);
        own
    });
    each.collect()
}

/// The path that these trees start with, and what follows it.
pub fn path<'a>(mut trees: &'a [Tree<'a>]) -> (Path, &'a [Tree<'a>]) {
    let mut path = Path::default();
    loop {
        if let [first, second, rest @ ..] = trees
            && first.is(":")
            && second.is(":")
        {
            path.is_global |= path.names.is_empty();
            trees = rest;
        } else if !path.names.is_empty() {
            return (path, trees);
        }
        let Some(name) = trees.first().and_then(|it| it.word()) else {
            return (path, trees);
        };
        path.names.push(name.to_owned());
        trees = &trees[1..];
    }
}

impl<'a> Item<'a> {
    /// The item that the trees start with.
    fn starting(trees: &'a [Tree<'a>]) -> Item<'a> {
        if let [hash, bang, _, ..] = trees
            && hash.is("#")
            && bang.is("!")
        {
            return Item::whole(&trees[..3]);
        }
        let rest = Item::whole(trees);
        let needs_semicolon = matches!(rest.keyword(), "const" | "static" | "type" | "use" | "let")
            && !rest.head.get(1).is_some_and(|it| it.opens_with('{'));
        let has_header = matches!(rest.keyword(), "fn" | "impl" | "struct" | "enum" | "trait");
        let ends = |at: &usize| {
            // Braces in `Row<{ N }>` end no header.
            let is_argument = has_header
                && *at > 0
                && rest.head[at - 1].is_any(&["<", ",", "="])
                && (rest.head.get(at + 1)).is_some_and(|it| it.is_any(&[">", ","]));
            rest.head[*at].is(";")
                || rest.head[*at].opens_with('{') && !needs_semicolon && !is_argument
        };
        let end = (0..rest.head.len()).find(ends);
        let left_over = end.map_or(0, |at| rest.head.len() - at - 1);
        Item::whole(&trees[..trees.len() - left_over])
    }

    fn whole(whole: &'a [Tree<'a>]) -> Item<'a> {
        let mut at = 0;
        while matches!(&whole[at..], [hash, brackets, ..] if hash.is("#") && brackets.is_group()) {
            at += 2;
        }
        let (attributes, rest) = whole.split_at(at);
        let is_restriction = |group: &Tree| {
            let first = group.children().first().and_then(|it| it.word());
            matches!(first, Some("crate" | "super" | "self" | "in"))
        };
        let (visibility, mut head) = rest.split_at(match rest {
            [keyword, group, ..] if keyword.is("pub") && is_restriction(group) => 2,
            [keyword, ..] if keyword.is("pub") => 1,
            _ => 0,
        });
        while let [first, second, ..] = head {
            head = match (first.as_str(), second.as_str()) {
                ("unsafe" | "async" | "safe", _) if second.word().is_some() => &head[1..],
                ("const" | "extern", "fn" | "unsafe" | "async" | "extern") => &head[1..],
                ("extern", abi)
                    if abi.starts_with('"') && head.get(2).is_some_and(|it| it.is("fn")) =>
                {
                    &head[2..]
                }
                _ => break,
            };
        }
        Item {
            whole,
            attributes,
            visibility,
            head,
        }
    }

    pub fn keyword(&self) -> &'a str {
        self.head.first().map_or("", |it| it.as_str())
    }

    /// The name after its keyword.
    pub fn name(&self) -> Option<&'a str> {
        self.head.iter().skip(1).find(|it| !it.is("mut"))?.word()
    }

    /// The braces that it ends with.
    pub fn body(&self) -> Option<Tree<'a>> {
        self.head.last().copied().filter(|it| it.opens_with('{'))
    }

    pub fn text(&self) -> Text {
        Text::of_trees(self.whole)
    }

    /// The path and the arguments, if it is a macro call.
    pub fn macro_call(&self) -> Option<(Path, Tree<'a>)> {
        let (path, [bang, arguments] | [bang, arguments, _]) = path(self.head) else {
            return None;
        };
        let is_keyword = word_set!("break if match return while").contains(path.first());
        let is_name = !path.names.is_empty() && !is_keyword;
        (is_name && bang.is("!") && arguments.is_group()).then_some((path, *arguments))
    }

    /// The contents, if it is an `autodiff! { }` block.
    pub fn marked_block(&self) -> Option<Tree<'a>> {
        let (path, contents) = self.macro_call()?;
        (path.last() == "autodiff").then_some(contents)
    }

    /// The words of its `pub(..)`.
    pub fn visibility(&self) -> Vec<&'a str> {
        let restriction = self.visibility.iter().flat_map(|it| it.children());
        let trees = self.visibility.iter().copied().chain(restriction);
        trees.filter_map(Tree::word).collect()
    }

    pub fn is_inner_attribute(&self) -> bool {
        self.keyword() == "#"
    }

    pub fn attributes(&self, cfg: &Cfg) -> Attributes {
        let mut found = Attributes::default();
        let own = match self.is_inner_attribute() {
            true => self.whole,
            false => self.attributes,
        };
        for brackets in own.iter().filter(|it| it.is_group()) {
            found.read(&brackets.contents(), cfg);
        }
        found
    }
}

impl Attributes {
    fn read(&mut self, attribute: &Text, cfg: &Cfg) {
        let trees = attribute.trees();
        let (path, rest) = path(&trees);
        match (path.first(), rest) {
            _ if self.is_off || path.names.is_empty() => {}
            ("cfg", [predicate]) => match cfg.holds(&predicate.contents().tokens()) {
                Some(holds) => self.is_off = !holds,
                None => self.may_be_off = true,
            },
            ("cfg_attr", _) => match cfg.attributes(attribute.tokens()) {
                Some(attributes) => {
                    let texts = attributes.into_iter().map(Text::of_tokens);
                    let plain = texts.filter(|it| !it.as_str().starts_with("cfg_attr"));
                    plain.for_each(|it| self.read(&it, cfg));
                }
                None => {
                    self.may_be_off = true;
                    self.has_ours |= attribute.mentions(|word| ATTRIBUTES.contains(&word));
                }
            },
            ("derive", [list]) => {
                let list = list.children();
                let paths = list.split(|it| it.is(","));
                let names = paths.filter_map(|it| it.last()?.word());
                self.derives.extend(names.map(str::to_owned));
                self.has_macro |= !self.derives.iter().all(|it| is_standard_derive(it));
            }
            ("path", [_, file]) => self.path = string(*file),
            ("test", []) => self.is_off = cfg.holds(&quote::quote!(test)) == Some(false),
            ("macro_use", _) => self.macro_use = true,
            ("macro_export", _) => self.macro_export = true,
            _ if ATTRIBUTES.contains(&path.last()) => self.has_ours = true,
            (name, _) => self.has_macro |= !is_inert_attribute(name),
        }
    }
}

/// Notes what the items among these trees are called that have an attribute of ours, or all of them.
pub fn note_marked_singly(trees: &[Tree], is_inherited: bool, names: &mut Vec<String>) {
    for item in items(trees) {
        let is_mark = |it: &Tree| it.children().last().is_some_and(|it| it.is("autodiff"));
        let is_marked = is_inherited || item.attributes.iter().any(is_mark);
        let inside = item.marked_block().or(item.body());
        let inside = inside.map(Tree::children).unwrap_or_default();
        match item.keyword() {
            "impl" | "trait" if is_marked => {
                names.extend(
                    item.head
                        .iter()
                        .filter_map(|it| it.word().map(str::to_owned)),
                );
                note_marked_singly(&inside, true, names);
            }
            "impl" | "mod" => note_marked_singly(&inside, false, names),
            _ if item.marked_block().is_some() => note_marked_singly(&inside, false, names),
            _ if is_marked => names.extend(item.name().map(str::to_owned)),
            _ => {}
        }
    }
}

/// The value of a string literal.
pub fn string(literal: Tree) -> Option<String> {
    let literal: syn::LitStr = syn::parse_str(literal.as_str()).ok()?;
    Some(literal.value())
}

/// Each name that a `use` tree imports, or `None` for a glob, with its path.
pub fn imports(tree: &[Tree], prefix: &Path) -> Vec<(Option<String>, Path)> {
    let (own, rest) = path(tree);
    let path = Path {
        is_global: prefix.is_global || own.is_global,
        names: [&prefix.names[..], &own.names].concat(),
    };
    // `module::{self}` keeps its `self`, since it brings no function of that name.
    let own_name = path.names.iter().rfind(|it| *it != "self").cloned();
    match rest {
        [list, ..] if list.is_group() => {
            let list = list.children();
            let parts = list.split(|it| it.is(",")).filter(|it| !it.is_empty());
            parts.flat_map(|it| imports(it, &path)).collect()
        }
        [star, ..] if star.is("*") => vec![(None, path)],
        [keyword, name, ..] if keyword.is("as") => vec![(name.word().map(str::to_owned), path)],
        _ => Vec::from_iter(own_name.map(|name| (Some(name), path))),
    }
}

/// Every path in the trait and the type of an `impl`, with their arguments. Bounds are left out.
pub fn paths_in_impl_header(header: &[Tree]) -> Vec<Path> {
    fn note<'a>(mut trees: &'a [Tree<'a>], paths: &mut Vec<Path>) {
        while let Some(first) = trees.first() {
            let (found, rest) = path(trees);
            if found.names.is_empty() {
                note(&first.children(), paths);
                trees = &trees[1..];
                continue;
            }
            // A keyword may stand before `::`.
            let is_keyword = first.is_any(&["as", "dyn", "for", "mut"]);
            let is_binding = rest.first().is_some_and(|it| it.is("="));
            paths.extend((!is_keyword && !is_binding).then_some(found));
            trees = if is_keyword { &trees[1..] } else { rest };
        }
    }
    let depths = header.iter().zip(angle_depths(header));
    let rest = depths.skip_while(|it| it.1 > 0 || it.0.is_any(&["impl", "unsafe", "<", ">"]));
    let (trees, mut paths) = (
        rest.map(|it| *it.0).take_while(|it| !it.is("where")),
        Vec::new(),
    );
    note(&Vec::from_iter(trees), &mut paths);
    paths
}

/// The paths of the trait and of the type in the header of an `impl`.
pub fn impl_header(header: &[Tree]) -> (Option<Path>, Option<Path>) {
    let is_noise =
        |it: &Tree| it.is_any(&["&", "mut", "dyn", "!"]) || it.as_str().starts_with('\'');
    let outer = header.iter().zip(angle_depths(header));
    let outer = outer.filter_map(|(tree, depth)| (depth == 0 && !is_noise(tree)).then_some(*tree));
    let outer = Vec::from_iter(outer.take_while(|it| !it.is("where")));
    let mut parts = outer.rsplit(|it| it.is("for")).map(|it| path(it).0);
    let mut next = || parts.next().filter(|it| !it.names.is_empty());
    let subject = next();
    (next(), subject)
}
