/* Applies the environment variables of SGI's libmp. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_THREADS = 65536, MAX_DEPTH = 32 };

struct reader {
    const char *at;
    int failed;
};

static int accept(struct reader *r, const char *word)
{
    size_t length = __builtin_strlen(word);
    while (*r->at == ' ')
        r->at++;
    if (strncasecmp(r->at, word, length) != 0)
        return 0;
    r->at += length;
    return 1;
}

static long sum(struct reader *r, int depth);

/* term: NUMBER | all | min(sum, sum) | max(sum, sum) */
static long term(struct reader *r, int depth)
{
    int is_min = accept(r, "min");
    char *end;
    long a, b;

    if (is_min || accept(r, "max")) {
        if (depth == MAX_DEPTH || !accept(r, "("))
            return r->failed = 1;
        a = sum(r, depth + 1);
        r->failed |= !accept(r, ",");
        b = sum(r, depth + 1);
        r->failed |= !accept(r, ")");
        return (a < b) == is_min ? a : b;
    }
    if (accept(r, "all"))
        return omp_get_num_procs();
    a = strtol(r->at, &end, 10);
    if (end == r->at || a < 0 || a > MAX_THREADS)
        return r->failed = 1;
    r->at = end;
    return a;
}

static long sum(struct reader *r, int depth)
{
    long total = term(r, depth);
    for (;;) {
        if (accept(r, "+"))
            total += term(r, depth);
        else if (accept(r, "-"))
            total -= term(r, depth);
        else
            return total;
    }
}

static void set_threads(const char *variable)
{
    const char *text = getenv(variable);
    struct reader r = {text, 0};
    long threads;

    if (!text || !*text)
        return;
    threads = sum(&r, 0);
    if (r.failed || *r.at || threads < 1 || threads > MAX_THREADS)
        fprintf(stderr, "warning: %s=%s is not a number of threads, and is ignored\n", variable, text);
    else
        omp_set_num_threads((int)threads);
}

static void set_schedule(const char *name, const char *chunk_text)
{
    struct reader r = {name, 0};
    int chunk = chunk_text ? atoi(chunk_text) : 1;

    if (accept(&r, "simple") || accept(&r, "static"))
        omp_set_schedule(omp_sched_static, 0);
    else if (accept(&r, "interleave"))
        omp_set_schedule(omp_sched_static, chunk);
    else if (accept(&r, "dynamic"))
        omp_set_schedule(omp_sched_dynamic, chunk);
    else if (accept(&r, "gss") || accept(&r, "guided"))
        omp_set_schedule(omp_sched_guided, 1);
    else
        fprintf(stderr, "warning: MP_SCHEDTYPE=%s is not a schedule, and is ignored\n", name);
}

/* The link defines this if threads would be wrong in the program, and some object cannot be made without them. */
extern char restructure_one_thread __attribute__((weak));

__attribute__((constructor)) static void start(void)
{
    if (!getenv("OMP_NUM_THREADS") && !getenv("MP_SET_NUMTHREADS"))
        set_threads("NUM_THREADS");
    set_threads("MP_SET_NUMTHREADS");
    if (getenv("MP_SCHEDTYPE"))
        set_schedule(getenv("MP_SCHEDTYPE"), getenv("CHUNK"));
    if (&restructure_one_thread)
        omp_set_num_threads(1);
}
