#include "output/findings/io_routines.h"

#include "base/command/memory.h"
#include "output/symbols/routines.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SCRIPT = 4 << 20 };

/* Patterns for fnmatch; the first row that matches counts. */
struct rule {
    const char *file, *name;
    enum rs_io_purpose purpose;
};

static const struct rule compiled[] = {
    {"libc[.-]*", "*printf*", RS_IO_TEXT},
    {"libc[.-]*", "*fwrite*", RS_IO_PREPARING},
    {"libc[.-]*", "*put[sc]*", RS_IO_PREPARING},
    {"*", "std::*num_put<*", RS_IO_TEXT},
    {"*", "std::*ostream*::_M_insert*", RS_IO_TEXT},
    {"*", "std::*ostream*::operator<<*", RS_IO_TEXT},
    {"*", "std::*__ostream_insert*", RS_IO_TEXT},
    {"*", "std::*to_chars*", RS_IO_TEXT},
    {"*", "std::*vformat*", RS_IO_TEXT},
    {"*", "fmt::v[0-9]*", RS_IO_TEXT},
    {"*", "std::ostream::*", RS_IO_PREPARING},
    {"*", "std::*basic_ostream<*>::*", RS_IO_PREPARING},
    {"*", "_gfortran_*_write*", RS_IO_PREPARING},
    {"*", "for_write_*_fmt*", RS_IO_TEXT}, /* Intel's Fortran */
    {"*", "for_write_*_lis*", RS_IO_TEXT},
    {"*", "for_write_*", RS_IO_PREPARING},
    {"*", "f90io_*fmt*_write*", RS_IO_TEXT}, /* NVIDIA's */
    {"*", "f90io_*ldw*", RS_IO_TEXT},
    {"*", "_FortranAioOutput*", RS_IO_PREPARING}, /* LLVM's */
    {"libc[.-]*", "*scanf*", RS_IO_PARSING},
    {"libc[.-]*", "*strto[dfklu]*", RS_IO_PARSING},
    {"libc[.-]*", "*fgets*", RS_IO_PARSING},
    {"*", "std::*num_get<*", RS_IO_PARSING},
    {"*", "std::*istream*::_M_extract*", RS_IO_PARSING},
    {"*", "std::*istream*::operator>>*", RS_IO_PARSING},
    {"*", "std::*getline*", RS_IO_PARSING},
    {"*", "std::*from_chars*", RS_IO_PARSING},
    {"*", "for_read_*_fmt*", RS_IO_PARSING},
    {"*", "for_read_*_lis*", RS_IO_PARSING},
    {"*", "f90io_*fmt*_read*", RS_IO_PARSING},
    {"*", "f90io_*ldr*", RS_IO_PARSING},
    {"libz.*", "gzwrite", RS_IO_PREPARING},
    {"libz.*", "deflate", RS_IO_PREPARING},
    {"libhdf5*", "*", RS_IO_LIBRARY},
    {"lib*netcdf*", "*", RS_IO_LIBRARY},
    {"libadios*", "*", RS_IO_LIBRARY},
    {"libcgns*", "*", RS_IO_LIBRARY},
    {"_netCDF4.*", "*", RS_IO_LIBRARY},
    {"h5*.cpython*", "*", RS_IO_LIBRARY},
    {"_objects.cpython*", "*", RS_IO_LIBRARY}, /* h5py's, around each of its methods */
    {"*", "H5[ADF][a-z]*", RS_IO_LIBRARY},     /* linked statically */
    {"libgfortran*", "\\[*", RS_MAYBE_IO},
    {"*", "_gfortran_transfer_*", RS_MAYBE_IO}, /* reads, formatted or not */
    {"*", "_gfortran_st_read*", RS_MAYBE_IO},
    {"libstdc++*", "\\[*", RS_MAYBE_IO},
};

