"""The text of the C entry points. See call.h for the order of a wrapper's steps."""

from __future__ import annotations

from header import Function
from rules import Rule, activity_of

LIFECYCLE_ARGUMENTS = ARGUMENTS_IN_REGISTERS = 6
REPLACEABLE = ("status", "statuses")


def words(count: int) -> list[str]:
    return [f"a{position}" for position in range(count)]


def signature(count: int) -> str:
    return ", ".join(f"rs_word {word}" for word in words(count)) or "void"


def invocation(target: str, arguments: list[str]) -> str:
    types = ", ".join(["rs_word"] * len(arguments)) or "void"
    return f"((rs_word (*)({types})){target})({', '.join(arguments)})"


def exported(symbol: str, definition: str) -> str:
    """Weak, so that a program with a definition of its own still links with librankscope.a."""
    return (
        f'extern __typeof__({definition}) export_{symbol} __asm__("{symbol}") RS_EXPORT\n'
        f'    __attribute__((weak, alias("{definition}")));\n'
    )


def passed_on(function: Function, count: int, language: str) -> list[str]:
    """The arguments that a wrapper without a rule gives MPI."""
    arguments = words(count)
    if function.name in ("Comm_create_keyval", "Keyval_create"):
        is_fortran = int(language == "Fortran")
        arguments[1] = f"rs_watch_delete_callback(a1, {is_fortran}, RS_CALLER.address)"
    return arguments


def definition(name: str, count: int, lines: list[str], marks: str = "RS_WRAPPER") -> str:
    body = "\n    ".join(lines)
    return f"\nstatic RS_NOINLINE {marks} rs_word {name}({signature(count)})\n{{\n    {body}\n}}\n"


def plain_body(function: Function, call: str) -> list[str]:
    """`call` may use `real`, the function that the C entry point hides."""
    enter = f"rs_plain_enter(&plain, &rs_MPI_{function.name}, RS_CALLER)"
    return [
        "struct rs_plain_call plain;",
        f"__attribute__((unused)) rs_any_function real = {enter};",
        f"rs_word result = {call};",
        "rs_plain_leave(&plain);",
        "return result;",
    ]


def plain(function: Function) -> str:
    name, count = f"wrap_{function.name}", len(function.types)
    body = plain_body(function, invocation("real", passed_on(function, count, "C")))
    return definition(name, count, body) + exported(function.symbol, name)


def subject(rule: Rule) -> list[str]:
    """The handle that the call acts on, if any, and then the rank that it addresses there."""
    return " ".join(rule.texts("on") + rule.texts("within")).split()


def flags(function: Function, rule: Rule) -> str:
    has = {
        "RS_WATCHES": rule.texts("watches"),
        "RS_FOLLOWED": rule.texts("followed"),
        "RS_POSTS": function.makes_request,
        "RS_POLLS": rule.category == "POLL",
        "RS_WAITS": rule.category == "WAIT",
        "RS_HAS_STATUSES": "statuses" in rule.parameters,
        "RS_HAS_HANDLE": subject(rule),
        "RS_HAS_RANK": subject(rule)[1:],
        "RS_HAS_DEST": "dest" in rule.parameters and "dest" not in subject(rule),
        "RS_HAS_TYPE": "type" in rule.parameters and rule.frequent,
        "RS_SENDS": "dest" in rule.parameters,
    }
    return " | ".join(flag for flag in has if has[flag]) or "0"


def opening(function: Function, rule: Rule) -> list[str]:
    """Declares the parameters that the rule names, and those that choose a route as `given`."""
    given = {"rank": "MPI_PROC_NULL", "dest": "MPI_PROC_NULL"}
    given.update(zip(["handle", "rank"], subject(rule)))
    given.update(zip(["request_count"], " ".join(rule.texts("watches")).split()))
    kept = ["dest", *["type"] * rule.frequent, *["tag"] * bool(subject(rule))]
    given.update({name: name for name in kept if name in rule.parameters})
    members = ", ".join(
        f".{name} = {'(rs_word)' * (name == 'handle')}{value}" for name, value in given.items()
    )
    return [
        *(
            f"{function.types[position]} {name} = ({function.types[position]})a{position};"
            for position, name in rule.names(function).items()
        ),
        f"#define GIVEN (&(const struct rs_mpi_arguments){{{members}}})",
        "struct rs_route *route;",
    ]


def guess(function: Function, rule: Rule, form: str, caller: str) -> str:
    own = f"&rs_MPI_{function.name}, RS_FREQUENT_{function.name}, {flags(function, rule)}"
    return f"rs_route_guess(&route, (struct rs_wanted){{{own}, {form}, {caller}.address, GIVEN}})"


