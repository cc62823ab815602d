//! What both engines know about rayon.

use crate::syntax::word_set;

/// Whether the runtime has its feature `rayon`.
pub const ENABLED: bool = cfg!(feature = "rayon");

/// The serial method that makes the same kind of items, if this one starts a parallel loop.
pub fn source(name: &str) -> Option<&str> {
    let serial = word_set!(
        "array_windows bytes char_indices chars chunk_by chunk_by_mut chunks chunks_exact \
         chunks_exact_mut chunks_mut drain iter iter_mut lines rchunks rchunks_exact \
         rchunks_exact_mut rchunks_mut split split_inclusive split_inclusive_mut split_mut \
         split_terminator split_whitespace windows"
    );
    match name {
        "into_par_iter" | "par_bridge" => Some("into_iter"),
        _ => name.strip_prefix("par_").filter(|it| serial.contains(it)),
    }
}

/// Whether it is an adaptor that the runtime's parallel iterator has no version of.
pub fn is_rare_adaptor(name: &str) -> bool {
    let names = word_set!(
        "by_exponential_blocks by_uniform_blocks fold_chunks fold_chunks_with interleave \
         interleave_shortest intersperse panic_fuse positions skip_any skip_any_while take_any \
         take_any_while try_fold_with while_some"
    );
    names.contains(name)
}

/// The standard method that treats its receiver's numbers as this one of rayon's does.
pub fn like(name: &str) -> Option<&str> {
    Some(match name {
        "with_min_len" | "with_max_len" => "take",
        "zip_eq" => "zip",
        "flat_map_iter" | "map_init" | "map_with" => "flat_map",
        "flatten_iter" => "flatten",
        "fold_with" | "fold_chunks" | "fold_chunks_with" | "try_reduce" => "fold",
        "reduce_with" => "reduce",
        "for_each_init" | "for_each_with" => "for_each",
        "find_any" | "find_first" | "find_last" => "find",
        "position_any" | "position_first" | "position_last" => "position",
        "par_extend" => "extend",
        _ => return source(name),
    })
}

/// The serial method with the same arguments and effect, for those that run a closure and make no iterator.
/// ndarray has the last five.
pub fn serial_twin(name: &str) -> Option<&str> {
    let serial = word_set!(
        "sort_by sort_by_cached_key sort_by_key sort_unstable_by sort_unstable_by_key \
         for_each map_assign_into map_collect map_inplace mapv_inplace"
    );
    name.strip_prefix("par_").filter(|it| serial.contains(it))
}
