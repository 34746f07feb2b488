/* Leaves functions by longjmp in the ways that fool a stack of frames. */
#include <alloca.h>
#include <mpi.h>
#include <rankscope.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static jmp_buf target;
static volatile int sink;

APART static void leaf(void)
{
    sink++;
}

APART static void jumper(void)
{
    leaf();
    if (sink)
        longjmp(target, 1);
}

APART static void middle(void)
{
    jumper();
    sink++;
}

/* Its stack pointer is below those of the frames that were jumped over. */
APART static void large_frame(void)
{
    volatile char room[4000];
    room[0] = 1;
    sink += room[0];
    leaf();
}

APART static void then_large(void)
{
    if (!setjmp(target))
        middle();
    large_frame();
}

APART static void then_same_again(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!setjmp(target))
            middle();
}

APART static void then_another_from_the_same_place(void)
{
    static void (*volatile const steps[])(void) = {jumper, leaf, middle, large_frame};
    for (volatile int i = 0; i < 4; i++)
        if (!setjmp(target))
            steps[i]();
}

APART static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

APART static void then_callback(void)
{
    int numbers[] = {2, 1};
    if (!setjmp(target))
        middle();
    qsort(numbers, 2, sizeof *numbers, compare);
}

APART static void then_mpi(void)
{
    if (!setjmp(target))
        middle();
    MPI_Barrier(MPI_COMM_WORLD);
}

APART static void then_timer(void)
{
    if (!setjmp(target))
        middle();
    rankscope_start("timer");
    rankscope_stop("timer");
}

/* The third level catches what the sixth throws, and returns at once. */
APART static void recursive(int level)
{
    if (level == 6)
        longjmp(target, 1);
    if (level == 3 && setjmp(target))
        return;
    recursive(level + 1);
    leaf();
}

APART static void grows_its_frame(void)
{
    for (size_t size = 100; size < 400; size += 100) {
        sink += *(char *)memset(alloca(size + (size_t)sink % 2), 1, size);
        leaf();
    }
}

APART static void aligned(void)
{
    _Alignas(64) volatile char room[64];
    room[0] = 1;
    sink += room[0];
    leaf();
}

static inline __attribute__((always_inline)) void inner_inline(void)
{
    leaf();
}

static inline __attribute__((always_inline)) void outer_inline(void)
{
    inner_inline();
    inner_inline();
}

APART static void has_inlines(void)
{
    for (volatile int i = 0; i < 2; i++)
        outer_inline();
    leaf();
}

void in_library(void (*callback)(void));

int main(int argc, char **argv)
{
    void (*volatile through_pointer)(void (*)(void)) = in_library;
    MPI_Init(&argc, &argv);
    for (volatile int round = 0; round < 2; round++) {
        then_large();
        then_same_again();
        then_another_from_the_same_place();
        then_callback();
        then_mpi();
        then_timer();
        recursive(1);
        grows_its_frame();
        aligned();
        has_inlines();
        through_pointer(leaf);
    }
    MPI_Finalize();
    return 0;
}
