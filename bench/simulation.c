/* Simulates a netlist on random patterns, and prints the CPU seconds that this took. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "formats/formats.h"
#include "sim/sim.h"

static kl_status simulate(const char *path, size_t batches, kl_error *err)
{
    KL_SCRATCH(scratch);
    KL_NETLIST(netlist);
    KL_LOGIC(logic);
    KL_SIM(sim);
    KL_TRY(kl_netlist_read(path, NULL, &netlist, err));
    const clock_t start = clock();
    KL_TRY(kl_logic_from_netlist(&netlist, NULL, &logic, err));
    KL_TRY(kl_sim_compile(&logic, 1, &sim, err));
    kl_block *inputs = KL_NEW(&scratch, kl_block, sim.inputs);
    kl_block *outputs = KL_NEW(&scratch, kl_block, sim.outputs);
    if (scratch.failed)
        return kl_no_memory(err);
    kl_random random = kl_random_seeded(1);
    for (size_t batch = 0; batch < batches; batch++) {
        kl_blocks_random(&random, inputs, sim.inputs);
        kl_sim_run(&sim, inputs, outputs, 1);
    }
    printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return KL_OK;
}

int main(int argc, char **argv)
{
    kl_error err = {"usage: bench_simulation NETLIST PATTERNS"};
    if (argc == 3 && simulate(argv[1], kl_batches_for(strtoull(argv[2], NULL, 10)), &err) == KL_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
