/* slow_library: much time is in a reference BLAS or LAPACK.
 *
 * A file's name does not tell, since libblas.so.3 may be any of them. But the reference routines do
 * their own arithmetic, so the samples are in dgemm_ itself. In an optimised library that only
 * checks the arguments, and the samples are in the kernels beneath it. */
#include "base/command/memory.h"
#include "base/command/print.h"
#include "output/findings/evidence.h"
#include "output/findings/losses.h"
#include "output/stages/stacks/stacks.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

static const double least_share = 0.10;
static const double least_own_share = 0.8; /* of a routine's time, in the routine itself */

/* Without the letter of the type. An optimised library saves most where it can reuse the cache. */
static const struct {
    const char *names;
    float saved;
} levels[] = {
    {" gemm symm hemm syrk herk syr2k her2k trmm trsm ", 0.88F},
    {" gemv gbmv symv hemv trmv trsv ger geru gerc syr her syr2 her2 ", 0.6F},
    {" axpy dot dotu dotc scal copy swap rot nrm2 asum laswp getf2 getrf2 potf2 potrf2 ", 0.4F},
};

static const char *const optimised[] = {"*openblas*", "*mkl*",   "*blis*",
                                        "*atlas*",    "*armpl*", "*essl*",
                                        "*libsci*",   "*nvpl*",  "*flexiblas.*"};

struct rank_time {
    float seconds, saved;
};

struct state {
    struct rs_list *ranks;
    float *savings; /* by routine: 0 if unknown, and negative if it is none of those */
    size_t capacity;
};

static float saved_share(const char *name, const char *module)
{
    char word[16];
    size_t length = strcspn(name, "_");
    if (length < 2 || length > sizeof word - 2 || !strchr("sdczSDCZ", *name) ||
        name[length + strspn(name + length, "_")])
        return -1;
    for (size_t i = 1; i < length; i++)
        word[i] = (char)tolower((unsigned char)name[i]);
    word[0] = word[length] = ' ';
    word[length + 1] = '\0';
    for (size_t i = 0; i < RS_COUNT_OF(optimised); i++)
        if (fnmatch(optimised[i], module, 0) == 0)
            return -1;
    for (size_t i = 0; i < RS_COUNT_OF(levels); i++)
        if (strstr(levels[i].names, word))
            return levels[i].saved;
    return -1;
}

static void begin(void *memory, struct rs_job *job)
{
    ((struct state *)memory)->ranks = RS_JOB_LIST(job, struct rank_time, RS_FOR_END);
}

static void add_rank(void *memory, struct rs_job *job, const struct rs_rank *rank)
{
    struct state *state = memory;
    const struct rs_samples *samples = &rs_stacks(job)->samples;
    state->savings =
        rs_reserve(state->savings, &state->capacity, rs_routine_count(), sizeof *state->savings);
    struct rs_thread_loss seconds = {0}, saved = {0};
    for (const struct rs_stack *stack = samples->stacks; stack < samples->stacks + samples->count;
         stack++) {
        uint32_t number = samples->routines[stack->first];
        const struct rs_routine *routine = rs_routine(number);
        float *share = &state->savings[number];
        if (*share == 0)
            *share = routine->is_interpreted
                         ? -1
                         : saved_share(rs_string(routine->name), rs_string(routine->module));
        if (*share > 0) {
            rs_thread_loss_add(&seconds, stack->thread, stack->time);
            rs_thread_loss_add(&saved, stack->thread, stack->time * *share);
        }
    }
    if (rs_is_noticeable(rank, seconds.main + seconds.others))
        rs_list_add(state->ranks, rank->rank,
                    &(struct rank_time){rs_rank_loss(job, seconds), rs_rank_loss(job, saved)});
}

struct library {
    const struct rs_code_total *top;
    double own, inclusive;
    uint64_t samples;
};

static struct library library_of(const struct rs_job *job)
{
    struct library library = {0};
    RS_EACH (rs_stacks(job)->code.totals, struct rs_code_total, total) {
        if (saved_share(rs_string(total->function), rs_string(total->module)) < 0)
            continue;
        library.top = library.top ? library.top : total;
        library.own += total->sum.self_time;
        library.samples += total->sum.samples;
        /* LAPACK's routines among them call the others. */
        library.inclusive +=
            strstr(rs_string(total->function), "f2") ? total->sum.self_time : total->sum.time;
    }
    return library;
}

static void report(const struct state *state, struct rs_job *job, const struct library *library,
                   const double *saved)
{
    const struct rs_code_total *top = library->top;
    const struct rs_sampling *sampling = rs_stacks(job)->sampling->items;
    double *seconds = rs_losses_new(job);
    rs_losses_add(job, seconds, state->ranks, offsetof(struct rank_time, seconds));
    const char *module = rs_string(top->module);
    bool is_separate = strstr(module, "blas") || strstr(module, "lapack");
    rs_text evidence = rs_intern_format(
        "A slow library: %s of the CPU time, %s, is in the unoptimised BLAS of %s, above all in "
        "%s. An optimised one would save about %s of that.",
        rs_show_percent(library->own / sampling->cpu_time).text, rs_losses_text(job, seconds),
        module, rs_string(top->function), rs_show_seconds(rs_largest(job, saved)).text);
    rs_text advice = rs_intern(
        is_separate ? "Try OpenBLAS, BLIS or MKL in its place. If one is installed under the same "
                      "name, LD_LIBRARY_PATH or update-alternatives selects it without a rebuild."
                    : "Try linking with OpenBLAS, BLIS or MKL in place of the built-in routines.");
    rs_losses_report(job, saved,
                     (struct rs_finding){.kind = "slow_library",
                                         .function = top->function,
                                         .evidence = evidence,
                                         .advice = advice});
    free(seconds);
}

/* It explains no work: ranks that have unequal shares of it would still have them afterwards. */
static void judge(void *memory, struct rs_job *job)
{
    const struct state *state = memory;
    if (!state->ranks->count)
        return;
    double *saved = rs_losses_new(job);
    rs_losses_add(job, saved, state->ranks, offsetof(struct rank_time, saved));
    struct library library = library_of(job);
    if (library.samples >= RS_FEW_SAMPLES && library.own >= least_own_share * library.inclusive &&
        rs_is_substantial(job, rs_sure_saving(job, saved, RS_BY_SAMPLE), least_share))
        report(state, job, &library, saved);
    free(saved);
}

static void release(void *memory)
{
    free(((struct state *)memory)->savings);
}

const struct rs_stage rs_slow_library_stage = {
    sizeof(struct state), .begin = begin, .rank = add_rank, .judge = judge, .release = release};
