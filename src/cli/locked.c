#include "cli/locked.h"

#include <stdio.h>

void cli_print_locked(const char *scheme, const kl_locked *locked, const kl_delivery *delivery)
{
    const size_t bits = locked->netlist.keys.count;
    printf("%s: locked with %s, %zu key bits", delivery->netlist_path, scheme, bits);
    if (locked->added_bits < bits)
        printf(" (%zu of them new)", locked->added_bits);
    printf("\n%s: the key, proved to restore the circuit\n", delivery->key_path);
    printf("area %+.1f%%, depth %+.1f%%\n", 100 * locked->area_overhead,
           100 * locked->depth_overhead);
}
