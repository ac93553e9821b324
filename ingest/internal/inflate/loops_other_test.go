//go:build !amd64 || purego

package inflate

import (
	"iter"
	"slices"
)

func implementations() iter.Seq[string] { return slices.Values([]string{"go"}) }
