#include "sources/stacks/guess.h"

#include "core/map.h"
#include "sources/stacks/rows.h"

enum {
    WORD = sizeof(uint64_t),
    KNOWN_BITS = 9,
    LONGEST_TAIL_SEARCH = 2048, /* bytes of a function that are searched for a jump */
    NEAR_WORDS = 512,           /* of the stack, from the stack pointer on */
    FAR_WORDS = 64,             /* and from another register that may have saved it */
    LARGEST_FRAME = 16 << 20,
    MOST_CANDIDATES = 24,
    PROVING_STEPS = 3,
};

enum evidence { AGAINST, NONE, FOR };

/* Who last called a function at one depth of one stack. */
static struct known {
    uint64_t key, return_address, frame_pointer;
} knowns[1 << KNOWN_BITS];

struct search {
    const struct rs_cursor *cursor;
    struct rs_address_range function;
    int candidates;
};

static struct known *known_of(struct rs_address_range function, const struct rs_cursor *caller,
                              uint64_t *key)
{
    *key = (function.start + rs_objects_era) * RS_GOLDEN + caller->registers.values[RS_SP];
    return &knowns[*key * RS_GOLDEN >> (64 - KNOWN_BITS)];
}

void rs_guess_learn(struct rs_address_range function, const struct rs_cursor *caller)
{
    uint64_t key;
    struct known *known = known_of(function, caller, &key);
    *known = (struct known){key, caller->registers.values[RS_PC], caller->registers.values[RS_FP]};
}

/* Whether an address is in the function; for zeros, in any code that has no entry. */
static bool is_in(struct rs_address_range function, uintptr_t address)
{
    if (function.end)
        return rs_range_has(function, address);
    const struct rs_unwind_row *row = rs_row_at(address, false);
    return row && !row->function.end;
}

/* By a tail call, or into a part that the compiler has set aside as cold. */
static bool jumps_to(uintptr_t start, struct rs_address_range function)
{
    const struct rs_unwind_row *row = rs_row_at(start, false);
    struct rs_address_range from = row ? row->function : (struct rs_address_range){0};
    for (uintptr_t at = start, target; at < from.end && at - start < LONGEST_TAIL_SEARCH; at++)
        if (rs_jump_at(at, &target) && !rs_range_has(from, target) && rs_object_at(target, false) &&
            (function.end ? is_in(function, rs_past_stub(target))
                          : target % 16 == 0 && is_in(function, rs_past_stub(target))))
            return true;
    return false;
}

static enum evidence weigh(uintptr_t return_address, struct rs_address_range function)
{
    uintptr_t target;
    if (!rs_object_at(return_address - 1, false) || !rs_call_ends_at(return_address, &target))
        return AGAINST;
    if (!target)
        return NONE;
    return is_in(function, target) || is_in(function, rs_past_stub(target)) ||
                   jumps_to(rs_past_stub(target), function)
               ? FOR
               : AGAINST;
}

bool rs_guess_confirm(struct rs_address_range function, struct rs_cursor *caller)
{
    uint64_t key, *values = caller->registers.values;
    const struct known *known = known_of(function, caller, &key);
    if (known->key == key && known->return_address == values[RS_PC])
        return true;
    enum evidence evidence = weigh(values[RS_PC], function);
    if (evidence == FOR) {
        rs_guess_learn(function, caller);
    } else if (known->key == key) {
        values[RS_PC] = known->return_address;
        values[RS_FP] = known->frame_pointer;
        return true;
    }
    return evidence != AGAINST;
}

