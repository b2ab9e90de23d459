//! Writes the C# declarations. In `engine/csharp`: `cargo run --manifest-path generate/Cargo.toml Botchart/Native.g.cs`.

use std::error::Error;
use std::{env, fs};

use regex::Regex;

fn main() -> Result<(), Box<dyn Error>> {
    let mut sources = fs::read_dir("../c/src")?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>, std::io::Error>>()?;
    sources.sort();
    let file = env::args().nth(1).ok_or("name the file to write")?;
    sources
        .into_iter()
        .fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file)
        .csharp_dll_name("botchart_c")
        .csharp_namespace("Botchart.Interop")
        .csharp_class_name("Native")
        .csharp_generate_const_filter(|name| name.starts_with("BOTCHART_"))
        .generate_csharp_file(&file)?;
    let mut text = fs::read_to_string(&file)?;
    // With only numbers and plain pointers no runtime marshals anything, and none can take a bool for four bytes.
    let edits = [
        (r"delegate\* unmanaged\[Cdecl\]<[^>]*>", "void*"),
        (r"\[(return: )?MarshalAs\(UnmanagedType\.U1\)\]\s*", ""),
        (r"(?m)^ *///.*\n", ""),
        (r"\bbool\b", "byte"),
        (r"r#", "@"),
        // C# has no inline arrays of structs.
        (r"fixed byte/\* (\w+),[^*]*\*/ args\[6\]", "$1 args0, args1, args2, args3, args4, args5"),
        (r"\n\s*\n", "\n"),
    ];
    for (pattern, replacement) in edits {
        text = Regex::new(pattern)?.replace_all(&text, replacement).into_owned();
    }
    Ok(fs::write(file, text)?)
}
