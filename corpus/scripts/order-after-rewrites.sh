# A sweep along rows has its loops interchanged, also when a jump or a debugging flag is in the way.
for statement in 'CONTINUE' 'IF (B(I,J) .LT. 0) CYCLE' 'IF (TRACE) PRINT *, I, J'; do
    cat > s.f <<E
      SUBROUTINE SWEEP(N, A, B, TRACE)
      LOGICAL TRACE
      REAL A(N,N), B(N,N)
      DO I = 1, N
         DO J = 1, N
            $statement
            A(I,J) = A(I,J) + B(I,J)
         END DO
      END DO
      END
E
    restructure --report=json s.f > report
    holds report '"interchange"'
done
