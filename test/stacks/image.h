/* An ELF file laid out as the loader would, without running any of it. */
#ifndef RS_TEST_STACKS_IMAGE_H
#define RS_TEST_STACKS_IMAGE_H

#include "test/check.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

struct image {
    uint8_t *memory;      /* at the file's address 0 */
    uint64_t code, end;   /* of the executable segment */
    uint64_t table, size; /* .eh_frame_hdr, and the rest of its segment */
};

static inline struct image load_image(const char *path)
{
    int file = open(path, O_RDONLY);
    Elf64_Ehdr head;
    Elf64_Phdr segments[32];
    CHECK(pread(file, &head, sizeof head, 0) == sizeof head && head.e_phnum <= 32);
    CHECK(pread(file, segments, sizeof segments, (off_t)head.e_phoff) > 0);
    struct image image = {.memory = mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)};
    for (const Elf64_Phdr *segment = segments; segment < segments + head.e_phnum; segment++)
        if (segment->p_type == PT_GNU_EH_FRAME)
            image.table = segment->p_vaddr;
    for (const Elf64_Phdr *segment = segments; segment < segments + head.e_phnum; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        uint64_t end = segment->p_vaddr + segment->p_filesz;
        CHECK(pread(file, image.memory + segment->p_vaddr, segment->p_filesz,
                    (off_t)segment->p_offset) >= 0);
        if (segment->p_flags & PF_X) {
            image.code = segment->p_vaddr;
            image.end = end;
        }
        if (image.table >= segment->p_vaddr && image.table < end)
            image.size = end - image.table;
    }
    close(file);
    CHECK(image.table && image.end);
    return image;
}

static inline const char *library_of(const char *symbol)
{
    Dl_info place;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, symbol), &place));
    return place.dli_fname;
}

#endif
