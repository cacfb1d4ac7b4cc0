package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstCollection is the GOGC setting that puts the first collection at 64 MB.
	firstCollection = 1600
	// Between two collections half as much again as is live may be allocated, within these limits.
	leastRoom = 128 << 20
	mostRoom  = 512 << 20
)

// deferCollection lets most files finish without any garbage collection, and big ones with few.
func deferCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(firstCollection)
		runtime.AddCleanup(new([64]byte), paceCollection, usual)
	}
}

// paceCollection runs after each collection. The usual pace holds once more than mostRoom is live.
func paceCollection(usual int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	bytes := max(live[0].Value.Uint64(), 1)
	percent := 100 * min(max(bytes*3/2, leastRoom), mostRoom) / bytes
	debug.SetGCPercent(max(int(min(percent, firstCollection)), usual))
	runtime.AddCleanup(new([64]byte), paceCollection, usual)
}
