/* Makes the GPTL calls that a file lists, one a line as "CALL NUMBER NAME", and prints what each
 * returns. Names share one buffer, as they do in programs that compose them. \n in a name is a
 * line break, and the name NULL is a null pointer. */
#include <gptl.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char call[32];
static int handles[16];

static int is(const char *word)
{
    return strcmp(call, word) == 0;
}

static int ask(const char *name, int number)
{
    int count = -1, on = -1, result;
    double wall = -1, user = -1, system = -1;
    char found[64] = "";
    if (is("query"))
        result = GPTLquery(name, number, &count, &on, &wall, &user, &system, NULL, 0);
    else if (is("count"))
        result = GPTLget_count(name, number, &count);
    else if (is("wall"))
        result = GPTLget_wallclock(name, number, &wall);
    else if (is("latest"))
        result = GPTLget_wallclock_latest(name, number, &wall);
    else if (is("regions"))
        result = GPTLget_nregions(number, &count);
    else if (is("name"))
        result = GPTLget_regionname(0, number, found, sizeof found);
    else
        abort();
    printf("count=%d on=%d wall=%.17g name=%s ", count, on, wall, found);
    return result;
}

static int run(const char *name, double value)
{
    static const struct {
        const char *word;
        int (*function)(void);
    } plain[] = {{"initialize", GPTLinitialize}, {"finalize", GPTLfinalize},
                 {"enable", GPTLenable},         {"disable", GPTLdisable},
                 {"reset", GPTLreset},           {"errors", GPTLnum_errors},
                 {"warnings", GPTLnum_warn}};
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (is(plain[i].word))
            return plain[i].function();
    if (is("value"))
        return GPTLstartstop_val(name, value);
    int number = (int)value;
    if (is("option"))
        return GPTLsetoption(name ? (int)strtol(name, NULL, 10) : 0, number);
    if (is("clock"))
        return GPTLsetutr(number);
    if (is("start"))
        return number ? GPTLstart_handle(name, &handles[number]) : GPTLstart(name);
    if (is("stop"))
        return number ? GPTLstop_handle(name, &handles[number]) : GPTLstop(name);
    if (is("handle"))
        return GPTLinit_handle(name, &handles[number]);
    if (is("zero"))
        return GPTLreset_timer(name);
    if (is("print"))
        return name && !*name ? GPTLpr(number) : GPTLpr_file(name);
    return ask(name, number);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    char line[256], name[256];
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        snprintf(call, sizeof call, "%s", strsep(&rest, " "));
        double value = strtod(rest, &rest);
        snprintf(name, sizeof name, "%.*s", (int)strcspn(rest + 1, "\n"), rest + 1);
        for (char *escape; (escape = strstr(name, "\\n"));)
            escape[0] = escape[1] = '\n';
        errno = EDOM;
        int result = run(strcmp(name, "NULL") == 0 ? NULL : name, value);
        printf("kept_errno=%d result=%d\n", errno == EDOM, result);
    }
    return !file || fclose(file) != 0;
}
