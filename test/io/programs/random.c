/* random SEED: random operations on files in data/, through every form of function. It prints a
 * digest of all results and errnos. */
#define _GNU_SOURCE 1
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

enum { STEPS = 2500, SLOTS = 6, NAMES = 5 };

static char buffer[70000];
static int descriptors[SLOTS], directory;
static FILE *streams[SLOTS];
static unsigned long long state, digest;

static unsigned draw(unsigned limit)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(state >> 33) % limit;
}

static void note(long result)
{
    digest = (digest * 1000003 + (unsigned long)result) * 1000003 + (unsigned)errno;
    errno = EDOM;
}

static size_t any_size(void)
{
    return draw(1U << draw(17));
}

static const char *any_name(void)
{
    static const char *const spellings[] = {"data/%u", "./data/../data//%u", "link/%u"};
    static char name[64];
    const char *spelling = spellings[draw(3)];
    snprintf(name, sizeof name, spelling, draw(NAMES));
    return name;
}

static int open_any(void)
{
    static const int modes[] = {O_RDWR, O_RDWR, O_RDONLY, O_WRONLY | O_APPEND};
    int mode = modes[draw(4)], ends[2];
    switch (draw(5)) {
    case 0:
        return open(any_name(), mode);
    case 1:
        return openat(directory, (char[]){(char)('0' + draw(NAMES)), 0}, mode);
    case 2:
        return creat(any_name(), 0600);
    case 3: /* takes the number of a file that was just closed */
        socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends);
        close(ends[1]);
        return ends[0];
    default:
        return open(any_name(), mode | O_CREAT, 0600);
    }
}

static void replace(int *file, int other)
{
    unsigned how = draw(6);
    if (how == 0 && *file >= 0 && other >= 0) {
        note(dup2(other, *file) < 0);
        return;
    }
    if (*file >= 0 && (how != 1 || close_range(*file, *file, 0) != 0))
        note(close(*file));
    other = other == *file ? -1 : other;
    *file = how == 2 ? dup(other) : how == 3 ? fcntl(other, F_DUPFD, 40) : open_any();
    note(*file < 0);
}

static long asynchronously(int file, size_t size, off_t offset)
{
    struct aiocb request = {
        .aio_fildes = file, .aio_buf = buffer, .aio_nbytes = size, .aio_offset = offset};
    if (lseek(file, 0, SEEK_CUR) < 0 || (draw(2) ? aio_read(&request) : aio_write(&request)) != 0)
        return -2;
    while (aio_error(&request) == EINPROGRESS)
        aio_suspend((const struct aiocb *[]){&request}, 1, NULL);
    errno = EDOM;
    return aio_return(&request);
}

static long use_descriptor(int file, int other)
{
    size_t size = any_size();
    off_t offset = draw(100000);
    struct iovec parts[] = {{buffer, size / 3}, {buffer + size / 3, size - size / 3}};
    struct stat status;
    switch (draw(18)) {
    case 0:
        return read(file, buffer, size);
    case 1:
        return write(file, buffer, size);
    case 2:
        return pread(file, buffer, size, offset);
    case 3:
        return pwrite(file, buffer, size, offset);
    case 4:
        return readv(file, parts, 2);
    case 5:
        return writev(file, parts, 2);
    case 6:
        return preadv(file, parts, 2, offset);
    case 7:
        return pwritev(file, parts, 2, offset);
    case 8:
        return preadv2(file, parts, 2, -1, 0);
    case 9:
        return pwritev2(file, parts, 2, offset, 0);
    case 10:
        return sendfile(file, other, draw(2) ? &offset : NULL, size);
    case 11:
        return copy_file_range(file, NULL, other, &offset, size, draw(8) == 0);
    case 12:
        return asynchronously(file, size, offset);
    case 13:
        return lseek(file, offset, SEEK_SET);
    case 14:
        return fstat(file, &status) ? -1 : status.st_size;
    case 15:
        return stat(any_name(), &status) ? -1 : status.st_size;
#if _FORTIFY_SOURCE || !__GLIBC_PREREQ(2, 37)
    case 16:
        return dprintf(file, "%zu %.1f\n", size, 0.5);
#endif
    default:
        return ftruncate(file, offset);
    }
}

static void replace_stream(FILE **stream)
{
    static const char *const modes[] = {"r", "w+", "a+", "r+"};
    const char *mode = modes[draw(4)];
    if (*stream && fwide(*stream, 0) <= 0 && draw(3) == 0 && *mode != 'r') {
        *stream = freopen(any_name(), mode, *stream);
        return;
    }
    if (*stream)
        note(fclose(*stream));
    *stream = draw(4) ? fopen(any_name(), mode) : fdopen(open(any_name(), O_RDWR), "r+");
    if (*stream && draw(3) == 0)
        setvbuf(*stream, NULL, draw(2) ? _IONBF : _IOLBF, 0);
    else if (*stream && draw(6) == 0)
        fwide(*stream, 1);
}

static long use_stream(FILE *stream)
{
    size_t size = any_size();
    int number = 0;
    if (fwide(stream, 0) > 0)
        return fwprintf(stream, L"%*d\n", (int)size % 3000, 1);
    switch (draw(11)) {
    case 0:
        return (long)fwrite(buffer, 1, size, stream);
    case 1:
        return (long)fread(buffer, 1, size, stream);
    case 2:
        return fprintf(stream, "%*d\n", (int)size, 1);
    case 3:
        return fscanf(stream, "%3d", &number) + number; /* NOLINT(cert-err34-c) */
    case 4:
        return fgets(buffer, (int)size + 2, stream) != NULL;
    case 5:
        for (size %= 300; size; size--)
            number += putc_unlocked('\n' + (size % 64 != 0), stream);
        return number;
    case 6:
        for (size %= 300; size; size--)
            number += getc_unlocked(stream);
        return number;
    case 7:
        return fputs("a line\n", stream);
    case 8:
        return (long)fwrite_unlocked(buffer, 1, size, stream);
    case 9:
        return fflush(draw(2) ? stream : NULL);
    default:
        return fseek(stream, (long)size, SEEK_SET);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    state = strtoull(argv[1], NULL, 10);
    directory = open("data", O_PATH);
    memset(descriptors, -1, sizeof descriptors);
    errno = EDOM;
    for (int step = 0; step < STEPS; step++) {
        unsigned slot = draw(SLOTS), other = draw(SLOTS), kind = draw(16);
        if (kind == 0)
            replace(&descriptors[slot], descriptors[other]);
        else if (kind == 1 || (kind < 8 && !streams[slot]))
            replace_stream(&streams[slot]);
        else if (kind < 8) /* C asks for a seek between reading and writing */
            note(use_stream(streams[slot]) + (draw(2) ? 0 : fseek(streams[slot], 0, SEEK_CUR)));
        else
            note(use_descriptor(descriptors[slot], descriptors[other]));
    }
    for (int slot = 0; slot < SLOTS; slot++)
        if (streams[slot])
            note(fclose(streams[slot]));
    printf("%llx\n", digest);
    return MPI_Finalize();
}
