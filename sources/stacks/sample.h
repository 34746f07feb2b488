/* A sample, and its way into the record. For one thread at a time: the one that holds the
 * sampler's lock. */
#ifndef RS_SOURCES_STACKS_SAMPLE_H
#define RS_SOURCES_STACKS_SAMPLE_H

#include "sources/stacks/threads.h"
#include "sources/stacks/unwind.h"

/* As either way of sampling hands it in, up to some tenths of a second after it was taken. */
struct rs_sample {
    struct rs_sampled *sampled;
    uint64_t time;   /* by rs_nanoseconds */
    uint64_t weight; /* the nanoseconds that it stands for; 0 for a look at a sleeping thread */
    uint32_t region;
    struct rs_in_flight
        call; /* as far as the way knows; the stack may show a call that it missed */
    struct rs_registers registers;
    struct rs_stack_copy copy;
    const struct rs_python_stack *python; /* may be NULL */
};

/* The place for an interpreter's frames. If set, this is called for each sample and each look at a
 * sleeping thread, once the native frames are known and before anything is stored. It may insert,
 * replace and remove frames; its own have the kind RS_FRAME_SCRIPT. The sampled thread has gone
 * on, so only its copies are as they were; read all else through peek.h. It must not use malloc,
 * the loader or any lock of the program's. */
extern void (*rs_stacks_interpreter)(const struct rs_sample *sample,
                                     struct rs_unwound_stack *stack);

/* Before a batch of samples. */
void rs_samples_begin(void);

/* Unwinds a sample and counts it, unless measuring was paused or over at its time. */
void rs_sample_take(const struct rs_sample *sample);

/* Tells that measuring may just have been paused or resumed. Thread-safe. */
void rs_samples_note_pause(void);

#endif
