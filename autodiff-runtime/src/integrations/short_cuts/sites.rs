//! Learns where the libraries' short cuts are, by taking each once.
//!
//! A place is only ever compared with another from the same build. So it does not matter what the
//! libraries' files are called, or where their lines have moved in a patched copy.

use super::{LAST_ACTIVE_TEST, Question, ShortCut};
use crate::integrations::SHORT_CUTS;
use std::cell::Cell;
use std::panic::Location;
use std::sync::LazyLock;

/// Where a question is asked.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub caller: &'static Location<'static>,
    /// For `!=`, the last call of `Zero::zero`.
    pub zero_from: Option<&'static Location<'static>>,
}

static SITES: LazyLock<Vec<(Place, &ShortCut)>> = LazyLock::new(|| {
    let short_cuts = SHORT_CUTS.iter().copied().flatten();
    Vec::from_iter(short_cuts.filter_map(|short_cut| Some((locate(short_cut)?, short_cut))))
});

thread_local! {
    /// The short cut whose probe is running, and its place once that is found.
    static SEARCH: Cell<Option<(&'static ShortCut, Option<Place>)>> = const { Cell::new(None) };
}

/// `None` if this copy of the library does not take the short cut.
fn locate(short_cut: &'static ShortCut) -> Option<Place> {
    SEARCH.set(Some((short_cut, None)));
    LAST_ACTIVE_TEST.set(None);
    (short_cut.probe)();
    let place = SEARCH.take()?.1?;
    assert!(
        place.caller.line() != 0,
        "this build has no line numbers, so a library's short cuts cannot be told from your own branches: \
         build without `-Z location-detail`"
    );
    Some(place)
}

/// The short cut that the true answer to this question would lead to.
pub fn find(place: Place, question: &Question) -> Option<&'static ShortCut> {
    let fits =
        |short_cut: &ShortCut| short_cut.test == question.test && (short_cut.is_taken)(question);
    if let Some((sought, found)) = SEARCH.get() {
        SEARCH.set(Some((sought, found.or(fits(sought).then_some(place)))));
        return None;
    }
    let is_here = |site: &Place| site.caller.line() == place.caller.line() && *site == place;
    let mut sites = SITES.iter();
    sites.find_map(|(site, short_cut)| (is_here(site) && fits(short_cut)).then_some(*short_cut))
}