def measurement(function: Function, rule: Rule, form: str) -> list[str]:
    arguments = words(len(function.types))
    for position, name in rule.names(function).items():
        if name in REPLACEABLE:
            arguments[position] = f"(rs_word){name}"
    before, after, failed = (
        [f"{text};" for text in rule.texts(clause)] for clause in ("before", "after", "failed")
    )
    if "status" in rule.parameters:
        before += ["MPI_Status ignored;", "rs_need_status(&status, &ignored);"]
    if form == "RS_SHORT" and "type" in rule.parameters:
        before.append("call->bytes = (uint64_t)count * route->type->last.bytes;")
    after[:0] = ["rs_count_on_comm(call);"] if rule.texts("on") else []
    after[:0] = ["rs_mpi_accepted(call);"] if subject(rule) else []
    unwatch = ["rs_watch_end(route->watch);"] if rule.texts("watches") else []
    real = f"int error = (int){invocation('route->real', arguments)};"
    lines = ["#undef GIVEN", f"struct rs_mpi_call own = rs_mpi_begin(route, {form}), *call = &own;"]
    if rule.category == "POLL":
        lines += [*before, "rs_mpi_enter_poll(call);", real, "rs_mpi_poll_returned(call);"]
        lines += [f"if (RS_LIKELY(!error && ({rule.texts('empty')[0]}))) {{", *unwatch]
        lines += ["rs_mpi_end_poll(call, true);", "return MPI_SUCCESS;", "}"]
        failed[:0] = ["int failure = error;"] * bool(failed)
        lines += ["if (!error) {", *after, "} else {", *failed, "}", *unwatch]
        return [*lines, "rs_mpi_end_poll(call, false);", "return (rs_word)error;"]
    returned = f"rs_mpi_returned(call, {activity_of(rule.category)}, {{}});"
    end = [*unwatch, "rs_mpi_end(call);"]
    lines += [*before, "rs_mpi_enter(call);", *(f"{text};" for text in rule.texts("during")), real]
    # In memory, the error takes no register that each call would have to save.
    lines += ["if (RS_UNLIKELY(error)) {", "volatile int failure = error;"]
    lines += [returned.format("true"), *failed, *end, "return (rs_word)failure;", "}"]
    return [*lines, returned.format("false"), *after, *end, "return (rs_word)error;"]


def general_body(function: Function, rule: Rule, caller: str) -> list[str]:
    count = len(function.types)
    forget = "if (!(int)result && rs_mpi_live) rs_request_forget((rs_word)*request);"
    return [
        *opening(function, rule),
        "struct rs_route spare;",
        f"if (RS_UNLIKELY(!{guess(function, rule, 'RS_GENERAL', caller)})) {{",
        f"route = rs_route_find(&rs_MPI_{function.name}, {caller}, GIVEN, &spare);",
        "if (!route->origin.site) {",
        f"rs_word result = {invocation('route->real', words(count))};",
        forget if function.makes_request else "",
        "return result;",
        "}}",
        *measurement(function, rule, "RS_GENERAL"),
    ]


def handing_on(name: str, count: int) -> list[str]:
    """After a tail call, GCC would copy all arguments that are on the stack, in every path."""
    call = f"rs_word result = {name}({', '.join(words(count))});"
    barrier = ['__asm__ volatile("");'] * (count > ARGUMENTS_IN_REGISTERS)
    return ["rs_entry.caller = RS_CALLER;", call, *barrier, "return result;"]


def short_body(function: Function, rule: Rule) -> list[str]:
    return [
        *opening(function, rule),
        f"if (RS_UNLIKELY(!{guess(function, rule, 'RS_SHORT', 'RS_CALLER')})) {{",
        *handing_on(f"general_{function.name}", len(function.types)),
        "}",
        *measurement(function, rule, "RS_SHORT"),
    ]


def ruled(function: Function, rule: Rule) -> str:
    name, count = function.name, len(function.types)
    if rule.texts("whole"):
        count = LIFECYCLE_ARGUMENTS
        arguments = f"(rs_word[]){{{', '.join(words(count))}}}"
        whole = f"return {rule.texts('whole')[0]}(&rs_MPI_{name}, RS_CALLER, {arguments});"
        text = definition(f"wrap_{name}", count, [whole])
    elif rule.frequent:
        text = definition(f"general_{name}", count, general_body(function, rule, "rs_entry.caller"))
        text += definition(f"wrap_{name}", count, short_body(function, rule))
    else:
        text = definition(f"wrap_{name}", count, general_body(function, rule, "RS_CALLER"))
    bare = ["rs_entry.inside |= RS_BY_PMPI;", f"return wrap_{name}({', '.join(words(count))});"]
    return (
        text
        + definition(f"bare_{name}", count, bare, marks="")
        + exported(function.symbol, f"wrap_{name}")
        + exported(f"P{function.symbol}", f"bare_{name}")
    )
