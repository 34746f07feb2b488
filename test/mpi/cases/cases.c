#include "cases.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

int rank, next, previous;
char out[BUFFER_BYTES], in[BUFFER_BYTES];
void *unreadable;

static struct {
    const char *name;
    void (*run)(void);
} cases[100];
static int case_count;
static const char *current;
static FILE *statements;

void add_case(const char *name, void (*run)(void))
{
    CHECK(case_count < (int)(sizeof cases / sizeof cases[0]));
    cases[case_count].name = name;
    cases[case_count++].run = run;
}

void expect(const char *call, int calls, long long sent, long long received)
{
    fprintf(statements, "call %s %.*s %d %lld %lld\n", current, (int)strcspn(call, "( "), call,
            calls, sent, received);
}

void expect_pair(const char *kind, int destination, long long bytes)
{
    fprintf(statements, "pair %s %s %d %lld\n", current, kind, destination, bytes);
}

void expect_nothing_else(void)
{
    fprintf(statements, "only %s\n", current);
}

void skip(const char *reason)
{
    fprintf(statements, "skip %s %s\n", current, reason);
}

int below(int limit)
{
    static unsigned long long state;
    if (!state)
        state = getenv("SEED") ? strtoull(getenv("SEED"), NULL, 10) : 0;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)limit);
}

MPI_Datatype block_of(int bytes)
{
    MPI_Datatype type;
    MPI_Type_contiguous(bytes, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

MPI_Comm reversed_world(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    return reversed;
}

MPI_Comm one_against_two(void)
{
    MPI_Comm side, inter;
    MPI_Comm_split(WORLD, rank > 0, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 99, &inter);
    MPI_Comm_free(&side);
    return inter;
}

static void mark(const char *function)
{
    int (*start_or_stop)(const char *) = (int (*)(const char *))dlsym(RTLD_DEFAULT, function);
    if (start_or_stop)
        CHECK_EQUAL(start_or_stop(current), 0);
}

static bool chosen(const char *name, char **names)
{
    for (char **each = names; *each; each++)
        if (strcmp(*each, name) == 0)
            return true;
    return !*names;
}

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    CHECK_EQUAL(size, RANKS);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    unreadable = mmap(NULL, getpagesize() + BUFFER_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(unreadable, getpagesize(), PROT_NONE) == 0);

    char path[32];
    snprintf(path, sizeof path, "expected.%d", rank);
    statements = fopen(path, "w");
    CHECK(statements);
    setlinebuf(statements); /* the last line then tells where a crash was */

    int rounds = getenv("ROUNDS") ? (int)strtol(getenv("ROUNDS"), NULL, 10) : 1;
    for (int i = 0; i < case_count; i++) {
        current = cases[i].name;
        if (!chosen(current, argv + 1))
            continue;
        fprintf(statements, "case %s\n", current);
        mark("rankscope_start");
        for (int round = 0; round < rounds; round++) {
            cases[i].run();
            PMPI_Barrier(WORLD);
        }
        mark("rankscope_stop");
    }
    fclose(statements);
    return MPI_Finalize();
}
