#include "output/read/labels.h"

#include "base/command/index.h"
#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

static struct rs_index known_paths = {.value_size = sizeof(rs_text)};
static size_t path_bytes;
static rs_text quality_texts[RS_QUALITY_LIMIT];

static rs_text join_flags(unsigned flags, const char *const *names, size_t count)
{
    rs_text text = 0;
    for (size_t bit = 0; bit < count; bit++)
        if (flags >> bit & 1)
            text = rs_intern_format("%s%s%s", rs_string(text), text ? "," : "", names[bit]);
    return text;
}

rs_text rs_activity_text(enum rs_activity activity)
{
    static const char *const names[RS_ACTIVITIES] = {"compute", "mpi", "io", "openmp", "upc"};
    return rs_intern(names[activity]);
}

rs_text rs_category_text(enum rs_category category)
{
    static const char *const names[RS_CATEGORIES] = {
        "other",      "lifecycle",        "send",      "receive", "wait",      "poll",
        "collective", "collective_start", "one_sided", "file",    "allocation"};
    return rs_intern(names[category]);
}

rs_text rs_traits_text(unsigned traits)
{
    static const char *const names[] = {"mpi",      "collective",    "poll",     "blocking",
                                        "from_all", "from_root",     "to_root",  "barrier",
                                        "buffered", "orders_access", "finalizes"};
    return join_flags(traits, names, RS_COUNT_OF(names));
}

rs_text rs_quality_text(unsigned quality)
{
    static const char *const names[] = {
        "time_estimated", "bytes_estimated", "folded",    "throttled", "dropped",     "open",
        "folded_by_node", "overlapped",      "unseen",    "sampled",   "few_samples", "cut",
        "guessed",        "thinned",         "estimated", "launch"};
    rs_text *text = &quality_texts[quality % RS_QUALITY_LIMIT];
    if (*text)
        return *text;
    *text = join_flags(quality, names, RS_COUNT_OF(names));
    return *text = *text ? *text : rs_intern("exact");
}

rs_text rs_join_path(rs_text parent, rs_text name)
{
    const rs_text key[] = {parent, name};
    rs_text *path = rs_index_at(&known_paths, key, sizeof key);
    if (*path)
        return *path;
    char *encoded = rs_allocate(strlen(rs_string(name)) + 1, strlen("%2F")), *end = encoded;
    for (const char *letter = rs_string(name); *letter; letter++) {
        if (*letter == '/' || *letter == '%')
            end = stpcpy(end, *letter == '/' ? "%2F" : "%25");
        else
            *end++ = *letter;
    }
    *path = rs_intern_format("%s%s%s", rs_string(parent), parent ? "/" : "", encoded);
    free(encoded);
    path_bytes += strlen(rs_string(*path));
    return *path;
}

rs_text rs_find_path(rs_text parent, rs_text name)
{
    const rs_text key[] = {parent, name};
    const rs_text *path = rs_index_find(&known_paths, key, sizeof key);
    return path ? *path : 0;
}

struct rs_paths rs_paths_made(void)
{
    return (struct rs_paths){known_paths.count, path_bytes};
}

void rs_labels_forget_all(void)
{
    memset(quality_texts, 0, sizeof quality_texts);
    rs_index_free(&known_paths);
    path_bytes = 0;
}
