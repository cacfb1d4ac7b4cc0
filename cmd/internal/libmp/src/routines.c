/* SGI's mp_* routines. Fortran's names end in an underscore, or in two as f2c spells them. */
#include <omp.h>
#include <pthread.h>

#define WEAK __attribute__((weak))

/* Without underscores the two languages share a name, and it is Fortran's. */
#ifdef NO_UNDERSCORE
#define ROUTINE(c_type, type, name, c_params, params, fetch, work) \
    WEAK type name params { fetch; work; }
#else
#define ROUTINE(c_type, type, name, c_params, params, fetch, work) \
    WEAK c_type name c_params { work; } \
    WEAK type name##_ params { fetch; work; } \
    WEAK type name##__ params { fetch; work; }
#endif

/* A long result serves Fortran's INTEGER of either size. */
#define QUERY(name, value) ROUTINE(int, long, name, (void), (void), , return value)
#define ACTION(name, work) ROUTINE(void, void, name, (void), (void), , work)
#define SETTING(name, work) ROUTINE(void, void, name, (int n), (const int *p), int n = *p, (void)n; work)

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
ROUTINE(int, long, mp_suggested_numthreads, (int n), (const int *p), , return omp_get_max_threads())
