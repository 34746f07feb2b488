# shellcheck shell=bash
# ./run bench
: "${root:?}" "${venv:?}"

benchmark_names() { basename -s .py "$root"/test/bench/bench_*.py | sed 's/^bench_//'; }

bench_command() {
    local names=() peers=() argument name options status=0
    for argument; do
        if [[ -f $root/test/bench/bench_$argument.py ]]; then
            names+=("$argument")
        elif [[ -f $argument ]]; then
            peers+=(--peer "$(realpath "$argument")")
        else
            die "$argument is neither a library nor a benchmark ($(benchmark_names | xargs))"
        fi
    done
    ((${#names[@]})) || mapfile -t names < <(benchmark_names)
    install_both build python develop apps cases
    build_main
    for name in "${names[@]}"; do
        say "Benchmark $name"
        options=(--build "$root/build")
        case $name in applications | overhead | instructions | io | gptl) options+=("${peers[@]}") ;; esac
        "$venv/bin/python" "$root/test/bench/bench_$name.py" "${options[@]}" || status=1
    done
    return $status
}
