#include "batch/preload.h"

#include "base/command/memory.h"
#include "base/settings.h"
#include "batch/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "librankscope.so"
#define ANY_LINK_ORDER "verify_asan_link_order=0"

/* The libraries that came after ours when it was removed. */
static size_t followers;

static void append(const char *variable, const char *separator, const char *item)
{
    const char *old = getenv(variable);
    char *value = old && *old ? rs_format("%s%s%s", old, separator, item) : rs_format("%s", item);
    setenv(variable, value, true);
    free(value);
}

bool rs_preload_remove(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded || !strstr(preloaded, LIBRARY))
        return false;
    struct rs_arguments libraries = {0};
    rs_arguments_split(&libraries, preloaded, ": ");
    unsetenv("LD_PRELOAD");
    bool found = false;
    for (size_t i = 0; i < libraries.count; i++) {
        if (strncmp(basename(libraries.items[i]), LIBRARY, strlen(LIBRARY)) == 0) {
            found = true;
        } else {
            append("LD_PRELOAD", ":", libraries.items[i]);
            followers += found;
        }
    }
    rs_arguments_free(&libraries);
    return found;
}

static void insert(const char *library)
{
    struct rs_arguments others = {0};
    const char *preloaded = getenv("LD_PRELOAD");
    rs_arguments_split(&others, preloaded ? preloaded : "", ": ");
    unsetenv("LD_PRELOAD");
    for (size_t i = 0; i <= others.count; i++) {
        if (i + followers == others.count)
            append("LD_PRELOAD", ":", library);
        if (i < others.count)
            append("LD_PRELOAD", ":", others.items[i]);
    }
    rs_arguments_free(&others);

    /* The library asks AddressSanitizer for this too, but a program's own defaults replace ours. */
    const char *options = getenv("ASAN_OPTIONS");
    if (!options || !strstr(options, ANY_LINK_ORDER))
        append("ASAN_OPTIONS", ":", ANY_LINK_ORDER);
}

char *rs_preload_add(const char *prefix)
{
    char *path = rs_format("%s/lib/" LIBRARY, prefix);
    char *problem = NULL;
    if (access(path, R_OK) != 0) {
        problem = rs_format("cannot read %s: %s", path, strerror(errno));
    } else if (!strpbrk(path, ": ")) {
        insert(path);
    } else if (!strpbrk(path, ":;")) {
        /* The loader splits LD_PRELOAD at spaces, but not its search path. */
        *strrchr(path, '/') = '\0';
        append("LD_LIBRARY_PATH", ":", path);
        insert(LIBRARY);
    } else {
        problem = rs_format("the loader cannot preload %s, because it splits the path at \"%c\"; "
                            "move the installed tree to a path without one",
                            path, *strpbrk(path, ":;"));
    }
    free(path);
    return problem;
}

static void list_our_variables(struct rs_arguments *variables)
{
    rs_arguments_extend(variables, (const char *[]){"LD_PRELOAD", "ASAN_OPTIONS", NULL});
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && !strstr(preloaded, "/" LIBRARY))
        rs_arguments_add(variables, "LD_LIBRARY_PATH");
    for (enum rs_setting setting = 0; setting < RS_SETTINGS; setting++)
        if (getenv(rs_setting_info[setting].variable))
            rs_arguments_add(variables, "%s", rs_setting_info[setting].variable);
}

/* Open MPI 4 refuses -x beside a list of variables, so ours join the list if there is one. */
static bool join_variable_list(struct rs_arguments *command, const struct rs_arguments *variables)
{
    static const char list[] = "OMPI_MCA_mca_base_env_list";
    const char **argument = NULL;
    for (size_t i = 1; i < command->count; i++)
        if (strcmp(command->items[i - 1], list + strlen("OMPI_MCA_")) == 0)
            argument = &command->items[i];
    if (argument)
        setenv(list, *argument, true);
    if (!getenv(list))
        return false;
    for (size_t i = 0; i < variables->count; i++)
        append(list, ";", variables->items[i]);
    if (argument) {
        free((char *)*argument);
        *argument = rs_format("%s", getenv(list));
    }
    return true;
}

void rs_preload_forward(const char *const command[], struct rs_arguments *forwarding)
{
    rs_arguments_extend(forwarding, command);
    if (rs_family_of_launcher(command[0]) != RS_FAMILY_OPEN_MPI)
        return;
    struct rs_arguments variables = {0};
    list_our_variables(&variables);
    if (!join_variable_list(forwarding, &variables)) {
        rs_arguments_free(forwarding);
        for (size_t i = 0; command[i]; i++) {
            rs_arguments_add(forwarding, "%s", command[i]);
            bool starts_program = i == 0 || strcmp(command[i], ":") == 0;
            for (size_t v = 0; starts_program && v < variables.count; v++)
                rs_arguments_extend(forwarding, (const char *[]){"-x", variables.items[v], NULL});
        }
    }
    rs_arguments_free(&variables);
}
