//! How a twin tells its engine where it is, so that `check_derivative!` can name a line.
//!
//! Each block of a twin calls [`enter`], and each later statement [`reach`]. Every engine but the
//! checker's has the observer `()`, for which both compile to nothing.

use super::number::Engine;

/// One statement, as the macro spells it: its file, its function and its operations, between tabs.
/// The operations are like `sqrt:7 *:7 +:8`, each with its line.
pub type Site = &'static str;

/// It lives as long as the block that made it runs.
pub trait Observer {
    const IS_PRESENT: bool;

    fn enter(site: Site) -> Self;
    fn reach(site: Site);
}

impl Observer for () {
    const IS_PRESENT: bool = false;

    #[inline(always)]
    fn enter(_: Site) {}
    #[inline(always)]
    fn reach(_: Site) {}
}

#[inline(always)]
pub fn enter<E: Engine>(site: Site) -> E::Observer {
    E::Observer::enter(site)
}

#[inline(always)]
pub fn reach<E: Engine>(site: Site) {
    E::Observer::reach(site);
}

/// What is done with the value of a number and not with its derivative. Each holds the operation's name.
#[derive(Clone, Copy)]
pub enum Event {
    /// A choice between two numbers.
    Compared(&'static str),
    /// A function that is constant between its steps.
    Rounded(&'static str),
    Detached,
}

/// Tells engine `$engine` of an [`Event`] on one or two numbers. Other engines do not even compile it.
macro_rules! observe {
    ($engine:ty, $event:ident $(($name:expr))?, $number:expr) => {
        $crate::lifted::observer::observe!($engine, $event $(($name))?, $number, $number)
    };
    ($engine:ty, $event:ident $(($name:expr))?, $left:expr, $right:expr) => {
        if const { <<$engine>::Observer as $crate::lifted::observer::Observer>::IS_PRESENT } {
            <$engine>::observe($crate::lifted::observer::Event::$event $(($name))?, $left, $right);
        }
    };
}
pub(crate) use observe;
