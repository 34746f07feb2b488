/* What a start and stop cost in each GPTL library on the command line, and the floor: two reads of
 * the cycle counter. Short blocks of all cases alternate, so the machine's drift cancels.
 * Prints "LIBRARY CASE NANOSECONDS" with the median block; the floor is library -1. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BLOCKS = 301, PAIRS = 4000, MOST_LIBRARIES = 4, NANOTIME = 2, NAMES = 8 };

struct library {
    int (*start)(const char *), (*stop)(const char *);
    int (*start_handle)(const char *, int *), (*stop_handle)(const char *, int *);
    int handle;
};

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void read_counter(void)
{
#if defined(__x86_64__)
    __asm__ volatile("rdtsc" : : : "rax", "rdx");
#elif defined(__aarch64__)
    __asm__ volatile("mrs x9, cntvct_el0" : : : "x9");
#else
    nanoseconds();
#endif
}

static void floor_case(struct library *unused)
{
    (void)unused;
    for (int i = 0; i < PAIRS; i++) {
        read_counter();
        read_counter();
    }
}

static void by_name(struct library *gptl)
{
    for (int i = 0; i < PAIRS; i++) {
        gptl->start("solver");
        gptl->stop("solver");
    }
}

static void by_handle(struct library *gptl)
{
    for (int i = 0; i < PAIRS; i++) {
        gptl->start_handle("solver", &gptl->handle);
        gptl->stop_handle("solver", &gptl->handle);
    }
}

static const char names[NAMES][32] = {
    "CPL:ATM_RUN",    "a:phys_run1",          "a:radiation_tend",    "a:microp_mg_tend",
    "a:dyn_run_step", "a:prim_advec_tracers", "o:baroclinic_driver", "l:canopy_fluxes"};

/* As in a model: longer names in turn, each around a timer that they share. */
static void nested(struct library *gptl)
{
    for (int i = 0; i < PAIRS / 2; i++) {
        gptl->start(names[i % NAMES]);
        gptl->start("halo_update");
        gptl->stop("halo_update");
        gptl->stop(names[i % NAMES]);
    }
}

/* As behind a wrapper that trims its argument: every name at one address. The copy counts too. */
static void buffered(struct library *gptl)
{
    char buffer[32];
    for (int i = 0; i < PAIRS; i++) {
        memcpy(buffer, names[i % NAMES], sizeof buffer);
        gptl->start(buffer);
        gptl->stop(buffer);
    }
}

static void *symbol(void *module, const char *name)
{
    void *address = module ? dlsym(module, name) : NULL;
    if (!address) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return address;
}

static struct library load(const char *path)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (((int (*)(int))symbol(module, "GPTLsetutr"))(NANOTIME) != 0 ||
        ((int (*)(void))symbol(module, "GPTLinitialize"))() != 0)
        exit(1);
    return (struct library){symbol(module, "GPTLstart"), symbol(module, "GPTLstop"),
                            symbol(module, "GPTLstart_handle"), symbol(module, "GPTLstop_handle"),
                            0};
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

int main(int argc, char **argv)
{
    static struct library libraries[MOST_LIBRARIES];
    static struct measurement {
        int library;
        const char *name;
        void (*run)(struct library *);
        uint64_t blocks[BLOCKS];
    } all[1 + 4 * MOST_LIBRARIES] = {{-1, "floor", floor_case, {0}}};
    int count = 1;
    for (int i = 0; i < argc - 1 && i < MOST_LIBRARIES; i++) {
        libraries[i] = load(argv[i + 1]);
        all[count++] = (struct measurement){i, "name", by_name, {0}};
        all[count++] = (struct measurement){i, "handle", by_handle, {0}};
        all[count++] = (struct measurement){i, "nested", nested, {0}};
        all[count++] = (struct measurement){i, "buffered", buffered, {0}};
    }
    for (int block = 0; block < BLOCKS; block++) {
        for (struct measurement *each = all; each < all + count; each++) {
            uint64_t start = nanoseconds();
            each->run(each->library < 0 ? NULL : &libraries[each->library]);
            each->blocks[block] = nanoseconds() - start;
        }
    }
    for (struct measurement *each = all; each < all + count; each++) {
        qsort(each->blocks, BLOCKS, sizeof *each->blocks, compare);
        uint64_t median = each->blocks[BLOCKS / 2];
        printf("%d %s %.3f\n", each->library, each->name, (double)median / PAIRS);
    }
    return 0;
}
