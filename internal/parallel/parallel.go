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

// Read has at most atOnce reads under way, and leaves out the names for which there is nothing. It returns the first failure.
func Read[T any](names []string, atOnce int, read func(name string) (*T, error)) (_ map[string]*T, failure error) {
	var group errgroup.Group
	group.SetLimit(max(atOnce, 1))
	items := make([]*T, len(names))
	for index, name := range names {
		one := func() (err error) {
			items[index], err = read(name)
			return err
		}
		if atOnce > 1 {
			group.Go(one)
		} else if err := one(); failure == nil {
			failure = err
		}
	}
	failure = cmp.Or(group.Wait(), failure)
	found := make(map[string]*T, len(names))
	for index, item := range items {
		if item != nil {
			found[names[index]] = item
		}
	}
	return found, failure
}
