package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastGCPercent trades a little CPU for a quarter less memory: a large heap is mostly caches that hold no pointers.
	leastGCPercent = 50
	// smallHeap is what the heap may grow to, however little of it is in use. Without
	// this, a young manager would collect garbage after every few tenants.
	smallHeap = 40 << 20
)

// paceGC sets the GC percentage, now and after each collection.
func paceGC() {
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(inUse)
	debug.SetGCPercent(gcPercent(inUse[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceGC() }, struct{}{})
}

func gcPercent(inUse uint64) int {
	// The runtime reckons with at least 4 MiB, and adds the stacks and globals, which are about as much.
	base := int(max(inUse, 4<<20)) + 4<<20
	return max(leastGCPercent, (smallHeap-base)*100/base)
}
