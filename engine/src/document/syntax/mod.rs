//! The words of expressions and statements, for editors that highlight and complete them.

pub(crate) mod ast;
mod functions;
mod lexer;
pub(crate) mod parser;

pub(crate) use functions::{Action, Binary, Meaning, Ternary, Unary};
pub use functions::{FUNCTIONS, Function, Operand};
pub use lexer::{KEYWORDS, Token, TokenKind, is_name, tokens};
