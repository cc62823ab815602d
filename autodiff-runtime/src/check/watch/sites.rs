//! The blocks that this thread's twins are in.

use crate::lifted::observer::{Observer, Site};
use std::cell::RefCell;
use std::fmt::{self, Display};

thread_local!(static BLOCKS: RefCell<Vec<Site>> = const { RefCell::new(Vec::new()) });

/// A block that is running.
pub struct Block(());

impl Observer for Block {
    const IS_PRESENT: bool = true;

    fn enter(site: Site) -> Block {
        BLOCKS.with_borrow_mut(|blocks| blocks.push(site));
        Block(())
    }

    fn reach(site: Site) {
        BLOCKS.with_borrow_mut(|blocks| blocks.last_mut().map(|last| *last = site));
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        BLOCKS.with_borrow_mut(Vec::pop);
    }
}

pub fn current() -> Site {
    BLOCKS.with_borrow(|blocks| blocks.last().copied().unwrap_or_default())
}

struct Statement {
    file: &'static str,
    function: &'static str,
    operations: &'static str,
}

impl Statement {
    fn at(site: Site) -> Statement {
        let mut parts = site.split('\t');
        let [file, function, operations] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Statement {
            file,
            function,
            operations,
        }
    }

    /// The name and the line of each.
    fn operations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.operations
            .split(' ')
            .filter_map(|it| it.split_once(':'))
    }

    /// Where the statement has this operation, if it spells it out.
    fn place_of(&self, operation: &str) -> Option<String> {
        let own = self.operations().filter(|it| it.0 == operation);
        let places = Vec::from_iter(own.map(|(_, line)| format!("{}:{line}", self.file)));
        (!places.is_empty()).then(|| places.join(" or "))
    }

    fn place(&self) -> String {
        let line = self.operations().next().unwrap_or_default().1;
        format!("{}:{line}", self.file)
    }
}

/// An operation's statement, and the calls that led there, from the inside out.
pub struct Backtrace {
    operation: &'static str,
    sites: Vec<Site>,
}

impl Backtrace {
    pub fn capture(operation: &'static str) -> Backtrace {
        const MOST_BLOCKS: usize = 64;
        let sites =
            BLOCKS.with_borrow(|all| Vec::from_iter(all.iter().rev().take(MOST_BLOCKS).copied()));
        Backtrace { operation, sites }
    }
}

impl Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut statements = Vec::from_iter(self.sites.iter().map(|site| Statement::at(site)));
        statements.dedup_by_key(|it| (it.file, it.function));
        let mut callee = None;
        for statement in statements {
            let own = statement.place_of(callee.unwrap_or(self.operation));
            let how = match (callee, &own) {
                (None, Some(_)) => "at",
                (None, None) => "inside a call at",
                (Some(_), _) => "called at",
            };
            let (place, function) = (own.unwrap_or_else(|| statement.place()), statement.function);
            match function {
                "" => write!(f, "\n    {how} {place}, in the closure")?,
                _ => write!(f, "\n    {how} {place}, in `{function}`")?,
            }
            callee = function.rsplit("::").next();
        }
        Ok(())
    }
}
