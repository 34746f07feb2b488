/* The tool interface of GASP 1.5. A UPC compiler's own gasp.h declares the same. */
#ifndef RANKSCOPE_GASP_STANDARD_H
#define RANKSCOPE_GASP_STANDARD_H

#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GASP_VERSION 20060914

typedef enum {
    GASP_MODEL_UPC,
    GASP_MODEL_TITANIUM,
    GASP_MODEL_CAF,
    GASP_MODEL_MPI,
    GASP_MODEL_SHMEM
} gasp_model_t;

/* Earlier versions' names. */
#define gasp_lang_t gasp_model_t
#define GASP_LANG_UPC GASP_MODEL_UPC
#define GASP_LANG_TITANIUM GASP_MODEL_TITANIUM
#define GASP_LANG_CAF GASP_MODEL_CAF
#define GASP_LANG_MPI GASP_MODEL_MPI
#define GASP_LANG_SHMEM GASP_MODEL_SHMEM

typedef enum { GASP_START, GASP_END, GASP_ATOMIC } gasp_evttype_t;

/* One for each UPC thread, which alone may use it. */
typedef struct _gasp_context_S *gasp_context_t;

gasp_context_t gasp_init(gasp_model_t model, int *argc, char ***argv);

/* The further arguments depend on the tag. The file may be NULL, and the line and column 0. */
void gasp_event_notify(gasp_context_t context, unsigned tag, gasp_evttype_t type, const char *file,
                       int line, int column, ...);
void gasp_event_notifyVA(gasp_context_t context, unsigned tag, gasp_evttype_t type,
                         const char *file, int line, int column, va_list arguments);

/* Switches the thread's measuring on or off, and returns the value given before: at first, 1. */
int gasp_control(gasp_context_t context, int on);

/* A tag for the thread's own events of that name. Either string may be NULL. */
unsigned gasp_create_event(gasp_context_t context, const char *name, const char *description);

#ifdef __cplusplus
}
#endif

#endif
