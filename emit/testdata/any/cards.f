      PROGRAM CARDS                                                     CRD00010
      DIMENSION A(3,3)                                                  CRD00020
      DO 9 J = 1,                                                      3CRD00030
         X = J                                                          CRD00040
         DO                                                            9CRD00050
     1      I = 1, 3                                                    CRD00060
         A(I,J) = J +                                                  1CRD00070
     1            2*I                                                   CRD00080
9     CONTINUE                                                          CRD00090
      PRINT *, A                                                        CRD00100
      END                                                               CRD00110
