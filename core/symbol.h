/* Finding the definition that one of ours hides. */
#ifndef RS_CORE_SYMBOL_H
#define RS_CORE_SYMBOL_H

/* The next definition in the loader's order, or else one in a library that was opened with
 * RTLD_LOCAL; or NULL. It lasts for as long as its library is loaded. Keeps errno. */
void *rs_next_symbol(const char *name);

#endif
