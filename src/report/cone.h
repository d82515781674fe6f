/* The few gates around one net of a locked netlist, drawn with each site as one box. The picture
 * does not depend on any key. */
#ifndef KL_REPORT_CONE_H
#define KL_REPORT_CONE_H

#include "draw/markup.h"
#include "sites/sites.h"

/* Marks `root`. `description` is plain text. */
kl_status kl_cone_draw(kl_markup *m, const kl_netlist *locked, const kl_sites *sites, kl_net root,
                       const char *description, kl_error *err);

#endif
