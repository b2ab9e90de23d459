# shellcheck shell=bash
# What the scripts here share. They expect Debian or Ubuntu, and are run from the root of a checkout.

# Toolchains that the system lacks are kept here.
tools=${BOTCHART_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/botchart}

# shellcheck disable=SC2034
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)

step() {
    echo "== ${SECONDS}s: $*"
    "$@"
}

# Installs those of these Debian packages that are missing.
need_packages() {
    local -a missing=() as_root=()
    local package
    for package; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda FOLDER PACKAGE...: installs packages of conda-forge into a folder under $tools, once.
need_conda() {
    local folder=$tools/$1
    shift
    [ ! -e "$folder/installed" ] || return 0
    command -v micromamba >/dev/null || { echo "Install $* yourself, or micromamba to have it fetched." >&2; return 1; }
    micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@" >/dev/null
    touch "$folder/installed"
}

# The SDK of .NET 8 is the last that carries the reference assemblies of .NET Standard 2.1, so nothing comes from NuGet.
need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true
    if ! dotnet --list-sdks 2>/dev/null | grep -q '^8\.'; then
        need_conda dotnet dotnet-sdk=8
        export DOTNET_ROOT=$tools/dotnet/lib/dotnet PATH=$tools/dotnet/lib/dotnet:$PATH
    fi
}

# cargo_for TARGET SUBCOMMAND ARGUMENTS...: runs Cargo for another platform.
# Without rustup's standard library for it, conda-forge's Rust is used, which builds one from source where it has none.
cargo_for() (
    local target=$1 subcommand=$2 rust=1.96.0
    local -a options=(--target "$target")
    shift 2
    if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
        need_conda rust rust=$rust rust-src=$rust \
            rust-std-{wasm32-unknown-unknown,x86_64-pc-windows-msvc,aarch64-apple-darwin}=$rust
        export PATH=$tools/rust/bin:$PATH RUSTC_BOOTSTRAP=1
        export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=/usr/bin/cc
        [ -d "$tools/rust/lib/rustlib/$target" ] || options+=(-Zbuild-std)
    fi
    cargo "$subcommand" "${options[@]}" "$@"
)

# Sets Wine up, with a prefix of its own.
need_wine() {
    need_packages gcc-mingw-w64-x86-64 wine wine64
    export WINEPREFIX=$tools/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    local system=$WINEPREFIX/drive_c/windows/system32
    [ -d "$system" ] || { mkdir -p "$WINEPREFIX" && wineboot --init 2>/dev/null; }
    # Rust's standard library imports this, and Wine 8 lacks it.
    [ -e "$system/bcryptprimitives.dll" ] ||
        x86_64-w64-mingw32-gcc -shared -o "$system/bcryptprimitives.dll" .ci/bcryptprimitives.c -ladvapi32
}
