//! Values, and the storage behind them.

pub mod native;
pub mod selected_list;
pub mod sequence;
pub mod storage;
pub mod to_native;
pub mod value;
