OBJECTS = main.o column.o smooth.o report.o total.o
VPATH = src
FFLAGS = -O1 -Iinclude -DFACTOR=7
CFLAGS = -O1 -MMD

mixed: $(OBJECTS)
	$(FC) -o $@ $(OBJECTS)

%.o: %.f90
	$(FC) $(FFLAGS) -c $<

main.o: report.o

-include total.d
