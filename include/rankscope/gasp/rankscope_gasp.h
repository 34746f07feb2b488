/* Between librankscope-gasp and the two files that are compiled into a UPC program:
 * rankscope_gasp.c, which knows the runtime's tags, and rankscope_upcalls.upc. */
#ifndef RANKSCOPE_GASP_H
#define RANKSCOPE_GASP_H

#include <stdarg.h>
#include <stddef.h>

/* Each UPC thread has a mailbox in shared memory, zero at first, through which records travel. */
#define RANKSCOPE_UPC_WORDS 16
#define RANKSCOPE_UPC_BYTES 16384

/* The upcalls: what only UPC can do. */
void rankscope_upc_identity(int *thread, int *threads);
void rankscope_upc_barrier(void);
const char *rankscope_upc_getenv(const char *name);
/* Takes the address of a pointer to shared data. */
void rankscope_upc_locate(const void *pointer, int *thread, size_t *phase);
/* Strict accesses to a word of any thread's mailbox. */
int rankscope_upc_load(int thread, int word);
void rankscope_upc_store(int thread, int word, int value);
/* Fills the caller's mailbox; reads any thread's. */
void rankscope_upc_put(const void *data, size_t length);
void rankscope_upc_get(int thread, void *data, size_t length);

struct rankscope_gasp_tag {
    unsigned value;
    const char *name; /* as the macro is spelt */
};

/* All that the library knows of a UPC runtime. It must outlive the contexts. */
struct rankscope_gasp_runtime {
    unsigned version; /* GASP_UPC_VERSION */
    unsigned first_user_tag, last_user_tag;
    const struct rankscope_gasp_tag *tags;
    size_t tag_count;
    void (*identity)(int *thread, int *threads);
    void (*barrier)(void);
    const char *(*environment)(const char *name);
    void (*locate)(const void *pointer, int *thread, size_t *phase);
    int (*load)(int thread, int word);
    void (*store)(int thread, int word, int value);
    void (*put)(const void *data, size_t length);
    void (*get)(int thread, void *data, size_t length);
};

struct _gasp_context_S;

/* GASP's entry points, with its enumerations as int. A context may be NULL: nothing is measured. */
struct _gasp_context_S *rankscope_gasp_init(const struct rankscope_gasp_runtime *runtime,
                                            int model);
void rankscope_gasp_notify(struct _gasp_context_S *context, unsigned tag, int type,
                           const char *file, int line, va_list arguments);
int rankscope_gasp_control(struct _gasp_context_S *context, int on);
unsigned rankscope_gasp_create_event(struct _gasp_context_S *context, const char *name);

#endif
