#include "output/symbols/demangle.h"

#include "base/command/memory.h"

#include <stdlib.h>
#include <string.h>

/* The C++ ABI's demangler, whose header is for C++ only. */
char *cxa_demangle(const char *symbol, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

static void cut_parameters(char *name)
{
    char *position = strrchr(name, ')');
    for (int depth = 0; position && position > name; position--) {
        depth += (*position == ')') - (*position == '(');
        if (depth == 0) {
            *position = '\0';
            return;
        }
    }
}

/* Templates have a return type. It ends at the last space outside brackets, before any operator. */
static const char *skip_return_type(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *position = name; *position; position++) {
        if (depth == 0 && strncmp(position, "operator", strlen("operator")) == 0)
            break;
        depth += (strchr("<({[", *position) != NULL) - (strchr(">)}]", *position) != NULL);
        if (depth == 0 && *position == ' ' && strncmp(position, " const::", 8) != 0)
            start = position + 1;
    }
    return start;
}

static void cut_abi_tags(char *name)
{
    for (char *tag; (tag = strstr(name, "[abi:")) && strchr(tag, ']');) {
        const char *rest = strchr(tag, ']') + 1;
        memmove(tag, rest, strlen(rest) + 1);
    }
}

rs_text rs_bare_name(const char *symbol)
{
    /* Compilers mark copies and parts of a function as in solve.isra.0 and solve._omp_fn.1,
     * and linkers its version as in memcpy@@GLIBC_2.14. */
    size_t length = strcspn(symbol, ".@");
    char *whole = rs_checked(length ? strndup(symbol, length) : strdup(symbol));
    int status = 0;
    char *demangled =
        strncmp(whole, "_Z", 2) == 0 ? cxa_demangle(whole, NULL, NULL, &status) : NULL;
    const char *in_module = strncmp(whole, "__", 2) == 0 ? strstr(whole, "_MOD_") : NULL;
    const char *name = in_module ? in_module + strlen("_MOD_") : whole;
    if (demangled) {
        cut_parameters(demangled);
        cut_abi_tags(demangled);
        name = skip_return_type(demangled);
    }
    rs_text text = rs_intern(name);
    free(demangled);
    free(whole);
    return text;
}
