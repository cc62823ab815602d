//! What both engines know about the `mpi` crate: which of its calls pass data between ranks.

use crate::syntax::word_set;

/// What the runtime's version of a call gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    Nothing,
    Status,
    /// What was received, whose type a turbofish may say, and a status.
    Data,
}

/// What it gives, if the runtime has a version of the method or function of this name.
pub fn supported(name: &str) -> Option<Gives> {
    Some(match name {
        "all_gather_into" | "all_reduce_into" | "broadcast_into" | "reduce_into"
        | "reduce_into_root" | "send" | "send_with_tag" => Gives::Nothing,
        "receive_into"
        | "receive_into_with_tag"
        | "send_receive_into"
        | "send_receive_into_with_tags"
        | "send_receive_replace_into" => Gives::Status,
        "receive"
        | "receive_vec"
        | "receive_vec_with_tag"
        | "receive_with_tag"
        | "send_receive" => Gives::Data,
        _ => return None,
    })
}

/// Whether the method or function of this name passes data, or looks at a message.
pub fn passes_data(name: &str) -> bool {
    let others = word_set!(
        "all_gather_varcount_into all_to_all_into all_to_all_varcount_into buffered_send \
         exclusive_scan_into gather_into gather_into_root gather_varcount_into \
         gather_varcount_into_root matched_probe probe ready_send reduce_scatter_block_into \
         scan_into scatter_into scatter_into_root scatter_varcount_into scatter_varcount_into_root \
         send_receive_replace_into_with_tags send_receive_with_tags synchronous_send"
    );
    let name = name.trim_start_matches("immediate_");
    supported(name).is_some() || others.contains(name.trim_end_matches("_with_tag"))
}

/// Whether other crates' methods often have this name.
pub fn is_common(name: &str) -> bool {
    matches!(name, "probe" | "receive" | "send")
}

/// Whether this operand of a call that fills or sends a buffer is one. A receiver is the first.
pub fn is_buffer(name: &str, position: usize) -> bool {
    let positions: &[usize] = match name {
        "all_gather_into" | "all_reduce_into" | "reduce_into_root" => &[1, 2],
        "send_receive_into" => &[0, 2],
        "send_receive_into_with_tags" => &[0, 3],
        "send_receive_replace_into" => &[0],
        _ => &[1],
    };
    positions.contains(&position)
}
