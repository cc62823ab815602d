//! Sends damaged copies of the test suite's programs through the whole pipeline. Whatever comes in,
//! the macro must not panic, and what comes out must parse.
//!
//! `AUTODIFF_FUZZ_RUNS=100000 cargo test -p autodiff-macros fuzz` runs a longer campaign, on every test.

use super::program::Random;
use crate::syntax::regrouped;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::mem::discriminant;
use std::path::Path;

const VOCABULARY: &str = r#"Forward Reverse Const Active Duplicated DuplicatedNoNeed Dualv DualOnly wrt
    name width of engine passive primal autodiff self Self mut f32 f64 usize r#type _ 0 2 1.5 & , ; = "autodiff" () [] {}"#;

/// Every top-level item under `directory` that invokes one of the macros.
fn gather(directory: &Path, corpus: &mut Vec<TokenStream>) {
    let entries = directory.read_dir().unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.sort();
    for path in paths {
        if path.is_dir() {
            gather(&path, corpus);
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && let Ok(file) = syn::parse_file(&std::fs::read_to_string(path).unwrap())
        {
            let is_import = |item: &&syn::Item| matches!(item, syn::Item::Use(_));
            let items = file.items.iter().filter(|item| !is_import(item));
            let items = items.map(ToTokens::to_token_stream);
            corpus.extend(items.filter(|item| item.to_string().contains("autodiff")));
        }
    }
}

fn flatten(tokens: TokenStream, all: &mut Vec<TokenTree>) {
    for token in tokens {
        all.push(token.clone());
        if let TokenTree::Group(group) = token {
            flatten(group.stream(), all);
        }
    }
}

/// Damages the token that `countdown` reaches, in the order of `flatten`.
fn damage(
    tokens: TokenStream,
    countdown: &mut isize,
    spares: &[TokenTree],
    random: &mut Random,
) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    for index in 0..tokens.len() {
        *countdown -= 1;
        if *countdown < 0 {
            // Whole arguments and statements, and like for like, often still parse, and so get further.
            let is_separator = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if ",;".contains(it.as_char()));
            let before = tokens[..index].iter().rposition(is_separator);
            let after = tokens[index..].iter().position(is_separator);
            let start = before.map_or(0, |at| at + 1);
            let end = after.map_or(tokens.len(), |at| index + at + 1);
            let kind = discriminant(&tokens[index]);
            let alike = Vec::from_iter(spares.iter().filter(|it| discriminant(*it) == kind));
            match random.below(8) {
                0 => drop(tokens.remove(index)),
                1 => tokens.insert(index, random.pick(spares).unwrap().clone()),
                2 => drop(tokens.drain(start..end)),
                3 => drop(tokens.splice(start..start, tokens[start..end].to_vec())),
                _ => tokens[index] = (*random.pick(&alike).unwrap()).clone(),
            }
            break;
        }
        if let TokenTree::Group(group) = &tokens[index] {
            tokens[index] = regrouped(group, damage(group.stream(), countdown, spares, random));
            if *countdown < 0 {
                break;
            }
        }
    }
    tokens.into_iter().collect()
}

#[test]
fn damaged_programs_never_panic_and_expand_to_rust() {
    let mut corpus = Vec::new();
    let campaign = std::env::var("AUTODIFF_FUZZ_RUNS").ok();
    // The quick run keeps to the declarations, so that a new test elsewhere does not reshuffle it.
    let quick = [
        "declarations",
        "diagnostics/declarations",
        "diagnostics/rules",
        "rules",
    ];
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ui-tests/tests");
    for folder in campaign.as_ref().map_or(&quick[..], |_| &[""]) {
        gather(&tests.join(folder), &mut corpus);
    }
    corpus.retain(|item| item.to_string().len() < 2500);
    let runs = campaign.map_or(1500, |runs| runs.parse().unwrap());
    let (mut accepted, mut failures) = (0, Vec::new());
    for seed in 0..runs {
        let mut random = Random::new(seed);
        let mut input = random.pick(&corpus).unwrap().clone();
        for _ in 0..=random.below(2) {
            let mut spares = Vec::new();
            flatten(input.clone(), &mut spares);
            let mut countdown = random.below(spares.len().max(1)) as isize;
            spares.extend(VOCABULARY.parse::<TokenStream>().unwrap());
            input = damage(input, &mut countdown, &spares, &mut random);
        }
        let text = input.to_string();
        let expand = || super::items(text.parse().unwrap_or_default()).to_string();
        match std::panic::catch_unwind(expand).map(|output| (syn::parse_file(&output), output)) {
            Ok((Ok(_), output)) => accepted += u64::from(!output.contains("compile_error")),
            // Bodies that are not parsed, as in a passive module, pass through as they came.
            Ok((Err(_), _)) if syn::parse_file(&text).is_err() && text.contains("mod ") => {}
            Ok((Err(error), _)) => {
                failures.push(format!("seed {seed}: {error} in the expansion of\n{text}"))
            }
            Err(_) => failures.push(format!("seed {seed}: panicked on\n{text}")),
        }
    }
    failures.sort_by_key(String::len);
    let count = failures.len();
    let shortest = failures[..count.min(5)].join("\n\n");
    assert!(count == 0, "{count} failures; the shortest:\n{shortest}");
    assert!(
        accepted * 20 > runs,
        "only {accepted} of {runs} programs reached the engines"
    );
}
