# shellcheck shell=bash
# ./run lint
: "${root:?}" "${venv:?}" "${cores:?}"

# The project's own files at or below the given paths.
source_files() {
    find "$@" \( -path "$root/build*" -o -path "$root/python/build" -o -path "$root/.git" \
        -o -path "$venv" -o -path "$root/dist" -o -path "$root/rankscope-demo" \) -prune -o -type f -print | sort
}

# check TOOL [ARGUMENT...]: runs a linter on the files named on standard input, if there are any.
check() { xargs -r -d '\n' "$@"; }

# Files that CMake compiles have their flags in its database. The programs that only the tests
# compile take theirs from the nearest compile_flags.txt.
tidy_one() {
    local flags=(-p "$root/build") directory
    if ! grep -qF "\"file\": \"$1\"" "$root/build/compile_commands.json"; then
        flags=("--extra-arg=-I$root/build" "--extra-arg=-I$root/build/include")
        for directory in $library_includes; do
            flags+=("--extra-arg=-isystem$directory")
        done
    fi
    quietly clang-tidy --quiet --extra-arg=-Wno-unknown-warning-option \
        --extra-arg=-Qunused-arguments "${flags[@]}" "$1"
}

tidy() (
    library_includes=$(sed -n 's/^MPI_C_\(HEADER_DIR\|COMPILER_INCLUDE_DIRS\):[A-Z]*=//p' \
        "$root/build/CMakeCache.txt" | tr ';' ' ')
    library_includes+=" $(pkg-config --cflags-only-I hdf5 | sed 's/-I//g')"
    library_includes+=" $(python3-config --includes | sed 's/-I//g')"
    library_includes+=" /usr/include/trilinos $(echo "$venv"/lib/*/site-packages/nvidia/*/include)"
    export root library_includes
    export -f tidy_one quietly
    # shellcheck disable=SC2016
    check -n 1 -P "$cores" bash -c 'tidy_one "$1"' tidy
)

shell_scripts() {
    local file
    while read -r file; do
        if [[ $file == *.sh ]] || head -n 1 "$file" | grep -qaE '^#!.*\b(ba)?sh\b'; then
            echo "$file"
        fi
    done
}

# Python source, as opposed to tests. Each folder is checked as a whole.
type_check() {
    local folders status=0 folder
    folders=$(sed -nE "s#^($root/(python/src|pmpi|adapters|examples|scripts|packaging/manuals))/.*\.py\$#\1#p" | sort -u)
    for folder in $folders; do
        "$venv/bin/mypy" --strict --no-error-summary --config-file python/pyproject.toml \
            "$folder" || status=1
    done
    return $status
}

# lint PATH...: runs every linter, whichever fail. The main build must be there.
lint() (
    cd "$root" || exit
    files=$(source_files "$@") status=0
    named() { grep -E "\.($1)\$" <<<"$files" || true; }
    if have clang-format; then
        named 'c|h|cpp|hpp' | check clang-format --dry-run --Werror || status=1
    fi
    if have shellcheck; then
        shell_scripts <<<"$files" | check shellcheck -x || status=1
    fi
    named py | check "$venv/bin/ruff" check --quiet || status=1
    named py | check "$venv/bin/ruff" format --quiet --diff || status=1
    named py | type_check || status=1
    "$venv/bin/python" scripts/check_layout.py "$root" || status=1
    if have clang-tidy; then
        named 'c|cpp' | tidy || status=1
    fi
    exit $status
)

lint_command() {
    local paths=() path
    for path in "${@:-$root}"; do
        paths+=("$(realpath -e "$path")")
    done
    install_both build python develop lint
    build_main
    say "Linting"
    lint "${paths[@]}"
    echo "No findings."
}
