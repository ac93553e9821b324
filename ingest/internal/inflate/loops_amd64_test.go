//go:build !purego

package inflate

import "iter"

// implementations switches to each version of the loops in turn, and names it.
func implementations() iter.Seq[string] {
	return func(yield func(string) bool) {
		if useAssembly {
			if !yield("assembly") {
				return
			}
			useAssembly = false
			defer func() { useAssembly = true }()
		}
		yield("go")
	}
}
