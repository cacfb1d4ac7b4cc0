      PROGRAM CALLER
      DOUBLE PRECISION SQUARE, X
      X = SQUARE(3)
      PRINT *, X
      END
      DOUBLE PRECISION FUNCTION
     &   SQUARE(N)
      COMMON /WORK/ W(2)
C     Fill the scratch array.
    5 DO 10 I = 1, 2
         W(I) = N ! both alike
   10 CONTINUE
      IF (N .GT. 0) THEN
         IF (N .GT. 1) GO TO 20
         W(1) = 0
   20 END IF
      SQUARE = W(1)*W(2)
      END FUNCTION SQUARE
