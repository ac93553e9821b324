package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// These are the default numbers of attempts in a row that yield no byte.
const (
	// busyAttempts applies to a server that has asked for patience with 429 or 503. Common Crawl advises it.
	busyAttempts = 1000
	// faultAttempts applies to other failures. It outlasts a restart, but not a file that is broken for good.
	faultAttempts = 30
	// dialAttempts applies to a server that was never reached, which is more likely mistyped than busy.
	dialAttempts = 4
)

const (
	maxBackoffSteps = 6 // the pause doubles this many times
	maxRetryAfter   = 15 * time.Minute
)

// A gaveUpError ends the retries of a transientError.
type gaveUpError string

func (e gaveUpError) Error() string { return string(e) }

// A transientError is a failure that is worth retrying. It has no Unwrap method on purpose: a
// reader that saw the io.ErrUnexpectedEOF of a dropped connection would take the file to be
// truncated.
type transientError struct {
	cause      error
	retryAfter time.Duration
}

func (e transientError) Error() string { return describeNetworkError(e.cause) }

func isTransientStatus(code int) bool {
	return code == http.StatusRequestTimeout || code == http.StatusTooManyRequests ||
		code >= 500 && code != http.StatusNotImplemented && code != http.StatusHTTPVersionNotSupported
}

// retryAfter reads Retry-After, which is seconds or a date (RFC 9110, 10.2.3).
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now) // both by the server's clock
	}
	return time.Until(until)
}

// A retryPolicy says how long to wait for a server, and whom to tell about retries.
type retryPolicy struct {
	attempts       int // 0 for the defaults
	backoff, stall time.Duration
	hosts          *hosts
	notice         func(string)
}

// maxAttempts returns after how many attempts a failure is final.
func (p retryPolicy) maxAttempts(server hostState, failure transientError) int {
	network, isNetwork := errors.AsType[*net.OpError](failure.cause)
	unreachable := isNetwork && (network.Op == "dial" || network.Op == "proxyconnect")
	answer, isAnswer := errors.AsType[*statusError](failure.cause)
	switch {
	case unreachable && !server.answered:
		return min(cmp.Or(p.attempts, dialAttempts), dialAttempts)
	case server.busy, isAnswer && isThrottling(answer.status):
		return cmp.Or(p.attempts, busyAttempts)
	}
	return cmp.Or(p.attempts, faultAttempts)
}

// pause returns how long to wait after a failed attempt, counted from 1, or
// why to give up.
func (p retryPolicy) pause(address string, attempt int, failure transientError) (time.Duration, error) {
	server := p.hosts.of(address).state()
	switch {
	case server.stopped != nil:
		return 0, server.stopped
	case attempt >= p.maxAttempts(server, failure):
		return 0, gaveUpError(fmt.Sprintf("%v; gave up after %s", failure, plaintext.Count(attempt, "attempt")))
	case failure.retryAfter > maxRetryAfter:
		return 0, gaveUpError(fmt.Sprintf("%v, and asks for a pause of %v; run again then",
			failure, failure.retryAfter))
	}
	// Jitter keeps workers that were throttled together from returning together.
	longest := p.backoff << min(attempt-1, maxBackoffSteps)
	pause := max(longest/2, failure.retryAfter) + rand.N(longest/2+1)
	if attempt > 1 || failure.retryAfter > 0 || isStall(failure.cause) {
		p.notify(address, fmt.Sprintf("%v; trying again in %v", failure, pause.Round(100*time.Millisecond)))
	}
	return pause, nil
}

func (p retryPolicy) notify(address, message string) {
	if p.notice != nil {
		p.notice(Redact(address) + ": " + message)
	}
}

// do calls try until it ends with anything but a transientError, and names the
// address in the error.
func (p retryPolicy) do(ctx context.Context, address string, try func() error) error {
	for attempt := 1; ctx.Err() == nil; attempt++ {
		err := try()
		failure, isTransient := errors.AsType[transientError](err)
		if !isTransient {
			return withAddress(address, err)
		}
		if ctx.Err() != nil {
			break
		}
		pause, err := p.pause(address, attempt, failure)
		if err != nil {
			return withAddress(address, err)
		}
		_ = sleep(ctx, pause) // The loop ends if ctx has.
	}
	return withAddress(address, ctx.Err())
}

// withAddress prefixes err with the redacted address. It returns nil for nil.
func withAddress(address string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", Redact(address), err)
}
