/* Poses as Pythons that must not be read, and last as one that may. */
#include "core/python/python.h"
#include "test/check.h"

static const char *version;
static int initialized = 1;

/* NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c) */
RS_EXPORT uintptr_t PyCode_Type[8];
RS_EXPORT const char _PyEval_EvalFrameDefault, PyGILState_GetThisThreadState, Py_IsFinalizing;
RS_EXPORT const char *Py_GetVersion(void);
RS_EXPORT int Py_IsInitialized(void);

const char *Py_GetVersion(void)
{
    return version;
}

int Py_IsInitialized(void)
{
    return initialized;
}
/* NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c) */

static const struct rs_python *find(const char *text, uintptr_t code_size)
{
    version = text;
    PyCode_Type[4] = code_size;
    return rs_python_find();
}

int main(void)
{
    CHECK(!find("3.99.0 (main)", 208));
    CHECK(!find("2.7.18 (default)", 208));
    CHECK(!find("3.14.0a7 (main)", 208));
    CHECK(!find("3.14.0b1 (main)", 208));
    CHECK(!find("3.14.0 free-threading build (main)", 208));
    CHECK(!find("3.14.0 (main)", 224));
    initialized = 0;
    CHECK(!find("3.14.0 (main)", 208));
    initialized = 1;
    const struct rs_python *python = find("3.14.0rc1 (main)", 208);
    CHECK(python && python->layout.minor == 14 && !python->layout.free_threaded);
    return 0;
}
