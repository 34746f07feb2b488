#include "base/patterns.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " \t\r\n,;|'\""
#define FILE_MARK "file:"

enum { PATTERN_SIZE = 512 };

static bool next_pattern(const char **list, char *pattern)
{
    const char *start = *list + strspn(*list, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);
    snprintf(pattern, PATTERN_SIZE, "%.*s", (int)length, start);
    *list = start + length;
    return length > 0;
}

/* A pattern for a file may leave out any leading directories. */
static bool matches_file(const char *pattern, const char *file)
{
    for (const char *rest = file; rest; rest = strchr(rest, '/')) {
        if (fnmatch(pattern, rest, FNM_CASEFOLD) == 0)
            return true;
        if (*rest == '/' && fnmatch(pattern, ++rest, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool matches(const char *pattern, const char *name, const char *file)
{
    /* "file::open" is a C++ name. */
    if (strncasecmp(pattern, FILE_MARK, strlen(FILE_MARK)) == 0 &&
        pattern[strlen(FILE_MARK)] != ':')
        return matches_file(pattern + strlen(FILE_MARK), file);
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static bool list_matches(const char *list, const char *name, const char *file)
{
    for (char pattern[PATTERN_SIZE]; next_pattern(&list, pattern);)
        if (matches(pattern, name, file))
            return true;
    return false;
}

struct rs_verdict rs_patterns_judge(const char *include, const char *exclude, const char *name,
                                    const char *file)
{
    bool includes_all = !include[strspn(include, SEPARATORS)];
    return (struct rs_verdict){includes_all || list_matches(include, name, file),
                               list_matches(exclude, name, file)};
}
