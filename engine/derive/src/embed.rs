//! Lists a folder's machine files for `include_bytes!`, which also has the game rebuilt when one changes.

use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, LitStr, Result};
use walkdir::WalkDir;

pub(crate) fn folder(given: &LitStr) -> Result<TokenStream> {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let folder = package.join(given.value());
    let fail =
        |cause: String| Error::new(given.span(), format!("cannot embed {folder:?}: {cause}"));
    let walk = WalkDir::new(&folder).min_depth(1).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk
        .into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let path = entry.map_err(|error| fail(error.to_string()))?.into_path();
        if path.is_file() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) {
            let name = path.strip_prefix(&folder).unwrap_or(&path).to_string_lossy();
            let (name, path) =
                (name.replace(std::path::MAIN_SEPARATOR, "/"), path.to_string_lossy());
            files.push(quote!((#name, ::core::include_bytes!(#path))));
        }
    }
    if files.is_empty() {
        return Err(fail("there are no .json files below it".to_owned()));
    }
    Ok(quote!(::botchart::Embedded::new(&[#(#files),*])))
}
