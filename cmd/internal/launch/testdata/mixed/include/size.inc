      INTEGER M, N
      PARAMETER (M = 600, N = 800)
