C     Tabs end the label field.
	PROGRAM TABS
	INTEGER A(3,3)
	N = 3
	IF (N > 0) GOTO 5
	N = 0
5	DO 10 J = 1, N
		DO 10 I = 1, N
			A(I,J) = I
	1			+ 3*J
10	CONTINUE
	PRINT *, A
	END
