/* Samples the main thread's stack, and keeps counts, in the file that RESTRUCTURE_PROBE names; see probe.go.
   The file is mapped, so it is whole however the program ends. */
#define _GNU_SOURCE
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int omp_in_parallel(void), omp_get_max_threads(void);

enum {
    COUNTERS = 8192, WORDS = 1 << 24, DEEPEST = 200,
    /* The frames of the handler and of the signal's return. */
    OWN_FRAMES = 2,
    /* The period is a prime number of microseconds at first, and doubles so that a long run fits. */
    FIRST_PERIOD = 503, SAMPLES_PER_PERIOD = 20000,
    /* The main thread runs its share of a parallel region, or OpenMP's own code. */
    THREADED = 1, WAITING = 2
};

static struct {
    uint64_t used;
    struct { uint64_t calls, total; } counters[COUNTERS];
    /* Each sample is its period, its state, its depth, and so many addresses, from the innermost. */
    uint64_t words[WORDS];
} *file;

struct range { uintptr_t base, start, end; };

static struct range program, openmp;
static timer_t timer;
static long period = FIRST_PERIOD, samples;
static int threads;
static __thread int is_counting;

static int holds(struct range r, uintptr_t address) { return r.start <= address && address < r.end; }

static int find_ranges(struct dl_phdr_info *object, size_t size, void *unused)
{
    const char *name = object->dlpi_name;
    struct range r = {object->dlpi_addr, UINTPTR_MAX, 0};
    int i;

    for (i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = r.base + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            r.start = start < r.start ? start : r.start;
            r.end = end > r.end ? end : r.end;
        }
    }
    if (!program.end)
        program = r;
    else if (strstr(name, "omp.so") || strstr(name, "omp5.so"))
        openmp = r;
    return 0;
}

static void set_timer(void)
{
    struct timespec time = {period / 1000000, period % 1000000 * 1000};
    struct itimerspec setting = {time, time};
    timer_settime(timer, 0, &setting, NULL);
}

/* Ticks that fall while another process has the core arrive as one, which keeps most of its time out. */
static void sample(int signal)
{
    void *frames[DEEPEST];
    int saved = errno, depth = backtrace(frames, DEEPEST), i;
    uint64_t *record = file->words + file->used, kept = 0, state = 0;

    if (file->used + 3 + DEEPEST > WORDS)
        return;
    for (i = OWN_FRAMES; i < depth; i++) {
        /* A return address may already belong to the line after the call. */
        uintptr_t address = (uintptr_t)frames[i] - (i > OWN_FRAMES);
        if (holds(program, address))
            record[3 + kept++] = address - program.base;
        else if (holds(openmp, address) && kept == 0)
            state = WAITING;
        else if (holds(openmp, address) && !state && (threads == 1 || omp_in_parallel()))
            state = THREADED;
    }
    record[0] = period;
    record[1] = state;
    record[2] = kept;
    file->used += 3 + kept;
    if (++samples % SAMPLES_PER_PERIOD == 0) {
        period *= 2;
        set_timer();
    }
    errno = saved;
}

__attribute__((constructor)) static void start(void)
{
    const char *path = getenv("RESTRUCTURE_PROBE");
    int descriptor = path ? open(path, O_RDWR | O_CREAT | O_TRUNC, 0600) : -1;
    struct sigaction action = {0};
    struct sigevent event = {0};
    void *mapped, *frame;

    unsetenv("RESTRUCTURE_PROBE"); /* the program may run itself */
    if (descriptor < 0 || ftruncate(descriptor, sizeof *file) != 0)
        return;
    mapped = mmap(NULL, sizeof *file, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (mapped == MAP_FAILED)
        return;
    file = mapped;
    is_counting = 1;
    threads = omp_get_max_threads();
    dl_iterate_phdr(find_ranges, NULL);
    backtrace(&frame, 1); /* the first call loads a library, which a handler must not do */

    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGRTMAX - 3;
    event._sigev_un._tid = syscall(SYS_gettid);
    action.sa_handler = sample;
    action.sa_flags = SA_RESTART;
    if (sigaction(event.sigev_signo, &action, NULL) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
        set_timer();
}

/* Counts one event, and adds an amount that is positive to its total. Threads that shared a counter would spend their
   time passing it around, so only the main one counts. */
void rscountc(int64_t counter, int64_t amount)
{
    if (!is_counting)
        return;
    file->counters[counter].calls++;
    file->counters[counter].total += amount > 0 ? amount : 0;
}

/* The same for Fortran, with and without its usual underscore. */
void rscount_(int64_t *counter, int64_t *amount) { rscountc(*counter, *amount); }
void rscount(int64_t *counter, int64_t *amount) { rscountc(*counter, *amount); }
