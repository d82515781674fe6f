/* Prints the CPU seconds that the shipped CoLA takes for one picture, in floats and in int8. */
#include <omp.h>
#include <stdio.h>
#include <time.h>

#include "formats/formats.h"
#include "learn/cnn_int8.h"
#include "learn/cola.h"

enum { PICTURES = 1000 };

static double seconds_each(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC / PICTURES;
}

static kl_status measure(const char *path, kl_error *err)
{
    static kl_picture picture;
    KL_NETLIST(netlist);
    KL_WEIGHTS(weights);
    KL_COLA(model);
    KL_AUTO(kl_cnn_runner_free) kl_cnn_runner floats = {0};
    KL_AUTO(kl_int8_runner_free) kl_int8_runner integers = {0};
    KL_TRY(kl_netlist_read(path, NULL, &netlist, err));
    KL_TRY(kl_picture_draw(&netlist, 0, &picture, err));
    KL_TRY(kl_weights_open(NULL, KL_COLA_KIND, &weights, err));
    KL_TRY(kl_cola_load(&weights, &model, err));
    KL_TRY(kl_cnn_start(&floats, &model.cnn, KL_CNN_INFER, err));
    KL_TRY(kl_int8_start(&integers, &model.cnn, err));

    clock_t start = clock();
    for (int i = 0; i < PICTURES; i++)
        kl_cnn_forward(&floats, &picture, NULL);
    const double fp32 = seconds_each(start);
    start = clock();
    for (int i = 0; i < PICTURES; i++)
        kl_int8_forward(&integers, &picture);
    printf("{\"fp32\": %g, \"int8\": %g}\n", fp32, seconds_each(start));
    KL_TRY(kl_cnn_status(&floats, err));
    return kl_int8_status(&integers, err);
}

int main(int argc, char **argv)
{
    omp_set_num_threads(1);
    kl_error err = {"usage: bench_cola NETLIST"};
    if (argc == 2 && measure(argv[1], &err) == KL_OK)
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
