#include "base/secrets.h"

#include "test/check.h"

#include <stdlib.h>
#include <string.h>

#define X RS_HIDDEN

static const struct {
    const char *previous, *argument, *stored; /* NULL: as it is */
} cases[] = {
    {"", "--password=a b", "--password=" X},
    {"", "--db-passwd='a b", "--db-passwd=" X},
    {"", "PGPASSWORD=a", "PGPASSWORD=" X},
    {"", "-Dservice.apiKey=a", "-Dservice.apiKey=" X},
    {"", "AWS_SECRET_ACCESS_KEY=a/b", "AWS_SECRET_ACCESS_KEY=" X},
    {"", "/token2:a", "/token2:" X},
    {"--token", "-a", X},
    {"-key", "a", X},
    {"secret", "a", X},
    {"", "./b --token a -n 2", "./b --token " X " -n 2"},
    {"", "b --secret 'a b' c", "b --secret '" X "' c"},
    {"", "--set=user=me,password=a", "--set=user=me,password=" X},
    {"", "{\"token\": \"a\\\"b\", \"n\": 1}", "{\"token\": \"" X "\", \"n\": 1}"},
    {"", "Authorization: Basic a", "Authorization: " X},
    {"", "--in=https://me:a@host/b", "--in=https://" X "@host/b"},
    {"", "--db=me:a@b@host/c", "--db=me:" X "@host/c"},
    {"", "me@host:file", NULL},
    {"", "https://a@host", "https://" X "@host"},
    {"", "s3://me:a/b@c@host/d", "s3://" X "@host/d"},
    {"", "https://host/?n=1&access_token=a&m=2", "https://host/?n=1&access_token=" X "&m=2"},
    {"", "jdbc:db://host;password=a", "jdbc:db://host;password=" X},
    {"", "{\"url\":\"https://h/x\",\"token\":\"a\"}",
     "{\"url\":\"https://h/x\",\"token\":\"" X "\"}"},
    {"", "{\"url\":\"https://h\",\"pwd\":\"a@b\"}", "{\"url\":\"https://h\",\"pwd\":\"" X "\"}"},
    {"", "https://h/?n=1,2&token=a", "https://h/?n=1,2&token=" X},
    {"", "config[password]=a", "config[password]=" X},
    {"", "environ['API_TOKEN']='a'; b", "environ['API_TOKEN']='" X "'; b"},
    {"", "b \"--token\" \"a\" c", "b \"--token\" \"" X "\" c"},
    {"", "[\"--password\",\"a\"]", "[\"--password\",\"" X "\"]"},
    {"", "b --password a\\ a c", "b --password " X " c"},
    {"", "{\"keys\":[\"a\",\"a\"]}", "{\"keys\":" X},
    {"", "{\\\"token\\\":\\\"a\\\"}", "{\\\"token\\\":" X},
    {"", "{token => 'a'}", "{token => '" X "'}"},
    {"", "<password>a</password>", "<password>" X},
    {"", "--dbpass=a", "--dbpass=" X},
    {"", "--tokenvalue=a", "--tokenvalue=" X},
    {"--masterkey", "a", X},
    {"--jwt", "a", X},
    {"--bypass", "3", NULL},
    {"", "https://host:80/a@b", NULL},
    {"", "--monkey=3", NULL},
    {"", "--keyframes=3", NULL},
    {"", "--passes=3", NULL},
    {"", "--tokenizer=a", NULL},
    {"", "--password=", NULL},
    {"", "keys/secret.txt", NULL},
    {"secret.txt", "out", NULL},
    {"--use-token", "--verbose", NULL},
    {"--key=a", "b", NULL},
};

/* Whatever surrounds it, a password's value goes. */
static void check_random_surroundings(void)
{
    static const char *const pieces[] = {"a", "-", "=", ":", "/", "://", "@", " ", "key", "&", "?"};
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[128], *end = text;
        for (int piece = 0; piece < 12; piece++)
            end = stpcpy(
                end, piece == 6 ? " a a --password=hunter2"
                                : pieces[(size_t)rand_r(&seed) % (sizeof pieces / sizeof *pieces)]);
        char *stored = rs_without_secrets(text, "");
        CHECK(!strstr(stored, "hunter2"));
        free(stored);
    }
}

int main(void)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *stored = rs_without_secrets(cases[i].argument, cases[i].previous);
        CHECK_TEXT(stored, cases[i].stored ? cases[i].stored : cases[i].argument);
        free(stored);
    }
    check_random_surroundings();
    return 0;
}
