#include "report/lock.h"

json_t *kl_json_lock(const char *scheme, const kl_locked *locked, const char *key_path)
{
    json_t *object = json_pack(
        "{ss so sI sI sf sf}", "scheme", scheme, "key_file", kl_json_text(key_path), "key_bits",
        (json_int_t)locked->netlist.keys.count, "added_key_bits", (json_int_t)locked->added_bits,
        "area_overhead", locked->area_overhead, "depth_overhead", locked->depth_overhead);
    return kl_json_add_netlist(object, &locked->netlist);
}
