/* rankscope-select: see select_protocol.h. It names functions as the writer does. */
#include "base/formats/select.h"
#include "base/patterns.h"
#include "output/symbols/symbols.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { IDLE_SECONDS = 10 };

static struct rs_location function_asked_for(struct rs_question *question)
{
    union {
        struct rs_name_block block;
        char with_empty_texts[sizeof(struct rs_name_block) + 2];
    } name = {.with_empty_texts = {0}};
    name.block.code = (struct rs_code){.address = question->address, .module = 1};
    question->module[sizeof question->module - 1] = '\0';
    const uint32_t modules[] = {0, rs_symbols_module((const void *)question->module)};
    return rs_symbols_name(&name.block, modules);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const struct timeval idle = {.tv_sec = IDLE_SECONDS};
    setsockopt(STDIN_FILENO, SOL_SOCKET, SO_RCVTIMEO, &idle, sizeof idle);
    struct rs_question question;
    while (recv(STDIN_FILENO, &question, sizeof question, MSG_WAITALL) == sizeof question) {
        struct rs_location function = function_asked_for(&question);
        struct rs_verdict verdict = rs_patterns_judge(
            argv[1], argv[2], rs_string(function.function), rs_string(function.file));
        if (send(STDIN_FILENO, &verdict, sizeof verdict, MSG_NOSIGNAL) != sizeof verdict)
            break;
    }
    rs_symbols_forget_all();
    return 0;
}
