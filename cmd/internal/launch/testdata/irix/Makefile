# A makefile as it was written for IRIX.
F77 = f77
CC = cc
ABI = -64 -mips4 -r8000
FFLAGS = $(ABI) -O3 -G 0 -col120 -r8 -static -pfa keep -mp_schedtype=simple \
	-WK,-r=2,-so=3,-mc=500 -OPT:round=2:IEEE_arithmetic=3 -TENV:X=3
MPFLAGS = $(ABI) -O2 -mp
CFLAGS = $(ABI) -O2 -xansi -signed -woff 1174 -pca list
LDFLAGS = $(ABI) -mp -Xlocaldata work_
OBJECTS = main.o doacross.o regions.o local.o scale.o hints.o pragmas.o

model: $(OBJECTS)
	$(F77) $(LDFLAGS) -o $@ $(OBJECTS) -lfastm -lmp

main.o: main.f
	$(F77) $(FFLAGS) -c main.f

hints.o: hints.f
	$(F77) $(FFLAGS) -c hints.f

.f.o:
	$(F77) $(MPFLAGS) -c $<

.c.o:
	$(CC) $(CFLAGS) -c $<
