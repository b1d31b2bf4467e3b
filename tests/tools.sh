# shellcheck shell=bash
# Sourced by the test, benchmark and CI scripts. Each function installs something unless it is there.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/target/tools

fail() {
    echo "error: $*" >&2
    exit 1
}

# need_debian PROGRAM:PACKAGE...
# Unpacks the packages instead of installing them, which needs no root and starts no service.
need_debian() {
    local pair package missing=() into=$tools/debian
    PATH=$PATH:/usr/sbin:$into/usr/bin:$into/usr/sbin
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$into/usr/lib/$HOSTTYPE-linux-gnu
    for pair in "$@"; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || fail "install these with your package manager: ${missing[*]}"
    mkdir -p "$into/apt/lists/partial" "$into/apt/archives/partial"
    local apt=(apt-get -qq -o "Dir::State::Lists=$into/apt/lists" -o "Dir::Cache=$into/apt" -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${missing[@]}"
    for package in "$into"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$into"
    done
}

need_rust_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    command -v rustup >/dev/null || fail "install Rust's $1 target, or rustup to have it installed"
    rustup target add "$1" >&2
}

need_wasm_target() {
    need_rust_target wasm32-unknown-unknown
}

# need_conda FOLDER PACKAGE: installs a package of conda-forge in that folder of $tools.
need_conda() {
    [[ -f $tools/$1/installed && $(<"$tools/$1/installed") == "$2" ]] && return
    command -v micromamba >/dev/null || fail "install micromamba, to have $2 installed"
    rm -rf "${tools:?}/$1"
    micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "$2" >&2
    echo "$2" >"$tools/$1/installed"
}

need_node() {
    PATH=$tools/node/bin:$PATH
    node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)' 2>/dev/null && return
    command -v micromamba >/dev/null || fail "install Node 26 or later, or micromamba to have it installed"
    micromamba create --quiet --yes --prefix "$tools/node" --channel conda-forge nodejs=26 >&2
    hash -r
}

# need_npm FOLDER: installs the folder's locked packages under target/ and links them into it.
need_npm() {
    local source=$root/$1 into=$tools/npm/$1
    need_node
    if ! cmp -s "$source/package-lock.json" "$into/installed"; then
        mkdir -p "$into"
        cp "$source/package.json" "$source/package-lock.json" "$into"
        npm ci --prefix "$into" --ignore-scripts --no-audit --no-fund --loglevel error >&2
        cp "$source/package-lock.json" "$into/installed"
    fi
    ln -sfn "$into/node_modules" "$source/node_modules"
}

# need_python FOLDER: installs the folder's requirements.txt and sets $venv to the environment.
need_python() {
    local requirements=$root/$1/requirements.txt
    venv=$tools/python/$1
    cmp -s "$requirements" "$venv/installed" && return
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" >&2
    cp "$requirements" "$venv/installed"
}
