/* The run time of a watched program. It answers the calls that -fsanitize=thread puts before each access, and the
   probes in the watched loops. LOOPS, the limits and the probes come from runtime.go, and log.go reads the result.

   Each loop has shadow memory: a cell for each piece of the program's memory, which says in which iteration that was
   last written, and first read. Iterations are numbered on through all runs of the loop, so no cell needs clearing.
   The method is that of Larus, "Loop-level parallelism in numeric and symbolic programs", 1993. */

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

enum { PAGE = 4096, SLOTS = 1 << 16, CONFLICTS = 1 << 11, ROUTINES = 1 << 12, SAMPLES = 64, FIRST_SAMPLES = 16 };

/* An array of unknown size ends where this many bytes in a row were not touched. */
enum { GAP = 4096 };

/* The traits of a variable, and the kinds of conflict, as in subject.go and log.go. */
enum { OPEN = 1, HANDLED = 2, LIVE = 4, COUNT = 8 };
enum { FLOW = 1, ANTI, OUTPUT, LEFTOVER };

/* A place is an offset in the program's code or, with this bit, the number of a probe. */
#define PROBE 0x80000000u
#define CALLER ((uint32_t)((char *)__builtin_return_address(0) - __executable_start))

/* With this bit, write is an iteration but the last of a finished run, and read_at is the variable. */
#define STALE 0x80000000u

struct cell { uint32_t write, read, write_at, read_at; };

/* Each cell of a page stands for 1 << shift bytes: as many as all its accesses so far allow. */
struct page { uintptr_t number; struct cell *cells; int shift; };

struct variable { uintptr_t base, size, reach, sampled; long value; int traits, reused; };

struct conflict { int kind, variable, beyond; uint32_t from, to, earlier, later, run; uintptr_t address, base; };

struct sample { int variable; uintptr_t reach; long values[MOST_VARIABLES]; };

static struct loop {
    /* depth counts the calls of a recursive routine that are in the loop. */
    int depth, running, done, partial, full;
    /* first and now are the numbers of the run's first iteration and of the current one. */
    uint32_t runs, first, now, most_trips;
    long accesses, stale, afterwards;
    /* The frame of the loop's routine lies from stack to top. */
    uintptr_t stack, top;
    struct page *pages;
    size_t used;
    int named, conflicts, samples;
    struct variable variables[MOST_VARIABLES];
    struct conflict conflict[CONFLICTS];
    struct sample sample[SAMPLES];
    uint32_t routines[ROUTINES];
} loops[LOOPS];

/* The loops that are running, or that wait to see whether what they left is read. */
static struct loop *alert[LOOPS];
static int alerts;
static size_t memory;
static pid_t process;
static __thread int is_main_thread;

extern char __executable_start[];
void *__real_memset(void *, int, size_t);

/* The log. */

static int log_file;

static void say(const char *format, ...)
{
    char text[256];
    va_list values;
    va_start(values, format);
    if (write(log_file, text, vsnprintf(text, sizeof text, format, values)) < 0)
        _exit(1);
    va_end(values);
}

static void write_loop(struct loop *l, int ended)
{
    say("loop %u %u %u %d %d\n", l->runs, l->now, l->most_trips, ended && !l->partial,
        l->running || l->full || (l->stale > 0 && (l->done || !ended)));
    for (struct conflict *c = l->conflict; c < l->conflict + CONFLICTS; c++)
        if (c->kind)
            say("conflict %d %d %d %u %u %u %u %u %ld %ld\n", c->kind, c->variable, c->beyond, c->from, c->to,
                c->earlier, c->later, c->run, (long)(c->address - (uintptr_t)__executable_start),
                (long)(c->base - (uintptr_t)__executable_start));
    for (struct sample *s = l->sample; s < l->sample + l->samples; s++) {
        say("sample %d %ld", s->variable, (long)s->reach);
        for (int k = 0; k < l->named; k++)
            say(" %ld", s->values[k]);
        say("\n");
    }
    for (int k = 0; k < ROUTINES; k++)
        if (l->routines[k])
            say("routine %u\n", l->routines[k]);
}

static void write_log(int ended)
{
    alerts = 0;
    if (getpid() != process)
        return;
    signal(SIGALRM, SIG_IGN);
    for (int k = 0; k < LOOPS; k++)
        write_loop(&loops[k], ended);
    say("end\n");
}

static void at_end(void) { write_log(1); }

static void quit(int signal_number)
{
    (void)signal_number;
    write_log(0);
    _exit(0);
}

