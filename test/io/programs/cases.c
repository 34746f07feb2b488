/* cases NAME: uses files in one awkward way. It needs no launcher. */
#define _GNU_SOURCE 1
#include "test/check.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <rankscope.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static char block[1 << 20];
static int shared;

static int make(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
}

static void put(int file, size_t bytes)
{
    CHECK(write(file, block, bytes) == (ssize_t)bytes);
}

static void patterns(void)
{
    int forwards = make("forwards"), backwards = make("backwards");
    rankscope_start("step");
    for (int piece = 0; piece < 10; piece++) {
        put(forwards, 4096);
        rankscope_start("inner");
        CHECK(pwrite(backwards, block, 255, (10 - piece) * 255) == 255);
        rankscope_stop("inner");
    }
    rankscope_stop("step");
    usleep(200000);
    put(forwards, sizeof block);
    MPI_Pcontrol(0);
    put(forwards, 1);
    MPI_Pcontrol(1);
    CHECK(access("absent", F_OK) != 0 && mkdir("made", 0700) == 0);
    fputs("unflushed", fopen("left open", "w"));
    printf("12345");
    fprintf(stderr, "678\n");
}

static void strangers(void)
{
    int ends[2], file = make("before");
    put(file, 1);
    closefrom(file);
    CHECK(pipe(ends) == 0);
    put(ends[1], 100);
    CHECK(read(ends[0], block, 100) == 100);
    DIR *directory = opendir(".");
    CHECK(readdir(directory) && closedir(directory) == 0);
    FILE *mapped = fopen("before", "rm");
    CHECK(fgetc(mapped) == 0 && fclose(mapped) == 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    put(ends[0], 100);
    put(ends[1], 100);
    put(open("/dev/null", O_WRONLY), sizeof block);
    CHECK(read(open("/proc/self/status", O_RDONLY), block, 100) == 100);
}

static void raw(void)
{
    int file = make("raw");
    put(file, 10);
    CHECK(syscall(SYS_write, file, block, sizeof block) == sizeof block);
    CHECK(syscall(SYS_pread64, file, block, sizeof block, 0) == sizeof block);
}

static void errors(void)
{
    const char *volatile invalid = (const char *)8;
    struct stat status;
    CHECK(open(invalid, O_RDONLY) == -1 && errno == EFAULT);
    CHECK(stat(invalid, &status) == -1 && errno == EFAULT);
    CHECK(fstatat(AT_FDCWD, invalid, &status, -1) == -1);
    CHECK(write(-1, block, 1) == -1 && errno == EBADF);
    CHECK(write(1 << 30, block, 1) == -1 && errno == EBADF);
    CHECK(close(999) == -1 && errno == EBADF);
    errno = EDOM;
    FILE *memory = fmemopen(block, 10, "w");
    CHECK(fputc('x', memory) == 'x' && fclose(memory) == 0);
    int file = make("fine");
    CHECK(fstat(file, &status) == 0 && (status.st_mode & 0777) == 0600);
    put(file, 1);
    CHECK(close(file) == 0 && errno == EDOM && make("fine") == file);
}

static volatile sig_atomic_t handled;

static void write_in_handler(int number)
{
    int error = errno, file = open("handler", O_WRONLY | O_CREAT | O_APPEND, 0600);
    handled += write(file, &number, 1) == 1 && write(shared, &number, 1) == 1 && close(file) == 0;
    errno = error;
}

static void signals(void)
{
    shared = make("shared");
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = write_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int round = 0; handled < 1000; round++) {
        put(shared, 3);
        if (round % 16 == 0)
            close(make("other"));
    }
    signal(SIGALRM, SIG_IGN);
}

