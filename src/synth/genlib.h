/* Cell libraries for ABC to map onto. */
#ifndef KL_SYNTH_GENLIB_H
#define KL_SYNTH_GENLIB_H

#include "netlist/library.h"

/* Titan's eight gates, and with `rich` the usual compound cells; NULL where memory ran out. */
kl_library *kl_genlib_gates(bool rich);

/* Writes the cells that ABC can use, and the two constants that KL_GENLIB_CONSTANTS defines. */
kl_status kl_genlib_write(const kl_library *library, const char *path, kl_error *err);

#define KL_GENLIB_CONSTANTS                         \
    ".model _const0_\n.outputs z\n.names z\n.end\n" \
    ".model _const1_\n.outputs z\n.names z\n1\n.end\n"

#endif
