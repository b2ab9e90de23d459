//! The macros of botchart. Use them through its feature `derive`; `docs/typed.md` explains them.

mod derives;
mod embed;
mod shape;

use proc_macro::TokenStream;

/// Makes an enum without fields a machine's enum. `InCover` is the value `in_cover`.
#[proc_macro_derive(Typed, attributes(botchart))]
pub fn typed(input: TokenStream) -> TokenStream {
    expand(input, derives::typed)
}

/// Makes a struct's fields a machine's variables.
#[proc_macro_derive(Vars, attributes(botchart))]
pub fn vars(input: TokenStream) -> TokenStream {
    expand(input, derives::vars)
}

/// Makes each variant of an enum, or a struct, an event.
#[proc_macro_derive(Events, attributes(botchart))]
pub fn events(input: TokenStream) -> TokenStream {
    expand(input, derives::events)
}

/// Makes each variant of an enum, or a struct, a condition, an action or a task.
#[proc_macro_derive(Calls, attributes(botchart))]
pub fn calls(input: TokenStream) -> TokenStream {
    expand(input, derives::calls)
}

/// Puts the `.json` files below a folder into the binary, as an `Embedded`. The folder is relative to `Cargo.toml`.
#[proc_macro]
pub fn embed(input: TokenStream) -> TokenStream {
    expand(input, embed::folder)
}

fn expand<T: syn::parse::Parse>(
    input: TokenStream,
    write: fn(&T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let written = syn::parse(input).and_then(|input| write(&input));
    written.unwrap_or_else(syn::Error::into_compile_error).into()
}
