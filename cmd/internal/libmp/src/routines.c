/* SGI's mp_* routines. Fortran's names end in an underscore. */
#include <omp.h>
#include <pthread.h>

/* A long result serves Fortran's INTEGER of either size. */
#define QUERY(name, value) \
    __attribute__((weak)) int name(void) { return value; } \
    __attribute__((weak)) long name##_(void) { return value; }
#define ACTION(name, work) \
    __attribute__((weak)) void name(void) { work; } \
    __attribute__((weak)) void name##_(void) { work; }
#define SETTING(name, work) \
    __attribute__((weak)) void name(int n) { (void)n; work; } \
    __attribute__((weak)) void name##_(const int *p) { int n = *p; (void)n; work; }

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void barrier(void)
{
#pragma omp barrier
}

QUERY(mp_numthreads, omp_in_parallel() ? omp_get_team_size(1) : omp_get_max_threads())
QUERY(mp_my_threadnum, omp_get_thread_num())
QUERY(mp_is_master, omp_get_thread_num() == 0)
QUERY(mp_in_doacross_loop, omp_get_level() > 0)

SETTING(mp_set_numthreads, omp_set_num_threads(n))
SETTING(mp_create, omp_set_num_threads(n))

ACTION(mp_setlock, pthread_mutex_lock(&lock))
ACTION(mp_unsetlock, pthread_mutex_unlock(&lock))
ACTION(mp_barrier, barrier())

/* OpenMP starts, parks and sizes its threads by itself. */
ACTION(mp_setup, )
ACTION(mp_destroy, )
ACTION(mp_block, )
ACTION(mp_unblock, )
SETTING(mp_blocktime, )
SETTING(mp_set_slave_stacksize, )

/* The suggestion is not taken; the result is the count in force. */
__attribute__((weak)) int mp_suggested_numthreads(int n) { (void)n; return omp_get_max_threads(); }
__attribute__((weak)) long mp_suggested_numthreads_(const int *p) { (void)p; return omp_get_max_threads(); }
