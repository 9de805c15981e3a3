// Package parallel spreads work over the cores, and can stop early with a result that does not depend on timing.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Map returns work's result for each item, in order. Once work returns false no
// further item is begun, and the results are those of all items up to some point
// at or after that one. So a total that made work stop is also reached in the results.
func Map[In, Out any](items []In, work func(In) (result Out, more bool)) []Out {
	results := make([]Out, len(items))
	var begun atomic.Int64
	var stopped atomic.Bool
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			for !stopped.Load() {
				i := int(begun.Add(1)) - 1
				if i >= len(items) {
					return
				}
				var more bool
				if results[i], more = work(items[i]); !more {
					stopped.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return results[:min(int(begun.Load()), len(items))]
}

// Each calls work for each index, with at most atOnce calls under way. It returns the failure of the lowest index.
func Each(count, atOnce int, work func(index int) error) error {
	var group errgroup.Group
	group.SetLimit(max(atOnce, 1))
	failures := make([]error, count)
	for index := range count {
		if atOnce > 1 && count > 1 {
			group.Go(func() error { failures[index] = work(index); return nil })
		} else {
			failures[index] = work(index)
		}
	}
	return cmp.Or(group.Wait(), cmp.Or(failures...))
}

// Read is Each for reads, and leaves out the names for which there is nothing.
func Read[T any](names []string, atOnce int, read func(name string) (*T, error)) (map[string]*T, error) {
	items := make([]*T, len(names))
	failure := Each(len(names), atOnce, func(index int) (err error) {
		items[index], err = read(names[index])
		return err
	})
	found := make(map[string]*T, len(names))
	for index, item := range items {
		if item != nil {
			found[names[index]] = item
		}
	}
	return found, failure
}
