/* The whole source without MPI, by CPU timers, on stacks that are hard to walk. It also runs
 * cross-compiled under qemu-user, with qemu.c. */
#include "sources/stacks/pace.h"
#include "sources/stacks/sample.h"
#include "sources/stacks/timers.h"
#include "test/core/fixture.h"
#include "test/stacks/work.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>

enum { STEPS = 200000, SAMPLES = 25 };

/* Each counts its argument down, and has no unwind entry. The second moves its stack pointer far
 * away, as OpenBLAS's kernels do. */
void bare_leaf(long steps), bare_kernel(long steps);
#if defined(__x86_64__)
__asm__(".text\n"
        "bare_leaf: push %rbp; xor %ebp, %ebp; 1: dec %rdi; jnz 1b; pop %rbp; ret\n"
        "bare_kernel: push %rbx; push %rbp; mov %rsp, %rbx; sub $40000, %rsp; and $-4096, %rsp\n"
        "xor %ebp, %ebp; 1: dec %rdi; jnz 1b; mov %rbx, %rsp; pop %rbp; pop %rbx; ret\n");
#else
__asm__(".text\n"
        "bare_leaf: subs x0, x0, 1; b.ne bare_leaf; ret\n"
        "bare_kernel: stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, 40960; mov x30, 0\n"
        "1: subs x0, x0, 1; b.ne 1b; mov sp, x29; ldp x29, x30, [sp], 16; ret\n");
#endif

#define CALLS(name, statement) \
    static PLANTED void name(void) \
    { \
        statement; \
        STAY(); \
    }

static volatile size_t some = 100;

CALLS(leaf, work(STEPS))
CALLS(plain, leaf())
CALLS(variable_frame, __asm__ volatile("" : : "r"(alloca(some))); leaf())
CALLS(aligned_frame, _Alignas(128) char bytes[some]; __asm__ volatile("" : : "r"(bytes)); leaf())
CALLS(large_frame, char bytes[200000]; __asm__ volatile("" : : "r"(bytes)); leaf())
CALLS(without_entry, bare_leaf(STEPS))
CALLS(like_a_kernel, bare_kernel(STEPS))
CALLS(in_a_handler, raise(SIGUSR1))

static PLANTED void tail_call(void)
{
    large_frame();
}
CALLS(through_tail_call, tail_call())

static PLANTED void handler(int number)
{
    (void)number;
    leaf();
    STAY();
}

static PLANTED int compare(const void *left, const void *right)
{
    leaf();
    return left < right;
}
CALLS(through_libc, qsort((int[]){1, 2}, 2, sizeof(int), compare))

static PLANTED void recurse(int depth)
{
    depth ? recurse(depth - 1) : leaf();
    STAY();
}
CALLS(too_deep, recurse(RS_MAX_STACK_DEPTH))

#define CASE(name, ...) \
    { \
#name, name, __VA_ARGS__ \
    }
static const struct walk {
    const char *name;
    void (*function)(void);
    void (*leaf)(void); /* 0 for one that has no entry */
    unsigned place;     /* of `function` among the frames; 0 for any */
    unsigned flags;
} walks[] = {
    CASE(plain, leaf, 1, 0),
    CASE(variable_frame, leaf, 1, 0),
    CASE(aligned_frame, leaf, 1, 0),
    CASE(through_libc, leaf, 0, 0),
    CASE(in_a_handler, leaf, 0, 0),
    CASE(large_frame, leaf, 1, RS_STACK_GUESSED),
    CASE(through_tail_call, leaf, 2, RS_STACK_GUESSED),
    CASE(without_entry, NULL, 1, RS_STACK_GUESSED),
    CASE(like_a_kernel, NULL, 1, RS_STACK_GUESSED),
    CASE(too_deep, leaf, 0, RS_STACK_CUT),
};

static const struct walk *_Atomic walk = walks;
static int seen, right;
static _Atomic uint64_t since; /* when the thread took up the walk */

static PLANTED void drive(void)
{
    for (const struct walk *now; (now = walk) < walks + RS_COUNT_OF(walks);) {
        since = rs_nanoseconds();
        while (walk == now)
            now->function();
    }
}

static unsigned place_of(const struct rs_unwound_stack *stack, void (*function)(void))
{
    unsigned place = 0;
    while (place < stack->depth && stack->frames[place].function != (uintptr_t)function)
        place++;
    return place;
}

static void inspect(const struct rs_sample *sample, struct rs_unwound_stack *stack)
{
    if (sample->time < since || !stack->depth || stack->frames[0].function != (uintptr_t)walk->leaf)
        return;
    unsigned place = place_of(stack, walk->function);
    bool has_callers = place_of(stack, drive) == place + 1 && place + 3 < stack->depth &&
                       (!walk->place || place == walk->place);
    seen++;
    right += stack->flags == walk->flags &&
             (walk->flags == RS_STACK_CUT ? stack->depth == RS_MAX_STACK_DEPTH : has_callers);
}

/* Samples are unwound while the thread goes on. */
static void *judge(void *passed)
{
    for (; walk < walks + RS_COUNT_OF(walks); walk++) {
        for (seen = right = 0; seen < SAMPLES; usleep(5000)) {
            rs_samples_begin();
            rs_timers_drain(1);
        }
        printf("%s: %d of %d\n", walk->name, right, seen);
        *(bool *)passed &= right >= seen - (walk->flags == RS_STACK_GUESSED ? 2 : 0);
        since = UINT64_MAX;
    }
    return NULL;
}

int main(void)
{
    signal(SIGUSR1, handler);
    rs_stacks_source.slot = RS_THREAD_SLOTS - 1; /* without its hooks */
    struct rs_sampled *sampled = rs_sampled_of(open_record("4"));
    rs_stacks_interpreter = inspect;
    rs_period = 1000000;
    pthread_t thread;
    bool passed = true;
    pthread_create(&thread, NULL, judge, &passed);
    CHECK(rs_timers_begin());
    rs_timer_start_own(sampled);
    drive();
    pthread_join(thread, NULL);
    rs_timers_end();
    return !passed;
}
