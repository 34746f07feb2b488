#include "sources/stacks/sleepers.h"

#include "base/proc.h"
#include "core/clock.h"
#include "core/record.h"
#include "sources/stacks/peek.h"
#include "sources/stacks/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file has "running", or a system call and its arguments, the stack pointer and the address. */
static bool read_registers(pid_t tid, struct rs_registers *registers)
{
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", (int)tid);
    char *address = rs_proc_read(path, text, sizeof text) ? strrchr(text, ' ') : NULL;
    const char *stack = address ? memrchr(text, ' ', (size_t)(address - text)) : NULL;
    if (!stack)
        return false;
    registers->values[RS_SP] = strtoull(stack, NULL, 16);
    registers->values[RS_PC] = strtoull(address, NULL, 16);
    return true;
}

bool rs_sleeper_look(struct rs_sampled *sampled)
{
    static uint8_t stack[16 << 10];
    static struct rs_python_stack python;
    struct rs_sample sample = {.sampled = sampled, .time = rs_nanoseconds(), .python = &python};
    uint64_t before = rs_cpu_time(sampled->tid, RS_CLOCK_EXACT);
    if (!read_registers(sampled->tid, &sample.registers))
        return false;
    uintptr_t top = sample.registers.values[RS_SP];
    sample.copy = (struct rs_stack_copy){top, stack, rs_peek_some(stack, top, sizeof stack)};
    rs_python_stack_copy(&sampled->python, &python);
    if (rs_cpu_time(sampled->tid, RS_CLOCK_EXACT) != before)
        return false;
    rs_sample_take(&sample);
    return true;
}

bool rs_sleeper_is_in_pool(const struct rs_sampled *sampled)
{
    static const char *const pools[] = {"libgomp", "libomp", "libiomp", "openblas", "libblis"};
    const struct rs_sampled_thread_row *row = sampled->row;
    for (unsigned depth = 0; depth < row->latest.depth; depth++) {
        const struct rs_module_block *module = rs_record_block(row->frames[depth].owner);
        for (size_t pool = 0; pool < RS_COUNT_OF(pools); pool++)
            if (module && module->block.kind == RS_BLOCK_MODULE &&
                strstr(basename(module->path), pools[pool]))
                return true;
    }
    return false;
}
