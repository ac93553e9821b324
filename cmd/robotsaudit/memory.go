package main

import "github.com/KimMachineGun/automemlimit/memlimit"

const (
	defaultMemory = 2 << 30
	// workerMemory keeps a worker's sorted files large enough to be merged in one pass.
	workerMemory = 512 << 20
	// leastHeap keeps the garbage collector from thrashing under a --memory that only the sorts can honour.
	leastHeap = 128 << 20
)

// memoryFor returns the default of --memory. It grows with the workers, up to half of what the process may have.
func memoryFor(workers int, available func() int64) int64 {
	wanted := int64(workers) * workerMemory
	if wanted <= defaultMemory {
		return defaultMemory
	}
	return max(defaultMemory, min(wanted, available()/2))
}

// availableMemory returns the machine's memory, or the lower limit of a container or a Slurm job. It is 0 if unknown.
func availableMemory() int64 {
	bytes, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		bytes = min(bytes, limit)
	}
	return int64(bytes)
}
