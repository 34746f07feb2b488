/* A set of CPUs, laid out as the kernel's; also used for a set of cores. */
#ifndef RS_BASE_CPUSET_H
#define RS_BASE_CPUSET_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { RS_MAX_CPUS = 4096, RS_CPUSET_WORDS = RS_MAX_CPUS / 64 };

struct rs_cpuset {
    uint64_t words[RS_CPUSET_WORDS];
};

static inline bool rs_cpuset_has(const struct rs_cpuset *set, int cpu)
{
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

static inline void rs_cpuset_add(struct rs_cpuset *set, int cpu)
{
    set->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

static inline void rs_cpuset_remove(struct rs_cpuset *set, int cpu)
{
    set->words[cpu / 64] &= ~(UINT64_C(1) << cpu % 64);
}

/* The least member above `cpu`, or -1. */
static inline int rs_cpuset_next(const struct rs_cpuset *set, int cpu)
{
    for (int from = cpu + 1; from < RS_MAX_CPUS; from = (from | 63) + 1) {
        uint64_t rest = set->words[from / 64] >> from % 64;
        if (rest)
            return from + __builtin_ctzll(rest);
    }
    return -1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot have them */
#define RS_CPUSET_EACH(set, cpu) \
    for (int cpu = rs_cpuset_next(set, -1); cpu >= 0; cpu = rs_cpuset_next(set, cpu))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline int rs_cpuset_count(const struct rs_cpuset *set)
{
    int count = 0;
    for (int i = 0; i < RS_CPUSET_WORDS; i++)
        count += set->words[i] ? __builtin_popcountll(set->words[i]) : 0;
    return count;
}

static inline bool rs_cpuset_equal(const struct rs_cpuset *a, const struct rs_cpuset *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool rs_cpuset_within(const struct rs_cpuset *part, const struct rs_cpuset *whole)
{
    for (int i = 0; i < RS_CPUSET_WORDS; i++)
        if (part->words[i] & ~whole->words[i])
            return false;
    return true;
}

static inline void rs_cpuset_unite(struct rs_cpuset *set, const struct rs_cpuset *more)
{
    for (int i = 0; i < RS_CPUSET_WORDS; i++)
        set->words[i] |= more->words[i];
}

#endif
