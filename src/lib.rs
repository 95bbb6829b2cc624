//! A shader compiler in the style of Mesa's NIR.

pub mod back;
pub mod diagnostic;
pub mod front;
pub mod ir;
pub mod link;
pub mod options;
pub mod run;
pub mod source;
