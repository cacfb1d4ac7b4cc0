# meson's probes, its libraries and its database.
sample
cat > meson.build <<'E'
project('sample', 'fortran', 'c')
libraries = both_libraries('sweep', 'sweep.f', 'grow.c')
executable('shared', 'main.f', link_with: libraries.get_shared_lib())
executable('static', 'main.f', link_with: libraries.get_static_lib())
E
{ FC='restructure gfortran' CC='restructure gcc' meson setup build && ninja -C build; } > log 2>&1 ||
    fail "$(tail -30 log)"
lacks log untouched
threaded build/libsweep.so build/static
prints 500 build/shared
prints 500 build/static
holds <(ninja -C build) 'no work'
restructure --diff -p build > all || fail "meson's database is refused"
holds all '^\+\+\+ grow.c'
