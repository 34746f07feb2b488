/* The sampled stacks' blocks in the record (see base/formats/record.h).
 *
 * Threads are sampled while they run in user mode, from the header's start_tick to its end_tick and
 * not while paused. Times are nanoseconds of a thread's CPU time, not ticks. Stacks form one tree
 * of frames for the process, and a count gives the time of one stack. One thread writes it all.
 *
 * Frames and counts fill their blocks over time, so they may name later blocks, and a reader of a
 * live process may meet a frame or block that its copy lacks.
 *
 * Facts: "stacks" is perf or timer, the way of sampling, or off. If it is off, or is for some
 * threads, "stacks_advice" says why and what would allow it. With RANKSCOPE_STACKS=off there is
 * neither. */
#ifndef RS_BASE_FORMATS_STACKS_H
#define RS_BASE_FORMATS_STACKS_H

#include "base/formats/record.h"

enum {
    RS_BLOCK_FRAMES = RS_KINDS_OF('S'),
    RS_BLOCK_STACK_COUNTS,
    RS_BLOCK_SAMPLED_THREAD,
};

enum { RS_MAX_STACK_DEPTH = 256 }; /* a deeper stack is cut */

enum rs_frame_kind {
    RS_FRAME_RETURN,      /* a return address, as in a site: the call is at the byte before it */
    RS_FRAME_INSTRUCTION, /* where the thread was, or where a signal handler interrupted it */
    RS_FRAME_FUNCTION,    /* a function's first address: there was no room to tell lines apart */
    RS_FRAME_SCRIPT,      /* an interpreter's: address is a line, and owner its function */
    RS_FRAME_KINDS,
};

/* Equal frames with equal callers are stored once. Rankscope's own frames are left out, unless the
 * thread was in Rankscope's code and outside any wrapped call. */
struct rs_frame {
    uint64_t address;     /* as in struct rs_code */
    uint32_t owner;       /* the module's block; 0 for code in no file, such as a JIT's */
    uint32_t caller : 28; /* a lower frame number; 0 for the outermost that is known */
    uint32_t kind : 4;    /* enum rs_frame_kind */
};

/* Frames are numbered from 1, on through all such blocks in order; filled tells how many a block
 * has. A block is full before the next begins. */
struct rs_frames_block {
    struct rs_block block;
    struct rs_frame frames[];
};

enum rs_stack_flag {
    RS_STACK_CUT = 1,     /* its outer frames are missing; the inner ones hold */
    RS_STACK_GUESSED = 2, /* some callers were inferred, where unwind tables did not reach */
    /* The record was too full for it: it is cut, has no frames, or has lost its region and call. */
    RS_STACK_FOLDED = 4,
};

/* The samples of one thread that agree in all of the first six members.
 *
 * A sample inside a wrapped call has an activity other than compute. Its stack then ends with the
 * return address into the wrapper's caller, and what ran beneath is left out. If the stack was cut
 * before the wrapper, it has no frames. A thread that idles in OpenMP's runtime beneath no wrapper
 * keeps the frames that it has. */
struct rs_stack_count {
    uint32_t frame;  /* the innermost's number; 0 if no frame is known */
    uint32_t region; /* the innermost open region's row; 0 outside all */
    uint32_t call;   /* as in struct rs_in_flight: a call row, a source's own row, or 0 */
    uint16_t thread;
    uint8_t activity; /* enum rs_activity */
    uint8_t flags;    /* enum rs_stack_flag */
    uint64_t samples;
    uint64_t nanoseconds; /* that they stand for; the rate varies, so shares come from this */
};

/* In no order; filled tells how many. */
struct rs_stack_counts_block {
    struct rs_block block;
    struct rs_stack_count counts[];
};

/* Where a thread was last seen. It is at most a few seconds old while the thread lives. */
struct rs_latest_stack {
    uint32_t changes; /* odd while the rest, frames included, is being written */
    uint16_t depth;   /* 0 if it was never seen */
    uint8_t flags;    /* enum rs_stack_flag */
    uint8_t blocked;  /* it was asleep in the kernel, and this is no sample */
    uint64_t tick;    /* when, by the record's clock */
};

/* One for each thread number that was to be sampled; block.thread tells which.
 *
 * Samples stand for user time alone. What cpu_ns has beyond sampled_ns belongs to no stack, and
 * must not be spread over them: it is time in the kernel, and samples that were lost or could not
 * be taken. By chance, sampled_ns may also be a little more than cpu_ns. */
struct rs_sampled_thread_row {
    struct rs_block block;
    uint64_t cpu_ns;     /* user and kernel; at most a few seconds old in a live process */
    uint64_t kernel_ns;  /* the kernel's estimate of its own part of that */
    uint64_t sampled_ns; /* the sum of the thread's counts */
    uint64_t samples;
    struct rs_latest_stack latest;
    /* The latest stack, innermost first, with no `caller`. Unlike a count's, it goes on beneath a
     * wrapped call. filled covers all the room; a stack that needs more is cut. */
    struct rs_frame frames[];
};

#endif
