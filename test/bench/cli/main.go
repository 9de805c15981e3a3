// Command cli measures the real zoperator binary. It fails if a hostile input takes
// too much time or memory, or if ten times an input costs much more than ten times as much.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/zoperator/zoperator/hack/toolbox"
)

const (
	mostTime   = 5 * time.Second
	mostMemory = 300 << 20
	// mostGrowth is what ten times the input may cost in CPU time. A quadratic cost would be near 100.
	mostGrowth = 15
)

func main() {
	binary := flag.String("binary", "", "The zoperator to measure (default: built from this tree).")
	only := flag.String("only", "", "A regular expression for the names of the inputs to run.")
	patience := flag.Duration("patience", 2*time.Minute, "When to end a command.")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, &bench{binary: *binary, patience: *patience}, *only)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

type bench struct {
	binary, scratch string
	patience        time.Duration
	only            *regexp.Regexp
	failures        []string
}

func run(ctx context.Context, b *bench, only string) (err error) {
	if b.only, err = regexp.Compile(only); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "bench-cli"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.binary == "" {
		b.binary = filepath.Join(b.scratch, "zoperator")
		err = toolbox.Build(ctx, "./cmd/zoperator", b.binary)
	} else {
		b.binary, err = filepath.Abs(b.binary)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(b.hostile(ctx), b.growth(ctx)); err != nil {
		return err
	}
	if len(b.failures) > 0 {
		return fmt.Errorf("past the bounds:\n  %s", strings.Join(b.failures, "\n  "))
	}
	return nil
}

func (b *bench) hostile(ctx context.Context) error {
	fmt.Printf("%-50s %8s %8s %8s %8s  %s\n", "Hostile input", "Size", "Time", "CPU", "Peak", "Outcome")
	for _, input := range hostileInputs {
		if !b.only.MatchString(input.name) {
			continue
		}
		r, err := b.measure(ctx, input.write)
		if err != nil {
			return fmt.Errorf("%s: %w", input.name, err)
		}
		fmt.Printf("%-50s %5d kB %6.2f s %6.2f s %4d MiB  exit %d: %.130s\n", input.name, r.input/1000, r.wall.Seconds(), r.cpu.Seconds(), r.peak>>20, r.exit, r.said)
		if r.wall > mostTime || r.peak > mostMemory || r.exit != 0 && r.exit != 1 {
			b.failures = append(b.failures, input.name)
		}
	}
	return nil
}

func (b *bench) growth(ctx context.Context) error {
	fmt.Printf("\n%-50s %8s %8s %8s %8s %8s %8s  %s\n", "Usual size, and ten times that", "Count", "CPU", "CPU x10", "Ratio", "Time x10", "Peak x10", "Outcome")
	for _, input := range growingInputs {
		if !b.only.MatchString(input.name) {
			continue
		}
		usual, err := b.measure(ctx, input.write(input.usual))
		tenfold, more := b.measure(ctx, input.write(10*input.usual))
		if err := errors.Join(err, more); err != nil {
			return fmt.Errorf("%s: %w", input.name, err)
		}
		ratio := tenfold.cpu.Seconds() / usual.cpu.Seconds()
		fmt.Printf("%-50s %8d %6.2f s %6.2f s %6.1f x %6.2f s %4d MiB  exit %d: %.60s\n",
			input.name, input.usual, usual.cpu.Seconds(), tenfold.cpu.Seconds(), ratio, tenfold.wall.Seconds(), tenfold.peak>>20, tenfold.exit, tenfold.said)
		// A refusal is quick, and would say nothing about growth.
		if ratio > mostGrowth || usual.exit != input.exit || tenfold.exit != input.exit || strings.Contains(tenfold.said, "limit of") {
			b.failures = append(b.failures, input.name)
		}
	}
	return nil
}
