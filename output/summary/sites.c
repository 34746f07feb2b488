#include "output/summary/sites.h"

#include "output/symbols/routines.h"

#include <string.h>

enum { SITE_WIDTH = 47 };

static const char joint[] = " < ";

/* The callers above a layer say most, so they must not be what the line's end cuts off. */
static rs_text describe_layer(const char *site, rs_text caller, const char *above)
{
    const char *name = rs_string(rs_short_name(caller));
    if (strstr(site, "+0x"))
        return caller ? rs_intern_format("%s < %s", name, above)
                      : rs_intern_format("under %s", above);
    if (caller && strlen(site) + strlen(name) + strlen(above) + strlen(" in  < ") <= SITE_WIDTH)
        return rs_intern_format("%s in %s < %s", site, name, above);
    return rs_intern_format("%s < %s", site, above);
}

static rs_text describe(const struct rs_shown_site *shown)
{
    const char *site = rs_string(shown->site);
    rs_text caller = strstr(site, " (tail call)") ? 0 : shown->caller; /* that site is its name */
    if (shown->sampled_callers)
        return describe_layer(site, caller, rs_string(shown->sampled_callers));
    if (!caller)
        return shown->site;
    return strstr(site, "+0x") ? caller : rs_intern_format("%s in %s", site, rs_string(caller));
}

/* Takes the first frame off a chain of callers. Each is "function at site", or only a site. */
static rs_text next_frame(const char **chain)
{
    const char *end = strstr(*chain, joint);
    size_t length = end ? (size_t)(end - *chain) : strlen(*chain);
    rs_text frame = rs_intern_format("%.*s", (int)length, *chain);
    *chain += length + (end ? strlen(joint) : 0);
    return frame;
}

static rs_text shorten(rs_text frame, bool keeps_offset)
{
    const char *text = rs_string(frame), *at = strstr(text, " at "), *offset = strstr(text, "+0x");
    if (!at || !offset)
        return frame;
    rs_text name = rs_short_name(rs_intern_format("%.*s", (int)(at - text), text));
    return keeps_offset ? rs_intern_format("%s at %s", rs_string(name), offset + 1) : name;
}

/* The site and its callers. The site is like one of them if it has no line. */
static const char *chain_of(const struct rs_shown_site *shown)
{
    bool is_named = shown->caller && strstr(rs_string(shown->site), "+0x");
    return rs_string(rs_intern_format("%s%s%s%s%s", is_named ? rs_string(shown->caller) : "",
                                      is_named ? " at " : "", rs_string(shown->site), joint,
                                      rs_string(shown->callers)));
}

/* Where it parts from the chain that is most like it, and whether only in an offset. */
struct fork {
    size_t depth;
    bool by_offset;
};

static struct fork fork_of(const struct rs_shown_site sites[], size_t count, size_t which)
{
    struct fork last = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == which || sites[i].function != sites[which].function)
            continue;
        const char *own = chain_of(&sites[which]), *other = chain_of(&sites[i]);
        for (size_t depth = 0; *own; depth++) {
            rs_text a = next_frame(&own), b = next_frame(&other);
            if (a == b)
                continue;
            bool by_offset = shorten(a, false) == shorten(b, false);
            if (depth > last.depth || (depth == last.depth && by_offset))
                last = (struct fork){depth, by_offset};
            break;
        }
    }
    return last;
}

/* The frames from `first` on, after "..." if that leaves any out. */
static rs_text join(const char *chain, size_t first, struct fork fork, size_t *length_to_fork)
{
    rs_text label = first ? rs_intern("...") : 0;
    for (size_t depth = 0; *chain; depth++) {
        rs_text frame = shorten(next_frame(&chain), depth == fork.depth && fork.by_offset);
        if (depth >= first)
            label =
                rs_intern_format("%s%s%s", rs_string(label), label ? joint : "", rs_string(frame));
        if (depth == fork.depth)
            *length_to_fork = strlen(rs_string(label));
    }
    return label;
}

static rs_text describe_chain(const struct rs_shown_site sites[], size_t count, size_t which)
{
    struct fork fork = fork_of(sites, count, which);
    for (size_t first = 0;; first++) {
        size_t length = 0;
        rs_text label = join(chain_of(&sites[which]), first, fork, &length);
        if (length <= SITE_WIDTH || first == fork.depth)
            return label;
    }
}

rs_text rs_site_label(const struct rs_shown_site sites[], size_t count, size_t which)
{
    const struct rs_shown_site *own = &sites[which];
    if (own->callers)
        return describe_chain(sites, count, which);
    rs_text label = describe(own);
    const char *offset = strstr(rs_string(own->site), "+0x");
    for (size_t i = 0; offset && label != own->site && i < count; i++)
        if (i != which && sites[i].function == own->function && describe(&sites[i]) == label)
            return rs_intern_format("%s at %s", rs_string(label), offset + 1);
    return label;
}
