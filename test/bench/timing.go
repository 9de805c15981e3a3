package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/zoperator/zoperator/test/harness"
)

// timing is what one run took, in seconds: on the clock, and of each process's CPU, which varies less.
type timing struct {
	clock float64
	cpu   map[string]float64
}

// timed runs work. This process counts as "clients".
func timed(cluster *harness.Cluster, work func() error) (timing, error) {
	pids := cluster.PIDs()
	pids["clients"] = os.Getpid()
	before, err := cpuSeconds(pids)
	if err != nil {
		return timing{}, err
	}
	start := time.Now()
	if err := work(); err != nil {
		return timing{}, err
	}
	spent := timing{clock: time.Since(start).Seconds()}
	spent.cpu, err = cpuSeconds(pids)
	for name := range spent.cpu {
		spent.cpu[name] -= before[name]
	}
	return spent, err
}

func cpuSeconds(pids map[string]int) (map[string]float64, error) {
	seconds := map[string]float64{}
	for name, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return nil, err
		}
		stat, err := process.Stat()
		if err != nil {
			return nil, err
		}
		seconds[name] = stat.CPUTime()
	}
	return seconds, nil
}

func (t timing) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t.cpu)) {
		parts = append(parts, fmt.Sprintf("%s %.1f", name, t.cpu[name]))
	}
	return fmt.Sprintf("%.1f s; CPU seconds: %s", t.clock, strings.Join(parts, ", "))
}

func (t timing) allCPU() (seconds float64) {
	for _, spent := range t.cpu {
		seconds += spent
	}
	return seconds
}

// timings has one side's runs, in order.
type timings []timing

func (t timings) median() timing {
	var clocks []float64
	cpus := map[string][]float64{}
	for _, run := range t {
		clocks = append(clocks, run.clock)
		for name, seconds := range run.cpu {
			cpus[name] = append(cpus[name], seconds)
		}
	}
	median := timing{clock: quantile(clocks, 0.5), cpu: map[string]float64{}}
	for name, seconds := range cpus {
		median.cpu[name] = quantile(seconds, 0.5)
	}
	return median
}

// against prints how these runs compare with the floor's, pair by pair, and returns the median ratio on the clock.
func (t timings) against(name string, floor timings) float64 {
	var clocks, cpus []float64
	for i, run := range t {
		clocks, cpus = append(clocks, run.clock/floor[i].clock), append(cpus, run.allCPU()/floor[i].allCPU())
	}
	row(name+", median", "%s", floor.median())
	row("against "+name, "%.2f x, from %.2f to %.2f; %.2f x its CPU time", quantile(clocks, 0.5), slices.Min(clocks), slices.Max(clocks), quantile(cpus, 0.5))
	return quantile(clocks, 0.5)
}

// compareCPU prints one process's CPU time against that in the other side's runs, pair by pair.
func (t timings) compareCPU(measure, process string, other timings) {
	var ratios []float64
	for i, run := range t {
		ratios = append(ratios, run.cpu[process]/other[i].cpu[process])
	}
	row(measure, "%.2f x the CPU time, from %.2f to %.2f", quantile(ratios, 0.5), slices.Min(ratios), slices.Max(ratios))
}

// inTurn runs each side that many times. Every other round goes backwards, so that a machine that drifts favours no side.
func inTurn(rounds int, sides ...func(last bool) error) error {
	for round := range rounds {
		for _, side := range sides {
			if err := side(round == rounds-1); err != nil {
				return err
			}
		}
		slices.Reverse(sides)
	}
	return nil
}
