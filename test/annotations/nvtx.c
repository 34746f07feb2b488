/* Each form of NVTX's ranges. The first argument picks a variation. */
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static nvtxEventAttributes_t event(nvtxMessageType_t type, nvtxMessageValue_t message)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = type,
                                   .message = message};
}

static void *worker(void *unused)
{
    nvtxRangePushA("worker");
    nvtxRangePushA("left open");
    return unused;
}

static void forms(nvtxDomainHandle_t domain, nvtxStringHandle_t registered)
{
    nvtxEventAttributes_t events[] = {
        event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "ascii"}),
        event(NVTX_MESSAGE_TYPE_UNICODE, (nvtxMessageValue_t){.unicode = L"é∑𝄞"}),
        event(NVTX_MESSAGE_TYPE_REGISTERED, (nvtxMessageValue_t){.registered = registered}),
        event(NVTX_MESSAGE_UNKNOWN, (nvtxMessageValue_t){0}),
    };
    nvtxRangePushA("step");
    nvtxRangePushW(L"wide");
    nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartW(L"wide"));
    nvtxRangeEnd(nvtxRangeStartA("started"));
    for (int each = 0; each < 4; each++) {
        nvtxRangePushEx(&events[each]);
        nvtxRangePop();
        nvtxRangeEnd(nvtxRangeStartEx(&events[each]));
        nvtxDomainRangePushEx(domain, &events[each]);
        nvtxDomainRangePop(domain);
        nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &events[each]));
    }
    nvtxMarkA("no range");
    nvtxRangePop();
}

/* A pop ends its own domain's range, and so the other one's inside it. */
static void crossed(nvtxDomainHandle_t domain)
{
    nvtxEventAttributes_t inner =
        event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = "inner"});
    nvtxRangePushA("all");
    nvtxRangePushA("outer");
    nvtxDomainRangePushEx(domain, &inner);
    nvtxRangePop();
    nvtxDomainRangePop(domain);
    nvtxDomainRangePop(domain);
    nvtxRangeEnd(12345);
    nvtxRangePushA("unclosed");
}

static void extremes(void)
{
    static char name[6000];
    for (size_t at = 1; at < sizeof name - 2; at += 2)
        memcpy(name + at, "é", sizeof "é");
    *name = 'x';
    nvtxRangePushA(name);
    nvtxRangePop();
    nvtxRangePushA(NULL);
    nvtxRangePop();
    nvtxRangePushA("all");
    for (int depth = 0; depth < 20000; depth++)
        nvtxRangePushA("deep");
    for (int depth = 0; depth < 20000; depth++)
        nvtxRangePop();
    nvtxRangePushA("after");
    nvtxRangePop();
    nvtxRangePop();
}

static void numbered(nvtxDomainHandle_t domain)
{
    char name[64];
    for (int step = 0; step < 5000; step++) {
        sprintf(name, "step %d at %p", step, (void *)(name + step % 64));
        nvtxRangePushA(name);
        sprintf(name, "%d", step);
        nvtxEventAttributes_t inner =
            event(NVTX_MESSAGE_TYPE_REGISTERED,
                  (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringA(domain, name)});
        nvtxRangeEnd(nvtxRangeStartEx(&inner));
        nvtxRangePop();
    }
    for (int word = 0; word < 5000; word++) {
        sprintf(name, "%c%c%c", 'a' + word % 26, 'a' + word / 26 % 26, 'a' + word / 26 / 26);
        nvtxRangeEnd(nvtxRangeStartA(name));
    }
}

int main(int argc, char **argv)
{
    const char *variation = argc > 1 ? argv[1] : "";
    pthread_t first;
    if (strcmp(variation, "worker") == 0)
        return pthread_create(&first, NULL, worker, NULL) || pthread_join(first, NULL);
    if (strcmp(variation, "choice") == 0 && !getenv("NVTX_INJECTION64_PATH"))
        setenv("NVTX_INJECTION64_PATH", argv[2], 1);
    nvtxDomainHandle_t domain = nvtxDomainCreateW(L"library");
    nvtxStringHandle_t registered = nvtxDomainRegisterStringA(domain, "registered");
    printf("depth %d\n", nvtxRangePushA("early"));
    if (strcmp(variation, "serial") != 0)
        MPI_Init(&argc, &argv);
    nvtxRangePop();
    if (strcmp(variation, "crossed") == 0) {
        crossed(domain);
    } else if (strcmp(variation, "extremes") == 0) {
        extremes();
    } else if (strcmp(variation, "numbered") == 0) {
        numbered(domain);
    } else {
        for (int step = 0; step < 3; step++) {
            pthread_t thread;
            forms(domain, registered);
            pthread_create(&thread, NULL, worker, NULL);
            pthread_join(thread, NULL);
        }
    }
    if (strcmp(variation, "serial") != 0)
        MPI_Finalize();
}