static void children(void)
{
    int file = make("parent");
    put(file, 1);
    pid_t child = vfork(); /* NOLINT(*vfork*,cert-pos33-c) */
    if (child == 0) {
        /* NOLINTBEGIN(*vfork*,clang-analyzer-unix.Vfork): as Python's subprocess does */
        dup2(make("child"), file);
        put(file, 100);
        close_range(3, ~0U, 0);
        _exit(0);
        /* NOLINTEND(*vfork*,clang-analyzer-unix.Vfork) */
    }
    CHECK(waitpid(child, NULL, 0) == child);
    put(file, 2);
    if (fork() == 0) {
        fclose(fopen("child", "w"));
        put(make("child"), 100);
        _exit(0);
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    put(file, 4);
}

static void write_last(void *unused)
{
    (void)unused;
    put(make("cleanup"), 5);
}

static void *read_for_ever(void *unused)
{
    pthread_cleanup_push(write_last, NULL);
    CHECK(read(shared, block, 1) == 1);
    pthread_cleanup_pop(false);
    return unused;
}

static sigjmp_buf escape;

static void jump(int number)
{
    siglongjmp(escape, number);
}

static void abandoned(void)
{
    CHECK(mkfifo("fifo", 0600) == 0);
    shared = open("fifo", O_RDWR);
    for (int round = 0; round < 2; round++) {
        pthread_t reader;
        pthread_create(&reader, NULL, read_for_ever, NULL);
        usleep(20000);
        void *result;
        CHECK(!pthread_cancel(reader) && !pthread_join(reader, &result) && result != NULL);
    }
    signal(SIGALRM, jump);
    if (!sigsetjmp(escape, true)) {
        ualarm(20000, 0);
        read_for_ever(NULL);
    }
    usleep(200000);
    put(make("after"), 7);
}

static pthread_barrier_t started;

static void *write_much(void *name)
{
    pthread_barrier_wait(&started);
    for (int round = 0; round < 500; round++) {
        FILE *own = fopen(name, "a");
        CHECK(fputs("12", own) >= 0 && fclose(own) == 0);
        put(shared, 3);
    }
    return NULL;
}

static void many(void)
{
    char path[64];
    CHECK(mkdir("flat", 0700) == 0 && mkdir("deep", 0700) == 0);
    for (int number = 0; number < 7000; number++) {
        snprintf(path, sizeof path, number < 6000 ? "flat/%d" : "deep/%d", number);
        if (number >= 6000 && mkdir(path, 0700) == 0)
            snprintf(path, sizeof path, "deep/%d/file", number);
        int file = make(path);
        put(file, 2);
        CHECK(close(file) == 0 && unlink(path) == 0);
    }
}

static void checkpoint(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    put(open("common", O_WRONLY | O_CREAT | O_APPEND, 0600), 10);
    rankscope_start("save");
    int file = make(rank ? "<b>.1" : "<b>.0");
    for (int piece = 0; piece < 50; piece++)
        CHECK(pwrite(file, block, sizeof block, 0) == sizeof block);
    rankscope_stop("save");
}

static void four(void)
{
    for (char name[] = "a"; *name <= 'd'; ++*name)
        for (int file = make(name), piece = 0; piece < 100; piece++)
            CHECK(pwrite(file, block, sizeof block, 0) == sizeof block);
}

static void contents(void)
{
    FILE *text = fopen("text", "w"), *zeros = fopen("zeros", "w");
    for (int line = 0; line < 1000; line++)
        fprintf(text, "%d\t0.5\r\n", line);
    CHECK(fwrite(block, 10000, 1, zeros) == 1 && fclose(zeros) == 0 && fclose(text) == 0);
    struct iovec parts[] = {{NULL, 0}, {"abc", 3}, {"\xff", 1}};
    CHECK(writev(make("gathered"), parts, 3) == 4);
    int late = make("late");
    for (int line = 0; line < 2048; line++)
        CHECK(write(late, "1\n", 2) == 2);
    put(late, sizeof block);
    CHECK(dprintf(make("printed"), "%d", 12345) == 5);
}

static void through_mpi(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File file;
    MPI_Request request;
    CHECK(MPI_File_open(MPI_COMM_SELF, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != 0);
    MPI_File_open(MPI_COMM_WORLD, "link/field", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                  &file);
    MPI_File_set_view(file, rank * 5000L, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_write(file, block, 1000, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_write_all(file, block, 200, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iwrite(file, block, 30, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_all_begin(file, block, 4 + rank, MPI_BYTE);
    MPI_File_write_all_end(file, block, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read_at(file, 0, block, 500, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    if (rank == 0)
        MPI_File_delete("field", MPI_INFO_NULL);
}

static void stuck(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        CHECK(fopen("./unopened", "r") != NULL);
    if (rank == 1)
        CHECK(fgetc(fopen("empty", "r+")) == 'x');
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "joint", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"patterns", patterns},     {"raw", raw},           {"errors", errors},
                 {"signals", signals},       {"children", children}, {"many", many},
                 {"abandoned", abandoned},   {"stuck", stuck},       {"through_mpi", through_mpi},
                 {"checkpoint", checkpoint}, {"four", four},         {"contents", contents}};
    bool threaded = strcmp(argv[1], "threads") == 0;
    pthread_t early, late;
    if (threaded) {
        shared = make("shared");
        pthread_barrier_init(&started, NULL, 3);
        pthread_create(&early, NULL, write_much, "early");
    }
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, NULL); /* for MPI's threads to inherit */
    if (strcmp(argv[1], "strangers") == 0) {  /* its closefrom would take MPI's descriptors */
        rankscope_start("all");
        strangers();
        rankscope_stop("all");
        return 0;
    }
    MPI_Init(&argc, &argv);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        if (strcmp(argv[1], cases[index].name) == 0)
            cases[index].run();
    if (threaded) {
        pthread_create(&late, NULL, write_much, "late");
        write_much("main");
        pthread_join(early, NULL);
        pthread_join(late, NULL);
    }
    return MPI_Finalize();
}
