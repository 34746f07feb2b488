#include "base/command/print.h"

#include <math.h>
#include <stdlib.h>

/* Three significant digits, or all of the whole part. */
static struct rs_figure with_unit(double value, const char *unit)
{
    struct rs_figure figure = {"n/a"};
    int decimals = (fabs(value) < 9.995) + (fabs(value) < 99.95);
    if (isfinite(value))
        snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, unit);
    return figure;
}

static struct rs_figure scaled(double value, const char *const units[], size_t count)
{
    size_t unit = 0;
    for (; unit + 1 < count && fabs(value) >= 999.5; unit++)
        value /= 1000;
    return with_unit(value, units[unit]);
}

struct rs_figure rs_show_seconds(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return seconds == 0 ? (struct rs_figure){"0 s"}
                        : scaled(seconds * 1e9, units, RS_COUNT_OF(units));
}

struct rs_figure rs_show_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct rs_figure figure = scaled(bytes, units, RS_COUNT_OF(units));
    if (fabs(bytes) < 999.5)
        snprintf(figure.text, sizeof figure.text, "%.0f B", bytes);
    return figure;
}

struct rs_figure rs_show_count(double count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    struct rs_figure figure = scaled(count, units, RS_COUNT_OF(units));
    if (fabs(count) < 999.5)
        snprintf(figure.text, sizeof figure.text, "%.0f", count);
    else if (fabs(count) < 9999.5)
        snprintf(figure.text, sizeof figure.text, "%ld,%03ld", lround(count) / 1000,
                 labs(lround(count)) % 1000);
    return figure;
}

struct rs_figure rs_show_percent(double share)
{
    struct rs_figure figure = {"n/a"};
    if (isfinite(share))
        snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * share);
    return figure;
}
