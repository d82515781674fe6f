#ifndef KL_BASE_HEADROOM_H
#define KL_BASE_HEADROOM_H

#include <stdbool.h>

/* Whether the limits on this process leave some tens of megabytes. Ask before a call into code
 * that crashes where an allocation fails. It costs two system calls, and a signal handler may ask.
 */
bool kl_has_headroom(void);

#endif
