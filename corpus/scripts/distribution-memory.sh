# Splitting a generator from the work on its numbers must not take memory for every iteration.
cat > s.c <<'E'
long hits(long n)
{
    unsigned long state = 1;
    long count = 0;
    while (n-- > 0) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        count += state % 1000003 % 1009 % 7 == 0;
    }
    return count;
}
E
unseen main.c <<'E'
#include <stdio.h>
long hits(long);
int main(void) { printf("%ld %ld\n", hits(20000000), hits(10)); }
E
gcc -O2 s.c main.o -o before && restructure --min-work=0 gcc -O2 s.c main.o -o after || exit 2
ulimit -v 100000
want=$(./before) || exit 2
prints "$want" ./after
