#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n\v\f"
#define DIGITS "0123456789"

enum { NAME_LIMIT = 63, EXPONENT_LIMIT = 15 };
static const int64_t QUANTITY_LIMIT = INT64_C(1000000000000000);

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static void trim(const char **begin, const char **end)
{
    while (*begin < *end && strchr(SPACES, **begin))
        ++*begin;
    while (*begin < *end && strchr(SPACES, (*end)[-1]))
        --*end;
}

char *rs_text_trimmed(const char *text)
{
    const char *end = text + strlen(text);
    trim(&text, &end);
    if (end - text >= 2 && strchr("\"'", *text) && end[-1] == *text) {
        text++;
        end--;
        trim(&text, &end);
    }
    return strndup(text, (size_t)(end - text));
}

int rs_text_choice(const char *text, const char *words)
{
    for (int position = 0;; position++) {
        size_t length = strcspn(words, "|");
        size_t same = 0;
        while (same < length && lower(text[same]) == lower(words[same]))
            same++;
        if (same == length && !text[same])
            return position;
        if (!words[length])
            return -1;
        words += length + 1;
    }
}

size_t rs_text_distance(const char *first, const char *second)
{
    size_t rows = strnlen(first, NAME_LIMIT);
    size_t columns = strnlen(second, NAME_LIMIT);
    size_t costs[NAME_LIMIT + 1];
    for (size_t column = 0; column <= NAME_LIMIT; column++)
        costs[column] = column;
    for (size_t row = 1; row <= rows; row++) {
        size_t diagonal = costs[0]++;
        for (size_t column = 1; column <= columns; column++) {
            size_t replace = diagonal + (lower(first[row - 1]) != lower(second[column - 1]));
            diagonal = costs[column];
            size_t skip = 1 + (diagonal < costs[column - 1] ? diagonal : costs[column - 1]);
            costs[column] = replace < skip ? replace : skip;
        }
    }
    return costs[columns];
}

/* digits times ten to the exponent. */
struct decimal {
    int64_t digits;
    long exponent;
    size_t length; /* of digits, as typed */
};

static const char *read_digits(const char *text, struct decimal *number)
{
    for (; *text >= '0' && *text <= '9'; text++, number->length++)
        if (number->digits <= QUANTITY_LIMIT)
            number->digits = number->digits * 10 + (*text - '0');
    return text;
}

static bool starts_group(const char *text, const char *separators)
{
    return *text && strchr(separators, *text) && strspn(text + 1, DIGITS) == 3;
}

/* Returns what follows the number, or NULL. */
static const char *read_decimal(const char *text, bool commas_group, struct decimal *number)
{
    text = read_digits(text + (*text == '+'), number);
    while (number->digits && starts_group(text, ",_' ")) {
        if (*text == ',' && !commas_group)
            return NULL;
        text = read_digits(text + 1, number);
    }
    if (*text == '.' || *text == ',') {
        const char *fraction = text + 1;
        text = read_digits(fraction, number);
        number->exponent = -(text - fraction);
    }
    if (lower(*text) == 'e' && strspn(text + 1, "+-" DIGITS)) {
        char *end;
        long exponent = strtol(text + 1, &end, 10);
        if (exponent < -EXPONENT_LIMIT || exponent > EXPONENT_LIMIT)
            return NULL;
        number->exponent += exponent;
        text = end;
    }
    return number->length && number->digits <= QUANTITY_LIMIT ? text : NULL;
}

int64_t rs_text_quantity(const char *text, const struct rs_unit *units, bool commas_group)
{
    struct decimal number = {0};
    text = read_decimal(text, commas_group, &number);
    if (!text)
        return -1;
    text += strspn(text, SPACES);
    while (units->words && rs_text_choice(text, units->words) < 0)
        units++;

    int64_t value;
    if (!units->words || __builtin_mul_overflow(number.digits, units->worth, &value))
        return -1;
    for (; number.exponent < 0; number.exponent++)
        value = value / 10 + (value % 10 != 0);
    for (; number.exponent > 0 && value <= QUANTITY_LIMIT; number.exponent--)
        value *= 10;
    return value <= QUANTITY_LIMIT ? value : -1;
}
