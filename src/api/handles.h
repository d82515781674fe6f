#ifndef KL_API_HANDLES_H
#define KL_API_HANDLES_H

#include <jansson.h>

#include "api/call.h"
#include "netlist/netlist.h"
#include "report/page_options.h"

struct keylens_netlist {
    kl_netlist netlist; /* its path is that of the file from which it was read or derived */
    bool from_file;     /* that file holds this very netlist */
};

struct keylens_result {
    kl_pool pool;
    json_t *object;
    const char *json;
    const uint8_t *key; /* may be NULL, as may the netlist */
    size_t key_bits;
    const char *key_text;
    keylens_netlist *netlist;
};

/* Moves `netlist` into a new handle, and leaves it empty. */
kl_status kl_netlist_hand_over(kl_netlist *netlist, keylens_netlist **handle, kl_error *err);

/* Prepares the page that `report` asks for, which lists the files `inputs`. */
kl_status kl_call_page(kl_call *call, kl_strings inputs, kl_page *page, kl_error *err);

/* Refuses outputs that would replace an input, and prepares the page. `second` may be NULL. */
kl_status kl_call_outputs(kl_call *call, const keylens_netlist *first,
                          const keylens_netlist *second, kl_page *page, kl_error *err);

/* What a job hands to its caller. */
typedef struct {
    json_t *object;     /* is taken over; NULL means that memory ran out */
    const uint8_t *key; /* is copied; may be NULL */
    size_t key_bits;
    kl_netlist *netlist; /* is moved; may be NULL */
} kl_goods;

kl_status kl_result_hand_over(kl_goods goods, keylens_result **result, kl_error *err);

#endif
