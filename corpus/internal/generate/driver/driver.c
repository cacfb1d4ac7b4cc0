/* Calls generated loop nests, in Fortran or C, as standard input tells it to.
   Link it with -rdynamic. The commands are:

     reals SYMBOL COUNT SEED DIVISOR   a block of doubles: a global, or - for a new one
     ints SYMBOL COUNT VALUE...        a block of ints
     rows BLOCK COUNT OFFSET...        a block of pointers into a block of doubles
     address BLOCK BYTES               pass an address; blocks count from 0
     value N                           pass an integer
     call SYMBOL                       call, print a checksum of the blocks, forget them */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ARGS = 48, MAX_BLOCKS = 256, HANG_SECONDS = 60 };

/* Every argument is an integer or a pointer, and the 64-bit calling conventions
   pass both alike and ignore surplus ones. So one type fits every nest. */
#define EIGHT(m, i) m(i), m(i + 1), m(i + 2), m(i + 3), m(i + 4), m(i + 5), m(i + 6), m(i + 7)
#define ALL(m) EIGHT(m, 0), EIGHT(m, 8), EIGHT(m, 16), EIGHT(m, 24), EIGHT(m, 32), EIGHT(m, 40)
#define TYPE(i) intptr_t
#define ARG(i) args[i]
typedef void nest(ALL(TYPE));

enum kind { REALS, INTS, ROWS };
static struct block { enum kind kind; long count; void *data; int owned; } blocks[MAX_BLOCKS];
static intptr_t args[MAX_ARGS];
static int block_count, arg_count;
static char word[64];

static int next_word(void) { return scanf("%63s", word) == 1; }
static long next_number(void) { return next_word() ? atol(word) : 0; }

static void *find(const char *symbol)
{
    void *address = dlsym(RTLD_DEFAULT, symbol);
    if (!address) {
        fprintf(stderr, "%s is not defined\n", symbol);
        exit(1);
    }
    return address;
}

static struct block *new_block(enum kind kind, size_t size, const char *symbol)
{
    void *global = strcmp(symbol, "-") ? find(symbol) : NULL;
    long count = next_number();
    blocks[block_count] = (struct block){kind, count, global ? global : calloc(count + 1, size), !global};
    return &blocks[block_count++];
}

static void read_reals(void)
{
    next_word();
    struct block *b = new_block(REALS, sizeof(double), word);
    uint32_t seed = next_number();
    double divisor = next_number();
    for (uint32_t i = 0; i < b->count; i++) {
        uint32_t x = (seed + i) * 2654435761u;
        x = (x ^ x >> 15) * 2246822519u;
        ((double *)b->data)[i] = ((int)(x >> 16) % 19 - 9) / divisor;
    }
}

static void read_ints(void)
{
    next_word();
    struct block *b = new_block(INTS, sizeof(int), word);
    for (long i = 0; i < b->count; i++)
        ((int *)b->data)[i] = next_number();
}

static void read_rows(void)
{
    double *base = blocks[next_number()].data;
    struct block *b = new_block(ROWS, sizeof(double *), "-");
    for (long i = 0; i < b->count; i++)
        ((double **)b->data)[i] = base + next_number();
}

static uint64_t mix(uint64_t sum, double value)
{
    uint64_t bits = 0; /* MAX and MIN may return either zero */
    if (value != 0)
        memcpy(&bits, &value, sizeof bits);
    sum = (sum ^ bits) * 0x9e3779b97f4a7c15u + 1;
    return sum ^ sum >> 32;
}

static void call(void)
{
    next_word();
    alarm(HANG_SECONDS);
    ((nest *)find(word))(ALL(ARG));
    uint64_t sum = 0;
    for (struct block *b = blocks; b < blocks + block_count; b++) {
        for (long i = 0; i < b->count && b->kind != ROWS; i++)
            sum = mix(sum, b->kind == REALS ? ((double *)b->data)[i] : ((int *)b->data)[i]);
        if (b->owned)
            free(b->data);
    }
    block_count = arg_count = 0;
    printf("%s %016" PRIx64 ";\n", word, sum);
    fflush(stdout);
}

int main(void)
{
    while (next_word()) {
        if (!strcmp(word, "reals")) {
            read_reals();
        } else if (!strcmp(word, "ints")) {
            read_ints();
        } else if (!strcmp(word, "rows")) {
            read_rows();
        } else if (!strcmp(word, "address")) {
            char *data = blocks[next_number()].data;
            args[arg_count++] = (intptr_t)(data + next_number());
        } else if (!strcmp(word, "value")) {
            args[arg_count++] = next_number();
        } else if (!strcmp(word, "call")) {
            call();
        } else {
            fprintf(stderr, "unknown command %s\n", word);
            return 1;
        }
    }
    return 0;
}
