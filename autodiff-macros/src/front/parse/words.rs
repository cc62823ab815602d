//! The vocabulary of the attributes, and what a misspelt word probably meant.

use crate::front::model::Mode;
use crate::syntax::report::{Report, listed};
use syn::Ident;

/// An activity as it was written.
#[derive(Clone)]
pub struct Word {
    pub ident: Ident,
    pub kind: WordKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordKind {
    Const,
    Duplicated,
    DuplicatedNoNeed,
    Active,
    Dual,
    DualOnly,
    DuplicatedOnly,
    ActiveOnly,
    Dualv,
    DualvOnly,
}

const ACTIVITIES: [(&str, WordKind); 10] = [
    ("Const", WordKind::Const),
    ("Duplicated", WordKind::Duplicated),
    ("DuplicatedNoNeed", WordKind::DuplicatedNoNeed),
    ("Active", WordKind::Active),
    ("Dual", WordKind::Dual),
    ("DualOnly", WordKind::DualOnly),
    ("DuplicatedOnly", WordKind::DuplicatedOnly),
    ("ActiveOnly", WordKind::ActiveOnly),
    ("Dualv", WordKind::Dualv),
    ("DualvOnly", WordKind::DualvOnly),
];

pub const MODES: [(&str, Mode); 2] = [("Forward", Mode::Forward), ("Reverse", Mode::Reverse)];

impl Word {
    pub fn new(ident: Ident, report: &mut Report) -> syn::Result<Word> {
        let kind = look_up(&ident, "activity", &ACTIVITIES, report)?;
        Ok(Word { ident, kind })
    }

    pub fn is_activity(ident: &Ident) -> bool {
        ACTIVITIES.iter().any(|(name, _)| ident == name)
    }
}

/// Finds a word's meaning. A near miss is reported and taken as meant, so that it causes no
/// second error; anything else is the `Err`.
pub fn look_up<T: Copy>(
    word: &Ident,
    what: &str,
    known: &[(&str, T)],
    report: &mut Report,
) -> syn::Result<T> {
    let names = || known.iter().map(|(name, _)| *name);
    let written = word.to_string();
    let meant = (names().find(|name| *name == written)).or_else(|| closest(&written, names()));
    let Some(&(name, meaning)) = known.iter().find(|(name, _)| Some(*name) == meant) else {
        // The rest of a long list are synonyms.
        let expected = listed(names().take(4), "or");
        let message = format!("unknown {what} `{word}`; expected {expected}");
        return Err(syn::Error::new(word.span(), message));
    };
    if word != name {
        let message = format!("unknown {what} `{word}`; did you mean `{name}`?");
        report.on(word, message);
    }
    Ok(meaning)
}

/// The candidate that `word` is, or differs from only by case, underscores, a slip or its ending.
pub fn closest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let folded = fold(word);
    let score = |candidate: &str| {
        let other = fold(candidate);
        let distance = edit_distance(&folded, &other);
        let cut_short = folded.len().min(other.len()) >= 3
            && (other.starts_with(&folded) || folded.starts_with(&other));
        (distance <= other.len() / 4 || cut_short).then_some((candidate != word, distance))
    };
    candidates
        .filter_map(|candidate| Some((score(candidate)?, candidate)))
        .min_by_key(|&(score, _)| score)
        .map(|(_, candidate)| candidate)
}

/// Insertions, deletions, substitutions and swaps of neighbours each count one.
fn edit_distance(a: &str, b: &str) -> usize {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let mut table = vec![Vec::from_iter(0..=b.len())];
    for i in 1..=a.len() {
        let mut row = vec![i];
        for j in 1..=b.len() {
            let substitution = table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            let mut best = substitution.min(table[i - 1][j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                best = best.min(table[i - 2][j - 2] + 1);
            }
            row.push(best);
        }
        table.push(row);
    }
    table[a.len()][b.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_find_their_word() {
        let meant = |word| closest(word, ACTIVITIES.iter().map(|(name, _)| *name));
        assert_eq!(meant("Dual"), Some("Dual"));
        assert_eq!(meant("const"), Some("Const"));
        assert_eq!(meant("Constant"), Some("Const"));
        assert_eq!(meant("Dup"), Some("Duplicated"));
        assert_eq!(meant("Acitve"), Some("Active"));
        assert_eq!(meant("duplicated_no_need"), Some("DuplicatedNoNeed"));
        assert_eq!(meant("Frozen"), None);
    }
}
