/* name FILE ADDRESS [CALLEE]: prints the routines at an instruction of a file without a build id,
 * and its line; or, for a return address from CALLEE, the site and its caller. */
#include "output/read/rank.h"
#include "output/symbols/routines.h"
#include "output/symbols/symbols.h"
#include "test/output/synthetic.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct rs_record_header *record = synthetic_record(0, 1, 1);
    const uint32_t modules[] = {
        0, rs_symbols_module(synthetic_text(
               record, RS_BLOCK_MODULE, offsetof(struct rs_module_block, path), argv[1], NULL))};
    uint64_t address = strtoull(argv[2], NULL, 0);
    if (argc == 3) {
        struct rs_instruction found = rs_routines_at(modules[1], address, 1);
        for (uint32_t i = 0; i < found.count; i++)
            puts(rs_string(rs_routine(found.routines[i])->name));
        puts(rs_string(found.line));
    } else {
        struct rs_site_block *site =
            synthetic_block(record, RS_BLOCK_SITE, 0, sizeof *site + sizeof *site->frames);
        site->frame_count = 1;
        site->frames[0] = (struct rs_code){.address = address, .module = 1};
        struct rs_place place = rs_symbols_place(site, modules, rs_intern(argv[3]));
        printf("%s\n%s\n", rs_string(place.site), rs_string(place.caller));
    }
    rs_rank_forget_all();
    free(record);
    return 0;
}
