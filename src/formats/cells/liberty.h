#ifndef KL_FORMATS_CELLS_LIBERTY_H
#define KL_FORMATS_CELLS_LIBERTY_H

#include "base/file.h"
#include "netlist/library.h"

/* Adds the cells of a Liberty file. One that is not plain logic, such as a three-state driver,
 * gets a `problem`, which matters only to a netlist that uses it. */
kl_status kl_liberty_parse(const kl_text *text, const char *path, kl_library *library,
                           kl_error *err);

#endif
