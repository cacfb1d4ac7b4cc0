package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollection is the GOGC setting that puts the first collection at 64 MB.
const firstCollection = 1600

// deferCollection lets most files finish without any garbage collection, and
// gives big ones the usual pace once they have needed one.
func deferCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(firstCollection)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
