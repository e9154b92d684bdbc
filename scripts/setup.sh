# Sourced by scripts/run and scripts/test. Each function installs only what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
bin=$venv/bin
case $OSTYPE in msys* | cygwin*) bin=$venv/Scripts ;; esac

qt_packages=(libglib2.0-0 libdbus-1-3 libegl1 libgl1 libfontconfig1 libxkbcommon0 fonts-dejavu-core
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0)

say() { echo "svmstudio: $*" >&2; }

find_python() {
    local python
    for python in python3 python python3.15 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    say "Python 3.11 or later was not found. Install it, then run this again."
    return 1
}

# On Debian and Ubuntu only. A failure is not fatal: the commands need none of these.
install_system_packages() {
    command -v apt-get >/dev/null || return 0
    local installed package missing=() sudo=() answer
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    for package in "$@"; do
        # Newer releases add "t64" to some names.
        grep -Eqx "installed $package(t64)?" <<<"$installed" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        say "these system packages are missing: ${missing[*]}"
        [ -t 0 ] && read -r -p "Install them with sudo apt-get? [y/N] " answer
        if [[ ${answer:-n} != [yY]* ]]; then
            say "going on without them. To install: sudo apt-get install ${missing[*]}"
            return 0
        fi
        sudo=(sudo)
    fi
    say "installing ${missing[*]}"
    "${sudo[@]}" apt-get update -qq >&2 || true
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2 ||
        say "could not install them. Try: sudo apt-get install ${missing[*]}"
}

pip_install() {
    # Where scikit-image has no wheel yet, building it would take many minutes.
    "$bin/python" -m pip install --quiet --disable-pip-version-check --only-binary scikit-image \
        --constraint "$root/requirements.lock" --editable "$root[$1]" >&2
}

# Takes the extras wanted and, optionally, fewer to make do with.
install_python_packages() {
    local extras=$1 fewer=${2:-} python stamp
    stamp=$venv/installed-$extras-$(cat <(echo "$root") "$root"/{pyproject.toml,requirements.lock} |
        cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && return
    if ! "$bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        "$python" -c 'import ensurepip' 2>/dev/null || install_system_packages python3-venv
        "$python" -m venv "$venv"
    fi
    say "installing the locked dependencies into .venv (once; a minute or two)"
    if ! pip_install "$extras"; then
        [ -n "$fewer" ] || return 1
        say "the extras '$extras' could not be installed; going on with '$fewer'"
        pip_install "$fewer"
    fi
    touch "$stamp"
}

compile_solver() {
    local stamp
    stamp=$venv/compiled-$(find "$root"/svmstudio/{base,svm,detector} -name '*.py' -exec cat {} + |
        cat - "$root/requirements.lock" | cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && return
    say "compiling the solver (once; some seconds)"
    # numba notices a change in a function's own file, but not in the files of those it calls.
    rm -f "$venv"/compiled-*
    find "$root/svmstudio" -name '*.nb[ic]' -delete
    "$bin/python" -P -m svmstudio.svm.warmup
    touch "$stamp"
}
