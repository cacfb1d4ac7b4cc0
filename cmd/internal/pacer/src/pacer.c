/* Keeps a program's threads to the processors that other jobs leave free.

   A thread that waits at a barrier spins. If the one that it waits for has no processor, every barrier costs
   a time slice. So the pacer watches how long Linux keeps our threads waiting to run, and starts smaller teams
   until processors are idle again:

       other jobs     . . . . # # # # # # # # . . . . . .
       team size      4 4 4 4 4 3 3 3 3 3 3 3 3 3 4 4 4 4

   It changes no setting of OpenMP and no environment variable, so libraries and children are not affected.
   It leaves errno and the floating-point flags alone. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define HIDDEN __attribute__((visibility("hidden")))

typedef long long nanoseconds;
/* An amount of processing, in hundredths of a processor. */
typedef long long percent;

enum {
    MILLISECOND = 1000000,
    /* Waiting is measured over a window of several time slices. */
    WINDOW = 20 * MILLISECOND,
    /* So much waiting means that a thread lacks a processor, if it lasts so many windows. */
    TOLERANCE = 30,
    PATIENCE = 2,
    /* Idle time is measured over a pause, which grows while larger teams go on failing. */
    SHORTEST_PAUSE = 100 * MILLISECOND,
    LONGEST_PAUSE = 1600 * MILLISECOND,
    /* The time between two looks is at least so many times what a look takes. */
    THRIFT = 200,
    UNLIMITED = 1 << 30
};

/* ---- What Linux tells ---- */

