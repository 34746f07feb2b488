#include "batch/program.h"

#include "base/command/arguments.h"
#include "base/command/child.h"
#include "base/command/memory.h"
#include "base/proc.h"

#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every rank pays for the search, so it is bounded. */
enum { PROGRAM_LIMIT = 24, WORD_LIMIT = 400, SCRIPT_BYTES = 16384 };

static bool has_symbol(const char *library, const char *name)
{
    int file = open(library, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    bool found = memmem(bytes, size, name, strlen(name) + 1);
    munmap(bytes, size);
    return found;
}

enum rs_mpi_family rs_family_of_library(const char *soname, const char *path)
{
    /* MPICH and its relatives promise version 12; Open MPI 3 and later have 40. */
    if (fnmatch("libmpi*.so.40*", soname, 0) == 0)
        return RS_FAMILY_OPEN_MPI;
    /* MVAPICH 4 has version 0, but like all relatives it has the function behind MPI_DUP_FN. */
    bool is_relative = fnmatch("libmpi*.so.12*", soname, 0) == 0 ||
                       (!strstr(soname, "_abi") && has_symbol(path, "MPIR_Dup_fn"));
    return is_relative ? RS_FAMILY_MPICH : RS_FAMILY_UNKNOWN;
}

static bool is_file(const char *path, int permission)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, permission) == 0;
}

static bool has_file(const char *directory, const char *name)
{
    char *path = rs_format("%s/%s", directory, name);
    bool found = is_file(path, F_OK);
    free(path);
    return found;
}

/* The file that a word would run, to be freed; or NULL. A script need not be executable. */
static char *find_program(const char *word)
{
    char *found = NULL;
    struct rs_arguments directories = {0};
    if (!strchr(word, '/') && getenv("PATH"))
        rs_arguments_split(&directories, getenv("PATH"), ":");
    for (size_t i = 0; i < directories.count && !found; i++) {
        char *path = rs_format("%s/%s", directories.items[i], word);
        if (is_file(path, X_OK))
            found = path;
        else
            free(path);
    }
    rs_arguments_free(&directories);
    if (!found && is_file(word, fnmatch("*.*sh", word, 0) == 0 ? R_OK : X_OK))
        found = rs_format("%s%s", strchr(word, '/') ? "" : "./", word);
    return found;
}

enum rs_mpi_family rs_family_of_launcher(const char *word)
{
    const char *name = basename(word);
    if (strncmp(name, "mpirun", 6) != 0 && strncmp(name, "mpiexec", 7) != 0 &&
        strcmp(name, "orterun") != 0)
        return RS_FAMILY_UNKNOWN;
    char *program = find_program(word);
    char path[PATH_MAX];
    bool found = program && realpath(program, path);
    free(program);
    if (!found)
        return RS_FAMILY_UNKNOWN;
    if (strstr(basename(path), "hydra"))
        return RS_FAMILY_MPICH;
    *strrchr(path, '/') = '\0';
    return has_file(path, "ompi_info")       ? RS_FAMILY_OPEN_MPI
           : has_file(path, "mpiexec.hydra") ? RS_FAMILY_MPICH /* Intel's mpirun is a script */
                                             : RS_FAMILY_UNKNOWN;
}

static bool is_mpi_library(const char *name)
{
    static const char *const patterns[] = {"libmpi.so*", "libmpich.so*", "libmpi_abi.so*",
                                           "libmpi_ibm.so*", "libmpi_mt.so*",
                                           /* Cray names its library after the compiler. */
                                           "libmpi_cray*", "libmpi_gnu*", "libmpi_intel*",
                                           "libmpi_amd*", "libmpi_aocc*", "libmpi_nvidia*"};
    for (size_t i = 0; i < RS_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

/* Runs a program that lists libraries as ldd does: "SONAME => PATH (ADDRESS)". */
static void probe(const char *const arguments[], struct rs_mpi *mpi)
{
    char *listing = rs_child_output(arguments);
    char *rest = listing;
    for (char *line; !*mpi->soname && (line = strsep(&rest, "\n"));) {
        char *arrow = strstr(line, " => ");
        if (!arrow)
            continue;
        *arrow = '\0';
        line += strspn(line, " \t");
        if (!is_mpi_library(line))
            continue;
        char *address = strstr(arrow + 4, " (0x");
        if (address)
            *address = '\0';
        snprintf(mpi->soname, sizeof mpi->soname, "%s", line);
        snprintf(mpi->path, sizeof mpi->path, "%s", arrow + 4);
    }
    free(listing);
}

/* mpi4py may choose among several libraries as it is imported, so only importing it tells. */
static const char mpi4py_listing[] =
    "import mpi4py, re\n"
    "mpi4py.rc.initialize = False\n"
    "from mpi4py import MPI\n"
    "maps = open('/proc/self/maps').read()\n"
    "for path, name in re.findall(r'(/.*/(libmpi\\w*\\.so\\.\\d+).*)', maps):\n"
    "    print(name, '=>', path)\n";

static bool is_python(const char *name)
{
    return strncmp(name, "python", 6) == 0 && !name[6 + strspn(name + 6, "0123456789.t")];
}

/* No syntax is understood: any word of a script, outside its comments, may name a program. */
static void add_script(struct rs_arguments *words, const char *text)
{
    char *copy = rs_format("%s", text);
    for (char *line, *rest = copy; (line = strsep(&rest, "\n"));)
        if (line[strspn(line, " \t")] != '#' || line[1] == '!')
            rs_arguments_split(words, line, " \t\r;&|()\"'`=!");
    free(copy);
}

static void examine(const char *path, struct rs_arguments *words, struct rs_mpi *mpi)
{
    char text[SCRIPT_BYTES] = "", real[PATH_MAX];
    rs_proc_read(path, text, sizeof text);
    if (is_python(basename(path)))
        probe((const char *[]){path, "-c", mpi4py_listing, NULL}, mpi);
    else if (memcmp(text, ELFMAG, SELFMAG) == 0 && realpath(path, real))
        probe((const char *[]){"ldd", real, NULL}, mpi);
    else
        add_script(words, text);
}

static bool is_repeated(const struct rs_arguments *words, size_t position)
{
    for (size_t i = 0; i < position; i++)
        if (strcmp(words->items[i], words->items[position]) == 0)
            return true;
    return false;
}

void rs_mpi_of_command(const char *const command[], struct rs_mpi *mpi)
{
    *mpi = (struct rs_mpi){0};
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        mpi->family = RS_FAMILY_OPEN_MPI;
    else if (getenv("MPI_LOCALNRANKS"))
        mpi->family = RS_FAMILY_MPICH;

    struct rs_arguments words = {0};
    rs_arguments_extend(&words, command);
    int programs = 0;
    for (size_t i = 0; i < words.count && i < WORD_LIMIT && !*mpi->soname; i++) {
        const char *word = words.items[i];
        enum rs_mpi_family launcher = rs_family_of_launcher(word);
        char *path = launcher || is_repeated(&words, i) ? NULL : find_program(word);
        if (launcher)
            mpi->family = launcher;
        else if (path && programs++ < PROGRAM_LIMIT)
            examine(path, &words, mpi);
        else if (strchr(word, ' ')) /* the argument of "sh -c" */
            add_script(&words, word);
        free(path);
    }
    rs_arguments_free(&words);
    if (*mpi->soname)
        mpi->family = rs_family_of_library(mpi->soname, mpi->path);
}
