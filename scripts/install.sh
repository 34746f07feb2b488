# shellcheck shell=bash
# Installs what is missing: packages.txt with apt, and requirements.txt into .venv.
: "${root:?}" "${venv:?}"

# is_present PROBE ARGUMENT
is_present() {
    case $1 in
    command) PATH=$PATH:/usr/sbin:/sbin have "$2" ;;
    header) cc -E -include "$2" - </dev/null ;;
    python) python3 -c "import $2" ;;
    file) compgen -G "$2" ;;
    esac &>/dev/null
}

# missing_packages GROUP...
missing_packages() {
    local group package probe argument
    while read -r group package probe argument; do
        if [[ -n $group && " $* " == *" $group "* ]] && ! is_present "$probe" "$argument"; then
            echo "$package"
        fi
    done <"$root/scripts/packages.txt" | sort -u
}

# On a cluster, trying sudo without the right to it is reported to the staff.
may_use_apt() {
    have apt-get && { ((EUID == 0)) || [[ " $(id -Gn) " =~ \ (sudo|admin)\  ]]; }
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# One package that this release lacks must not keep the others out.
install_available() {
    local available
    apt_get update || return
    mapfile -t available < <(apt-cache show "$@" 2>/dev/null | sed -n 's/^Package: //p' | sort -u)
    apt_get install -y --no-install-recommends "${available[@]}"
}

# install_packages GROUP...
install_packages() {
    local missing
    mapfile -t missing < <(missing_packages "$@")
    if ((${#missing[@]})) && may_use_apt; then
        say "Installing with apt: ${missing[*]}"
        install_available "${missing[@]}" || true
        hash -r
        mapfile -t missing < <(missing_packages "$@")
    fi
    if ((${#missing[@]})); then
        say "Going on without these, which could not be installed (Debian's names): ${missing[*]}"
    fi
}

# A .venv that is a link to an environment of the user's own is left alone.
install_python() {
    local wanted stamp=$venv/installed
    [[ -L $venv ]] && return
    wanted=$(cat "$root/scripts/requirements.txt" "$root/python/pyproject.toml" | cksum)
    [[ -e $stamp && $(<"$stamp") == "$wanted" ]] && return
    say "Installing Python packages in .venv"
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv" || die "python3 cannot make an environment"
    # Compiling every module would take most of the time, and few of them are ever imported.
    quietly "$venv/bin/pip" install --no-compile \
        -r "$root/scripts/requirements.txt" -e "$root/python" ||
        die "pip could not install scripts/requirements.txt and python/ in .venv"
    echo "$wanted" >"$stamp"
}

# install_both GROUP...: the Python packages too, at the same time if pip has what it needs.
install_both() {
    if have cc && [[ -z $(missing_packages python) ]]; then
        install_python &
        local pip=$!
        install_packages "$@"
        wait "$pip"
    else
        install_packages "$@"
        install_python
    fi
}
