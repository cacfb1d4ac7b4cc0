# "C$ " lines stay comments however they are included, and are code where the user asks for OpenMP.
printf 'C$    K = K + 10\n' > inner.h
fixed outer.h "INCLUDE 'inner.h'"
printf '*$    K = K + 100\n' > cpp.h
printf '%s\n' '      K = 1' "      INCLUDE 'outer.h'" '#include "cpp.h"' '      PRINT *, K' '      END' > s.F
survives 1 gfortran s.F
launches 1 gfortran s.F
launches 111 gfortran -fopenmp s.F
holds inner.h '^C\$ '
