/* Which of a netlist's inputs are its key. */
#ifndef KL_FORMATS_KEY_INPUTS_H
#define KL_FORMATS_KEY_INPUTS_H

#include "formats/options.h"
#include "netlist/netlist.h"

/* True for names that only locks use, such as keyinput0. */
bool kl_is_usual_key_name(const char *name);

/* Turns inputs into key inputs by their names, unless the file's notes have named the key. */
void kl_mark_key_inputs(kl_netlist *netlist, const kl_format_options *options);

/* Says which inputs of a finished netlist are the key, and in which order. */
void kl_report_key_inputs(const kl_netlist *netlist, const kl_format_options *options);

#endif
