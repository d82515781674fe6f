/* What `info` says of a netlist. */
#ifndef KL_REPORT_FACTS_H
#define KL_REPORT_FACTS_H

#include "report/json.h"

enum { KL_FACT_COUNTS = 7 };

typedef struct {
    struct {
        const char *field, *label; /* in JSON, and for people */
        size_t value;
    } counts[KL_FACT_COUNTS];
    bool cyclic;
    double area;
} kl_facts;

kl_status kl_facts_gather(const kl_netlist *netlist, kl_facts *facts, kl_error *err);

/* NULL where memory ran out. */
json_t *kl_json_facts(const kl_netlist *netlist, const kl_facts *facts);

#endif
