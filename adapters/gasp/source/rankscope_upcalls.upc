/* What Rankscope needs of UPC (see rankscope_gasp.h). Compile this into the program with the UPC
 * compiler, and the same number of threads and memory model as the rest. */
#pragma pupc off

#include <rankscope_gasp.h>
#include <stdlib.h>
#include <upc.h>

struct rankscope_mailbox {
    int words[RANKSCOPE_UPC_WORDS];
    char data[RANKSCOPE_UPC_BYTES];
};

static strict shared struct rankscope_mailbox rankscope_mailboxes[THREADS];

void rankscope_upc_identity(int *thread, int *threads)
{
    *thread = MYTHREAD;
    *threads = THREADS;
}

void rankscope_upc_barrier(void)
{
    upc_barrier;
}

/* In UPC code, a runtime may answer from the environment in which the job was launched. */
const char *rankscope_upc_getenv(const char *name)
{
    return getenv(name);
}

void rankscope_upc_locate(const void *pointer, int *thread, size_t *phase)
{
    shared void *target = *(shared void *const *)pointer;
    *thread = (int)upc_threadof(target);
    *phase = upc_phaseof(target);
}

/* The fence lets a runtime serve other threads' requests while this one waits on a word. */
int rankscope_upc_load(int thread, int word)
{
    upc_fence;
    return rankscope_mailboxes[thread].words[word];
}

void rankscope_upc_store(int thread, int word, int value)
{
    rankscope_mailboxes[thread].words[word] = value;
}

void rankscope_upc_put(const void *data, size_t length)
{
    upc_memput(rankscope_mailboxes[MYTHREAD].data, data, length);
    upc_fence;
}

void rankscope_upc_get(int thread, void *data, size_t length)
{
    upc_fence;
    upc_memget(data, rankscope_mailboxes[thread].data, length);
    upc_fence;
}
