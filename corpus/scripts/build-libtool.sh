# autoconf's probes and libtool's shared and static libraries.
sample
cat > configure.ac <<'E'
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_F77
AC_F77_LIBRARY_LDFLAGS
LT_INIT
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
E
cat > Makefile.am <<'E'
lib_LTLIBRARIES = libsweep.la libgrow.la
libsweep_la_SOURCES = sweep.f
libsweep_la_LDFLAGS = -no-undefined -Wl,-z,defs
libgrow_la_SOURCES = grow.c
libgrow_la_LDFLAGS = -no-undefined -Wl,-z,defs
bin_PROGRAMS = shared static
shared_SOURCES = main.f
shared_LDADD = libsweep.la
static_SOURCES = main.f
static_LDADD = libsweep.la
static_LDFLAGS = -static
E
{ autoreconf -i && ./configure F77='restructure gfortran' CC='restructure gcc' && make; } > log 2>&1 ||
    fail "$(tail log)"
lacks log untouched
lacks Makefile 'restructure-'
threaded .libs/lib{sweep,grow}.{so,a} static
prints 500 ./shared
prints 500 ./static
