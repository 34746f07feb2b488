/* Python's frames in the samples.
 *
 * They lie in the heap and change from moment to moment, so they are read while the thread stands
 * still: by its own signal handler, or while it sleeps. A perf event's sample cannot have them. */
#ifndef RS_SOURCES_STACKS_PYTHON_H
#define RS_SOURCES_STACKS_PYTHON_H

#include "sources/stacks/unwind.h"

#include <pthread.h>

/* What is kept for a thread. It starts as zeros. */
struct rs_python_thread {
    _Atomic pthread_t handle; /* for the thread itself to set */
    _Atomic uintptr_t state;  /* where its frames were last found */
    _Atomic unsigned searches_to_skip;
};

/* The names are copied too, since the code may be freed before the sample is counted. */
struct rs_python_stack {
    size_t size;
    bool is_whole;
    char bytes[8000];
};

/* Once, on a thread of the program's. False if no known Python runs; copies are then empty. */
bool rs_python_stacks_begin(void);

/* Of the calling thread, which is safe in a signal handler, or of another. The latter holds only if
 * that thread has not run meanwhile. Changes errno. */
void rs_python_stack_copy(struct rs_python_thread *thread, struct rs_python_stack *copy);

/* Puts the frames in their places, instead of the interpreter's own. For one thread at a time. */
void rs_python_stack_merge(const struct rs_python_stack *copy, struct rs_unwound_stack *stack);

#endif
