package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/cmd/internal/program"
)

var fileError = program.FileError

// writeFiles leaves the streams for last, since a signal must be able to end a write that blocks.
func writeFiles(files []output.File) error {
	regular := slices.DeleteFunc(slices.Clone(files), output.File.IsStream)
	if err := withSignalsHeld(func(ctx context.Context) error { return output.Replace(ctx, regular) }); err != nil {
		return err
	}
	for _, f := range files {
		if !f.IsStream() {
			continue
		}
		if err := os.WriteFile(f.Path, f.Text, 0o666); err != nil {
			return fileError("write", f.Path, err)
		}
	}
	return nil
}

// withSignalsHeld lets work clean up after itself. A signal ends its context, and the command once it has returned.
func withSignalsHeld(work func(context.Context) error) error {
	signals := make(chan os.Signal, 1)
	for _, fatal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(fatal) { // as under nohup
			signal.Notify(signals, fatal)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	caught := make(chan os.Signal)
	go func() {
		first := <-signals
		cancel()
		caught <- first
	}()
	err := work(ctx)
	signal.Stop(signals)
	close(signals)
	if first, ok := (<-caught).(syscall.Signal); ok {
		return &launch.Exit{Status: 128 + int(first), Signal: first}
	}
	return err
}
