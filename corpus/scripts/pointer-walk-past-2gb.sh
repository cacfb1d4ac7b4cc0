# The original steps a pointer row by row, which is right for any size. A product of two ints would not be.
# The buffer has 2.4 GB of address space, of which little is touched.
cat > rows.c <<'E'
void fill(int height, int width, int pitch, unsigned char *row)
{
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            row[x] = x + y;
        row += pitch;
    }
}
E
cat > main.c <<'E'
#include <stdio.h>
#include <stdlib.h>
void fill(int, int, int, unsigned char *);
int main(void)
{
    unsigned char *image = calloc(4000, 600000);
    if (!image)
        return 2;
    fill(4000, 1000, 600000, image);
    printf("%d\n", image[3999L * 600000 + 5]);
}
E
gcc -c main.c && gcc -O2 rows.c main.o -o before && restructure gcc -O2 rows.c main.o -o after || exit 2
want=$(./before) || exit 2
for t in 1 2 10; do
    got=$(OMP_NUM_THREADS=$t ./after) 2> /dev/null; status=$?
    [ "$got" = "$want" ] ||
    fail "at $t threads: status $status and '$got', not $want; the row's offset overflows an int"
done
