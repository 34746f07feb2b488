/* The map against an array, through growth and reuse of its memory. */
#include "fixture.h"

enum { KEYS = 20000, STEPS = 100000 };

int main(void)
{
    static char values[KEYS];
    for (int round = 0; round < 2; round++) {
        static const char *model[KEYS];
        memset((void *)model, 0, sizeof model);
        struct rs_map map;
        rs_map_init(&map);
        for (int step = 0; step < STEPS; step++) {
            uint64_t key = random_below(KEYS);
            CHECK(rs_map_get(&map, key / 4 * 4096, key % 4) == model[key]);
            char *value = &values[random_below(KEYS)];
            CHECK(rs_map_put(&map, key / 4 * 4096, key % 4, value));
            model[key] = value;
        }
        rs_map_clear(&map);
        CHECK(!rs_map_get(&map, 0, 0));
    }
    return 0;
}
