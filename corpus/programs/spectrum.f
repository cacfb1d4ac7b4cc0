C     The power spectrum of a signal by direct Fourier sums, then its
C     peak and its total. The peak must be at the loudest tone, and the
C     total must equal the signal's power (Parseval's theorem).
      PROGRAM SPECTR
      INTEGER N, LOUD, I, K, KPEAK
      DOUBLE PRECISION PI
      PARAMETER (N = 6000, LOUD = 440, PI = 3.141592653589793D0)
      DOUBLE PRECISION X(N), P(0:N-1), W, POWER, TOTAL, PEAK
      W = 2*PI/N
      POWER = 0
      DO 10 I = 1, N
         X(I) = 3*SIN(LOUD*W*I) + COS(1000*W*I) + MOD(I*I, 7)/7D0
         POWER = POWER + X(I)**2/N
   10 CONTINUE
      CALL FOURIE(N, W, X, P)
      TOTAL = 0
      DO 20 K = 0, N - 1
         TOTAL = TOTAL + P(K)
   20 CONTINUE
      PEAK = 0
      KPEAK = 0
      DO 30 K = 1, N/2
         IF (P(K) .GT. PEAK) THEN
            PEAK = P(K)
            KPEAK = K
         END IF
   30 CONTINUE
      WRITE (*,'(A,F14.10)') ' TOTAL POWER', TOTAL
      WRITE (*,'(A,F14.10,A,I5)') ' PEAK POWER ', PEAK, ' AT', KPEAK
      IF (KPEAK .NE. LOUD .OR. .NOT. ABS(TOTAL-POWER) .LT. 1D-9) STOP 1
      WRITE (*,'(A)') ' THE SPECTRUM IS RIGHT'
      END

      SUBROUTINE FOURIE(N, W, X, P)
      INTEGER N, I, K
      DOUBLE PRECISION W, X(N), P(0:N-1), ANGLE
      COMPLEX*16 TERM, ACC
      DO 20 K = 0, N - 1
         ACC = 0
         DO 10 I = 1, N
            ANGLE = W*MOD(K*I, N)
            TERM = X(I)*DCMPLX(COS(ANGLE), -SIN(ANGLE))
            ACC = ACC + TERM
   10    CONTINUE
         P(K) = (ABS(ACC)/N)**2
   20 CONTINUE
      END
