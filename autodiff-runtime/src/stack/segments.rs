//! Stacks that are mapped as they are needed, and used one on top of another.
//!
//! The size of the thread's own stack is not known. So the outermost level of a recursion takes a
//! small allowance on it, and deeper ones go to a segment.

use corosensei::stack::DefaultStack;
use std::cell::Cell;

const ALLOWANCE: usize = 64 << 10;
/// How much of a segment a recursion may fill.
const USABLE: usize = 8 << 20;
/// What is left for the code that its deepest level calls: as much as a main thread has.
const SPARE: usize = 8 << 20;
/// A recursion that never ends must not take all of the machine's memory.
const MOST_SEGMENTS: usize = 512;

#[derive(Clone, Copy)]
struct Room {
    /// The lowest address that a recursion may use. It is `usize::MAX` while none is running.
    lowest: usize,
    segments: usize,
}

thread_local! {
    static ROOM: Cell<Room> = const { Cell::new(Room { lowest: usize::MAX, segments: 0 }) };
    /// A recursion may cross the end of its room again and again, so one segment is kept.
    static IDLE: Cell<Option<(DefaultStack, usize)>> = const { Cell::new(None) };
}

/// Frees the segment that this thread has kept.
pub fn release() {
    let _ = IDLE.try_with(Cell::take);
}

#[inline(always)]
fn position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

#[inline(always)]
pub fn is_low() -> bool {
    position() < ROOM.get().lowest
}

/// Runs `work` where [`is_low`] is false, unless its first frame is larger than the allowance.
#[cold]
#[inline(never)]
pub fn extended<R>(work: impl FnOnce() -> R) -> R {
    match ROOM.get().lowest {
        usize::MAX => within(ALLOWANCE, 0, work),
        _ => with_room(0, work),
    }
}

/// Runs `work` on a segment that has this many bytes more than usual.
pub fn with_room<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    let (segments, usable) = (ROOM.get().segments + 1, USABLE + bytes);
    assert!(
        segments <= MOST_SEGMENTS,
        "a derivative's recursion has filled gigabytes of stack"
    );
    let idle = IDLE.try_with(Cell::take).ok().flatten();
    let (mut stack, size) = idle.filter(|it| it.1 >= usable).unwrap_or_else(|| {
        let stack = DefaultStack::new(usable + SPARE + bytes);
        (
            stack.expect("there is no memory for a derivative's stack"),
            usable,
        )
    });
    let result = corosensei::on_stack(&mut stack, || within(usable, segments, work));
    let _ = IDLE.try_with(|idle| idle.set(Some((stack, size))));
    result
}

/// Runs `work` with this much room below the present position.
fn within<R>(size: usize, segments: usize, work: impl FnOnce() -> R) -> R {
    struct Restore(Room);
    impl Drop for Restore {
        fn drop(&mut self) {
            ROOM.set(self.0);
        }
    }

    let lowest = position().saturating_sub(size);
    let _outer = Restore(ROOM.replace(Room { lowest, segments }));
    work()
}
