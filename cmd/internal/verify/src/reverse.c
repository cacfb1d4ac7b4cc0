/* Runs the threads of a team last first, which breaks every dependence between
   their shares of a loop. Left to itself, a short loop often runs in order,
   because the first thread is done before the others wake. GCC starts each
   parallel region through GOMP_parallel; other compilers never come here. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int omp_get_thread_num(void), omp_get_num_threads(void);

enum { COUNTERS = 4093, NAP_MICROSECONDS = 100, NAPS_PER_THREAD = 30 };

struct region {
    void (*body)(void *);
    void *data;
    _Atomic int finished;
};

static void in_turn(void *argument)
{
    struct region *region = argument;
    int ahead = omp_get_num_threads() - 1 - omp_get_thread_num();

    /* The wait is short, since those ahead may be waiting at a barrier. */
    for (int naps = 0; region->finished < ahead && naps < ahead * NAPS_PER_THREAD; naps++)
        usleep(NAP_MICROSECONDS);
    region->body(region->data);
    region->finished++;
}

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    static void (*_Atomic start)(void (*)(void *), void *, unsigned, unsigned);
    static _Atomic int wanted;
    static _Atomic unsigned long starts[COUNTERS];
    struct region region = {body, data, 0};
    unsigned long count = 0;

    if (!start) {
        wanted = getenv("RESTRUCTURE_REVERSE") != NULL;
        start = dlsym(RTLD_NEXT, "GOMP_parallel");
    }
    if (wanted)
        count = ++starts[(uintptr_t)body % COUNTERS];
    /* Waiting is slow, so it is done only on a region's 1st, 2nd, 4th, 8th ... start. */
    if (count > 0 && (count & (count - 1)) == 0)
        start(in_turn, &region, threads, flags);
    else
        start(body, data, threads, flags);
}
