package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type result struct {
	// input and peak are in bytes.
	input, peak int64
	wall, cpu   time.Duration
	exit        int
	// said is the first line of the output, or else of the errors.
	said string
}

// writeInput fills a folder, and returns the arguments to run with in it.
type writeInput func(*folder) (args string)

func (b *bench) measure(ctx context.Context, write writeInput) (result, error) {
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return result{}, err
	}
	defer os.RemoveAll(dir)
	inputs := &folder{dir: dir}
	args := write(inputs)
	if inputs.err != nil {
		return result{}, inputs.err
	}
	patient, cancel := context.WithTimeout(ctx, b.patience)
	defer cancel()
	var stdout, stderr firstLine
	cmd := exec.CommandContext(patient, b.binary, strings.Fields(args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); ctx.Err() != nil || cmd.ProcessState == nil {
		return result{}, errors.Join(ctx.Err(), err)
	}
	state := cmd.ProcessState
	r := result{
		input: inputs.size, wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), exit: state.ExitCode(),
		peak: state.SysUsage().(*syscall.Rusage).Maxrss, said: stdout.text,
	}
	if runtime.GOOS != "darwin" {
		r.peak <<= 10
	}
	if !strings.HasPrefix(r.said, "!") && r.exit != 0 {
		r.said = stderr.text
	}
	return r, nil
}

type firstLine struct{ text string }

func (f *firstLine) Write(text []byte) (int, error) {
	if f.text == "" {
		f.text, _, _ = strings.Cut(string(text), "\n")
	}
	return len(text), nil
}

// folder writes files piece by piece, since Linux counts this program's own peak memory in that of its children.
type folder struct {
	dir  string
	size int64
	err  error
}

// piece is a part of a file.
type piece func(io.Writer)

func (f *folder) file(name string, pieces ...piece) {
	path := filepath.Join(f.dir, name)
	f.err = errors.Join(f.err, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.Create(path)
	if err != nil {
		f.err = errors.Join(f.err, err)
		return
	}
	out := bufio.NewWriter(file) // It keeps the first error for Flush.
	for _, piece := range pieces {
		piece(out)
	}
	f.err = errors.Join(f.err, out.Flush())
	size, err := file.Seek(0, io.SeekCurrent)
	f.size, f.err = f.size+size, errors.Join(f.err, err, file.Close())
}

func text(content string) piece { return repeat(1, content) }

// repeat writes the content so many times, with its number for each @@.
func repeat(times int, content string) piece {
	return func(out io.Writer) {
		for i := range times {
			_, _ = io.WriteString(out, strings.ReplaceAll(content, "@@", strconv.Itoa(i)))
		}
	}
}
