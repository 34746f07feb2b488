/* Opens a module's file and its separate debug file, by path and never through debuginfod. */
#ifndef RS_OUTPUT_SYMBOLS_ELF_FILE_H
#define RS_OUTPUT_SYMBOLS_ELF_FILE_H

#include "base/formats/record.h"

#include <libelf.h>
#include <stdbool.h>

/* Release each with elf_end. NULL if there is no such ELF file. */
Elf *rs_elf_open(const char *path);

/* Looks where GDB does: by build id, then by the debug link of `stripped` (may be NULL). */
Elf *rs_elf_open_debug(const struct rs_module_block *module, Elf *stripped);

/* Whether the file has the build id that was recorded, or like the module has none. */
bool rs_elf_matches(Elf *elf, const struct rs_module_block *module);

/* Both take NULL. The second gives the size that the file's compressed sections expand to. */
bool rs_elf_has_debug_information(Elf *elf);
uint64_t rs_elf_packed_size(Elf *elf);

#endif
