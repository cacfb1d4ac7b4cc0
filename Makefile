# `make` needs Go alone. `make test` also installs the Debian packages below.

PACKAGES = gcc libc6-dev gfortran clang-19 libomp-19-dev patch git cmake ninja-build chromium \
	qemu-user gcc-mips64-linux-gnuabi64 gfortran-mips64-linux-gnuabi64 libc6-dev-mips64-cross \
	flang-19 ccache mpich libmpich-dev autoconf automake libtool meson
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: restructure test bench lint tools clean

restructure:
	go build -o $@ ./cmd/restructure

# Go's test cache cannot see the compilers that the tests run, hence -count=1.
test: tools lint
	go test -count=1 -parallel=4 -timeout=14m ./...

# Times each of the corpus's programs beside the peers. Use an idle machine.
bench: restructure
	@for program in corpus/programs/*; do \
		echo "$$program"; go run ./corpus/cmd/bench -restructure ./restructure -polly clang-19 $$program || exit 1; \
	done
	go run ./corpus/cmd/spelled -restructure ./restructure corpus/spelled/*

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	go tool staticcheck ./...

tools:
	@if ! command -v dpkg-query >/dev/null; then \
		echo "Not a Debian system: the tests need the equivalents of $(PACKAGES)"; exit 0; \
	fi; \
	missing=; \
	for package in $(PACKAGES); do \
		dpkg-query -W -f='$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || missing="$$missing $$package"; \
	done; \
	if [ -n "$$missing" ]; then \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
	fi

clean:
	rm -f restructure
