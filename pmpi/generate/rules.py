"""Reads rules.txt, whose opening comment describes it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from header import Function

CLAUSE = re.compile(r"^    ([a-z]+)\b *", re.MULTILINE)

TRAITS = [
    line.split()
    for line in (Path(__file__).parent.parent / "traits.txt").read_text().splitlines()
    if line[:1].isupper()
]
CATEGORY_TRAITS = {
    "COLLECTIVE": ["COLLECTIVE", "BLOCKING"],
    "COLLECTIVE_START": ["COLLECTIVE"],
    "WAIT": ["BLOCKING"],
    "POLL": ["POLL"],
}


@dataclass(frozen=True)
class Rule:
    category: str
    parameters: tuple[str, ...]
    clauses: tuple[tuple[str, str], ...]
    frequent: bool = False

    def texts(self, clause: str) -> list[str]:
        return [text for name, text in self.clauses if name == clause]

    def adding(self, clause: str, text: str) -> Rule:
        return replace(self, clauses=(*self.clauses, (clause, text)))

    def names(self, function: Function) -> dict[int, str]:
        """The named parameters, by position."""
        given = list(self.parameters)
        if "..." in given:
            gap = given.index("...")
            given[gap : gap + 1] = ["_"] * (len(function.types) - len(given) + 1)
        if len(given) > len(function.types):
            raise ValueError(f"MPI_{function.name} has fewer parameters than its rule")
        named = {position: name for position, name in enumerate(given) if name != "_"}
        if function.makes_request:
            named[len(function.types) - 1] = "request"
        return named


def collective_forms(name: str, rule: Rule) -> dict[str, Rule]:
    (volume,) = rule.texts("moves")
    posted = f"rs_collective_posted(rs_whole(call), {volume}, {{}}, *request)"
    started = Rule("COLLECTIVE_START", rule.parameters, rule.clauses)
    prepared = Rule("OTHER", rule.parameters, (("within", rule.texts("on")[0]),))
    return {
        name: rule.adding("after", f"rs_collective_done(call, {volume})"),
        f"I{name.lower()}": started.adding("after", posted.format(0)),
        f"{name}_init": prepared.adding("after", posted.format("RS_PERSISTENT")),
    }


def spelled_out(rule: Rule) -> Rule:
    """Adds the clauses that `watches`, `ends` and the category FILE stand for."""
    for count, handles in map(str.split, rule.texts("watches")):
        before = [f"rs_watch(call, {count}, {handles})"]
        before += ["rs_need_statuses(call, &statuses)"] * ("statuses" in rule.parameters)
        rule = replace(rule, clauses=(*(("before", text) for text in before), *rule.clauses))
        results = [
            next((name for name in names if name in rule.parameters), "NULL")
            for names in (["statuses"], ["done"], ["indices", "index"])
        ]
        if rule.category != "SEND":
            failed = (
                f"rs_completion_failed(rs_whole(call), failure, {handles}, {', '.join(results)})"
            )
            rule = rule.adding("failed", failed)
    if rule.category == "FILE":
        name = "name" if "name" in rule.parameters else "NULL"
        known = "handle ? *handle : 0" if "handle" in rule.parameters else "0"
        rule = rule.adding("before", f"rs_file_entering(rs_whole(call), {known}, {name})")
        rule = rule.adding("failed", "rs_file_used(rs_whole(call), RS_FILE_FAILURE, NULL, NULL)")
    for kind in rule.texts("ends"):
        removal = f"rs_comm_remove(RS_{kind.upper()}_HANDLE, handle ? (rs_word)*handle : 0)"
        rule = rule.adding("followed", "").adding("before", f"struct rs_ending ending = {removal}")
        rule = rule.adding("after", "rs_handle_ended(route->origin.thread, ending, call->outer)")
        rule = rule.adding("failed", "rs_comm_restore(ending)")
    return rule


def parse(text: str) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    uncommented = re.sub(r"^#.*\n", "", text, flags=re.MULTILINE)
    for entry in re.split(r"^(?=[A-Z])", uncommented, flags=re.MULTILINE)[1:]:
        head, *parts = (" ".join(part.split()) for part in CLAUSE.split(entry))
        subjects, parameters = head.rstrip(")").split("(")
        category, *names = subjects.split()
        rule = Rule(
            category,
            tuple(parameters.replace(",", " ").split()),
            tuple(zip(parts[::2], parts[1::2])),
        )
        for starred in names:
            name = starred.rstrip("*")
            own = replace(spelled_out(rule), frequent=name != starred)
            rules.update(collective_forms(name, own) if own.texts("moves") else {name: own})
    return rules


def rule_for(function: Function, rules: dict[str, Rule]) -> Rule | None:
    """Every new request overwrites what its handle stood for, even where no rule says more."""
    rule = rules.get(function.family) or rules.get(function.family.removeprefix("X_"))
    if rule and function.name not in rules:
        rule = replace(rule, frequent=False)
    if not function.makes_request or (rule and re.search(r"\brequest\b", str(rule.texts("after")))):
        return rule
    return (rule or Rule("OTHER", (), ())).adding("after", "rs_request_forget((rs_word)*request)")


def category_of(rule: Rule | None) -> str:
    return rule.category if rule else "OTHER"


def activity_of(category: str) -> str:
    return "RS_ACTIVITY_IO" if category == "FILE" else "RS_ACTIVITY_MPI"


def meaning(function: Function, rule: Rule | None) -> str:
    """The members of struct rs_function that say what it is."""
    category = category_of(rule)
    name = function.family.removeprefix("X_")
    traits = {"MPI", *CATEGORY_TRAITS.get(category, [])}
    traits |= {trait for trait, *names in TRAITS if any(fnmatchcase(name, each) for each in names)}
    still = not rule or category in ("WAIT", "POLL", "LIFECYCLE") or function.family == "Barrier"
    still = still or (category == "ONE_SIDED" and function.name.startswith("Win_"))
    still = still or (category == "COLLECTIVE" and not (rule and rule.texts("moves")))
    return (
        f".activity = {activity_of(category)}, .category = RS_CATEGORY_{category},"
        f" .moves_no_bytes = {int(still)},"
        f" .traits = {' | '.join(f'RS_TRAIT_{trait}' for trait in sorted(traits))}"
    )
