# Under -fno-automatic every local is saved, also that of a BLOCK.
cat > keep.f <<'E'
      PROGRAM MAIN
      CALL KEEP(0)
      PRINT *, 'BETWEEN'
      CALL KEEP(1)
      END
      SUBROUTINE KEEP(K)
      BLOCK
         INTEGER KEPT
         IF (K .EQ. 0) KEPT = 6
         IF (K .EQ. 1) PRINT *, KEPT
      END BLOCK
      END
E
gfortran -fno-automatic keep.f -o plain && restructure gfortran -fno-automatic keep.f -o ours || exit 2
[ "$(./plain)" = "$(./ours)" ] || fail "under -fno-automatic a BLOCK's variable loses its value between calls"