/* A stack is littered with old return addresses, but few of them have callers that fit. */
static bool leads_on(struct rs_cursor cursor)
{
    for (int steps = 0; steps < PROVING_STEPS; steps++) {
        struct rs_cursor caller;
        const struct rs_unwind_row *row = rs_row_at(rs_cursor_address(&cursor), false);
        if (!row || !row->function.end)
            return row && steps > 0;
        struct rs_address_range function = row->function;
        enum rs_step step = rs_cursor_step(&cursor, row, &caller);
        if (step != RS_STEP_MADE || caller.is_interrupted)
            return step != RS_STEP_FAILED;
        uintptr_t target, address = caller.registers.values[RS_PC];
        /* The second step on may be an indirect tail call, which leaves no evidence. */
        if (steps ? !rs_call_ends_at(address, &target) : weigh(address, function) == AGAINST)
            return false;
        cursor = caller;
    }
    return true;
}

/* Where a call pushes nothing, the caller's stack pointer follows from its frame pointer, which
 * points to where it saved its own caller's. */
static void derive_stack_pointer(struct rs_cursor *caller)
{
    const struct rs_unwind_row *row = rs_row_at(rs_cursor_address(caller), false);
    uint64_t *values = caller->registers.values;
    if (row && row->cfa.base == RS_SP && row->rules[RS_FP].base == RS_BASE_CFA)
        values[RS_SP] =
            values[RS_FP] - (uint64_t)((int64_t)row->rules[RS_FP].offset + row->cfa.offset);
}

static bool try_caller(struct search *search, uint64_t return_address, uint64_t stack_pointer,
                       uint64_t frame_pointer, struct rs_cursor *caller)
{
    *caller = *search->cursor;
    caller->is_interrupted = false;
    uint64_t *values = caller->registers.values;
    values[RS_PC] = return_address;
    values[RS_SP] = stack_pointer;
    values[RS_FP] = frame_pointer;
    if (RS_LINK != RS_PC)
        derive_stack_pointer(caller);
    return values[RS_SP] - search->cursor->registers.values[RS_SP] < LARGEST_FRAME &&
           leads_on(*caller);
}

static bool is_candidate(struct search *search, uint64_t return_address)
{
    return rs_object_at(return_address - 1, false) && search->candidates++ < MOST_CANDIDATES &&
           weigh(return_address, search->function) != AGAINST;
}

static bool search_from(struct search *search, uintptr_t start, size_t words,
                        struct rs_cursor *caller)
{
    struct rs_cursor reading = *search->cursor;
    uint64_t before = 0, word;
    search->candidates = 0;
    for (uintptr_t slot = start; words-- && search->candidates < MOST_CANDIDATES; slot += WORD) {
        if (!rs_cursor_read(&reading, slot, &word))
            break;
        uint64_t address = rs_plain_address(word);
        /* The frame pointer was saved just beneath the return address, or else left alone. */
        if (is_candidate(search, address) &&
            (try_caller(search, address, slot + WORD, before, caller) ||
             try_caller(search, address, slot + WORD, reading.registers.values[RS_FP], caller)))
            return true;
        before = word;
    }
    return false;
}

bool rs_guess_search(const struct rs_cursor *cursor, struct rs_address_range function,
                     struct rs_cursor *caller)
{
    struct search search = {cursor, function, 0};
    const uint64_t *values = cursor->registers.values;
    uint64_t stack = values[RS_SP], link = rs_plain_address(values[RS_LINK]);
    if (link != values[RS_PC] && cursor->is_interrupted && is_candidate(&search, link) &&
        try_caller(&search, link, stack, values[RS_FP], caller))
        return true;
    /* Assembly that aligns its stack, or makes a large frame, keeps the old pointer in a register.
     * That goes first, since such a frame holds what earlier calls left there. */
    for (int number = 0; number < RS_REGISTERS && !function.end; number++) {
        bool is_preserved = number == RS_FP || (RS_LINK == RS_PC && number == 3); /* rbx */
        if (is_preserved && values[number] % WORD == 0 && values[number] - stack < LARGEST_FRAME &&
            values[number] - stack > (uint64_t)NEAR_WORDS * WORD &&
            search_from(&search, values[number], FAR_WORDS, caller))
            return true;
    }
    return search_from(&search, stack, NEAR_WORDS, caller);
}
