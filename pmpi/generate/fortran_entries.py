"""The text of the Fortran entry points, which leave every conversion to MPI's own bindings."""

from __future__ import annotations

from c_entries import definition, exported, handing_on, invocation, passed_on, plain_body
from header import Function
from rules import Rule

# C programs use mpi_send and MPI_SEND for functions of their own, so references.c binds those.
SUFFIXES = ("_", "_cptr_", "_f08_", "_f08ts_", "_f08_large_", "_f08ts_large_")


def argument_count(function: Function) -> int:
    """At least as many as Fortran passes: the error code, and a hidden length for each string."""
    return len(function.types) + 1 + sum("char" in kind.split() for kind in function.types)


def entry(function: Function, rule: Rule | None, symbol: str) -> str:
    count, own, known = argument_count(function), f"&rs_MPI_{function.name}", f"known_{symbol}"
    resolve = f'rs_any_function binding = rs_mpi_resolve(&{known}, "{symbol}");'
    call = invocation("binding", passed_on(function, count, "Fortran"))
    text = f"\nstatic rs_any_function {known};"

    def noting(caller: str) -> list[str]:
        begin, end = (
            f"rs_binding_begin(RS_FAMILY_{function.name}, {caller}.address);",
            f"rs_binding_end({own});",
        )
        return [begin, f"rs_word result = {call};", end, "return result;"]

    def general(caller: str) -> list[str]:
        return [resolve, f"if (rs_is_nested({caller})) return {call};", *noting(caller)]

    if not rule:
        body = [resolve, f"if (!rs_mpi_live) return {call};", *plain_body(function, call)]
    elif rule.frequent:
        text += definition(f"general_{symbol}", count, general("rs_entry.caller"))
        body = [f"rs_any_function binding = __atomic_load_n(&{known}, __ATOMIC_RELAXED);"]
        body += ["if (RS_UNLIKELY(!binding || rs_entry.inside)) {"]
        body += [*handing_on(f"general_{symbol}", count), "}", *noting("RS_CALLER")]
    else:
        body = general("RS_CALLER")
    return text + definition(f"wrap_{symbol}", count, body) + exported(symbol, f"wrap_{symbol}")


def entries(function: Function, rule: Rule | None, available: set[str]) -> str:
    text = ""
    for suffix in SUFFIXES:
        symbol = f"{function.symbol.lower()}{suffix}"
        if symbol in available:
            text += entry(function, rule, symbol)
            if f"{symbol}_" in available:
                text += exported(f"{symbol}_", f"wrap_{symbol}")
    return text
