/* PAPI, found at run time. It may be of another version than our header, so of its structures we
 * read only the fields that have not moved since PAPI 5. Not thread-safe. */
#ifndef RS_PAPI_LIBRARY_H
#define RS_PAPI_LIBRARY_H

#include "base/formats/counters.h"

#include <papi.h>

#define RS_PAPI_FUNCTIONS(X) \
    X(add_event) \
    X(assign_eventset_component) \
    X(attach) \
    X(cleanup_eventset) \
    X(create_eventset) \
    X(destroy_eventset) \
    X(enum_cmp_event) \
    X(event_code_to_name) \
    X(event_name_to_code) \
    X(get_component_info) \
    X(get_event_component) \
    X(get_event_info) \
    X(is_initialized) \
    X(library_init) \
    X(num_components) \
    X(read) \
    X(register_thread) \
    X(start) \
    X(stop) \
    X(strerror) \
    X(thread_init) \
    X(unregister_thread)

/* rs_papi.read is PAPI_read, and so on, once rs_papi_open has succeeded. */
struct rs_papi {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot have them */
#define RS_PAPI_MEMBER(name) __typeof__(PAPI_##name) *name;
    RS_PAPI_FUNCTIONS(RS_PAPI_MEMBER)
#undef RS_PAPI_MEMBER
};
extern struct rs_papi rs_papi;

/* pfm_get_os_event_encoding of the libpfm that PAPI uses and starts, or NULL. PAPI does not always
 * come with that library's headers. */
struct rs_pfm_encoding {
    struct perf_event_attr *event;
    char **full_name;
    size_t size;
    int index, cpu, flags, unused;
};
extern int (*rs_pfm_encode)(const char *name, int privileges, int system, struct rs_pfm_encoding *);

/* A dlopen handle of the PAPI that the process has loaded, or NULL. Thread-safe. */
void *rs_papi_loaded(void);

/* Each returns NULL, or why it failed and what to do. The first takes the process's own PAPI, which
 * its software-defined events belong to, or else loads one, by preference that of our build. */
const char *rs_papi_open(void);
const char *rs_papi_start(void);

/* That of the started PAPI, for PAPI_VERSION_MAJOR and its like. */
int rs_papi_version(void);

/* Valid until the next call; NULL for an unknown code. */
const PAPI_event_info_t *rs_papi_describe(int code);

/* Never NULL. */
const char *rs_papi_component_name(int component);

/* Whose activity a component's events count. */
enum rs_scope rs_papi_scope(int component);

#endif
