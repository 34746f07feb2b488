/* The reader of .eh_frame: how to get from a frame's registers to its caller's. It takes no lock,
 * allocates nothing and reads through peek.h, so any bytes give an answer or a failure. */
#ifndef RS_SOURCES_STACKS_EH_FRAME_H
#define RS_SOURCES_STACKS_EH_FRAME_H

#include "sources/stacks/machine.h"

/* Bases of a rule that are no register. */
enum {
    RS_BASE_CFA = RS_REGISTERS,
    RS_BASE_EXPRESSION, /* the offset leads from the table to its length, and is not added */
    RS_BASE_UNDEFINED,  /* of the return address: there is no caller */
    RS_BASE_UNKNOWN,
};

/* A value is base + offset, or what is stored at that address. */
struct rs_rule {
    int32_t offset;
    uint8_t base;
    bool is_stored;
};

struct rs_address_range {
    uintptr_t start, end;
};

static inline bool rs_range_has(struct rs_address_range range, uintptr_t address)
{
    return address - range.start < range.end - range.start;
}

struct rs_unwind_row {
    struct rs_address_range code; /* where it holds */
    struct rs_address_range
        function; /* all that its entry covers; zeros for code that has no entry */
    uintptr_t table;
    bool is_signal_frame; /* the caller was interrupted, and made no call */
    uint8_t link;         /* the rule of the return address */
    struct rs_rule cfa, rules[RS_REGISTERS];
};

/* Finds the row for an address through the .eh_frame_hdr at `table`. row->code holds the address
 * in any case. False, with a row that has no function, if there is no entry or it is damaged. */
bool rs_eh_frame_find(uintptr_t table, uintptr_t address, struct rs_unwind_row *row);

#endif
