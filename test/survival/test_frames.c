/* Messages survive a launcher that mixes and labels its nodes' lines, and damage is noticed. */
#include "output/commands/collect/frames.h"
#include "test/check.h"

enum { SENDERS = 3, MESSAGES = 300, LINE_SIZE = 600 };

static unsigned char payload[MESSAGES * 7];

/* Lengths step through every remainder of a line. */
static size_t length_of(int message)
{
    return (size_t)message * 7;
}

static FILE *sent_by(int sender)
{
    FILE *file = tmpfile();
    CHECK(file);
    for (int message = 0; message < MESSAGES; message++)
        CHECK(rs_frames_send(fileno(file), (uint64_t)sender, (char)('A' + sender), payload,
                             length_of(message)));
    CHECK(fseek(file, 0, SEEK_SET) == 0);
    return file;
}

static void check_mixed(unsigned short state[3])
{
    FILE *files[SENDERS];
    int received[SENDERS] = {0};
    for (int sender = 0; sender < SENDERS; sender++)
        files[sender] = sent_by(sender);
    struct rs_frame_receiver frames = {0};
    for (int left = SENDERS * MESSAGES; left > 0;) {
        char line[LINE_SIZE] = "n1: ";
        long sender = nrand48(state) % SENDERS;
        struct rs_message message;
        if (!fgets(line + 4, LINE_SIZE - 4, files[sender])) {
            CHECK_EQUAL(received[sender], MESSAGES);
            CHECK_EQUAL(rs_frames_receive(&frames, line, &message), RS_FRAMES_OTHER_TEXT);
        } else if (rs_frames_receive(&frames, line, &message) == RS_FRAMES_MESSAGE) {
            CHECK_EQUAL(message.kind, 'A' + sender);
            CHECK_EQUAL(message.length, length_of(received[sender]++));
            CHECK(message.data && memcmp(message.data, payload, message.length) == 0);
            free(message.data);
            left--;
        }
    }
    rs_frames_free(&frames);
    for (int sender = 0; sender < SENDERS; sender++)
        fclose(files[sender]);
}

static void check_damaged(void)
{
    FILE *file = sent_by(0);
    struct rs_frame_receiver frames = {0};
    int messages = 0;
    for (char line[LINE_SIZE]; fgets(line, sizeof line, file);) {
        line[46] = line[46] == '0' ? '1' : '0';
        struct rs_message message;
        if (rs_frames_receive(&frames, line, &message) == RS_FRAMES_MESSAGE) {
            CHECK(!message.data);
            messages++;
        }
    }
    CHECK_EQUAL(messages, MESSAGES);
    rs_frames_free(&frames);
    fclose(file);
}

int main(void)
{
    unsigned short state[] = {7, 0, 0};
    for (size_t i = 0; i < sizeof payload; i++)
        payload[i] = (unsigned char)nrand48(state);
    check_mixed(state);
    check_damaged();
    return 0;
}
