#include "core/warn.h"

#include "base/utf8.h"
#include "core/descriptors.h"
#include "core/map.h"
#include "core/slow.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "rankscope: "

enum { TOPIC_LIMIT = 64, TOPIC_LENGTH = 80, MESSAGE_LIMIT = 1024 };

/* No lock guards these: the record's lock is held around some warnings, and taken within all. */
static struct warning {
    _Atomic uint64_t topic_hash; /* 0 while the slot is free */
    uint32_t *_Atomic kept_printed;
    atomic_bool whole, kept, printed;
    char topic[TOPIC_LENGTH], message[MESSAGE_LIMIT];
} warnings[TOPIC_LIMIT];

static uint32_t *(*_Atomic keep)(const char *topic, const char *message);
static atomic_bool printing;

static bool print(const char *message)
{
    char line[sizeof PREFIX + MESSAGE_LIMIT];
    snprintf(line, sizeof line, PREFIX "%s", message);
    char *end = line;
    for (size_t length; *end; end += length ? length : 1)
        if (!(length = rs_utf8_printable(end)))
            *end = '?';
    *end++ = '\n';
    return rs_is_jobs_output(STDERR_FILENO) &&
           rs_write_without_signals(STDERR_FILENO, line, (size_t)(end - line));
}

static void settle(struct warning *warning)
{
    if (!warning->whole)
        return;
    if (keep && !atomic_exchange(&warning->kept, true))
        warning->kept_printed = keep(warning->topic, warning->message);
    if (printing && !atomic_exchange(&warning->printed, true))
        warning->printed = print(warning->message);
    if (warning->kept_printed && warning->printed)
        __atomic_store_n(warning->kept_printed, true, __ATOMIC_RELAXED);
}

/* NULL if the topic has been warned of. */
static struct warning *claim(const char *topic)
{
    uint64_t hash = rs_hash_text(0, topic, strlen(topic)) | 1;
    for (struct warning *warning = warnings; warning < warnings + TOPIC_LIMIT; warning++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&warning->topic_hash, &found, hash))
            return warning;
        if (found == hash)
            break;
    }
    return NULL;
}

void rs_warn(const char *topic, const char *format, ...)
{
    struct warning *warning = claim(topic);
    if (!warning)
        return;
    RS_SLOW_PATH(NULL);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning->message, sizeof warning->message, format, arguments);
    va_end(arguments);
    snprintf(warning->topic, sizeof warning->topic, "%s", topic);
    warning->whole = true;
    settle(warning);
}

void rs_say(const char *format, ...)
{
    RS_SLOW_PATH(NULL);
    char message[MESSAGE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print(message);
}

static void settle_all(void)
{
    RS_SLOW_PATH(NULL);
    for (struct warning *warning = warnings;
         warning < warnings + TOPIC_LIMIT && warning->topic_hash; warning++)
        settle(warning);
}

void rs_warnings_keep(uint32_t *(*keeper)(const char *topic, const char *message))
{
    keep = keeper;
    settle_all();
}

void rs_warnings_print(void)
{
    printing = true;
    settle_all();
}
