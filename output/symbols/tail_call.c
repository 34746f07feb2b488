#include "output/symbols/tail_call.h"

#include "output/symbols/branches.h"
#include "output/symbols/demangle.h"

#include <string.h>
#include <strings.h>

enum { FUNCTION_LIMIT = 16 }; /* that are searched, where one jumps to another */

struct search {
    Elf *elf;
    struct rs_symbol_table *symbols;
    const char *callee;
    const struct rs_symbol *functions[FUNCTION_LIMIT], *current;
    size_t function_count;
    /* The jumps to the callee, and the one function that has them all. */
    size_t jumps;
    uint64_t jump;
    const struct rs_symbol *owner;
};

/* One of these is set, unless the branch leads to no function. */
struct destination {
    const struct rs_symbol *local;
    const char *import;
};

static const struct rs_symbol *function_at(const struct search *search, uint64_t address)
{
    const struct rs_symbol *symbol = rs_symbol_at(search->symbols, address);
    return symbol && symbol->start == address ? symbol : NULL;
}

static struct destination follow(const struct search *search, struct rs_branch branch)
{
    if (branch.target && rs_symbol_at(search->symbols, branch.target))
        return (struct destination){.local = function_at(search, branch.target)};
    uint64_t slot = branch.target ? rs_stub_slot(search->elf, branch.target) : branch.slot;
    uint64_t definition = 0;
    const char *name = rs_slot_symbol(search->elf, slot, &definition);
    return definition ? (struct destination){.local = function_at(search, definition)}
                      : (struct destination){.import = name};
}

/* In C's spelling or one of Fortran's. */
static bool spells(const char *symbol, const char *function)
{
    size_t length = strlen(function);
    if (strncasecmp(symbol, function, length) != 0)
        return false;
    const char *rest = symbol + length + strspn(symbol + length, "_");
    return !*rest || strncmp(rest, "f08", strlen("f08")) == 0;
}

/* Bindings have more names than `spells` knows, such as mpi_alloc_mem_cptr_. */
static bool may_be_of_mpi(const char *symbol)
{
    const char *mark = strcasestr(symbol, "mpi");
    return mark && mark - symbol <= 1;
}

static void add_function(struct search *search, const struct rs_symbol *function)
{
    for (size_t i = 0; i < search->function_count; i++)
        if (search->functions[i] == function)
            return;
    if (search->function_count < FUNCTION_LIMIT)
        search->functions[search->function_count++] = function;
}

static void visit_jump(void *context, uint64_t address, struct rs_branch jump)
{
    struct search *search = context;
    if (jump.target >= search->current->start && jump.target < search->current->end)
        return;
    struct destination to = follow(search, jump);
    const char *name = to.local ? to.local->name : to.import;
    if (name && spells(name, search->callee)) {
        bool same_owner = !search->jumps++ || search->owner == search->current;
        search->owner = same_owner ? search->current : search->functions[0];
        search->jump = address;
    } else if (to.local) {
        add_function(search, to.local);
    }
}

bool rs_find_tail_call(Elf *elf, struct rs_symbol_table *symbols, uint64_t return_address,
                       const char *callee, struct rs_tail_call *found)
{
    struct search search = {.elf = elf, .symbols = symbols, .callee = callee};
    struct destination called = follow(&search, rs_call_before(elf, return_address));
    if (called.import && !may_be_of_mpi(called.import)) {
        *found = (struct rs_tail_call){.import = rs_bare_name(called.import)};
        return found->import != 0;
    }
    if (!called.local || spells(called.local->name, callee))
        return false;
    add_function(&search, called.local);
    for (size_t i = 0; i < search.function_count; i++) {
        search.current = search.functions[i];
        rs_each_jump(elf, search.current->start, search.current->end, visit_jump, &search);
    }
    if (search.jumps)
        *found =
            (struct rs_tail_call){.address = search.jumps == 1 ? search.jump : search.owner->start};
    return search.jumps > 0;
}
