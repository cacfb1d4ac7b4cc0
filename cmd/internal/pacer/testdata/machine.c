/* A program on a make-believe machine of four processors, which the pacer is compiled to read instead of Linux.
   Each step takes 5 ms there. From the first second to the third, other jobs hold some processors.

   usage: machine regions|dynamic|barriers HELD

   At each second it prints the size of the team, and a z if a thread has slept at a barrier in that step. */
#define _GNU_SOURCE
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PROCESSORS = 4, STEP = 5, STEPS = 800 };
static long long now = STEP, waited, used, idle; /* in milliseconds */
static int held, slept;

int fake_clock(clockid_t clock, struct timespec *time)
{
    long long ms = clock == CLOCK_PROCESS_CPUTIME_ID ? used : clock == CLOCK_THREAD_CPUTIME_ID ? 0 : now;
    *time = (struct timespec){ms / 1000, ms % 1000 * 1000000};
    return 0;
}

FILE *fake_open(const char *path, const char *mode)
{
    static char text[200], first[100];

    errno = ENOENT;
    sprintf(first, "/proc/self/task/%d/schedstat", getpid());
    if (strcmp(path, "/proc/stat") == 0)
        sprintf(text, "cpu  1 2 3 4 5\ncpu%d 1 0 1 %lld 0 0 0\ncpu999 1 0 1 %lld 0 0 0\nintr 5\n", sched_getcpu(),
                idle * sysconf(_SC_CLK_TCK) / 1000, now);
    else
        sprintf(text, "1 %lld 1\n", strcmp(path, first) == 0 ? waited * 1000000 : 0);
    return fmemopen(text, strlen(text), "r");
}

int fake_sleep(pthread_barrier_t *barrier)
{
    __atomic_store_n(&slept, 1, __ATOMIC_RELAXED);
    return pthread_barrier_wait(barrier);
}

static void step(int team)
{
    int free = PROCESSORS - (1000 < now && now <= 3000 ? held : 0);
    int running = team < free ? team : free;
    int has_slept = __atomic_exchange_n(&slept, 0, __ATOMIC_RELAXED);

    if (now % 1000 == 0)
        printf("%d%s ", team, has_slept ? "z" : "");
    now += STEP;
    waited += STEP * (team - running);
    used += STEP * running;
    idle += STEP * (free - running);
}

static void check(int holds, const char *what)
{
    if (!holds)
        printf("wrong: %s ", what);
}

static void regions(void)
{
    for (int i = 0; i < STEPS; i++) {
        int team, promised, a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, sum = 0;
        errno = 0;
        promised = omp_get_max_threads();
        check(errno == 0, "errno");
#pragma omp parallel reduction(+ : sum)
        {
            sum += a + b + c + d + e + f;
#pragma omp master
            team = omp_get_num_threads();
        }
        check(team == promised, "the promised size");
        check(sum == 21 * team, "the shared variables");
        step(team);
    }
}

static void dynamic(void)
{
    static int team;
    for (int i = 0; i < STEPS; i++) {
#pragma omp parallel for schedule(dynamic)
        for (int j = 0; j < 1; j++)
            team = omp_get_num_threads();
        step(team);
    }
}

static void barriers(void)
{
    int reached[PROCESSORS];
#pragma omp parallel num_threads(3)
    for (int i = 0; i < STEPS; i++) {
        reached[omp_get_thread_num()] = i;
#pragma omp barrier
        check(reached[0] == i && reached[1] == i && reached[2] == i, "the barrier");
#pragma omp master
        step(omp_get_num_threads());
#pragma omp barrier
    }
}

int main(int count, char **words)
{
    held = atoi(words[2]);
    omp_set_num_threads(PROCESSORS);
    if (strcmp(words[1], "regions") == 0)
        regions();
    else if (strcmp(words[1], "dynamic") == 0)
        dynamic();
    else
        barriers();
    return 0;
}
