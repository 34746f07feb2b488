/* As much of UPC as lets a C compiler take rankscope_upcalls.upc. runtime.c implements it. */
#ifndef RS_TEST_UPC_H
#define RS_TEST_UPC_H

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#define shared
#define strict
#define upc_barrier wait_for_all()
#define upc_fence atomic_thread_fence(memory_order_seq_cst)
#define upc_memput memcpy
#define upc_memget memcpy
#define getenv launch_environment

/* A pointer to shared data is a thread and a phase. */
#define SHARED_AT(thread, phase) (&(void *){(void *)((uintptr_t)(thread) << 16 | (phase))})
#define upc_threadof(pointer) ((uintptr_t)(pointer) >> 16)
#define upc_phaseof(pointer) ((uintptr_t)(pointer) % 65536)

extern _Thread_local int MYTHREAD;

void wait_for_all(void);
const char *launch_environment(const char *name);

#endif
