/* Each UPC thread works on its neighbours' data. The argument says how the program ends. */
#include <pupc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <upc.h>

enum { BLOCK = 1000 };

struct cell {
    char text[40];
};

shared double values[THREADS];
strict shared int total;
shared struct cell cells[THREADS];
shared [BLOCK] char blocks[THREADS][BLOCK];

static int transfer(int next, int previous)
{
    char local[BLOCK] = {0};
    for (int i = 0; i < 10; i++)
        values[next] = MYTHREAD;
    upc_barrier; /* first */
    double value = values[previous]; /* get */
    struct cell cell = cells[next];
    upc_memput(blocks[next], local, 300);
    upc_memget(local, blocks[previous], 200);
    upc_memset(&blocks[next][300], 1, 50);
    upc_memcpy(&blocks[next][400], &blocks[previous][500], 70);
    return value == (previous + THREADS - 1) % THREADS && !*cell.text;
}

static void allocate_and_lock(void)
{
    shared void *own = upc_alloc(640);
    shared void *common = upc_all_alloc(THREADS + 1, 64);
    upc_lock_t *lock = upc_all_lock_alloc();
    upc_lock(lock);
    total += MYTHREAD;
    upc_unlock(lock);
    upc_notify;
    upc_free(own);
    upc_wait;
    upc_all_free(common);
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "return";
    unsigned phase = pupc_create_event("transfer", NULL);
    pupc_event_start(phase, 0);
    int is_right = transfer((MYTHREAD + 1) % THREADS, (MYTHREAD + THREADS - 1) % THREADS);
    pupc_event_end(phase, 0);
    allocate_and_lock();

    (void)pupc_control(0);
    if (MYTHREAD == 0)
        printf("total %d\n", total);
    upc_barrier; /* last */
    if (strcmp(ending, "exit") == 0 || (strcmp(ending, "both") == 0 && MYTHREAD % 2))
        exit(!is_right);
    if (strcmp(ending, "global_exit") == 0 && MYTHREAD == 1)
        upc_global_exit(3);
    return !is_right;
}
