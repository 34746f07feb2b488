/* The roll call over PMI, versions 1 and 2: text on the socket that PMI_FD names, or that MPI
 * connects to PMI_PORT.
 *
 * Slurm accepts nothing before MPI's own greeting, and no second greeting. So while MPI starts, it
 * talks to a thread of ours, which passes everything on and adds the mark before the first fence.
 */
#include "base/compiler.h"
#include "core/descriptors.h"
#include "core/slow.h"
#include "core/symbol.h"
#include "core/workers.h"
#include "runtime/roll_call.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TEXT_SIZE = 1024, LENGTH_DIGITS = 6, PATIENCE_MS = 60000 };

static int named = -1;         /* the number that MPI talks on */
static int launcher, from_mpi; /* the relay's two sockets */
static pthread_t relay_thread;
static uint64_t own_mark;
static int own_rank, version;
static bool has_marked;
static char space[TEXT_SIZE / 2]; /* version 1's name for the job's keys */
static RS_THREAD_LOCAL in_port_t awaited_port;

static bool send_all(int socket, const char *data, size_t length)
{
    while (length) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(socket, data, length, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        data += sent;
        length -= (size_t)sent;
    }
    return true;
}

static bool is_whole(const char *reply, size_t length)
{
    if (version == 1)
        return length && reply[length - 1] == '\n';
    return length > LENGTH_DIGITS && length >= LENGTH_DIGITS + strtoul(reply, NULL, 10);
}

/* Sends a command in the version's framing, and reads its reply. */
static RS_PRINTF(3, 4) bool ask(int socket, char reply[TEXT_SIZE], const char *format, ...)
{
    char command[TEXT_SIZE - LENGTH_DIGITS - 1];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    length = version == 1 ? snprintf(reply, TEXT_SIZE, "%s\n", command)
                          : snprintf(reply, TEXT_SIZE, "%-6hd%s", (short)length, command);
    if (!send_all(socket, reply, (size_t)length))
        return false;
    for (size_t filled = 0; !is_whole(reply, filled); reply[filled] = '\0') {
        struct pollfd ready = {.fd = socket, .events = POLLIN};
        ssize_t got = TEMP_FAILURE_RETRY(poll(&ready, 1, PATIENCE_MS));
        if (got <= 0 || (got = recv(socket, reply + filled, TEXT_SIZE - 1 - filled, 0)) <= 0)
            return false;
        filled += (size_t)got;
    }
    return true;
}

static const char *field(const char *reply, const char *name)
{
    const char *found = strstr(reply, name);
    return found ? found + strlen(name) : "";
}

static bool put_mark(void)
{
    char reply[TEXT_SIZE];
    if (version == 2)
        return ask(launcher, reply, "cmd=kvs-put;key=rankscope-%d;value=%" PRIx64 ";", own_rank,
                   own_mark);
    if (!ask(launcher, reply, "cmd=get_my_kvsname"))
        return false;
    const char *name = field(reply, " kvsname=");
    snprintf(space, sizeof space, "%.*s", (int)strcspn(name, " \n"), name);
    return *space && ask(launcher, reply, "cmd=put kvsname=%s key=rankscope-%d value=%" PRIx64,
                         space, own_rank, own_mark);
}

static bool look_up(int rank, uint64_t *mark)
{
    char reply[TEXT_SIZE];
    bool answered = version == 1
                        ? ask(named, reply, "cmd=get kvsname=%s key=rankscope-%d", space, rank)
                        : ask(named, reply, "cmd=kvs-get;srcid=-1;key=rankscope-%d;", rank);
    if (answered)
        *mark = strtoull(field(reply, "value="), NULL, 16);
    return answered;
}

/* The version whose fence over all ranks this is, or 0. */
static int version_of_fence(const char *command)
{
    if (strstr(command, "cmd=kvs-fence;"))
        return 2;
    bool is_of_all = !strstr(command, " group=") || strstr(command, " group=WORLD");
    return strstr(command, "cmd=barrier_in") && is_of_all;
}

static void *relay(void *unused)
{
    struct pollfd ends[] = {{.fd = from_mpi, .events = POLLIN}, {.fd = launcher, .events = POLLIN}};
    char text[4 * TEXT_SIZE];
    while (poll(ends, 2, -1) > 0 || errno == EINTR) {
        bool by_mpi = ends[0].revents;
        ssize_t length = recv(ends[!by_mpi].fd, text, sizeof text - 1, 0);
        if (length <= 0)
            break;
        text[length] = '\0';
        if (by_mpi && !version && (version = version_of_fence(text)))
            has_marked = put_mark();
        if (!send_all(ends[by_mpi].fd, text, (size_t)length))
            break;
    }
    shutdown(from_mpi, SHUT_RDWR); /* MPI must notice if the launcher has gone */
    return unused;
}

/* Keeps the flag that MPI or the launcher has set on the number. */
static void put_in_place(int socket)
{
    dup3(socket, named, fcntl(named, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
    close(socket);
}

static void start_relay(int number, const char *rank)
{
    int type, ends[2];
    if (getsockopt(number, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    own_rank = (int)strtol(rank, NULL, 10);
    from_mpi = rs_descriptor_above_stdio(ends[0]);
    launcher = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (from_mpi >= 0 && launcher >= 0 && rs_start_own_thread(&relay_thread, relay, NULL) == 0) {
        named = number;
        put_in_place(ends[1]);
        return;
    }
    close(ends[1]);
    close(from_mpi);
    close(launcher);
}

static in_port_t port_of(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ((const struct sockaddr_in *)address)->sin_port;
    return address->sa_family == AF_INET6 ? ((const struct sockaddr_in6 *)address)->sin6_port : 0;
}

/* Under another name, as glibc declares connect with a union. Weak, so that a program that links us
 * statically may have its own. */
int connect_socket(int socket, const struct sockaddr *address,
                   socklen_t length) __asm__("connect") RS_EXPORT __attribute__((weak));

static __typeof__(connect_socket) *_Atomic next_connect;

/* Now, since connect is called from signal handlers, and while another thread holds the loader. */
__attribute__((constructor)) static void find_next_connect(void)
{
    next_connect = rs_next_symbol("connect");
}

int connect_socket(int socket, const struct sockaddr *address, socklen_t length)
{
    if (!next_connect)
        find_next_connect();
    int result = next_connect(socket, address, length);
    const char *rank = awaited_port ? getenv("PMI_ID") : NULL;
    if (rank && result == 0 && port_of(address) == awaited_port) {
        RS_SLOW_PATH(NULL);
        awaited_port = 0;
        start_relay(socket, rank);
    }
    return result;
}

static void begin(uint64_t mark)
{
    const char *socket = getenv("PMI_FD"), *rank = getenv("PMI_RANK"), *port = getenv("PMI_PORT");
    own_mark = mark;
    if (socket && rank)
        start_relay((int)strtol(socket, NULL, 10), rank);
    /* Only Hydra's port: another launcher may wait for a mark that it is asked for. */
    else if (port && (port = strrchr(port, ':')) && getenv("MPI_LOCALNRANKS"))
        awaited_port = htons((uint16_t)strtol(port + 1, NULL, 10));
}

static bool end(void)
{
    awaited_port = 0;
    if (named < 0)
        return false;
    shutdown(from_mpi, SHUT_RD);
    pthread_join(relay_thread, NULL);
    close(from_mpi);
    put_in_place(launcher);
    return has_marked;
}

bool rs_pmi_awaits_fence(void)
{
    return named >= 0 && !version;
}

const struct rs_mark_exchange rs_pmi_exchange = {begin, end, look_up};
