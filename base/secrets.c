#include "base/secrets.h"

#include "base/compiler.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME LOWER UPPER "0123456789_-."
#define SPACE " \t\r\n"
#define QUOTES "\"'"
#define CLOSERS QUOTES "\\]" /* what may stand between a name and its sign */

/* Patterns for one word of a name, which may have been written without separators: PGPASSWORD. */
static const char *const SECRET[] = {
    "*passw*", "*passphrase*", "*passcode*", "*secret*", "*token*",       "*credential*", "*key",
    "*keys",   "*pass",        "*pwd",       "pw",       "??*pw",         "*auth",        "bearer",
    "cookie",  "creds",        "jwt",        "sig",      "authorization", "signature"};
static const char *const HARMLESS[] = {"*tokeni[sz]*", "monkey*",  "turkey*", "hockey",
                                       "bypass",       "compass",  "lowpass", "highpass",
                                       "bandpass",     "multipass"};

static bool matches(const char *word, const char *const patterns[], size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (fnmatch(patterns[index], word, 0) == 0)
            return true;
    return false;
}

static bool is_secret_word(const char *start, size_t length)
{
    char word[64] = "";
    size_t kept = length < sizeof word ? length : sizeof word - 1;
    for (size_t index = 0; index < kept; index++) /* tolower would follow the program's locale */
        word[index] = (char)(start[length - kept + index] | ('a' ^ 'A'));
    return matches(word, SECRET, RS_COUNT_OF(SECRET)) &&
           !matches(word, HARMLESS, RS_COUNT_OF(HARMLESS));
}

/* A name's words end at anything but a letter, and before a capital that follows a small one. */
static bool is_secret_name(const char *name, size_t length)
{
    for (const char *end = name + length; name < end;) {
        size_t capitals = strspn(name, UPPER), letters = capitals + strspn(name + capitals, LOWER);
        if (letters && is_secret_word(name, letters))
            return true;
        name += letters ? letters : 1;
    }
    return false;
}

/* Whether the next word is its value: so for --key and for "token", but not for secret.txt. */
static bool announces_secret(const char *name, size_t length)
{
    return (*name == '-' || !memchr(name, '.', length)) && is_secret_name(name, length);
}

static const char *hide_user(FILE *out, const char *authority)
{
    /* People leave a password's / ? # and @ unescaped. A port is digits alone. */
    size_t host = strcspn(authority, "/?#" SPACE), span = host;
    const char *colon = memchr(authority, ':', host);
    if (colon && *authority != '[' && !memchr(authority, '@', host) &&
        colon + 1 + strspn(colon + 1, "0123456789") < authority + host)
        span = strcspn(authority, SPACE);
    const char *next_item = memmem(authority, span, "\",", 2); /* in JSON */
    const char *at = memrchr(authority, '@', next_item ? (size_t)(next_item - authority) : span);
    if (at)
        fputs(RS_HIDDEN, out);
    return at ? at : authority;
}

/* The @ of "user:password@host", which has no scheme to announce it; or NULL. */
static const char *end_of_bare_password(const char *colon)
{
    enum { LONGEST = 256 };
    const char *at = NULL;
    for (int i = 1; *colon == ':' && i < LONGEST && !strchr(SPACE QUOTES "/", colon[i]); i++)
        at = colon[i] == '@' ? colon + i : at;
    return at;
}

/* Hides a value, which ends at its closing quote or else at one of `ends`. Returns the rest. */
static const char *hide_value(FILE *out, const char *value, const char *ends)
{
    if (!*value || strchr(ends, *value))
        return value;
    const char quote[] = {*value, '\0'};
    if (!*ends || !strchr(QUOTES, *value)) {
        fputs(RS_HIDDEN, out);
        for (; !strchr(ends, *value); value++)
            value += *value == '\\' && value[1];
        return value;
    }
    fprintf(out, "%s" RS_HIDDEN, quote);
    for (value++; *value && *value != *quote; value++)
        value += *value == '\\' && value[1];
    return value;
}

/* After a name of an argument: copies what joins it to a secret value, and hides that. */
static const char *hide_named(FILE *out, const char *name, const char *rest, bool starts_argument)
{
    size_t length = (size_t)(rest - name);
    const char *closed = rest + strspn(rest, CLOSERS), *sign = closed + strspn(closed, SPACE);
    bool assigns = *sign && strchr("=:>", *sign) && strncmp(sign, "://", 3) != 0;
    /* An option may be quoted, and in a list: ["--token", "x"]. */
    const char *joint = assigns        ? sign + 1 + (*name != '-' && sign[1] == '>')
                        : *name == '-' ? closed + (*closed == ',')
                                       : rest;
    const char *value = joint + strspn(joint, SPACE);
    if (assigns
            ? !is_secret_name(name, length)
            : value <= closed || strncmp(value, "--", 2) == 0 || !announces_secret(name, length))
        return rest;
    fwrite(rest, 1, (size_t)(value - rest), out);
    /* Where a list or a value in escaped quotes ends is not worked out. A header's value has
     * several words, as in "Authorization: Basic x". */
    bool takes_all = (assigns && starts_argument) || (*value && strchr("[{(\\", *value));
    const char *ends = takes_all ? "" : *sign == ':' ? QUOTES "\n" : SPACE;
    return hide_value(out, value, *ends && *value && strchr(QUOTES, *value) ? SPACE : ends);
}

static char *without(const char *text, bool is_argument)
{
    char *copy = NULL;
    size_t size;
    FILE *out = open_memstream(&copy, &size);
    if (!out)
        return NULL;
    bool in_url = false;
    for (const char *rest = text; *rest;) {
        const char *name = rest;
        size_t length = strspn(name, NAME);
        if (strncmp(rest, "://", 3) == 0) {
            fputs("://", out);
            rest = hide_user(out, rest + 3);
            in_url = true;
        } else if (!length) {
            /* What follows a URL in a list has names of its own. */
            in_url &= !strchr(is_argument ? SPACE QUOTES ",<" : SPACE, *rest);
            fputc(*rest++, out);
        } else {
            rest += fwrite(name, 1, length, out) ? length : strlen(name);
            const char *at =
                in_url || is_secret_name(name, length) ? NULL : end_of_bare_password(rest);
            if (at) {
                fputs(":" RS_HIDDEN, out);
                rest = at;
            } else if (in_url && *rest == '=' && is_secret_name(name, length)) {
                fputc(*rest++, out);
                rest = hide_value(out, rest, "&" SPACE);
            } else if (!in_url && is_argument) {
                rest = hide_named(out, name, rest, name == text);
            }
        }
    }
    if (fclose(out) == 0)
        return copy;
    free(copy);
    return NULL;
}

char *rs_without_credentials(const char *text)
{
    return without(text, false);
}

char *rs_without_secrets(const char *argument, const char *previous)
{
    size_t length = strspn(previous, NAME);
    bool is_name = !previous[length] || (strchr("=:", previous[length]) && !previous[length + 1]);
    if (is_name && announces_secret(previous, length) && strncmp(argument, "--", 2) != 0)
        return strdup(RS_HIDDEN);
    return without(argument, true);
}
