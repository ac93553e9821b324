package work

import (
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/addresses"
)

// sharedChecker holds the lists of --addresses and --proxies, which all tasks of a process share.
type sharedChecker struct {
	once    sync.Once
	checker *addresses.Checker
}

// Addresses returns the checker of the addresses in a server's log.
func (j *Job) Addresses() *addresses.Checker {
	j.addresses.once.Do(func() { j.addresses.checker = addresses.NewChecker(j.Plan.Addresses, j.Plan.Proxies) })
	return j.addresses.checker
}