static nanoseconds read_clock(clockid_t clock)
{
    struct timespec now = {0, 0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* How long the threads of this process have been ready to run, but without a processor. */
static nanoseconds time_waited(void)
{
    DIR *threads = opendir("/proc/self/task");
    struct dirent *thread;
    nanoseconds total = 0, waited;
    char path[300];
    FILE *file;

    while (threads && (thread = readdir(threads))) {
        snprintf(path, sizeof path, "/proc/self/task/%s/schedstat", thread->d_name);
        if (thread->d_name[0] == '.' || !(file = fopen(path, "re")))
            continue;
        if (fscanf(file, "%*s %lld", &waited) == 1)
            total += waited;
        fclose(file);
    }
    if (threads)
        closedir(threads);
    return total;
}

/* How much time the processors that we may use have spent on us, or would have if asked. */
static nanoseconds time_available(void)
{
    int outranks_nice = getpriority(PRIO_PROCESS, 0) <= 0;
    long long ticks = 0, nice, idle, io;
    FILE *file = fopen("/proc/stat", "re");
    cpu_set_t ours;
    int knows_ours = sched_getaffinity(0, sizeof ours, &ours) == 0, cpu;

    if (file && fscanf(file, "cpu %*[^\n]") == 0) {
        while (fscanf(file, " cpu%d %*s %lld %*s %lld %lld%*[^\n]", &cpu, &nice, &idle, &io) == 4) {
            if (!knows_ours || CPU_ISSET(cpu, &ours))
                ticks += idle + io + (outranks_nice ? nice : 0);
        }
    }
    if (file)
        fclose(file);
    return ticks * (1000000000 / sysconf(_SC_CLK_TCK)) + read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* ---- The size of a team ---- */

/* A meter turns a running total of time into a rate. */
struct meter {
    nanoseconds since, total;
};

static percent read_meter(struct meter *m, nanoseconds now, nanoseconds total)
{
    percent rate = m->since > 0 && now > m->since ? 100 * (total - m->total) / (now - m->since) : 0;
    m->since = now;
    m->total = total;
    return rate;
}

/* Each thread that starts teams paces its own. */
static __thread struct pacer {
    enum { UNSTARTED, PACING, OVERRULED } state;
    /* The most threads that a team may have, and the most that one has had since the last look. */
    int limit, used;
    int crowded_windows;
    struct meter waiting, available;
    nanoseconds next_look, pause, last_growth;
} pacer;

/* A user who has said how many threads to run, where, or how they wait, gets just that. */
static int is_overruled(void)
{
    static const char *const settings[] = {
        "OMP_NUM_THREADS", "OMP_DYNAMIC", "OMP_WAIT_POLICY", "OMP_PROC_BIND", "OMP_PLACES",
        "GOMP_SPINCOUNT", "GOMP_CPU_AFFINITY", "KMP_BLOCKTIME", "KMP_LIBRARY", "KMP_AFFINITY",
        "MP_SET_NUMTHREADS", "NUM_THREADS",
    };
    for (unsigned i = 0; i < sizeof settings / sizeof *settings; i++) {
        const char *value = getenv(settings[i]);
        if (value && *value)
            return 1;
    }
    return 0;
}

static void shrink_if_crowded(struct pacer *p, nanoseconds now)
{
    percent waiting = read_meter(&p->waiting, now, time_waited());
    int fitting = p->used - (int)((waiting + 99 - TOLERANCE) / 100);

    p->crowded_windows = waiting > TOLERANCE ? p->crowded_windows + 1 : 0;
    if (fitting < 1)
        fitting = 1;
    if (p->crowded_windows < PATIENCE || fitting >= p->used || fitting >= p->limit)
        return;
    p->limit = fitting;
    /* Processors can look idle and yet be withheld, as under a container's quota. */
    if (now - p->last_growth > LONGEST_PAUSE)
        p->pause = SHORTEST_PAUSE;
    else if (p->pause < LONGEST_PAUSE)
        p->pause *= 2;
    read_meter(&p->available, now, time_available());
}

int __real_omp_get_max_threads(void);

static void grow_if_idle(struct pacer *p, nanoseconds now)
{
    int fitting;

    if (p->limit == UNLIMITED || now - p->available.since < p->pause)
        return;
    fitting = (int)((read_meter(&p->available, now, time_available()) + TOLERANCE) / 100);
    if (fitting <= p->limit)
        return;
    p->limit = fitting < __real_omp_get_max_threads() ? fitting : UNLIMITED;
    p->last_growth = now;
    p->crowded_windows = 0;
}

static void look(struct pacer *p)
{
    int saved = errno;
    nanoseconds now = read_clock(CLOCK_MONOTONIC), before = read_clock(CLOCK_THREAD_CPUTIME_ID), cost;

    if (p->state == UNSTARTED) {
        p->state = is_overruled() ? OVERRULED : PACING;
        p->limit = UNLIMITED;
        p->last_growth = now - LONGEST_PAUSE;
    }
    if (p->state == PACING) {
        shrink_if_crowded(p, now);
        grow_if_idle(p, now);
    }
    cost = read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
    p->next_look = now + (THRIFT * cost > WINDOW ? THRIFT * cost : WINDOW);
    p->used = 0;
    errno = saved;
}

static int current_limit(void)
{
    struct pacer *p = &pacer;
    if (p->state != OVERRULED && read_clock(CLOCK_MONOTONIC_COARSE) >= p->next_look)
        look(p);
    return p->limit;
}

/* With one thread left, the guards of rewritten loops choose the original ones. */
HIDDEN int __wrap_omp_get_max_threads(void)
{
    int most = __real_omp_get_max_threads();
    int limit = most > 1 && omp_get_level() == 0 ? current_limit() : most;
    return most < limit ? most : limit;
}

HIDDEN int __wrap_omp_get_max_threads_(void) { return __wrap_omp_get_max_threads(); }
HIDDEN int __wrap_omp_get_max_threads__(void) { return __wrap_omp_get_max_threads(); }

/* Returns the threads for a region that asks for so many, or for the default with 0. */
static unsigned team_size(unsigned asked)
{
    int limit = current_limit();
    int size = asked > 0 ? (int)asked : __real_omp_get_max_threads();

    if (size > limit)
        size = asked = limit;
    if (size > pacer.used)
        pacer.used = size;
    return asked;
}

/* ---- Barriers ----

   A team cannot shrink inside its region, which may last for the whole run. While it is too large, its
   threads sleep at barriers. All must wait in the same way, so the first thread announces a change one barrier
   ahead. It writes to the slot of the next barrier while the slowest thread may still read that of this one. */

struct team {
    int sleeps[2];
    int has_bed;
    pthread_barrier_t bed;
};

/* What a thread knows of the team that it is in. */
static __thread struct member {
    struct team *team;
    int is_first;
    unsigned barriers;
} member;

static void announce(struct team *team, int *slot)
{
    int size = omp_get_num_threads();
    int sleeps = size > current_limit();

    pacer.used = size;
    if (sleeps && !team->has_bed)
        team->has_bed = pthread_barrier_init(&team->bed, NULL, size) == 0;
    sleeps = sleeps && team->has_bed;
    if (*slot != sleeps) /* a store would take the cache line from the other threads */
        *slot = sleeps;
}

/* Waits at a barrier if the team is to sleep there, and says whether it has. */
static int sleep_at_barrier(void)
{
    struct team *team = omp_get_level() == 1 ? member.team : NULL;
    int sleeps;

    if (!team)
        return 0;
    sleeps = team->sleeps[member.barriers++ % 2];
    if (member.is_first)
        announce(team, &team->sleeps[member.barriers % 2]);
    if (sleeps)
        pthread_barrier_wait(&team->bed);
    return sleeps;
}

static void join(struct team *team) { member = (struct member){team, omp_get_thread_num() == 0, 0}; }
static void leave(void) { member.team = NULL; }

static void dissolve(struct team *team)
{
    if (team->has_bed)
        pthread_barrier_destroy(&team->bed);
}

static int is_paced(unsigned threads) { return threads != 1 && pacer.state != OVERRULED && omp_get_level() == 0; }

/* ---- The calls that GCC makes ---- */

void __real_GOMP_barrier(void);

HIDDEN void __wrap_GOMP_barrier(void)
{
    if (!sleep_at_barrier())
        __real_GOMP_barrier();
}

struct gcc_region {
    struct team team;
    void (*body)(void *);
    void *data;
};

static void run_gcc_region(void *argument)
{
    struct gcc_region *region = argument;
    join(&region->team);
    region->body(region->data);
    leave();
}

void __real_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);

HIDDEN void __wrap_GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    struct gcc_region region = {.body = body, .data = data};

    if (is_paced(threads))
        __real_GOMP_parallel(run_gcc_region, &region, team_size(threads), flags);
    else
        __real_GOMP_parallel(body, data, threads, flags);
    dissolve(&region.team);
}

/* GCC starts a region with this if it is one loop, with constant bounds and a dynamic schedule. */
typedef void loop_region(void (*)(void *), void *, unsigned, long, long, long, long, unsigned);
loop_region __real_GOMP_parallel_loop_nonmonotonic_dynamic;

HIDDEN void __wrap_GOMP_parallel_loop_nonmonotonic_dynamic(void (*body)(void *), void *data, unsigned threads,
                                                           long start, long end, long step, long chunk, unsigned flags)
{
    if (is_paced(threads))
        threads = team_size(threads);
    __real_GOMP_parallel_loop_nonmonotonic_dynamic(body, data, threads, start, end, step, chunk, flags);
}

/* ---- The calls that clang and flang make ---- */

#ifdef LIBOMP
void __real___kmpc_barrier(void *place, int thread);

HIDDEN void __wrap___kmpc_barrier(void *place, int thread)
{
    if (!sleep_at_barrier())
        __real___kmpc_barrier(place, thread);
}

/* The NUM_THREADS clause of the region that comes next. */
static __thread unsigned asked_threads;

void __real___kmpc_push_num_threads(void *place, int thread, int count);

HIDDEN void __wrap___kmpc_push_num_threads(void *place, int thread, int count)
{
    asked_threads = count;
    __real___kmpc_push_num_threads(place, thread, count);
}

struct llvm_region {
    struct team team;
    int is_paced, count;
    void *body, **arguments;
};

/* C cannot pass on a variable list of arguments, but libomp exports its own way to call with one. */
int __kmp_invoke_microtask(void *body, int thread, int number, int count, void **arguments, void **frame);

static void run_llvm_region(int *thread, int *number, struct llvm_region *region)
{
    void *frame;

    if (region->is_paced)
        join(&region->team);
    __kmp_invoke_microtask(region->body, *thread, *number, region->count, region->arguments, &frame);
    if (region->is_paced)
        leave();
}

int __kmpc_global_thread_num(void *place);
void __real___kmpc_fork_call(void *place, int count, void (*body)(int *, int *, struct llvm_region *), ...);

HIDDEN void __wrap___kmpc_fork_call(void *place, int count, void *body, ...)
{
    void *arguments[count + 1];
    unsigned asked = asked_threads;
    struct llvm_region region = {.is_paced = is_paced(asked), .count = count, .body = body, .arguments = arguments};
    unsigned granted = region.is_paced ? team_size(asked) : asked;
    va_list list;

    va_start(list, body);
    for (int i = 0; i < count; i++)
        arguments[i] = va_arg(list, void *);
    va_end(list);
    asked_threads = 0;
    if (granted != asked)
        __real___kmpc_push_num_threads(place, __kmpc_global_thread_num(place), granted);
    __real___kmpc_fork_call(place, 1, run_llvm_region, &region);
    dissolve(&region.team);
}
#endif
