/* The files of models/, built into the library by cmake/models.cmake. */
#ifndef KL_LEARN_SHIPPED_H
#define KL_LEARN_SHIPPED_H

#include <stddef.h>

typedef struct {
    const char *name; /* without `.safetensors` */
    const unsigned char *start, *end;
} kl_shipped_model;

/* Ends with a name of NULL. */
extern const kl_shipped_model kl_shipped_models[];

#endif
