//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMiB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // counts bytes, where the others count KiB
		return peak / (1 << 20)
	}
	return peak / (1 << 10)
}
