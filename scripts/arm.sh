# shellcheck shell=bash
# The stage arm: a cross build, tested in an emulated AArch64 node that has hardware counters.
# Debian's arm64 packages are unpacked in build-arm/debian. The machine's own apt never sees them.
: "${root:?}" "${skipped:?}"

arm_debian=$root/build-arm/debian

# arm_apt apt-get|apt-cache ARGUMENT...: with lists of its own, and nothing installed.
arm_apt() {
    "$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$arm_debian/apt/lists" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$arm_debian/apt" \
        -o Dir::Cache::pkgcache=pkgcache.bin "${@:2}"
}

# What the bare ones depend on is for building or booting on a real node.
arm_download() {
    local whole=(busybox-static mpich libpapi-dev libhdf5-dev libhwloc-dev libdw-dev libgomp1)
    local bare=(libmpich-dev linux-image-cloud-arm64) lacking=() package
    mkdir -p "$arm_debian"/apt/{lists,archives}/partial
    quietly arm_apt apt-get -qq update
    for package in "${whole[@]}" "${bare[@]}"; do
        arm_apt apt-cache show "$package" &>/dev/null || lacking+=("$package")
    done
    if ((${#lacking[@]})); then
        echo "apt's sources lack these packages for arm64: ${lacking[*]}"
        return 1
    fi
    bare[1]=$(arm_apt apt-cache depends "${bare[1]}" | sed -n 's/^ *Depends: \(linux-image\)/\1/p')
    quietly arm_apt apt-get -qq -y --download-only --no-install-recommends install "${whole[@]}" &&
        (cd "$arm_debian/apt/archives" && quietly arm_apt apt-get -qq download "${bare[@]}") &&
        return
    echo "Not all of these packages for arm64 could be downloaded: ${whole[*]} ${bare[*]}"
    return 1
}

arm_unpack() {
    local archive link
    rm -f "$arm_debian"/apt/archives/{libc6-dev,linux-libc-dev}_* # the cross compiler has its own
    for archive in "$arm_debian"/apt/archives/*.deb; do
        dpkg -x "$archive" "$arm_debian" || return
    done
    find "$arm_debian" -lname '/*' | while read -r link; do
        ln -sfn "$arm_debian$(readlink "$link")" "$link"
    done
    rm -rf "${arm_debian:?}"/{apt,lib/modules,usr/lib/modules,usr/share/doc}
    touch "$arm_debian/unpacked"
}

# The packages' own mpicc has a real node's paths. This one serves CMake and the tests.
arm_write_mpicc() {
    local include=$arm_debian/usr/include/aarch64-linux-gnu lib=$arm_debian/usr/lib/aarch64-linux-gnu
    local flags="-I$include/mpich -L$lib -Wl,-rpath-link,$lib:$arm_debian/lib/aarch64-linux-gnu -lmpich"
    cat >"$arm_debian/mpicc" <<END
#!/bin/sh
[ "\$1" = -show ] && exec echo aarch64-linux-gnu-gcc $flags
exec aarch64-linux-gnu-gcc "\$@" $flags
END
    chmod +x "$arm_debian/mpicc"
}

arm_build() {
    local include=$arm_debian/usr/include lib=$arm_debian/usr/lib/aarch64-linux-gnu
    arm_write_mpicc
    PKG_CONFIG_SYSROOT_DIR=$arm_debian PKG_CONFIG_LIBDIR=$lib/pkgconfig \
        build "$root/build-arm" "$arm_debian/mpicc" -DRANKSCOPE_WERROR=ON -DBUILD_TESTING=OFF \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_Fortran_COMPILER=OFF \
        -DCMAKE_C_FLAGS="-isystem $include/aarch64-linux-gnu" \
        -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O2 -DNDEBUG" \
        -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$lib:$arm_debian/lib/aarch64-linux-gnu" \
        -DCMAKE_FIND_ROOT_PATH="$arm_debian" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
        -DHDF5_C_COMPILER_EXECUTABLE=OFF -DHDF5_USE_STATIC_LIBRARIES=OFF \
        -DHDF5_C_INCLUDE_DIR="$include/hdf5/serial" -DHDF5_hdf5_LIBRARY_RELEASE="$lib/libhdf5_serial.so"
}

prepare_arm() {
    install_packages arm
    [[ -z $(missing_packages arm) ]] || return "$skipped"
    if [[ ! -e $arm_debian/unpacked ]]; then
        say "Unpacking Debian's packages for arm64 in ${arm_debian#"$root"/}"
        arm_download || return "$skipped"
        arm_unpack || return
    fi
    arm_build
}

stage_arm() { run_pytest "$root/build-arm" test/arm; }
