*     Comments start with an asterisk, and parentheses are padded.
      PROGRAM PADDED
      DOUBLE PRECISION   A( 4, 4 )
      N = 4
      IF( N.GT.0 ) THEN
         DO 20 J = 1, MAX( N, 1 )
*
*           Fill a column.
*
            DO 10 I = 1, N
               IF( I.EQ.J )
     $            GO TO 5
               A( I, J ) = 1.0D+0 / DBLE( I+J ) + 2.0D+0*DBLE( I-J )**2
               GO TO 10
    5          A( I, J ) = 0
   10       CONTINUE
   20    CONTINUE
      END IF
      PRINT *, A
      END
