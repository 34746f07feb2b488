#include "papi/formula.h"

#include <stdlib.h>
#include <string.h>

enum { CONSTANT = RS_FORMULA_TERMS, DEPTH = 2 * RS_FORMULA_TERMS, LARGEST = 1 << 20 };

/* The weights, and then a constant. */
struct sum {
    int64_t parts[CONSTANT + 1];
};

static bool is_constant(const struct sum *sum)
{
    for (int i = 0; i < CONSTANT; i++)
        if (sum->parts[i])
            return false;
    return true;
}

static bool combine(struct sum *left, struct sum right, char operation)
{
    if (operation == '*' && !is_constant(&right)) {
        struct sum factor = *left;
        *left = right;
        right = factor;
    }
    int64_t by = right.parts[CONSTANT];
    for (int i = 0; i <= CONSTANT; i++) {
        int64_t *part = &left->parts[i];
        if (operation == '+' || operation == '-')
            *part += operation == '+' ? right.parts[i] : -right.parts[i];
        else if (operation == '*' && is_constant(&right))
            *part *= by;
        else if (operation == '/' && is_constant(&right) && by && *part % by == 0)
            *part /= by;
        else
            return false;
        if (llabs(*part) > LARGEST)
            return false;
    }
    return true;
}

static bool evaluate(const char *text, unsigned count, struct sum *result)
{
    struct sum stack[DEPTH];
    int depth = 0;
    while (*(text += strspn(text, "| "))) {
        bool is_event = *text == 'N';
        if (text[is_event] < '0' || text[is_event] > '9') {
            if (depth < 2 || !combine(&stack[depth - 2], stack[depth - 1], *text++))
                return false;
            depth--;
            continue;
        }
        char *end;
        long number = strtol(text + is_event, &end, 10);
        if (depth == DEPTH || number >= (is_event ? (long)count : LARGEST))
            return false;
        stack[depth] = (struct sum){0};
        stack[depth++].parts[is_event ? number : CONSTANT] = is_event ? 1 : number;
        text = end;
    }
    if (depth == 1)
        *result = stack[0];
    return depth == 1 && !result->parts[CONSTANT];
}

bool rs_formula_weights(const char *kind, const char *postfix, unsigned count,
                        int32_t weights[RS_FORMULA_TERMS])
{
    struct sum sum = {{1}};
    if (count < 1 || count > RS_FORMULA_TERMS)
        return false;
    if (strcmp(kind, "DERIVED_ADD") == 0 || strcmp(kind, "DERIVED_SUB") == 0) {
        for (unsigned i = 1; i < count; i++)
            sum.parts[i] = strcmp(kind, "DERIVED_ADD") == 0 ? 1 : -1;
    } else if (strcmp(kind, "DERIVED_POSTFIX") == 0) {
        if (!evaluate(postfix, count, &sum))
            return false;
    } else if (strcmp(kind, "NOT_DERIVED") != 0) {
        return false;
    }
    for (unsigned i = 0; i < count; i++)
        weights[i] = (int32_t)sum.parts[i];
    return true;
}
