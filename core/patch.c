#include "core/patch.h"

#include "core/slow.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

struct page {
    uintptr_t slot, start, end;
    bool is_sealed;
};

static int find_writable(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct page *page = context;
    bool is_writable = false;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (page->slot - start >= segment->p_memsz)
            continue;
        is_writable |= segment->p_type == PT_LOAD && segment->p_flags & PF_W;
        /* The loader protects the whole pages of this segment once it has filled them. */
        page->is_sealed |= segment->p_type == PT_GNU_RELRO && page->end <= start + segment->p_memsz;
    }
    return is_writable;
}

bool rs_patch(void **slot, void *value)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    size_t size = (size_t)getpagesize();
    uintptr_t start = (uintptr_t)slot & -size;
    struct page page = {(uintptr_t)slot, start, start + size, false};
    if (!dl_iterate_phdr(find_writable, &page))
        return false;
    RS_SLOW_PATH(&lock);
    if (page.is_sealed && mprotect((void *)start, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    if (page.is_sealed)
        mprotect((void *)start, size, PROT_READ);
    return true;
}