__attribute__((constructor)) static void start(void)
{
    struct itimerval limit = {{0, 0}, {MILLISECONDS / 1000, MILLISECONDS % 1000 * 1000}};
    log_file = open(getenv("RESTRUCTURE_WATCH"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    process = getpid();
    is_main_thread = 1;
    atexit(at_end);
    signal(SIGALRM, quit);
    setitimer(ITIMER_REAL, &limit, 0);
}

/* Shadow memory. */

#define TABLE_BYTES (SLOTS * sizeof(struct page))

static void *allocate(struct loop *l, size_t bytes)
{
    if (l->used + bytes > LOOP_BYTES || memory + bytes > MOST_BYTES)
        return 0;
    memory += bytes;
    l->used += bytes;
    return (char *)l->pages + l->used - bytes;
}

/* The table never fills, since the memory for cells runs out first. */
static inline struct page *page_of(struct loop *l, uintptr_t address)
{
    uintptr_t number = address / PAGE;
    uint32_t slot = (uint32_t)number * 2654435761u >> 16;
    while (l->pages[slot].number != number && l->pages[slot].cells)
        slot = (slot + 1) % SLOTS;
    return &l->pages[slot];
}

static struct cell *cell_in(struct page *p, uintptr_t address) { return &p->cells[address % PAGE >> p->shift]; }

/* Gives a page smaller cells, or its first ones. */
static int refine(struct loop *l, struct page *p, uintptr_t address, int shift)
{
    struct cell *cells = allocate(l, sizeof *cells * (PAGE >> shift));
    if (!cells)
        return 0;
    for (int k = 0; p->cells && k < PAGE >> shift; k++) {
        cells[k] = *cell_in(p, k << shift);
        l->stale += (cells[k].write & STALE) && (k << shift) % (1 << p->shift);
    }
    *p = (struct page){address / PAGE, cells, shift};
    return 1;
}

static void list_alerts(void)
{
    int done = 0;
    alerts = 0;
    for (struct loop *l = loops; l < loops + LOOPS; l++) {
        if (!l->done && (l->running || l->stale > 0))
            alert[alerts++] = l;
        done += l->done;
    }
    if (done == LOOPS)
        quit(0);
}

static void stop_watching(struct loop *l)
{
    l->done = l->partial = 1;
    memory -= l->used;
    if (l->pages)
        munmap(l->pages, LOOP_BYTES);
    list_alerts();
}

/* Conflicts. */

static int is_in_frame(struct loop *l, uintptr_t address) { return l->stack <= address && address < l->top; }

/* Returns the variable that holds an address, else the nearest of unknown size below it, else -1. */
static int variable_at(struct loop *l, uintptr_t address)
{
    int nearest = -1;
    for (int k = 0; k < l->named; k++) {
        struct variable *v = &l->variables[k];
        if (address - v->base < v->size)
            return k;
        if (v->traits & OPEN && v->base && v->base <= address && (nearest < 0 || v->base > l->variables[nearest].base))
            nearest = k;
    }
    return nearest >= 0 && is_in_frame(l, l->variables[nearest].base) == is_in_frame(l, address) ? nearest : -1;
}

/* Keeps the first conflict of each kind between two places in one variable. */
static void record(struct loop *l, struct conflict found)
{
    uint32_t slot = (found.from * 31 + found.to * 7 + found.variable) % CONFLICTS;
    struct conflict *c = &l->conflict[slot];
    while (c->kind && (c->kind != found.kind || c->variable != found.variable || c->from != found.from ||
                       c->to != found.to))
        c = &l->conflict[++slot % CONFLICTS];
    if (c->kind) {
        if (found.address - found.base > c->address - c->base) {
            c->address = found.address;
            c->base = found.base;
        }
    } else if (l->conflicts < CONFLICTS / 2) {
        l->conflicts++;
        *c = found;
    } else {
        l->full = 1;
    }
}

/* Returns whether the conflict settles the loop. */
static int conflict(struct loop *l, int kind, uintptr_t address, uint32_t earlier, uint32_t from, uint32_t to)
{
    int k = variable_at(l, address);
    if (k < 0 && kind != FLOW && is_in_frame(l, address))
        return 0; /* a temporary of the compiler's, or a variable that the body declares */
    record(l, (struct conflict){kind, k, 0, from, to, earlier - l->first + 1, l->now - l->first + 1, l->runs, address,
                                k < 0 ? address : l->variables[k].base});
    if (k >= 0 && kind == OUTPUT)
        l->variables[k].reused = 1;
    return kind == FLOW && (k < 0 || !(l->variables[k].traits & HANDLED));
}

static void touch_stale(struct loop *l, struct cell *c, int writes, uint32_t at)
{
    if (!writes)
        record(l, (struct conflict){LEFTOVER, c->read_at, 0, c->write_at, at, c->write & ~STALE, 0, c->read, 0, 0});
    *c = (struct cell){0};
    l->stale--;
}

static inline int touch(struct loop *l, struct cell *c, uintptr_t address, int writes, uint32_t at)
{
    if (c->write == l->now)
        return 0;
    if (c->write >= l->first && !writes)
        return conflict(l, FLOW, address, c->write, c->write_at, at);
    if (!writes) {
        if (c->read < l->first) {
            c->read = l->now;
            c->read_at = at;
        }
        return 0;
    }
    if (c->write >= l->first)
        conflict(l, OUTPUT, address, c->write, c->write_at, at);
    else if (c->read >= l->first && c->read < l->now)
        conflict(l, ANTI, address, c->read, c->read_at, at);
    c->write = l->now;
    c->write_at = at;
    return 0;
}

/* Returns whether there is no more to learn of the loop, or no means left to learn it. */
static inline int observe(struct loop *l, uintptr_t address, size_t size, int writes, uint32_t at)
{
    int shift = __builtin_ctzl(address | size | 8);
    long steps = 1 + size / 16;
    if (!l->running && (l->afterwards += steps) > MOST_AFTERWARDS)
        return 1;
    if (l->running && (l->accesses += steps) > MOST_ACCESSES)
        return 1;
    /* The frames of callees are made anew in each iteration. */
    if (l->running && address < l->stack && address > (uintptr_t)__builtin_frame_address(0))
        return 0;
    for (uintptr_t end = address + size; address < end;) {
        struct page *p = page_of(l, address);
        if (l->running && (!p->cells || p->shift > shift) && !refine(l, p, address, shift))
            return 1;
        if (!p->cells) {
            address = (address | (PAGE - 1)) + 1;
            continue;
        }
        struct cell *c = cell_in(p, address);
        if (c->write & STALE)
            touch_stale(l, c, writes, at);
        if (l->running && touch(l, c, address, writes, at))
            return 1;
        address += 1 << p->shift;
    }
    return 0;
}

static void observe_all(const void *address, size_t size, int writes, uint32_t at)
{
    for (int k = alerts - 1; k >= 0 && is_main_thread; k--) {
        struct loop *l = alert[k];
        if (observe(l, (uintptr_t)address, size, writes, at))
            stop_watching(l);
        else if (!l->running && l->stale == 0)
            list_alerts();
    }
}

#define ACCESS(address, size, writes, at) (alerts ? observe_all(address, size, writes, at) : (void)0)

/* The end of a run. */

/* Marks what an iteration but the last has left in a variable, and finds how much of it the run has touched. */
static void survey(struct loop *l, int k)
{
    struct variable *v = &l->variables[k];
    uintptr_t end = v->traits & OPEN ? UINTPTR_MAX : v->base + v->size;
    for (struct variable *other = l->variables; other < l->variables + l->named; other++)
        if (v->traits & OPEN && v->base < other->base && other->base < end)
            end = other->base;
    v->reach = 0;
    for (uintptr_t address = v->base; address < end;) {
        struct page *p = page_of(l, address);
        struct cell *c = p->cells ? cell_in(p, address) : 0;
        if (v->traits & OPEN && address - v->base > v->reach + GAP)
            break;
        address = (address | (c ? (1 << p->shift) - 1 : PAGE - 1)) + 1;
        l->accesses++;
        if (!c || c->write & STALE || (c->write < l->first && c->read < l->first))
            continue;
        v->reach = address - v->base;
        if (v->traits & LIVE && l->first <= c->write && c->write < l->now) {
            *c = (struct cell){STALE | (c->write - l->first + 1), l->runs, c->write_at, k};
            l->stale++;
        }
    }
}

/* Keeps the length of an array of unknown size, beside the integers that may explain it. */
static void take_sample(struct loop *l, int k)
{
    struct variable *v = &l->variables[k];
    for (struct conflict *c = l->conflict; c < l->conflict + CONFLICTS; c++)
        if (c->kind == OUTPUT && c->variable == k && c->base == v->base && c->address - c->base >= v->reach &&
            v->reach >= v->sampled)
            c->beyond = 1;
    if (l->samples == SAMPLES || (l->samples >= FIRST_SAMPLES && v->reach <= v->sampled))
        return;
    struct sample *s = &l->sample[l->samples++];
    s->variable = k;
    s->reach = v->reach;
    if (v->reach > v->sampled)
        v->sampled = v->reach;
    for (int i = 0; i < l->named; i++)
        s->values[i] = l->variables[i].value;
}

/* The probes. */

static _Unwind_Reason_Code find_top(struct _Unwind_Context *context, void *loop)
{
    struct loop *l = loop;
    l->top = _Unwind_GetCFA(context);
    return l->top > l->stack ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static int is_watched(struct loop *l) { return is_main_thread && l->depth == 1 && !l->done; }

static int is_spent(struct loop *l) { return l->runs >= MOST_RUNS || l->accesses > ENOUGH_ACCESSES; }

static void enter(struct loop *l, void *stack)
{
    if (!is_main_thread || l->done || ++l->depth > 1)
        return;
    if (!l->pages) {
        l->pages = mmap(0, LOOP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (l->pages == MAP_FAILED)
            l->pages = 0;
        if (!l->pages || !allocate(l, TABLE_BYTES))
            return stop_watching(l);
    }
    if (is_spent(l)) {
        /* What a run leaves has been followed to the end of the next. */
        if (l->runs > 1)
            l->stale = 0;
        return stop_watching(l);
    }
    l->first = l->now + 1;
    l->stack = (uintptr_t)stack;
    _Unwind_Backtrace(find_top, l);
}

static void name(struct loop *l, int k, const volatile void *address, size_t size, int traits)
{
    struct variable *v = &l->variables[k];
    if (!is_watched(l) || l->now > l->first)
        return;
    v->base = (uintptr_t)address;
    v->size = address ? size : 0;
    v->traits = traits;
    if (traits & COUNT && address)
        v->value = size == sizeof(int) ? *(int *)address : *(long *)address;
    if (l->named <= k)
        l->named = k + 1;
}

/* Returns whether the iteration is the first of a run that is watched. */
static int iterate(struct loop *l)
{
    if (!is_watched(l))
        return 0;
    if (++l->accesses > MOST_ACCESSES) {
        stop_watching(l);
        return 0;
    }
    if (++l->now - l->first + 1 > l->most_trips)
        l->most_trips = l->now - l->first + 1;
    if (l->running)
        return 0;
    l->running = 1;
    l->runs++;
    list_alerts();
    return 1;
}

static void leave(struct loop *l)
{
    if (!is_main_thread || l->done || --l->depth > 0 || !l->running)
        return;
    for (int k = 0; k < l->named; k++) {
        struct variable *v = &l->variables[k];
        if (v->reused && !(v->traits & HANDLED))
            survey(l, k);
        if (v->reused && !(v->traits & HANDLED) && v->traits & OPEN)
            take_sample(l, k);
        v->reused = 0;
    }
    l->running = 0;
    list_alerts();
}

#define LOOP(n, entering, iterating, leaving) \
    int entering(void) { enter(&loops[n], __builtin_dwarf_cfa()); return 0; } \
    int iterating(void) { return iterate(&loops[n]); } \
    void leaving(void) { leave(&loops[n]); }

/* A probe in C is given the size. */
#define VARIABLE(probe, n, k, size, traits) \
    void probe(const volatile void *address, size_t given) { name(&loops[n], k, address, size, traits); }

#define MOVE(probe, n, size, writes) \
    void probe(void *address) { ACCESS(address, size, writes, PROBE | n); }

/* The compiler's calls. */

#define HOOKS(prefix, size) \
    void prefix##read##size(void *address) { ACCESS(address, size, 0, CALLER); } \
    void prefix##write##size(void *address) { ACCESS(address, size, 1, CALLER); }
#define ALL_HOOKS(prefix) HOOKS(prefix, 1) HOOKS(prefix, 2) HOOKS(prefix, 4) HOOKS(prefix, 8) HOOKS(prefix, 16)

ALL_HOOKS(__tsan_)
ALL_HOOKS(__tsan_unaligned_)

void __tsan_read_range(void *address, size_t size) { ACCESS(address, size, 0, CALLER); }
void __tsan_write_range(void *address, size_t size) { ACCESS(address, size, 1, CALLER); }
void __tsan_vptr_update(void *address) { ACCESS(address, sizeof address, 1, CALLER); }
void __tsan_init(void) {}
void __tsan_func_exit(void) {}

void __tsan_func_entry(void)
{
    uint32_t at = CALLER;
    for (int k = 0; k < alerts && is_main_thread; k++) {
        struct loop *l = alert[k];
        int tries = 0;
        if (!l->running)
            continue;
        while (tries < ROUTINES && l->routines[(at + tries) % ROUTINES] && l->routines[(at + tries) % ROUTINES] != at)
            tries++;
        l->routines[(at + tries) % ROUTINES] = at;
        l->full |= tries == ROUTINES;
    }
}

/* The routines of the libraries that touch the program's memory. The linker's --wrap sends their calls here. */

void *__real_memmove(void *, const void *, size_t);
void *__real_realloc(void *, size_t);
void __real_free(void *);
size_t __real_fwrite(const void *, size_t, size_t, FILE *);

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    ACCESS(from, size, 0, CALLER);
    ACCESS(to, size, 1, CALLER);
    return __real_memmove(to, from, size);
}

void *__wrap_memset(void *to, int value, size_t size)
{
    ACCESS(to, size, 1, CALLER);
    return __real_memset(to, value, size);
}

void *__wrap_memcpy(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__tsan_memcpy(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__tsan_memmove(void *, const void *, size_t) __attribute__((alias("__wrap_memmove")));
void *__tsan_memset(void *, int, size_t) __attribute__((alias("__wrap_memset")));

size_t __wrap_fwrite(const void *from, size_t size, size_t count, FILE *file)
{
    ACCESS(from, size * count, 0, CALLER);
    return __real_fwrite(from, size, count, file);
}

/* A block that is allocated again has no history. */
static void forget(uintptr_t start, size_t size)
{
    for (struct loop **l = alert; l < alert + alerts && is_main_thread; l++)
        for (uintptr_t address = start; address < start + size;) {
            struct page *p = page_of(*l, address);
            if (p->cells) {
                (*l)->stale -= (cell_in(p, address)->write & STALE) != 0;
                *cell_in(p, address) = (struct cell){0};
            }
            address = (address | (p->cells ? (1 << p->shift) - 1 : PAGE - 1)) + 1;
        }
}

void __wrap_free(void *block)
{
    forget((uintptr_t)block, malloc_usable_size(block));
    __real_free(block);
}

void *__wrap_realloc(void *block, size_t size)
{
    uintptr_t old = (uintptr_t)block;
    size_t had = malloc_usable_size(block);
    void *moved = __real_realloc(block, size);
    if (moved && (uintptr_t)moved != old)
        forget(old, had);
    return moved;
}

/* gfortran's input and output of one item. The references are weak, since a program in C has no such library. */

#define TRANSFER(routine, bytes, writes) \
    void __real_##routine(void *, void *, size_t, size_t) __attribute__((weak)); \
    void __wrap_##routine(void *unit, void *item, size_t kind, size_t length) \
    { \
        ACCESS(item, bytes, writes, CALLER); \
        __real_##routine(unit, item, kind, length); \
    }
#define TRANSFERS(type, bytes) \
    TRANSFER(_gfortran_transfer_##type, bytes, 1) TRANSFER(_gfortran_transfer_##type##_write, bytes, 0)

TRANSFERS(integer, (int)kind)
TRANSFERS(logical, (int)kind)
TRANSFERS(real, (int)kind)
TRANSFERS(complex, 2 * (int)kind)
TRANSFERS(character, kind)

struct descriptor {
    char *base;
    size_t offset, bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct { ptrdiff_t stride, lower, upper; } dim[];
};

static void access_array(struct descriptor *d, char *start, int rank, int writes, uint32_t at)
{
    if (rank == 0)
        return ACCESS(start, d->bytes, writes, at);
    for (ptrdiff_t k = 0; alerts && k <= d->dim[rank - 1].upper - d->dim[rank - 1].lower; k++)
        access_array(d, start + k * d->dim[rank - 1].stride * d->bytes, rank - 1, writes, at);
}

#define TRANSFER_ARRAY(routine, writes) \
    void __real_##routine(void *, void *, int, size_t) __attribute__((weak)); \
    void __wrap_##routine(void *unit, struct descriptor *d, int kind, size_t length) \
    { \
        access_array(d, d->base, d->rank, writes, CALLER); \
        __real_##routine(unit, d, kind, length); \
    }

TRANSFER_ARRAY(_gfortran_transfer_array, 1)
TRANSFER_ARRAY(_gfortran_transfer_array_write, 0)
