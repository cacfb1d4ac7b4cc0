      program text
      character*90 s
      integer h(2)
      double precision x, f, y
      f(y) = y*y - 1
      x = 1
      do 10 i=1,2 ! two trips
c        the blanks up to column 72 are part of the string
         s = 'it''s
     $ ! not a comment'
         if(i.eq.2) s = 'a string that runs right up to the last column
     $and on'
         x = x + f(x + i)     ! the square
*        between the lines of a statement

     $       - 2.5d0**(-i)/(x*(x - 1.5))
         x = x +                                                       1
         call keep(h, 8Hab'c!  d)
         write (*, 5) s, h, x
    5    format (a, 2a4,
     $           1x5hab
     $           , f12.4)
c        the end of the body
   10 continue
      end
      subroutine keep(to, from)
      integer to(2), from(2)
      to(1) = from(1); to(2) = from(2)
      end
