package cli

import (
	"context"
	"os"
	"os/signal"
)

// interruptedCode is what a shell reports for a command that Ctrl-C ended.
const interruptedCode = 130

// endOnInterrupt leaves Ctrl-C to end the process. A cancelled context would stop neither
// a read nor a parser, and the input of a pipe whose writer was interrupted would look complete.
func endOnInterrupt() {
	// A script starts its background jobs with the signal ignored, and may still send it.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(interrupts, os.Interrupt)
		go func() {
			<-interrupts
			os.Exit(interruptedCode)
		}()
	}
}

var interrupts = make(chan os.Signal, 1)

// cancelOnInterrupt is for work that changes the cluster, and has to say how far it got.
func cancelOnInterrupt(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt)
	signal.Stop(interrupts)
	return ctx, stop
}
