//! Outlines a unit or a source file.

use super::read::{
    block_items, constant, derives, generics, is_bare, is_marked, model_functions, owned_by,
    passive_fields, source_function, typed,
};
use super::{Alias, Data, Definition, Import, Module, Outline, Typed, UnmarkedMethod};
use crate::front::model::{Item, Unit};
use crate::lift::{conditions, neutral};
use crate::syntax::{self, macro_rules};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Attribute, Fields, Signature, UseTree};

impl Outline {
    pub fn of_unit(unit: &Unit) -> Outline {
        let mut outline = Outline::empty();
        outline.add_model(0, &unit.items);
        outline
    }

    /// The outline of a file, or of the items in a function's body if they are `marked`.
    pub fn of_items(items: &[syn::Item], marked: bool) -> Outline {
        let mut outline = Outline::empty();
        items
            .iter()
            .for_each(|item| outline.add_source(0, item, marked));
        outline
    }

    fn empty() -> Outline {
        Outline {
            modules: vec![Module::default()],
            ..Outline::default()
        }
    }

    fn add_model(&mut self, module: usize, items: &[Item]) {
        for item in items {
            if let Item::Function(function) = item {
                self.note_visibility(module, &function.sig.ident, &function.vis);
            }
            match item {
                Item::Function(_) | Item::Derivative(_) | Item::Rules(_) => {
                    for (name, facts) in model_functions(item) {
                        self.define_value(module, name, Definition::Function(facts));
                    }
                }
                Item::Impl(_) | Item::Trait(_) => {
                    if let Item::Impl(block) = item {
                        self.add_impl_constants(&block.syntax);
                    }
                    if let Item::Trait(declared) = item {
                        self.add_trait_constants(&declared.syntax);
                        let mut methods = declared.members.iter();
                        let makes_objects = is_bare(&declared.syntax)
                            && declared.syntax.items.is_empty()
                            && methods.all(|it| matches!(it, Item::Function(it) if syntax::is_dispatchable(&it.sig)));
                        self.define_type(
                            module,
                            "trait",
                            &declared.syntax.ident,
                            match neutral::is_neutral_in_unit(declared) {
                                true => Definition::NeutralTrait,
                                false => Definition::Trait {
                                    marked: true,
                                    makes_objects,
                                    has_hooks: true,
                                    generics: generics(&declared.syntax.generics),
                                    is_marker: declared.members.is_empty()
                                        && declared.syntax.items.is_empty(),
                                },
                            },
                        );
                    }
                    let owner = if let Item::Impl(block) = item {
                        Some(&*block.syntax.self_ty)
                    } else {
                        None
                    };
                    for (name, facts) in item.children().iter().flat_map(model_functions) {
                        self.methods
                            .entry(name)
                            .or_default()
                            .push(owned_by(owner, &facts));
                    }
                }
                Item::Module(inner) => {
                    let child = self.add_module(module, Some(&inner.ident));
                    self.add_model(child, &inner.items);
                }
                Item::Other(other) if other.marked => {
                    self.add_other(module, &other.syntax, true, &other.passive_fields)
                }
                Item::Other(other) => {
                    self.add_source(module, &other.syntax, false);
                    self.note_passive_import(module, &other.syntax);
                }
            }
        }
    }

    /// Adds an item that still has its attributes.
    fn add_source(&mut self, module: usize, item: &syn::Item, inherited: bool) {
        let marked = is_marked(syntax::attributes(item), inherited);
        match item {
            syn::Item::Fn(function) => {
                self.note_visibility(module, &function.sig.ident, &function.vis);
                self.note_place("fn", &function.sig.ident, module);
                // The shorthand's name is its derivative's, and a rule's twin has another signature.
                if !syntax::is_autodiff_abi(function.sig.abi.as_ref()) {
                    let facts = source_function(&function.sig, marked);
                    self.define_value(
                        module,
                        function.sig.ident.to_string(),
                        Definition::Function(facts),
                    );
                }
                self.add_body(module, &function.block, marked);
            }
            syn::Item::Impl(block) => self.add_impl(module, block, marked),
            syn::Item::Trait(declared) => {
                self.add_trait_constants(declared);
                let is_dispatchable = |it: &syn::TraitItem| matches!(it, syn::TraitItem::Fn(it) if it.attrs.iter().all(|attr| attr.path().is_ident("doc")) && syntax::is_dispatchable(&it.sig));
                let has_hooks = self.expansions == 0 || is_marked(&declared.attrs, false);
                let makes_objects = is_bare(declared) && declared.items.iter().all(is_dispatchable);
                self.define_type(
                    module,
                    "trait",
                    &declared.ident,
                    match marked && neutral::is_neutral(declared) {
                        true => Definition::NeutralTrait,
                        false => Definition::Trait {
                            marked,
                            makes_objects: makes_objects && has_hooks,
                            has_hooks,
                            is_marker: declared.items.is_empty(),
                            generics: generics(&declared.generics),
                        },
                    },
                );
                for member in &declared.items {
                    if let syn::TraitItem::Fn(method) = member {
                        self.add_method(module, None, &method.sig, &method.attrs, marked);
                    }
                }
            }
            syn::Item::Mod(syn::ItemMod {
                ident,
                content: Some((_, items)),
                ..
            }) => {
                let child = self.add_module(module, Some(ident));
                items
                    .iter()
                    .for_each(|item| self.add_source(child, item, marked));
            }
            syn::Item::Macro(call) if syntax::last_name(&call.mac.path) == "autodiff" => {
                for item in block_items(call.mac.tokens.clone()) {
                    self.add_source(module, &item, true);
                }
            }
            _ => {
                self.add_other(module, item, marked, &passive_fields(item));
                if !is_marked(syntax::attributes(item), true) {
                    self.note_passive_import(module, item);
                }
            }
        }
    }

