#include "batch/slurm/namespace.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int ends[2]; /* open until the step's daemon ends, or a task execs */
static bool is_open;

struct parcel {
    struct msghdr message;
    struct iovec part;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void prepare(struct parcel *parcel)
{
    *parcel = (struct parcel){.part = {&parcel->byte, 1},
                              .message = {.msg_iov = &parcel->part,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control}};
}

void rs_namespace_expect(void)
{
    is_open =
        is_open || socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) == 0;
}

void rs_namespace_hand_over(void)
{
    int namespace = is_open ? open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC) : -1;
    if (namespace < 0)
        return;
    struct parcel parcel;
    prepare(&parcel);
    struct cmsghdr *header = (struct cmsghdr *)parcel.control;
    header->cmsg_len = CMSG_LEN(sizeof namespace);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &namespace, sizeof namespace);
    sendmsg(ends[1], &parcel.message, MSG_NOSIGNAL);
    close(namespace);
}

int rs_namespace_take(void)
{
    int namespace = -1;
    if (!is_open)
        return namespace;
    struct parcel parcel;
    prepare(&parcel);
    if (recvmsg(ends[0], &parcel.message, MSG_CMSG_CLOEXEC) > 0 && CMSG_FIRSTHDR(&parcel.message))
        memcpy(&namespace, CMSG_DATA((struct cmsghdr *)parcel.control), sizeof namespace);
    return namespace;
}
