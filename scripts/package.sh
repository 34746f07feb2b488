# shellcheck shell=bash
# ./run package, and the stage that tests what it makes.
: "${root:?}" "${venv:?}"

package_tools=$root/build-package/tools

install_package_tools() {
    local wanted=(auditwheel patchelf easybuild)
    [[ -x $package_tools/bin/eb ]] && return
    say "Installing in build-package/tools: ${wanted[*]}"
    python3 -m venv "$package_tools" &&
        quietly "$package_tools/bin/pip" install --no-compile "${wanted[@]}" && return
    echo "pip could not install ${wanted[*]}" >&2
    return 1
}

release() { sed -n 's/^CMAKE_PROJECT_VERSION:[A-Z]*=//p' "$root/build/CMakeCache.txt"; }

# archive PREFIX [PATH]: the files that git knows, as they are now.
archive() {
    git -C "$root" ls-files -z -- "${2:-.}" |
        tar -C "$root" --null --files-from - --owner=0 --group=0 --transform "s,^,$1/,S" -c
}

# Each of these makes one kind of package in the directory that it is given.

package_source() {
    local name sum
    name=rankscope-$(release)
    archive "$name" | gzip -n >"$1/$name.tar.gz" && sum=$(sha256sum <"$1/$name.tar.gz") &&
        sed "s/@VERSION@/$(release)/; s/@SHA256@/${sum%% *}/; 1,2d" \
            "$root/packaging/easybuild/Rankscope.eb.in" >"$1/Rankscope-$(release).eb"
}

package_with_cpack() {
    quietly cpack --config "$root/build/CPackConfig.cmake" -G "$1" -B "$2" &&
        rm -r "$2/_CPack_Packages"
}

package_deb() { package_with_cpack DEB "$1"; }
package_rpm() { package_with_cpack RPM "$1"; }

# The tag abi3 is not in pyproject.toml, where it would stop a free-threaded Python's own build.
# Python's own link command may name a run path of this machine.
package_wheel() (
    install_package_tools && work=$(mktemp -d) || exit
    trap 'rm -rf "$work"' EXIT
    archive source python | tar -C "$work" -x &&
        LDSHARED="cc -shared" quietly "$venv/bin/python" -m build --no-isolation --wheel -o "$work" \
            -C--build-option=--py-limited-api=cp39 "$work/source/python" &&
        PATH=$package_tools/bin:$PATH quietly auditwheel repair -w "$1" "$work"/*.whl
)

# make_packages DIRECTORY [KIND...]
make_packages() {
    local kinds=("${@:2}") kind
    ((${#kinds[@]})) || kinds=(source deb rpm wheel)
    for kind in "${kinds[@]}"; do
        say "Packaging: $kind"
        mkdir -p "$1" && "package_$kind" "$1" || return
    done
}

package_command() {
    local kind
    for kind; do
        [[ $kind =~ ^(source|deb|rpm|wheel)$ ]] || die "no kind of package $kind; see ./run help"
    done
    install_both build python package
    build_main
    make_packages "$root/dist" "$@" || exit
    say "In dist"
    ls "$root/dist"
}

# Sets LMOD_CMD, unless this machine has an Lmod.
find_lmod() {
    local directory=$root/build-package/lmod
    [[ -x ${LMOD_CMD:-} ]] && return
    export LMOD_CMD=$directory/usr/share/lmod/lmod/libexec/lmod
    install_packages lmod
    [[ -x $LMOD_CMD ]] || (mkdir -p "$directory" && cd "$directory" &&
        quietly apt-get download lmod && dpkg -x lmod_*.deb .)
}

stage_packages() (
    dist=$root/build-package/dist
    install_packages package
    install_package_tools || exit
    find_lmod
    missing=$(missing_packages package | xargs)
    "$LMOD_CMD" --version &>/dev/null || missing+=" lmod"
    [[ -z $missing ]] || die "this stage needs these, which could not be installed: $missing"
    ((EUID == 0)) || die "this stage needs root, to install packages in a mount namespace"
    rm -rf "$dist"
    build_main && make_packages "$dist" &&
        PATH=$PATH:$package_tools/bin EB_PYTHON=$package_tools/bin/python PACKAGE_DIRECTORY=$dist \
            run_pytest "$root/build" test/packages
)