    /// Each block that has items is a scope of its own.
    fn add_body(&mut self, module: usize, body: &syn::Block, marked: bool) {
        struct Blocks<'a> {
            outline: &'a mut Outline,
            module: usize,
            marked: bool,
        }
        impl Visit<'_> for Blocks<'_> {
            fn visit_block(&mut self, block: &syn::Block) {
                let around = self.module;
                if block
                    .stmts
                    .iter()
                    .any(|it| matches!(it, syn::Stmt::Item(_)))
                {
                    self.module = self.outline.add_module(around, None);
                }
                visit::visit_block(self, block);
                self.module = around;
            }
            fn visit_item(&mut self, item: &syn::Item) {
                self.outline.add_source(self.module, item, self.marked);
            }
            // A long sum would be a deep recursion, and holds no items.
            fn visit_expr_binary(&mut self, _: &syn::ExprBinary) {}
        }
        Blocks {
            outline: self,
            module,
            marked,
        }
        .visit_block(body);
    }

    fn add_impl_constants(&mut self, block: &syn::ItemImpl) {
        for member in block.items.iter().filter(|_| block.trait_.is_none()) {
            if let syn::ImplItem::Const(it) = member {
                self.constants
                    .entry(it.ident.to_string())
                    .or_default()
                    .push(Rc::new(constant(
                        Some(&block.self_ty),
                        &it.ty,
                        &it.expr,
                        &block.generics,
                    )));
            }
        }
    }

    fn add_trait_constants(&mut self, declared: &syn::ItemTrait) {
        for member in &declared.items {
            if let syn::TraitItem::Const(it) = member {
                self.constants
                    .entry(it.ident.to_string())
                    .or_default()
                    .push(Rc::new(typed(&it.ty, &declared.generics)));
            }
        }
    }

    fn add_impl(&mut self, module: usize, block: &syn::ItemImpl, marked: bool) {
        self.add_impl_constants(block);
        for member in &block.items {
            let syn::ImplItem::Fn(method) = member else {
                continue;
            };
            self.add_method(
                module,
                Some(&block.self_ty),
                &method.sig,
                &method.attrs,
                marked,
            );
            self.add_body(module, &method.block, marked);
            if let (false, None, syn::Type::Path(owner)) = (marked, &block.trait_, &*block.self_ty)
            {
                let syn::ImplItemFn {
                    vis, sig, attrs, ..
                } = method;
                let conditional = syntax::cfgs(&block.attrs)
                    .chain(syntax::cfgs(attrs))
                    .next()
                    .is_some();
                let simple = !conditional
                    && owner
                        .path
                        .segments
                        .iter()
                        .all(|segment| segment.arguments.is_none());
                let header = simple.then(|| quote!(#vis #sig {}).to_string());
                let methods = self
                    .unmarked_methods
                    .entry(syntax::last_name(&owner.path))
                    .or_default();
                methods.push(UnmarkedMethod {
                    module,
                    name: sig.ident.to_string(),
                    header,
                });
            }
        }
    }

    fn add_method(
        &mut self,
        module: usize,
        owner: Option<&syn::Type>,
        signature: &Signature,
        attrs: &[Attribute],
        in_marked: bool,
    ) {
        self.note_place("fn", &signature.ident, module);
        let facts = source_function(signature, in_marked && is_marked(attrs, true));
        self.methods
            .entry(signature.ident.to_string())
            .or_default()
            .push(owned_by(owner, &facts));
    }

    fn add_other(
        &mut self,
        module: usize,
        item: &syn::Item,
        marked: bool,
        passive: &[(usize, usize)],
    ) {
        if let syn::Item::Struct(syn::ItemStruct { ident, vis, .. })
        | syn::Item::Enum(syn::ItemEnum { ident, vis, .. })
        | syn::Item::Type(syn::ItemType { ident, vis, .. })
        | syn::Item::Const(syn::ItemConst { ident, vis, .. }) = item
        {
            self.note_visibility(module, ident, vis);
        }
        match item {
            syn::Item::Struct(it) => {
                let data = self.data(
                    &it.attrs,
                    &it.generics,
                    [(String::new(), &it.fields)].into_iter(),
                    marked,
                    passive,
                );
                self.define_type(module, "struct", &it.ident, data);
            }
            syn::Item::Enum(it) => {
                let variants = it
                    .variants
                    .iter()
                    .map(|variant| (variant.ident.to_string(), &variant.fields));
                let data = self.data(&it.attrs, &it.generics, variants, marked, passive);
                self.define_type(module, "enum", &it.ident, data);
            }
            syn::Item::Type(it) => {
                let alias = Alias {
                    marked,
                    generics: generics(&it.generics),
                    target: it.ty.to_token_stream().to_string(),
                };
                self.define_type(module, "type", &it.ident, Definition::Alias(Rc::new(alias)));
            }
            syn::Item::Const(syn::ItemConst {
                ident, ty, expr, ..
            })
            | syn::Item::Static(syn::ItemStatic {
                ident, ty, expr, ..
            }) => {
                let typed = Typed {
                    changes: matches!(item, syn::Item::Static(it) if it.mutability != syn::StaticMutability::None),
                    has_twin: marked && crate::lift::item::constant_with_twin(item).is_some(),
                    ..constant(None, ty, expr, &syn::Generics::default())
                };
                self.define_value(
                    module,
                    ident.to_string(),
                    Definition::Constant(Rc::new(typed)),
                );
            }
            syn::Item::Mod(it) => {
                let is_moved = it.attrs.iter().any(|attr| attr.path().is_ident("path"));
                let definition = if is_moved {
                    Definition::Conflicting
                } else {
                    Definition::File(it.ident.to_string())
                };
                self.define_type(module, "mod", &it.ident, definition);
            }
            syn::Item::Use(it) => self.add_import(
                module,
                &it.tree,
                Import {
                    path: Vec::new(),
                    passive: false,
                    marked,
                    private: it.vis == syn::Visibility::Inherited,
                },
            ),
            syn::Item::Macro(syn::ItemMacro {
                ident: Some(name),
                mac,
                ..
            }) => {
                let line = name.span().start().line;
                self.macro_lines.entry(name.to_string()).or_insert(line);
                self.macros
                    .entry(name.to_string())
                    .or_default()
                    .push(mac.tokens.to_string());
                (self.modules[module].macros.entry(name.to_string()))
                    .and_modify(|rules| *rules = None)
                    .or_insert_with(|| Some(mac.tokens.to_string()));
            }
            syn::Item::Macro(call) => self.add_expansion(module, &call.mac, marked),
            syn::Item::ForeignMod(foreign) if !syntax::is_autodiff_abi(Some(&foreign.abi)) => {
                for item in &foreign.items {
                    let (name, definition) = match item {
                        syn::ForeignItem::Fn(it) => (
                            &it.sig.ident,
                            Definition::Function(source_function(&it.sig, false)),
                        ),
                        syn::ForeignItem::Static(it) => {
                            let typed = Typed {
                                changes: true,
                                ..typed(&it.ty, &syn::Generics::default())
                            };
                            (&it.ident, Definition::Constant(Rc::new(typed)))
                        }
                        _ => continue,
                    };
                    self.define_value(module, name.to_string(), definition);
                }
            }
            _ => {}
        }
    }

    /// Adds the items that a call of one of this outline's `macro_rules!` makes.
    fn add_expansion(&mut self, module: usize, call: &syn::Macro, marked: bool) {
        let name = syntax::last_name(&call.path);
        let rules = self.macros.get(&name).and_then(|all| all.last());
        // A later definition may reach here by `#[macro_use]`.
        let own = self.modules[module].macros.entry(name).or_default();
        own.take_if(|own| Some(&*own) != rules);
        let rules = rules.filter(|_| self.expansions < macro_rules::MAX_ITEM_DEPTH);
        let Some(expansion) = rules.and_then(|rules| macro_rules::expand(rules, call, 0)) else {
            return;
        };
        let marked = marked && !syntax::mentions(&expansion, |word| word.starts_with("autodiff"));
        // Places are matched with the file's text, which does not show these items.
        let places = std::mem::take(&mut self.places);
        self.expansions += 1;
        for item in syn::parse2::<syn::File>(expansion)
            .iter()
            .flat_map(|file| &file.items)
        {
            self.add_source(module, item, marked);
        }
        self.expansions -= 1;
        self.places = places;
    }

    fn data<'a>(
        &mut self,
        attrs: &[Attribute],
        params: &syn::Generics,
        variants: impl Iterator<Item = (String, &'a Fields)>,
        marked: bool,
        passive: &[(usize, usize)],
    ) -> Definition {
        let marked = marked && !syntax::derives_error(attrs);
        let mut data = Data {
            marked,
            generics: generics(params),
            variants: Vec::new(),
            has_fields: false,
            restores: false,
            passive_fields: Vec::new(),
            derives: derives(attrs),
            field_types: Vec::new(),
            generic_fields: Vec::new(),
        };
        for (at, (variant, fields)) in variants.enumerate() {
            data.restores = variant.is_empty() && syntax::borrows_directly(params, fields.iter());
            let mut doubtful = 0;
            for (index, field) in fields.iter().enumerate() {
                // A field without a name moves up for each before it that a `cfg` leaves out.
                let names = match &field.ident {
                    Some(name) => vec![name.to_string()],
                    None => Vec::from_iter((index - doubtful..=index).map(|it| it.to_string())),
                };
                doubtful += usize::from(conditions::of(&field.attrs).is_some());
                let (passive, typed) = (passive.contains(&(at, index)), typed(&field.ty, params));
                for name in names {
                    if passive {
                        data.passive_fields.push((variant.clone(), name.clone()));
                    }
                    if marked {
                        self.fields.entry(name).or_default().push(Typed {
                            passive,
                            ..typed.clone()
                        });
                    }
                }
                data.has_fields = true;
                if typed.generic && !passive {
                    data.generic_fields
                        .push(field.ty.to_token_stream().to_string());
                }
                data.field_types.extend(typed.names);
            }
            data.variants
                .extend((!variant.is_empty()).then_some(variant));
        }
        Definition::Data(Rc::new(data))
    }

    fn add_import(&mut self, module: usize, tree: &UseTree, mut import: Import) {
        let (ident, rename) = match tree {
            UseTree::Path(prefix) => {
                import.path.push(prefix.ident.to_string());
                return self.add_import(module, &prefix.tree, import);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_import(module, tree, import.clone()));
            }
            UseTree::Glob(_) => return self.modules[module].globs.push(import),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        import
            .path
            .extend((ident != "self").then(|| ident.to_string()));
        // Any number of traits can be imported as `_`.
        let rename = rename.map(|name| {
            if name == "_" {
                format!("_ {}", import.path.join("::"))
            } else {
                name
            }
        });
        if let Some(name) = rename.or_else(|| import.path.last().cloned()) {
            self.modules[module].imports.insert(name, import);
        }
    }

    fn add_module(&mut self, parent: usize, name: Option<&syn::Ident>) -> usize {
        let child = self.modules.len();
        self.modules.push(Module {
            name: name.map(ToString::to_string),
            parent: Some(parent),
            ..Module::default()
        });
        if let Some(name) = name {
            self.define_type(parent, "mod", name, Definition::Module(child));
        }
        child
    }

    fn define_type(
        &mut self,
        module: usize,
        keyword: &str,
        name: &syn::Ident,
        definition: Definition,
    ) {
        self.note_place(keyword, name, module);
        let entry = self.modules[module].types.entry(name.to_string());
        entry
            .and_modify(|first| keep_if_alike(first, &definition))
            .or_insert(definition);
    }

    fn define_value(&mut self, module: usize, name: String, definition: Definition) {
        let entry = self.modules[module].values.entry(name);
        entry
            .and_modify(|first| keep_if_alike(first, &definition))
            .or_insert(definition);
    }

    fn note_passive_import(&mut self, module: usize, item: &syn::Item) {
        if let syn::Item::Use(it) = item {
            let private = it.vis == syn::Visibility::Inherited;
            self.add_import(
                module,
                &it.tree,
                Import {
                    path: Vec::new(),
                    passive: true,
                    marked: false,
                    private,
                },
            );
        }
    }

    fn note_visibility(&mut self, module: usize, name: &syn::Ident, vis: &syn::Visibility) {
        if *vis == syn::Visibility::Inherited {
            self.modules[module].private.insert(name.to_string());
        }
    }

    fn note_place(&mut self, keyword: &str, name: &syn::Ident, module: usize) {
        self.places
            .entry(format!("{keyword} {name}"))
            .or_default()
            .push(module);
    }
}

fn keep_if_alike(first: &mut Definition, second: &Definition) {
    match (&*first, second) {
        (Definition::Data(a), Definition::Data(b)) if a.marked == b.marked => {}
        (Definition::Trait { marked: a, .. }, Definition::Trait { marked: b, .. }) if a == b => {}
        (Definition::NeutralTrait, Definition::NeutralTrait) => {}
        _ => *first = Definition::Conflicting,
    }
}
