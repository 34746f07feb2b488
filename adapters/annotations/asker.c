#include "adapters/annotations/asker.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096 };

struct asker {
    const char *question;
    const char *constants, *constants_end; /* the segment that holds the question */
    const char *path;
    uintptr_t base;
    const void *head; /* the start of the file, as it was loaded */
    size_t head_size;
    const ElfW(Phdr) * segments;
    int segment_count;
};

static int find_asker(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct asker *asker = context;
    asker->head = NULL;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        const char *start = (const char *)(module->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R))
            continue;
        if (segment->p_offset == 0 && !(segment->p_flags & PF_W)) {
            asker->head = start;
            asker->head_size = segment->p_filesz < PAGE ? segment->p_filesz : PAGE;
        }
        if ((uintptr_t)asker->question - (uintptr_t)start < segment->p_filesz) {
            asker->constants = start;
            asker->constants_end = start + segment->p_filesz;
        }
    }
    asker->path = *module->dlpi_name ? module->dlpi_name : "/proc/self/exe";
    asker->base = module->dlpi_addr;
    asker->segments = module->dlpi_phdr;
    asker->segment_count = module->dlpi_phnum;
    return asker->constants != NULL;
}

/* Unlike memmem, AddressSanitizer's runtime lets this cross the gaps between constants. */
__attribute__((no_sanitize_address)) static bool holds(const char *start, const char *end,
                                                       const char *text)
{
    size_t length = strlen(text);
    for (; (size_t)(end - start) >= length; start++) {
        size_t same = 0;
        while (same < length && start[same] == text[same])
            same++;
        if (same == length)
            return true;
    }
    return false;
}

bool rs_asker_has_text(const char *question, const char *text)
{
    struct asker asker = {.question = question};
    if (!dl_iterate_phdr(find_asker, &asker))
        return false;
    /* One file's constants usually lie together, and a GPU library can have a gigabyte of them. */
    const char *near = question - asker.constants > PAGE ? question - PAGE : asker.constants;
    return holds(near, asker.constants_end, text) || holds(asker.constants, question, text);
}

bool rs_asker_has_variable(const char *question, bool (*is_it)(const void *), size_t size)
{
    struct asker asker = {.question = question};
    if (!dl_iterate_phdr(find_asker, &asker))
        return false;
    for (int index = 0; index < asker.segment_count; index++) {
        const ElfW(Phdr) *segment = &asker.segments[index];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uintptr_t start = asker.base + segment->p_vaddr, end = start + segment->p_filesz;
        for (start += -start % sizeof start; start + size <= end; start += sizeof start)
            if (is_it((const void *)start))
                return true;
    }
    return false;
}

struct file {
    const char *bytes;
    size_t size;
};

static const void *part(struct file file, size_t offset, size_t size)
{
    return offset <= file.size && size <= file.size - offset ? file.bytes + offset : NULL;
}

static void search_table(struct file file, const ElfW(Shdr) * table, const ElfW(Shdr) * strings,
                         uintptr_t base, const char *const names[], void *addresses[], size_t count)
{
    const ElfW(Sym) *symbols = part(file, table->sh_offset, table->sh_size);
    const char *texts = part(file, strings->sh_offset, strings->sh_size);
    if (!symbols || !texts || !strings->sh_size || texts[strings->sh_size - 1])
        return;
    for (size_t index = 0; index < table->sh_size / sizeof *symbols; index++) {
        const ElfW(Sym) *symbol = &symbols[index];
        if (symbol->st_shndx == SHN_UNDEF || symbol->st_name >= strings->sh_size)
            continue;
        for (size_t each = 0; each < count; each++)
            if (strcmp(texts + symbol->st_name, names[each]) == 0)
                addresses[each] = (void *)(base + symbol->st_value);
    }
}

static void search_file(struct file file, const struct asker *asker, const char *const names[],
                        void *addresses[], size_t count)
{
    /* The head holds the layout and the build id, so a file that was replaced differs there. */
    if (asker->head_size < sizeof(ElfW(Ehdr)) || !part(file, 0, asker->head_size) ||
        memcmp(file.bytes, asker->head, asker->head_size) != 0)
        return;
    const ElfW(Ehdr) *header = asker->head;
    const ElfW(Shdr) *sections = part(file, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t index = 0; sections && index < header->e_shnum; index++) {
        const ElfW(Shdr) *table = &sections[index];
        if ((table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM) &&
            table->sh_link < header->e_shnum)
            search_table(file, table, &sections[table->sh_link], asker->base, names, addresses,
                         count);
    }
}

void rs_asker_symbols(const char *question, const char *const names[], void *addresses[],
                      size_t count)
{
    for (size_t each = 0; each < count; each++)
        addresses[each] = NULL;
    struct asker asker = {.question = question};
    if (!dl_iterate_phdr(find_asker, &asker) || !asker.head)
        return;
    int descriptor = open(asker.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    struct stat status;
    void *bytes = fstat(descriptor, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    if (bytes == MAP_FAILED)
        return;
    search_file((struct file){bytes, status.st_size}, &asker, names, addresses, count);
    munmap(bytes, status.st_size);
}