static const struct rule interpreted[] = {
    {"*/json/encoder.py", "*", RS_IO_TEXT},
    {"*/json/__init__.py", "dump*", RS_IO_TEXT},
    {"*/python*/csv.py", "DictWriter.*", RS_IO_TEXT},
    {"*/python*/logging/*", "*", RS_IO_TEXT},
    {"*/numpy/*", "savetxt", RS_IO_TEXT},
    {"*/numpy/*/arrayprint.py", "*", RS_IO_TEXT},
    {"*/pandas/io/formats/*", "*", RS_IO_TEXT},
    {"*/yaml/__init__.py", "*dump*", RS_IO_TEXT},
    {"*/json/decoder.py", "*", RS_IO_PARSING},
    {"*/python*/csv.py", "DictReader.*", RS_IO_PARSING},
    {"*/numpy/*", "loadtxt", RS_IO_PARSING},
    {"*/numpy/*", "genfromtxt", RS_IO_PARSING},
    {"*/pandas/io/parsers/*", "*", RS_IO_PARSING},
    {"*/yaml/__init__.py", "*load*", RS_IO_PARSING},
    {"*/numpy/*", "*save*", RS_IO_PREPARING},
    {"*/python*/gzip.py", "GzipFile.write", RS_IO_PREPARING},
    {"*/h5py/*", "*", RS_IO_LIBRARY},
    {"*/zarr/*", "*", RS_IO_LIBRARY},
};

static enum rs_io_purpose look_up(const struct rule *rules, size_t count, const char *file,
                                  const char *name)
{
    for (const struct rule *rule = rules; rule < rules + count; rule++)
        if (fnmatch(rule->name, name, 0) == 0 && fnmatch(rule->file, file, 0) == 0)
            return rule->purpose;
    return RS_NO_IO;
}

static uint8_t *slot_of(struct rs_io_routines *known, uint32_t routine)
{
    if (routine >= known->capacity)
        known->purposes = rs_reserve(known->purposes, &known->capacity, (size_t)routine + 1, 1);
    return &known->purposes[routine];
}

/* A routine keeps only its file's base name, and the package is in the rest of the path. */
void rs_io_routines_learn(struct rs_io_routines *known, const struct rs_rank *rank)
{
    RS_VIEW_EACH (rank->view, RS_BLOCK_SCRIPT_FUNCTION, struct rs_script_function_block, function) {
        const char *name = rs_block_text(&function->block, function->text);
        if (!name || *name == '<')
            continue;
        const char *file = rs_block_second_text(&function->block, name);
        uint8_t *slot =
            slot_of(known, rs_routine_interpreted(rs_intern(name), rs_intern(basename(file))));
        if (!*slot)
            *slot = (uint8_t)(1 + look_up(interpreted, RS_COUNT_OF(interpreted), file, name));
    }
}

enum rs_io_purpose rs_io_purpose(struct rs_io_routines *known, uint32_t routine)
{
    uint8_t *slot = slot_of(known, routine);
    if (!*slot)
        *slot = (uint8_t)(1 + look_up(compiled, RS_COUNT_OF(compiled),
                                      rs_string(rs_routine(routine)->module),
                                      rs_string(rs_routine(routine)->name)));
    return (enum rs_io_purpose)(*slot - 1);
}

static bool calls_write(char *text)
{
    static const char *const calls[] = {"*.write(*", "*.writelines(*", "*.writerow*(*", "print(*",
                                        "*[ \t:;]print(*"};
    text[strcspn(text, "#")] = '\0';
    for (size_t i = 0; i < RS_COUNT_OF(calls); i++)
        if (fnmatch(calls[i], text, 0) == 0)
            return true;
    return false;
}

static bool file_line_writes(const char *path, long number)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SCRIPT)
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *text = NULL;
    size_t size = 0;
    while (number > 0 && getline(&text, &size, file) >= 0)
        number--;
    bool writes = text && number == 0 && calls_write(text);
    free(text);
    fclose(file);
    return writes;
}

static bool line_writes(const struct rs_rank *rank, const char *line)
{
    const char *colon = strrchr(line, ':');
    size_t length = colon ? (size_t)(colon - line) : 0;
    RS_VIEW_EACH (rank->view, RS_BLOCK_SCRIPT_FUNCTION, struct rs_script_function_block, function) {
        const char *name = rs_block_text(&function->block, function->text);
        const char *path = name ? rs_block_second_text(&function->block, name) : "";
        if (colon && strlen(basename(path)) == length && memcmp(basename(path), line, length) == 0)
            return file_line_writes(path, strtol(colon + 1, NULL, 10));
    }
    return false;
}

bool rs_script_line_writes(struct rs_io_routines *known, const struct rs_rank *rank, rs_text line)
{
    known->lines.value_size = sizeof(bool);
    uint32_t count = known->lines.count;
    bool *writes = rs_index_at(&known->lines, &line, sizeof line);
    if (known->lines.count > count)
        *writes = line_writes(rank, rs_string(line));
    return *writes;
}

void rs_io_routines_free(struct rs_io_routines *known)
{
    free(known->purposes);
    rs_index_free(&known->lines);
}
