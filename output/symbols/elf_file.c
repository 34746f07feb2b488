#include "output/symbols/elf_file.h"

#include "base/command/memory.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

Elf *rs_elf_open(const char *path)
{
    /* A path from a damaged record could name a device, which even opening may disturb. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

bool rs_elf_matches(Elf *elf, const struct rs_module_block *module)
{
    const void *id = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
    if (length <= 0 || module->build_id_length == 0)
        return length <= 0 && module->build_id_length == 0;
    return (size_t)length >= module->build_id_length &&
           memcmp(id, module->build_id, module->build_id_length) == 0;
}

bool rs_elf_has_debug_information(Elf *elf)
{
    size_t names = 0;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0))
            return true;
    }
    return false;
}

uint64_t rs_elf_packed_size(Elf *elf)
{
    uint64_t size = 0;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Chdr compression;
        size += gelf_getchdr(section, &compression) ? compression.ch_size : 0;
    }
    return size;
}

static bool has_checksum(Elf *elf, GElf_Word checksum)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

/* Frees the path. Without a build id, only the debug link's checksum ties the two files. */
static Elf *try_debug_file(char *path, const struct rs_module_block *module, GElf_Word checksum)
{
    Elf *elf = strcmp(path, module->path) == 0 ? NULL : rs_elf_open(path);
    free(path);
    if (elf && rs_elf_matches(elf, module) &&
        (module->build_id_length || has_checksum(elf, checksum)))
        return elf;
    elf_end(elf);
    return NULL;
}

static Elf *by_build_id(const struct rs_module_block *module)
{
    char digits[2 * sizeof module->build_id + 1] = "";
    for (size_t i = 0; i < module->build_id_length; i++)
        snprintf(digits + 2 * i, 3, "%02x", module->build_id[i]);
    return try_debug_file(rs_format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits, digits + 2),
                          module, 0);
}

Elf *rs_elf_open_debug(const struct rs_module_block *module, Elf *stripped)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    Elf *debug = module->build_id_length ? by_build_id(module) : NULL;
    GElf_Word checksum = 0;
    const char *link = stripped ? dwelf_elf_gnu_debuglink(stripped, &checksum) : NULL;
    int directory = (int)(basename(module->path) - module->path);
    for (size_t i = 0; link && !debug && i < RS_COUNT_OF(places); i++) {
        char *path =
            rs_format("%s%.*s%s%s", places[i][0], directory, module->path, places[i][1], link);
        debug = try_debug_file(path, module, checksum);
    }
    return debug;
}
