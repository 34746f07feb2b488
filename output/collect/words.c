#include "output/collect/words.h"

#include "output/memory.h"

#include <stdlib.h>
#include <string.h>

void rs_words_add(struct rs_words *words, const char *format, ...)
{
    words->items = rs_reserve(words->items, &words->capacity, words->count + 2, sizeof(char *));
    va_list arguments;
    va_start(arguments, format);
    words->items[words->count++] = rs_format_list(format, arguments);
    va_end(arguments);
}

void rs_words_extend(struct rs_words *words, const char *const more[])
{
    for (; more && *more; more++)
        rs_words_add(words, "%s", *more);
}

void rs_words_split(struct rs_words *words, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        char *piece = rs_checked(strndup(text, strcspn(text, separators)));
        rs_words_add(words, "%s", piece);
        text += strlen(piece);
        free(piece);
    }
}

void rs_words_free(struct rs_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free((char *)words->items[i]);
    free(words->items);
    *words = (struct rs_words){0};
}
