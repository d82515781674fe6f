/* How netlists are read and written, as named options. */
#ifndef KL_FORMATS_SETTINGS_H
#define KL_FORMATS_SETTINGS_H

#include "base/options.h"
#include "formats/options.h"

extern const kl_option kl_netlist_options[];

/* Sets all but `notify` and its context. The result points into `values` and `pool`. */
kl_status kl_format_options_read(const kl_values *values, kl_pool *pool, kl_format_options *options,
                                 kl_error *err);

#endif
