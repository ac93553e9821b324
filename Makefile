# docs/contributing.md says what each target needs.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST_DIR  ?= dist
BENCH_DIR ?= $(or $(TMPDIR),/tmp)/robotsaudit-bench
BENCH_EARLIER ?= $(BENCH_DIR)/robotsaudit-e8f0dfd
FUZZTIME  ?= 1m
FUZZ_PACKAGES   ?= ./...
ENGINE_PACKAGES ?= ./internal/engine ./cmd/robotsaudit
SPARK_TESTS     ?= RealSpark

python        := internal/engine/spark_driver.py internal/tablefile/corpus/testdata/halves.py
real_archives := $(wildcard ../shared/archives/real)

.PHONY: build test test-spark test-slurm lint lint-go lint-python fuzz bench dist

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ \
		-ldflags '-X github.com/robotsaudit/robotsaudit/internal/version.release=$(VERSION)' ./cmd/robotsaudit

test:
	go test ./...

test-spark:
	@test -n "$$SPARK_HOME" || { echo "set SPARK_HOME; see docs/contributing.md" >&2; exit 1; }
	go test -count=1 -p 1 -v -run '$(SPARK_TESTS)' $(ENGINE_PACKAGES)

test-slurm:
	scripts/with-slurm.sh go test -count=1 -p 1 -v -run RealSlurm $(ENGINE_PACKAGES)

lint: lint-go lint-python

lint-go:
	@! gofmt -l . | sed 's/$$/ needs gofmt/' | grep .
	go vet ./...
	golangci-lint run --allow-parallel-runners

lint-python:
	ruff check --no-cache $(python)
	ruff format --no-cache --diff $(python)
	mypy --strict --ignore-missing-imports --cache-dir=/dev/null $(python)

# go test fuzzes one target at a time. Minimizing would take most of a short run.
fuzz:
	@set -e; packages=$$(go list $(FUZZ_PACKAGES)); for package in $$packages; do \
		targets=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x $$package; \
		done; \
	done

bench: build $(BENCH_EARLIER)
	go run ./tools/bench -binary bin/robotsaudit -earlier '$(BENCH_EARLIER)' -dir '$(BENCH_DIR)' \
		$(addprefix -real ,$(real_archives)) $(BENCH_FLAGS)

# An earlier commit is built from the repository's history.
$(BENCH_DIR)/robotsaudit-%:
	mkdir -p '$@.src' && git archive $* | tar -x -C '$@.src'
	CGO_ENABLED=0 go build -C '$@.src' -trimpath -buildvcs=false -o '$(abspath $@)' ./cmd/robotsaudit
	rm -r '$@.src'

# The tool is built as the product is, so that they share compiled packages.
dist:
	CGO_ENABLED=0 go run -trimpath ./tools/dist -version '$(VERSION)' -o '$(DIST_DIR)' $(PLATFORMS)
