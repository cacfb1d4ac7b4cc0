      PROGRAM MODEL
      INTEGER DOACRS, REGION, LOCAL, HINTS, PRAGMAS, TICKET
      X = 1.0 / 3
D     PRINT *, 'A DEBUG LINE'
      PRINT *, 'THREADS', MP_NUMTHREADS(),                               'REAL', KIND(X)
      I = TICKET()
      PRINT *, 'STATIC', TICKET() - I
      PRINT *, 'DOACROSS', DOACRS(1000)
      PRINT *, 'PAR', REGION(1000)
      PRINT *, 'LOCALDATA', LOCAL(1000)
      PRINT *, 'HINTS', HINTS()
      PRINT *, 'PRAGMAS', PRAGMAS()
      END

      INTEGER FUNCTION TICKET()
      LAST = LAST + 1
      TICKET = LAST
      END
