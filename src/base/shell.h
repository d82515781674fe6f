#ifndef KL_BASE_SHELL_H
#define KL_BASE_SHELL_H

#include "base/memory.h"

/* `text` as one word for a shell, quoted only where it needs to be. Empty where memory ran out. */
const char *kl_shell_word(const char *text, kl_pool *pool);

#endif
