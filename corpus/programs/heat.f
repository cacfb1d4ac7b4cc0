C     Heat flow in a square plate whose edges are held at zero, by an
C     explicit five-point scheme. The plate starts in its lowest mode,
C     which decays at a known rate, so the answer can be checked.
      PROGRAM HEAT
      INTEGER N, NSTEP, ISTEP
      DOUBLE PRECISION R, PI
      PARAMETER (N = 400, NSTEP = 12000)
      PARAMETER (R = 0.2D0, PI = 3.141592653589793D0)
      DOUBLE PRECISION U(0:N+1,0:N+1), V(0:N+1,0:N+1)
      DOUBLE PRECISION TOTAL, FIRST, LAST, DECAY
      COMMON /PLATE/ U, V
      CALL START(N, PI/(N+1), U, V)
      FIRST = TOTAL(N, U)
      DO 10 ISTEP = 1, NSTEP, 2
         CALL STEP(N, R, U, V)
         CALL STEP(N, R, V, U)
   10 CONTINUE
      LAST = TOTAL(N, U)
      DECAY = (1 - 4*R*(1 - COS(PI/(N+1))))**NSTEP
      WRITE (*,'(A,F14.6)') ' HEAT AT START', FIRST
      WRITE (*,'(A,F14.6)') ' HEAT AT END  ', LAST
      IF (.NOT. ABS(LAST/FIRST - DECAY) .LT. 1D-9) STOP 1
      WRITE (*,'(A)') ' THE DECAY MATCHES THEORY'
      END

      SUBROUTINE START(N, H, U, V)
      INTEGER N, I, J
      DOUBLE PRECISION H, U(0:N+1,0:N+1), V(0:N+1,0:N+1)
      DO 20 J = 0, N + 1
         DO 10 I = 0, N + 1
            U(I,J) = SIN(I*H)*SIN(J*H)
            V(I,J) = 0
   10    CONTINUE
   20 CONTINUE
      END

C     One time step, from OLD to NEW.
      SUBROUTINE STEP(N, R, OLD, NEW)
      INTEGER N, I, J
      DOUBLE PRECISION R, OLD(0:N+1,0:N+1), NEW(0:N+1,0:N+1), AROUND
      DO 20 J = 1, N
         DO 10 I = 1, N
            AROUND = OLD(I-1,J) + OLD(I+1,J) + OLD(I,J-1) + OLD(I,J+1)
            NEW(I,J) = OLD(I,J) + R*(AROUND - 4*OLD(I,J))
   10    CONTINUE
   20 CONTINUE
      END

      DOUBLE PRECISION FUNCTION TOTAL(N, U)
      INTEGER N, I, J
      DOUBLE PRECISION U(0:N+1,0:N+1)
      TOTAL = 0
      DO 20 J = 1, N
         DO 10 I = 1, N
            TOTAL = TOTAL + U(I,J)
   10    CONTINUE
   20 CONTINUE
      END
