/* Gives every run the readings of the clock that the original's run got, so
   that dates, timings and seeds come out the same. These definitions come before
   the C library's, also for libgfortran, and after the program's own. */
#define _GNU_SOURCE
/* C libraries differ in the types of these functions' parameters. */
#define gettimeofday declared_gettimeofday
#define getrusage declared_getrusage
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>
#undef gettimeofday
#undef getrusage

#define WEAK __attribute__((weak))

/* Writes a value to the log of a function, or replaces it from there. */
static void share(FILE **log, const char *function, void *value, size_t size)
{
    const char *record = getenv("RESTRUCTURE_RECORD"), *replay = getenv("RESTRUCTURE_REPLAY");
    char path[4096];

    if (!record && !replay)
        return;
#pragma omp critical(restructure_clock)
    {
        if (!*log) {
            snprintf(path, sizeof path, "%s%s", record ? record : replay, function);
            *log = fopen(path, record ? "wb" : "rb");
        }
        if (*log && record)
            fwrite(value, size, 1, *log);
        else if (*log)
            fread(value, size, 1, *log);
    }
}

/* LLVM's OpenMP library reads the clock for its own ends, and only in some runs. */
static int is_openmp(void *caller)
{
    Dl_info info;
    return dladdr(caller, &info) && info.dli_fname && (strstr(info.dli_fname, "omp.so") || strstr(info.dli_fname, "omp5.so"));
}

/* Defines a function whose reading is its result, and what it stores at `filled`. */
#define READING(type, name, parameters, arguments, filled, size)                     \
    WEAK type name parameters                                                        \
    {                                                                                \
        struct { type result; char stored[size + 1]; } reading = {0};                \
        static FILE *log;                                                            \
        void *place = filled;                                                        \
        reading.result = ((type(*) parameters)dlsym(RTLD_NEXT, #name)) arguments;    \
        if (place)                                                                   \
            memcpy(reading.stored, place, size);                                     \
        if (!is_openmp(__builtin_return_address(0)))                                 \
            share(&log, #name, &reading, sizeof reading);                            \
        if (place)                                                                   \
            memcpy(place, reading.stored, size);                                     \
        return reading.result;                                                       \
    }

READING(clock_t, clock, (void), (), NULL, 0)
READING(time_t, time, (time_t *t), (t), t, sizeof *t)
READING(clock_t, times, (struct tms *t), (t), t, sizeof *t)
READING(int, gettimeofday, (struct timeval *t, void *zone), (t, zone), t, sizeof *t)
READING(int, clock_gettime, (clockid_t id, struct timespec *t), (id, t), t, sizeof *t)
READING(int, timespec_get, (struct timespec *t, int base), (t, base), t, sizeof *t)
READING(int, getrusage, (int who, struct rusage *t), (who, t), t, sizeof *t)

static int was_read_by_original(const char *function)
{
    const char *replay = getenv("RESTRUCTURE_REPLAY");
    char path[4096];

    return replay && snprintf(path, sizeof path, "%s%s", replay, function) > 0 && access(path, F_OK) == 0;
}

/* Counts from the first reading's second, so that a double holds every digit. */
static double since_start(time_t seconds, double fraction)
{
    static time_t first;

    first = first ? first : seconds;
    return (seconds - first) + fraction;
}

/* Many programs ask OpenMP for the time only #ifdef _OPENMP. Their original has then read another clock. */
WEAK double omp_get_wtime(void)
{
    static FILE *log;
    double seconds = ((double (*)(void))dlsym(RTLD_NEXT, "omp_get_wtime"))();
    struct timeval micro;
    struct timespec nano;

    if (is_openmp(__builtin_return_address(0)))
        return seconds;
    share(&log, "omp_get_wtime", &seconds, sizeof seconds);
    if (log)
        return seconds;
    if (was_read_by_original("gettimeofday") && gettimeofday(&micro, NULL) == 0)
        return since_start(micro.tv_sec, 1e-6 * micro.tv_usec);
    if (was_read_by_original("clock_gettime") && clock_gettime(CLOCK_MONOTONIC, &nano) == 0)
        return since_start(nano.tv_sec, 1e-9 * nano.tv_nsec);
    return was_read_by_original("clock") ? (double)clock() / CLOCKS_PER_SEC : seconds;
}

WEAK double omp_get_wtime_(void) { return omp_get_wtime(); }
