#include "output/symbols/qualify.h"

#include "output/symbols/demangle.h"

#include <dwarf.h>
#include <stdbool.h>
#include <string.h>

enum { STEP_LIMIT = 32 };

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int step = 0; step < STEP_LIMIT && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                                             dwarf_attr(&die, DW_AT_specification, &link));
         step++)
        dwarf_formref_die(&link, &die);
    return die;
}

/* Entries have no link to their parent, but each lies before its children, and they before its
 * sibling. */
static bool descend(Dwarf_Die *scope, const Dwarf_Die *wanted)
{
    Dwarf_Die next;
    if (dwarf_child(scope, scope) != 0)
        return false;
    while (dwarf_siblingof(scope, &next) == 0 && next.addr <= wanted->addr)
        *scope = next;
    return scope->addr < wanted->addr;
}

static rs_text enter(rs_text outer, Dwarf_Die *scope)
{
    Dwarf_Attribute attribute;
    const char *mangled =
        dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &attribute));
    const char *name = dwarf_diename(scope);
    int tag = dwarf_tag(scope), line = 0;
    if (tag == DW_TAG_lexical_block)
        return outer;
    if (tag == DW_TAG_subprogram && mangled)
        return rs_intern_format("%s::", rs_string(rs_bare_name(mangled)));
    if (tag == DW_TAG_namespace && !name)
        name = "(anonymous namespace)";
    if (name && *name != '<' && strncmp(name, "__lambda", strlen("__lambda")) != 0)
        return rs_intern_format("%s%s::", rs_string(outer), name);
    return dwarf_decl_line(scope, &line) == 0
               ? rs_intern_format("%s{lambda:%d}::", rs_string(outer), line)
               : rs_intern_format("%s{lambda}::", rs_string(outer));
}

static bool is_cxx(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

rs_text rs_qualified_name(Dwarf_Die *function, rs_text name)
{
    Dwarf_Die declaration = declaration_of(*function), scope;
    if (!dwarf_diecu(&declaration, &scope, NULL, NULL) || !is_cxx(dwarf_srclang(&scope)))
        return name;
    rs_text outer = 0;
    for (int step = 0; step < STEP_LIMIT && descend(&scope, &declaration); step++)
        outer = enter(outer, &scope);
    return outer ? rs_intern_format("%s%s", rs_string(outer), rs_string(name)) : name;
}
