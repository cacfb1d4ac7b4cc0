      INCLUDE 'size.inc'
      INTEGER*8 A
      COMMON /GRID/ A(M,N)
